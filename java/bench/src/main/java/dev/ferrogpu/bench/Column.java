package dev.ferrogpu.bench;

import java.util.Optional;

/** A library in the table. */
enum Column {
  SAFE("safe API"),
  SAFE_BEFORE("safe API before"),
  DROP_IN("drop-in"),
  DROP_IN_BEFORE("drop-in before"),
  JCUDA("JCuda"),
  JAVACPP("JavaCPP"),
  JOCL("JOCL"),
  LWJGL("LWJGL"),
  C("C");

  final String title;

  Column(String title) {
    this.title = title;
  }

  /** For one of ferrogpu's APIs, the column of the same in an older build. */
  Optional<Column> before() {
    return switch (this) {
      case SAFE -> Optional.of(SAFE_BEFORE);
      case DROP_IN -> Optional.of(DROP_IN_BEFORE);
      default -> Optional.empty();
    };
  }

  boolean isBefore() {
    return this == SAFE_BEFORE || this == DROP_IN_BEFORE;
  }
}
