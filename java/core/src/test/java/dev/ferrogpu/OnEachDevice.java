package dev.ferrogpu;

import dev.ferrogpu.junit.GpuTest;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** A test that leaves the closing to its Gpu, as most programs do. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@GpuTest(leakCheck = false)
@interface OnEachDevice {}
