/** The commands of {@code ferrogpu-cli.jar}. */
@NullMarked
package dev.ferrogpu.cli;

import org.jspecify.annotations.NullMarked;
