/**
 * Runs the Java tests for {@code ./dev test} and the GPU bundle. Test classes are spread over
 * worker JVMs, so that a native crash or a hang costs one test and no more.
 */
@NullMarked
package dev.ferrogpu.testkit.runner;

import org.jspecify.annotations.NullMarked;
