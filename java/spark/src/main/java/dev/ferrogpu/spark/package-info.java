/** GPUs as a Spark resource: finding them on each machine, and using them in tasks. */
@NullMarked
package dev.ferrogpu.spark;

import org.jspecify.annotations.NullMarked;
