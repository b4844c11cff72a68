/** OpenCL platforms and devices in full, with the names of OpenCV's {@code cv::ocl::Device}. */
@NullMarked
package dev.ferrogpu.opencl;

import org.jspecify.annotations.NullMarked;
