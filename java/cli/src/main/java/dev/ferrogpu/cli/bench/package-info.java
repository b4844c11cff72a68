/** The {@code bench} command: a health check of one device. */
@NullMarked
package dev.ferrogpu.cli.bench;

import org.jspecify.annotations.NullMarked;
