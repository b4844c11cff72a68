package dev.ferrogpu.testkit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * As {@link InChildJvm}, with the {@link CudaDouble} for a CUDA driver and the default device. The
 * test fails if the double saw misuse that the test did not collect.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Fork.class)
public @interface OnCudaDouble {
  /** Commands to run as the double loads, such as {@code "version 11040; devices 2"}. */
  String value() default "";
}
