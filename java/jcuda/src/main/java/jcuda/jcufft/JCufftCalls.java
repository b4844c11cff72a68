package jcuda.jcufft;

import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.libraries.DeviceCopy;
import java.util.function.ToIntBiFunction;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.Sizeof;

/** Transforms from one Java array into another, or in place if both are the same array. */
final class JCufftCalls {
  private JCufftCalls() {}

  static int cufftExecC2C(cufftHandle plan, float[] input, float[] output, int direction) {
    return transform(
        plan,
        cufftType.CUFFT_C2C,
        input,
        output,
        (in, out) -> JCufft.cufftExecC2C(plan, in, out, direction));
  }

  static int cufftExecR2C(cufftHandle plan, float[] input, float[] output) {
    return transform(
        plan, cufftType.CUFFT_R2C, input, output, (in, out) -> JCufft.cufftExecR2C(plan, in, out));
  }

  static int cufftExecC2R(cufftHandle plan, float[] input, float[] output) {
    return transform(
        plan, cufftType.CUFFT_C2R, input, output, (in, out) -> JCufft.cufftExecC2R(plan, in, out));
  }

  static int cufftExecZ2Z(cufftHandle plan, double[] input, double[] output, int direction) {
    return transform(
        plan,
        cufftType.CUFFT_Z2Z,
        input,
        output,
        (in, out) -> JCufft.cufftExecZ2Z(plan, in, out, direction));
  }

  static int cufftExecD2Z(cufftHandle plan, double[] input, double[] output) {
    return transform(
        plan, cufftType.CUFFT_D2Z, input, output, (in, out) -> JCufft.cufftExecD2Z(plan, in, out));
  }

  static int cufftExecZ2D(cufftHandle plan, double[] input, double[] output) {
    return transform(
        plan, cufftType.CUFFT_Z2D, input, output, (in, out) -> JCufft.cufftExecZ2D(plan, in, out));
  }

  @SuppressWarnings("ReferenceEquality")
  private static int transform(
      cufftHandle plan,
      int type,
      Object input,
      Object output,
      ToIntBiFunction<Pointer, Pointer> execute) {
    Layout layout = Checks.present(plan, "plan").layout;
    if (layout == null || layout.type() != type) {
      String made =
          layout == null ? "has not been made" : "is for " + cufftType.stringFor(layout.type());
      return JCufft.LIBRARY.check("cufftExec", cufftResult.CUFFT_INVALID_PLAN, "the plan " + made);
    }
    Pointer from = pointerTo(Checks.holds(input, layout.input(), "idata"));
    Pointer to = pointerTo(Checks.holds(output, layout.output(), "odata"));
    int size = input instanceof float[] ? Sizeof.FLOAT : Sizeof.DOUBLE;
    boolean inPlace = input == output;
    // In place, real rows are padded to the length of the complex ones.
    long both = Math.max(layout.input(), layout.output());
    long inBytes = size * (inPlace ? both : layout.input());
    long outBytes = size * (inPlace ? both : layout.output());
    int status = cufftResult.CUFFT_SUCCESS;
    try (DeviceCopy in = new DeviceCopy(inBytes);
        DeviceCopy separate = inPlace ? null : new DeviceCopy(outBytes)) {
      DeviceCopy out = separate == null ? in : separate;
      in.upload(from, inBytes);
      if (!inPlace && layout.gaps()) {
        out.upload(to, outBytes);
      }
      // An exception from here on, with this status, is cuFFT's own and has been reported.
      status = cufftResult.CUFFT_EXEC_FAILED;
      status = execute.applyAsInt(in.pointer(), out.pointer());
      if (status == cufftResult.CUFFT_SUCCESS) {
        out.download(to, outBytes);
      }
      return status;
    } catch (CudaException e) {
      if (status != cufftResult.CUFFT_SUCCESS) {
        throw e;
      }
      return JCufft.LIBRARY.check("cufftExec", cufftResult.JCUFFT_INTERNAL_ERROR, e.getMessage());
    }
  }

  private static Pointer pointerTo(Object array) {
    return array instanceof float[] floats ? Pointer.to(floats) : Pointer.to((double[]) array);
  }
}
