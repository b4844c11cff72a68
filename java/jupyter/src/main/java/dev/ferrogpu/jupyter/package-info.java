/**
 * What a Kotlin notebook gets from this jar. A notebook needs none of these classes by name: the
 * script that loads with the jar calls them.
 */
@NullMarked
package dev.ferrogpu.jupyter;

import org.jspecify.annotations.NullMarked;
