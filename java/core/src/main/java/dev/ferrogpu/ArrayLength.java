package dev.ferrogpu;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives the length of an array within a struct: {@code @ArrayLength(9) float[] weights} is C's
 * {@code float weights[9]}.
 *
 * @see StructMemory
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface ArrayLength {
  /** The number of elements, at least 1. */
  int value();
}
