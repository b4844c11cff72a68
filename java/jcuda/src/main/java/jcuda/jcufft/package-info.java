/** cuFFT: fast Fourier transforms. */
@NullMarked
package jcuda.jcufft;

import org.jspecify.annotations.NullMarked;
