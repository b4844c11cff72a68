/** The programs that are measured, one for each library, and what they share. */
@NullMarked
package dev.ferrogpu.bench.entrant;

import org.jspecify.annotations.NullMarked;
