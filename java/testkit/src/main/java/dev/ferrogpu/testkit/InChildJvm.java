package dev.ferrogpu.testkit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test method, or each one of a class, in a JVM of its own.
 *
 * <p>The child calls the method on a new instance, without {@code @BeforeEach}. Parameters must be
 * strings or ints, or the {@code Gpu} of a {@code @GpuTest}, whose device the child opens anew.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Fork.class)
public @interface InChildJvm {
  /** Options for the child JVM. */
  String[] value() default {};

  /**
   * Whether PoCL's device has just 1 GiB, so that filling it doesn't depend on the host's state.
   */
  boolean smallPocl() default false;
}
