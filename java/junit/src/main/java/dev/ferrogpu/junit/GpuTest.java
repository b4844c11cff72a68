package dev.ferrogpu.junit;

import dev.ferrogpu.Backend;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test once for each device that meets its requirements.
 *
 * <pre>
 * &#64;GpuTest(fp64 = true)
 * void roundTrip(Gpu gpu) {
 *   try (DoubleMemory memory = gpu.upload(new double[] {1, 2})) {
 *     assertArrayEquals(new double[] {1, 2}, memory.download());
 *   }
 * }
 * </pre>
 *
 * <p>Each run has a {@link dev.ferrogpu.Gpu} of its own, so tests may run in parallel. The test and
 * its {@code @BeforeEach} and {@code @AfterEach} methods may take that Gpu, or its {@link
 * dev.ferrogpu.DeviceInfo}, as a parameter.
 *
 * <p>If no device matches, the test is skipped with the reason. With the system property or JUnit
 * configuration parameter {@code ferrogpu.test.requireGpu=true}, it fails instead, and does so too
 * if only CPU devices match. If {@code FERROGPU_DEVICE} is set, no other device is used.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@TestTemplate
@ExtendWith(GpuTestProvider.class)
public @interface GpuTest {
  /**
   * The back ends to run on; by default, all that run kernels. While CUDA is among them and NVRTC
   * is installed, the test fails if portable source that it compiles wouldn't compile for CUDA.
   */
  Backend[] backends() default {Backend.CUDA, Backend.OPENCL};

  /** Whether the device must support images. */
  boolean images() default false;

  /** Whether the device must support double precision. */
  boolean fp64() default false;

  /** The lowest NVIDIA compute capability to run on, such as {@code "8.0"}. */
  String computeCapability() default "";

  /** Whether the test fails if it leaves open anything that it made through its Gpu. */
  boolean leakCheck() default true;

  /**
   * Whether kernels run in checked mode, where a launch waits for its kernel and throws if that
   * wrote outside a memory argument. Turn it off for a test of timing or of overlap. Unless it is
   * off here, {@code FERROGPU_CHECK} decides if it is set, and else the system property or
   * configuration parameter {@code ferrogpu.test.checked}, which is true by default.
   */
  boolean checked() default true;
}
