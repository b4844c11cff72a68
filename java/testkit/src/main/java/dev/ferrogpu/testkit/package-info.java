/** Fixtures for ferrogpu's own tests, which work in a checkout and in the GPU bundle alike. */
@NullMarked
package dev.ferrogpu.testkit;

import org.jspecify.annotations.NullMarked;
