/** The harness: runs each entrant in a process of its own, and prints one table. */
@NullMarked
package dev.ferrogpu.bench;

import org.jspecify.annotations.NullMarked;
