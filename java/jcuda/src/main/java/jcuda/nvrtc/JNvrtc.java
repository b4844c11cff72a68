package jcuda.nvrtc;

import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_INVALID_INPUT;
import static jcuda.nvrtc.nvrtcResult.NVRTC_ERROR_INVALID_PROGRAM;
import static jcuda.nvrtc.nvrtcResult.NVRTC_SUCCESS;

import dev.ferrogpu.internal.JcudaNvrtcNatives;
import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Reporter;
import dev.ferrogpu.jcuda.internal.Startup;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import jcuda.CudaException;
import jcuda.LogLevel;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/**
 * NVRTC with JCuda's signatures. It needs no GPU, and also compiles what nvcc did: source with host
 * code, with the standard headers, or with {@code texture<>} or {@code surface<>} references, which
 * gives PTX alone.
 *
 * <p>Every call returns an {@link nvrtcResult}, and throws it as a {@link CudaException} after
 * {@link #setExceptionsEnabled setExceptionsEnabled(true)}. Whatever that setting, an array that is
 * too short gives an {@link IllegalArgumentException}, and a machine without NVRTC an {@link
 * UnsatisfiedLinkError} that says what to install.
 */
public class JNvrtc {
  static {
    Startup.check();
  }

  private static final Reporter REPORTER = new Reporter(nvrtcResult::stringFor);
  private static final AtomicLong LAST_HANDLE = new AtomicLong();

  private JNvrtc() {}

  /** Sets whether a call that fails throws a {@link CudaException}. At first it does not. */
  public static void setExceptionsEnabled(boolean enabled) {
    REPORTER.setExceptionsEnabled(enabled);
  }

  /** Sets what is logged. At first it is {@link LogLevel#LOG_ERROR}. */
  public static void setLogLevel(LogLevel logLevel) {
    REPORTER.setLogLevel(logLevel);
  }

  /** Returns NVRTC's name for a result. */
  public static String nvrtcGetErrorString(int result) {
    requireNvrtc();
    return JcudaNvrtcNatives.errorString(result);
  }

  /** Stores the CUDA version of the NVRTC that was found. */
  public static int nvrtcVersion(int[] major, int[] minor) {
    Checks.holds(major, 1, "major");
    Checks.holds(minor, 1, "minor");
    requireNvrtc();
    long[] version = JcudaNvrtcNatives.version();
    major[0] = (int) version[0];
    minor[0] = (int) version[1];
    return check("nvrtcVersion", NVRTC_SUCCESS);
  }

  /** Stores the number of architectures that {@link #nvrtcGetSupportedArchs} lists. */
  public static int nvrtcGetNumSupportedArchs(int[] numArchs) {
    Checks.holds(numArchs, 1, "numArchs");
    requireNvrtc();
    numArchs[0] = JcudaNvrtcNatives.architectures().length;
    return check("nvrtcGetNumSupportedArchs", NVRTC_SUCCESS);
  }

  /** Lists the compute capabilities that NVRTC compiles for, ascending, with 9.0 as 90. */
  public static int nvrtcGetSupportedArchs(int[] supportedArchs) {
    requireNvrtc();
    long[] all = JcudaNvrtcNatives.architectures();
    Checks.holds(supportedArchs, all.length, "supportedArchs");
    for (int i = 0; i < all.length; i++) {
      supportedArchs[i] = (int) all[i];
    }
    return check("nvrtcGetSupportedArchs", NVRTC_SUCCESS);
  }

  /**
   * Makes a program from source.
   *
   * @param name the name that logs give the source
   * @param headers the texts of {@code numHeaders} headers
   * @param includeNames the names by which the source includes them
   */
  public static int nvrtcCreateProgram(
      nvrtcProgram prog,
      String src,
      @Nullable String name,
      int numHeaders,
      String @Nullable [] headers,
      String @Nullable [] includeNames) {
    Checks.present(prog, "prog");
    Checks.present(src, "src");
    requireNvrtc();
    String[] texts = texts(headers, numHeaders, "headers");
    String[] names = texts(includeNames, numHeaders, "includeNames");
    if (texts == null || names == null) {
      return check("nvrtcCreateProgram", NVRTC_ERROR_INVALID_INPUT);
    }
    String label = name == null || name.isEmpty() ? "default_program" : name;
    PointerAccess.set(prog, LAST_HANDLE.incrementAndGet());
    PointerAccess.setNote(prog, new Program(label, clean(src), names, texts));
    return check("nvrtcCreateProgram", NVRTC_SUCCESS);
  }

  /** Frees a program and its results. */
  public static int nvrtcDestroyProgram(nvrtcProgram prog) {
    return use(
        "nvrtcDestroyProgram",
        prog,
        program -> {
          PointerAccess.set(prog, 0);
          return NVRTC_SUCCESS;
        });
  }

  /** Compiles a program with {@code numOptions} of NVRTC's options. */
  public static int nvrtcCompileProgram(
      nvrtcProgram prog, int numOptions, String @Nullable [] options) {
    String[] texts = texts(options, numOptions, "options");
    return use(
        "nvrtcCompileProgram",
        prog,
        program -> texts == null ? NVRTC_ERROR_INVALID_INPUT : program.compile(texts));
  }

  /** Before compiling, asks for the symbol of a kernel or variable, such as {@code f<int>}. */
  public static int nvrtcAddNameExpression(nvrtcProgram prog, String nameExpression) {
    Checks.text(nameExpression, "nameExpression");
    return use("nvrtcAddNameExpression", prog, program -> program.addExpression(nameExpression));
  }

  /** After compiling, stores the symbol that {@link #nvrtcAddNameExpression} asked for. */
  public static int nvrtcGetLoweredName(
      nvrtcProgram prog, String nameExpression, @Nullable String[] loweredName) {
    Checks.present(nameExpression, "nameExpression");
    Checks.holds(loweredName, 1, "loweredName");
    return use("nvrtcGetLoweredName", prog, program -> program.lower(nameExpression, loweredName));
  }

  /**
   * Stores the size in bytes of the cubin, which is empty for a virtual architecture and for {@code
   * texture<>} source.
   */
  public static int nvrtcGetCUBINSize(nvrtcProgram prog, long[] cubinSizeRet) {
    Checks.holds(cubinSizeRet, 1, "cubinSizeRet");
    return read("nvrtcGetCUBINSize", prog, output -> cubinSizeRet[0] = output.cubin().length);
  }

  /** Copies the bytes that {@link #nvrtcGetCUBINSize} counts. */
  public static int nvrtcGetCUBIN(nvrtcProgram prog, byte[] cubin) {
    return read("nvrtcGetCUBIN", prog, output -> copy(output.cubin(), cubin, "cubin"));
  }

  /** Stores the size in bytes of the IR that {@code -dlto} gives. */
  public static int nvrtcGetLTOIRSize(nvrtcProgram prog, long[] ltoIrSizeRet) {
    Checks.holds(ltoIrSizeRet, 1, "ltoIrSizeRet");
    return read("nvrtcGetLTOIRSize", prog, output -> ltoIrSizeRet[0] = output.ltoIr().length);
  }

  /** Copies the bytes that {@link #nvrtcGetLTOIRSize} counts. */
  public static int nvrtcGetLTOIR(nvrtcProgram prog, byte[] ltoIr) {
    return read("nvrtcGetLTOIR", prog, output -> copy(output.ltoIr(), ltoIr, "ltoIr"));
  }

  /** Stores the size in bytes of the IR that {@code -dlto} gives, by its old name. */
  public static int nvrtcGetNVVMSize(nvrtcProgram prog, long[] nvvmSizeRet) {
    Checks.holds(nvvmSizeRet, 1, "nvvmSizeRet");
    return read("nvrtcGetNVVMSize", prog, output -> nvvmSizeRet[0] = output.ltoIr().length);
  }

  /** Copies the bytes that {@link #nvrtcGetNVVMSize} counts. */
  public static int nvrtcGetNVVM(nvrtcProgram prog, byte[] nvvm) {
    return read("nvrtcGetNVVM", prog, output -> copy(output.ltoIr(), nvvm, "nvvm"));
  }

  /** Stores the size in bytes of the IR that {@code --optix-ir} gives. */
  public static int nvrtcGetOptiXIRSize(nvrtcProgram prog, long[] optixIrSizeRet) {
    Checks.holds(optixIrSizeRet, 1, "optixIrSizeRet");
    return read("nvrtcGetOptiXIRSize", prog, output -> optixIrSizeRet[0] = output.optixIr().length);
  }

  /** Copies the bytes that {@link #nvrtcGetOptiXIRSize} counts. */
  public static int nvrtcGetOptiXIR(nvrtcProgram prog, byte[] optixIr) {
    return read("nvrtcGetOptiXIR", prog, output -> copy(output.optixIr(), optixIr, "optixIr"));
  }

  /** Stores the size in bytes of the PTX, with the NUL that ends it in C. */
  public static int nvrtcGetPTXSize(nvrtcProgram prog, long[] ptxSizeRet) {
    Checks.holds(ptxSizeRet, 1, "ptxSizeRet");
    return read("nvrtcGetPTXSize", prog, output -> ptxSizeRet[0] = sizeInC(output.ptx()));
  }

  /** Stores the PTX in {@code ptx[0]}. */
  public static int nvrtcGetPTX(nvrtcProgram prog, @Nullable String[] ptx) {
    Checks.holds(ptx, 1, "ptx");
    return read("nvrtcGetPTX", prog, output -> ptx[0] = output.ptx());
  }

  /** Stores the size in bytes of the compiler's log, with the NUL that ends it in C. */
  public static int nvrtcGetProgramLogSize(nvrtcProgram prog, long[] logSizeRet) {
    Checks.holds(logSizeRet, 1, "logSizeRet");
    return read("nvrtcGetProgramLogSize", prog, output -> logSizeRet[0] = sizeInC(output.log()));
  }

  /** Stores the compiler's log in {@code log[0]}. */
  public static int nvrtcGetProgramLog(nvrtcProgram prog, @Nullable String[] log) {
    Checks.holds(log, 1, "log");
    return read("nvrtcGetProgramLog", prog, output -> log[0] = output.log());
  }

  private static int read(String call, nvrtcProgram prog, Consumer<Program.Output> reader) {
    return use(
        call,
        prog,
        program -> {
          reader.accept(program.output());
          return NVRTC_SUCCESS;
        });
  }

  private static int use(String call, nvrtcProgram prog, ToIntFunction<Program> action) {
    Object note = PointerAccess.note(Checks.present(prog, "prog"));
    return check(
        call,
        note instanceof Program program ? action.applyAsInt(program) : NVRTC_ERROR_INVALID_PROGRAM);
  }

  private static int check(String call, int code) {
    REPORTER.report(call, code, null, true);
    return code;
  }

  private static void requireNvrtc() {
    String problem = JcudaNvrtcNatives.problem();
    if (problem != null) {
      throw new UnsatisfiedLinkError(problem);
    }
  }

  /** Returns the first {@code count} texts, or null where NVRTC calls the input invalid. */
  private static String @Nullable [] texts(String @Nullable [] array, int count, String name) {
    if (array == null) {
      return count == 0 ? new String[0] : null;
    }
    Checks.holds(array, count, name);
    String[] texts = new String[count];
    for (int i = 0; i < count; i++) {
      texts[i] = clean(Checks.present(array[i], name));
    }
    return texts;
  }

  /** Drops what reading a file leaves: a BOM, and NULs from an oversized buffer, where C stops. */
  private static String clean(String text) {
    int end = text.indexOf('\0');
    return text.substring(text.startsWith("\uFEFF") ? 1 : 0, end < 0 ? text.length() : end);
  }

  private static long sizeInC(String text) {
    return text.getBytes(StandardCharsets.UTF_8).length + 1L;
  }

  private static void copy(byte[] from, byte[] to, String name) {
    System.arraycopy(from, 0, Checks.holds(to, from.length, name), 0, from.length);
  }
}
