package jcuda.nvrtc;

import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_INVALID_OPTION;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
import static jcuda.nvrtc.nvrtcResult.NVRTC_SUCCESS;

import dev.ferrogpu.internal.JcudaNvrtcNatives;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an {@link nvrtcProgram} stands for. It holds no native program, because source with texture
 * references takes more than one.
 */
final class Program {
  /** The results of the latest compilation. Forms that it did not produce are empty. */
  @SuppressWarnings("ArrayRecordComponent")
  record Output(
      String log, String ptx, byte[] cubin, byte[] ltoIr, byte[] optixIr, Object[] lowered) {}

  private static final Output NONE =
      new Output("", "", new byte[0], new byte[0], new byte[0], new Object[0]);

  private final String name;
  private final String source;
  private final String[] headerNames;
  private final String[] headerTexts;
  private final List<String> expressions = new ArrayList<>();
  private Output output = NONE;

  /** Options that NVRTC refuses leave a log, but don't count as a compilation. */
  private boolean compiled;

  Program(String name, String source, String[] headerNames, String[] headerTexts) {
    this.name = name;
    this.source = source;
    this.headerNames = headerNames;
    this.headerTexts = headerTexts;
  }

  synchronized int addExpression(String expression) {
    if (compiled) {
      return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    }
    expressions.add(expression);
    return NVRTC_SUCCESS;
  }

  synchronized int compile(String[] options) {
    Object[] results =
        JcudaNvrtcNatives.compile(
            name, source, headerNames, headerTexts, options, expressions.toArray(String[]::new));
    output =
        new Output(
            (String) results[1],
            (String) results[2],
            (byte[]) results[3],
            (byte[]) results[4],
            (byte[]) results[5],
            (Object[]) results[6]);
    int code = ((Long) results[0]).intValue();
    compiled |= code != NVRTC_ERROR_INVALID_OPTION;
    return code;
  }

  synchronized Output output() {
    return output;
  }

  synchronized int lower(String expression, @Nullable String[] result) {
    if (!compiled) {
      return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    }
    int index = expressions.indexOf(expression);
    if (index < 0 || index >= output.lowered().length) {
      return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
    }
    result[0] = (String) output.lowered()[index];
    return NVRTC_SUCCESS;
  }
}
