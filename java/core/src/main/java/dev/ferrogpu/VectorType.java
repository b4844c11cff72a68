package dev.ferrogpu;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a record that stands for a vector such as {@code float4}, and so is aligned to its size.
 * Its components are {@code x} and {@code y}, or {@code x}, {@code y}, {@code z} and {@code w}, all
 * of one type. Three lanes are not offered, since their size differs between CUDA and OpenCL.
 *
 * @see StructMemory
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface VectorType {}
