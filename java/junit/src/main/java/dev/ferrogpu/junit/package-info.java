/**
 * JUnit 5 support: {@link dev.ferrogpu.junit.GpuTest} runs a test on each device, and {@link
 * dev.ferrogpu.junit.GpuAssertions} compares arrays within a tolerance.
 */
@NullMarked
package dev.ferrogpu.junit;

import org.jspecify.annotations.NullMarked;
