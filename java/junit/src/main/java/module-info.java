/** JUnit 5 tests that run once for each GPU. */
module dev.ferrogpu.junit {
  requires transitive dev.ferrogpu;
  requires transitive org.junit.jupiter.api;
  requires static org.jspecify;

  exports dev.ferrogpu.junit;

  opens dev.ferrogpu.junit to
      org.junit.platform.commons;
}
