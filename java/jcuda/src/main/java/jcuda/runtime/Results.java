package jcuda.runtime;

import dev.ferrogpu.internal.JcudaRuntimeNatives;
import dev.ferrogpu.jcuda.internal.Reporter;
import java.util.function.IntSupplier;

/** The last step of each call: its code is returned, logged or thrown. */
final class Results {
  static final Reporter REPORTER = new Reporter(cudaError::stringFor);

  private Results() {}

  static int check(String call, int code) {
    if (REPORTER.concerns(code)) {
      REPORTER.report(call, code, JcudaRuntimeNatives.explanation(code), true);
    }
    return code;
  }

  /** Makes a call to the driver that is marshalled by hand, if {@code prepared} is success. */
  static int check(String call, int prepared, IntSupplier driverCall) {
    return check(
        call, prepared != 0 ? prepared : JcudaRuntimeNatives.recordError(driverCall.getAsInt()));
  }
}
