/** NVRTC, CUDA's run-time compiler, as {@link jcuda.nvrtc.JNvrtc}. */
@NullMarked
package jcuda.nvrtc;

import org.jspecify.annotations.NullMarked;
