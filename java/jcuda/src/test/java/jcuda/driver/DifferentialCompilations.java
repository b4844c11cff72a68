package jcuda.driver;

import static jcuda.nvrtc.JNvrtc.nvrtcAddNameExpression;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcCreateProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcDestroyProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcGetCUBINSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetErrorString;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLTOIRSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLoweredName;
import static jcuda.nvrtc.JNvrtc.nvrtcGetNumSupportedArchs;
import static jcuda.nvrtc.JNvrtc.nvrtcGetOptiXIRSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTX;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTXSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetProgramLog;
import static jcuda.nvrtc.JNvrtc.nvrtcGetProgramLogSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetSupportedArchs;
import static jcuda.nvrtc.JNvrtc.nvrtcVersion;

import java.util.Arrays;
import java.util.List;
import jcuda.nvrtc.nvrtcProgram;
import jcuda.nvrtc.nvrtcResult;

/** Prints the code and the outputs of good and bad calls to NVRTC. It uses JCuda's API alone. */
final class DifferentialCompilations {
  private static final String GOOD =
      "#include \"a.h\"\ntemplate <int N> __global__ void k(int *x) { int unused; *x = N + A; }";

  private DifferentialCompilations() {}

  private static void show(String step, int code, Object... outputs) {
    String shown = code == 0 ? Arrays.deepToString(outputs) : "";
    System.out.println(step + ": " + nvrtcResult.stringFor(code) + shown.replace('\n', ' '));
  }

  private static void showResults(nvrtcProgram program) {
    long[] size = new long[1];
    String[] text = new String[1];
    show("log size", nvrtcGetProgramLogSize(program, size), size);
    show("log", nvrtcGetProgramLog(program, text), (Object) text);
    show("PTX size", nvrtcGetPTXSize(program, size), size);
    show("cubin size", nvrtcGetCUBINSize(program, size), size);
    show("LTO size", nvrtcGetLTOIRSize(program, size), size);
    show("OptiX size", nvrtcGetOptiXIRSize(program, size), size);
  }

  public static void main(String[] args) {
    int[] major = new int[1];
    int[] minor = new int[1];
    int[] count = new int[1];
    show("count", nvrtcGetNumSupportedArchs(count), count);
    int[] architectures = new int[count[0]];
    String[] text = new String[1];
    show("version", nvrtcVersion(major, minor), major, minor);
    show("architectures", nvrtcGetSupportedArchs(architectures), architectures);
    show("error", 0, nvrtcGetErrorString(6), nvrtcGetErrorString(999));
    show("no headers", nvrtcCreateProgram(new nvrtcProgram(), "", null, 1, null, null));
    showResults(new nvrtcProgram());
    for (String source : List.of(GOOD, GOOD + " nonsense", "#include \"none.h\"", "")) {
      for (String option :
          List.of("-DB=1", "-arch=sm_80", "-dlto", "-lineinfo", "--nonsense", "-arch=sm_1")) {
        System.out.println(source.length() + " characters with " + option);
        nvrtcProgram program = new nvrtcProgram();
        show(
            "create",
            nvrtcCreateProgram(
                program, source, null, 1, new String[] {"#define A 2"}, new String[] {"a.h"}));
        showResults(program);
        show("add", nvrtcAddNameExpression(program, "k<3>"));
        int code = nvrtcCompileProgram(program, 1, new String[] {option});
        show("compile", code);
        showResults(program);
        show("add late", nvrtcAddNameExpression(program, "k<4>"));
        if (code == 0) {
          show("lowered", nvrtcGetLoweredName(program, "k<3>", text), (Object) text);
          show("PTX", nvrtcGetPTX(program, text), (Object) text);
        }
        show("destroy", nvrtcDestroyProgram(program), program.equals(new nvrtcProgram()));
        show("destroy again", nvrtcDestroyProgram(program));
      }
    }
  }
}
