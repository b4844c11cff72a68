package jcuda.driver;

import dev.ferrogpu.internal.JcudaNatives;
import dev.ferrogpu.jcuda.internal.Reporter;

/** The last step of each call: its code is returned, logged or thrown. */
final class Results {
  static final Reporter REPORTER = Reporter.DRIVER;

  private Results() {}

  static int check(String call, int code) {
    if (REPORTER.concerns(code)) {
      report(call, code, true);
    }
    return code;
  }

  /** As {@link #check}, but never throws the code. */
  static int note(String call, int code) {
    if (REPORTER.concerns(code)) {
      report(call, code, false);
    }
    return code;
  }

  private static void report(String call, int code, boolean mayThrow) {
    String explanation = null;
    if (code == CUresult.CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER) {
      String problem = JcudaNatives.driverProblem();
      if (problem != null) {
        // Programs catch this from JCuda to do without a GPU.
        throw new UnsatisfiedLinkError(problem);
      }
      explanation = JcudaNatives.whyMissing(call);
    }
    REPORTER.report(call, code, explanation, mayThrow);
  }
}
