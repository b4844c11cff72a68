package jcuda.nvrtc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.nvrtc.JNvrtc.nvrtcAddNameExpression;
import static jcuda.nvrtc.JNvrtc.nvrtcCompileProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcCreateProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcDestroyProgram;
import static jcuda.nvrtc.JNvrtc.nvrtcGetCUBIN;
import static jcuda.nvrtc.JNvrtc.nvrtcGetCUBINSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetErrorString;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLTOIR;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLTOIRSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetLoweredName;
import static jcuda.nvrtc.JNvrtc.nvrtcGetNVVM;
import static jcuda.nvrtc.JNvrtc.nvrtcGetNVVMSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetNumSupportedArchs;
import static jcuda.nvrtc.JNvrtc.nvrtcGetOptiXIR;
import static jcuda.nvrtc.JNvrtc.nvrtcGetOptiXIRSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTX;
import static jcuda.nvrtc.JNvrtc.nvrtcGetPTXSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetProgramLog;
import static jcuda.nvrtc.JNvrtc.nvrtcGetProgramLogSize;
import static jcuda.nvrtc.JNvrtc.nvrtcGetSupportedArchs;
import static jcuda.nvrtc.JNvrtc.nvrtcVersion;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_COMPILATION;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_INVALID_INPUT;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_INVALID_OPTION;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_INVALID_PROGRAM;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
import static jcuda.nvrtc.nvrtcResult.NVRTC_SUCCESS;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Arrays;
import java.util.function.Consumer;
import jcuda.CudaException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs the real NVRTC, which needs no GPU. */
class JNvrtcTest {
  private static final String TEMPLATE =
      "#include \"factor.h\"\ntemplate <class T> __global__ void scale(T *x) { *x *= FACTOR; }\n";

  @BeforeEach
  void assumeNvrtc() {
    JNvrtc.setExceptionsEnabled(false);
    try {
      nvrtcVersion(new int[1], new int[1]);
    } catch (UnsatisfiedLinkError e) {
      assertFalse(Boolean.getBoolean("ferrogpu.test.requireGpu"), e.getMessage());
      assumeTrue(false, e.getMessage());
    }
  }

  private static nvrtcProgram program(String source) {
    nvrtcProgram program = new nvrtcProgram();
    assertEquals(
        NVRTC_SUCCESS,
        nvrtcCreateProgram(
            program,
            source,
            "mine.cu",
            1,
            new String[] {"#define FACTOR 3"},
            new String[] {"factor.h"}));
    return program;
  }

  private static nvrtcProgram compiled(String... options) {
    nvrtcProgram program = program(TEMPLATE);
    nvrtcAddNameExpression(program, "scale<int>");
    assertEquals(
        NVRTC_SUCCESS,
        nvrtcCompileProgram(program, options.length, options),
        () -> text(out -> nvrtcGetProgramLog(program, out)));
    return program;
  }

  private static String text(Consumer<String[]> call) {
    String[] out = {null};
    call.accept(out);
    return out[0];
  }

  private static int size(Consumer<long[]> call) {
    long[] out = {-1};
    call.accept(out);
    return (int) out[0];
  }

  private static byte[] bytes(Consumer<long[]> size, Consumer<byte[]> call) {
    byte[] out = new byte[size(size)];
    call.accept(out);
    assertFalse(Arrays.equals(new byte[out.length], out));
    return out;
  }

  @Test
  void describesItself() {
    int[] major = {0};
    int[] count = {0};
    nvrtcVersion(major, new int[1]);
    nvrtcGetNumSupportedArchs(count);
    int[] architectures = new int[count[0]];
    nvrtcGetSupportedArchs(architectures);
    assertTrue(major[0] >= 11 && Arrays.binarySearch(architectures, 80) >= 0);
    assertThrows(IllegalArgumentException.class, () -> nvrtcGetSupportedArchs(new int[1]));
    assertEquals("NVRTC_ERROR_COMPILATION", nvrtcGetErrorString(NVRTC_ERROR_COMPILATION));
  }

  @Test
  void compilesATemplateWithAHeader() {
    nvrtcProgram program = compiled();
    String ptx = text(out -> nvrtcGetPTX(program, out));
    assertEquals("_Z5scaleIiEvPT_", text(out -> nvrtcGetLoweredName(program, "scale<int>", out)));
    assertTrue(ptx.contains(".entry _Z5scaleIiEvPT_("), ptx);
    assertEquals(ptx.length() + 1, size(out -> nvrtcGetPTXSize(program, out)));
    assertEquals(0, size(out -> nvrtcGetCUBINSize(program, out)));
    assertEquals(NVRTC_SUCCESS, nvrtcDestroyProgram(program));
    assertEquals(NVRTC_ERROR_INVALID_PROGRAM, nvrtcGetPTX(program, new String[1]));
  }

  @Test
  void givesEachBinaryForm() {
    nvrtcProgram real = compiled("-arch=sm_80");
    assertEquals(
        "\177ELF",
        new String(
            bytes(out -> nvrtcGetCUBINSize(real, out), out -> nvrtcGetCUBIN(real, out)),
            0,
            4,
            UTF_8));
    assertThrows(IllegalArgumentException.class, () -> nvrtcGetCUBIN(real, new byte[8]));
    nvrtcProgram lto = compiled("-dlto");
    assertArrayEquals(
        bytes(out -> nvrtcGetLTOIRSize(lto, out), out -> nvrtcGetLTOIR(lto, out)),
        bytes(out -> nvrtcGetNVVMSize(lto, out), out -> nvrtcGetNVVM(lto, out)));
    nvrtcProgram optix = compiled("--optix-ir");
    assertTrue(
        bytes(out -> nvrtcGetOptiXIRSize(optix, out), out -> nvrtcGetOptiXIR(optix, out)).length
            > 100);
  }

  @Test
  void aFailureLeavesItsLog() {
    nvrtcProgram program = program("\n__global__ void k() { nonsense; }");
    JNvrtc.setExceptionsEnabled(true);
    assertEquals(
        "NVRTC_ERROR_COMPILATION",
        assertThrows(CudaException.class, () -> nvrtcCompileProgram(program, 0, null))
            .getMessage());
    String log = text(out -> nvrtcGetProgramLog(program, out));
    assertTrue(log.contains("mine.cu(2)") && log.contains("nonsense"), log);
    assertEquals(log.length() + 1, size(out -> nvrtcGetProgramLogSize(program, out)));
  }

  @Test
  void callsOutOfOrderGiveNvrtcsCodes() {
    assertEquals(
        NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION,
        nvrtcGetLoweredName(program(TEMPLATE), "scale<int>", new String[1]));
    assertEquals(
        NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION,
        nvrtcAddNameExpression(compiled(), "scale<float>"));
    assertEquals(
        NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID,
        nvrtcGetLoweredName(compiled(), "scale<float>", new String[1]));
    assertEquals(
        NVRTC_ERROR_INVALID_OPTION,
        nvrtcCompileProgram(program(TEMPLATE), 1, new String[] {"--nonsense"}));
    assertEquals(
        NVRTC_ERROR_INVALID_INPUT, nvrtcCreateProgram(new nvrtcProgram(), "", null, 1, null, null));
  }

  @Test
  void takesATextureReferenceWithABomAndTrailingNuls() {
    nvrtcProgram program =
        program(
            "\uFEFFtexture<float, 2> image; // caf\u00e9\r\n"
                + "__global__ void k(float *x) { *x = tex2D(image, 1.f, 1.f); }\0\0");
    assertEquals(
        NVRTC_SUCCESS,
        nvrtcCompileProgram(program, 0, null),
        () -> text(out -> nvrtcGetProgramLog(program, out)));
    assertTrue(text(out -> nvrtcGetPTX(program, out)).contains(".texref image"));
  }

  @Test
  void aFileForNvccCompilesWithItsHeadersAndHostCode() {
    nvrtcProgram program =
        program(
            """
            #include <stdio.h>
            #include "factor.h"
            texture<float, 1> ramp;
            extern "C" __global__ void pick(float *x) { *x = FACTOR * tex1Dfetch(ramp, 0); }
            int main() { pick<<<1, 1>>>(0); puts("done"); }
            """);
    int code = nvrtcCompileProgram(program, 0, null);
    String log = text(out -> nvrtcGetProgramLog(program, out));
    assertEquals(NVRTC_SUCCESS, code, log);
    assertTrue(log.contains("main (line 5)"), log);
    assertTrue(text(out -> nvrtcGetPTX(program, out)).contains(".entry pick("));
  }
}
