/** The demo: a picture is rotated and rescaled by a device's texture hardware. */
@NullMarked
package dev.ferrogpu.cli.demo;

import org.jspecify.annotations.NullMarked;
