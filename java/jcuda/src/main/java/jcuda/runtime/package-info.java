/**
 * The runtime API's handle types that the driver API's mention. The runtime API itself is absent.
 */
@NullMarked
package jcuda.runtime;

import org.jspecify.annotations.NullMarked;
