package dev.ferrogpu.cuda;

import dev.ferrogpu.CompileException;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.Source;
import dev.ferrogpu.internal.CompilerNatives;
import dev.ferrogpu.internal.Internals;
import dev.ferrogpu.internal.NativeLibrary;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Compiles CUDA and portable source ahead of time. It needs NVRTC, but no GPU and no driver, so a
 * build can check its kernels with it. The source may declare {@code texture<>} and have host code.
 */
public final class CudaCompiler {
  private static final Pattern ARCHITECTURE =
      Pattern.compile("(?:sm_|compute_)?(\\d{1,2})\\.?(\\d[af]?)");

  /**
   * A compiled module.
   *
   * @param text the PTX, which a driver at least as new as the compiler loads
   * @param kernels the kernels' names as in the source
   * @param references the names of the texture and surface references
   * @param log the compiler's warnings
   */
  public record Ptx(String text, List<String> kernels, List<String> references, String log) {
    /** Copies the lists. */
    public Ptx {
      kernels = List.copyOf(kernels);
      references = List.copyOf(references);
    }
  }

  /**
   * A module that is compiled for one architecture.
   *
   * @param image what the driver loads. It is a cubin, but PTX with a final NUL for source with
   *     texture or surface references, which NVRTC can't assemble
   * @param log the compiler's warnings
   */
  @SuppressWarnings("ArrayRecordComponent") // Loaders take an array.
  public record Cubin(byte[] image, String log) {}

  private CudaCompiler() {}

  /** The version of the NVRTC that is used, such as {@code 12.6}. Empty if none is installed. */
  public static Optional<String> version() {
    try {
      NativeLibrary.load();
      return Optional.of(CompilerNatives.version());
    } catch (GpuException absent) {
      return Optional.empty();
    }
  }

  /**
   * Compiles for NVRTC's default architecture, which is among the oldest that it supports.
   *
   * @throws CompileException if the source has errors
   * @throws GpuException if there is no NVRTC; the message says what to install
   */
  public static Ptx toPtx(Source source) {
    return compile(source, null);
  }

  /**
   * Compiles for an architecture and all later ones.
   *
   * @param architecture as in {@code sm_80}, {@code compute_80}, {@code 80} or {@code 8.0}
   * @throws IllegalArgumentException if NVRTC has no such architecture
   * @throws CompileException if the source has errors
   * @throws GpuException if there is no NVRTC; the message says what to install
   */
  public static Ptx toPtx(Source source, String architecture) {
    return compile(source, number(architecture));
  }

  /**
   * Compiles to machine code for the oldest architecture that NVRTC supports.
   *
   * @throws CompileException if the source has errors
   * @throws GpuException if there is no NVRTC; the message says what to install
   */
  public static Cubin toCubin(Source source) {
    return assemble(source, null);
  }

  /**
   * Compiles to machine code for one architecture.
   *
   * @param architecture as in {@code sm_80}, {@code 80} or {@code 8.0}
   * @throws IllegalArgumentException if NVRTC has no such architecture
   * @throws CompileException if the source has errors
   * @throws GpuException if there is no NVRTC; the message says what to install
   */
  public static Cubin toCubin(Source source, String architecture) {
    return assemble(source, number(architecture));
  }

  private static Cubin assemble(Source source, @Nullable String architecture) {
    NativeLibrary.load();
    Object[] parts = CompilerNatives.toCubin(Internals.get().encode(source), architecture);
    return new Cubin((byte[]) parts[0], (String) parts[1]);
  }

  private static String number(String architecture) {
    Matcher parts = ARCHITECTURE.matcher(architecture);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "\"" + architecture + "\" is not an architecture such as sm_80 or 8.0");
    }
    return parts.group(1) + parts.group(2);
  }

  private static Ptx compile(Source source, @Nullable String architecture) {
    NativeLibrary.load();
    Object[] parts = CompilerNatives.toPtx(Internals.get().encode(source), architecture);
    return new Ptx((String) parts[0], names(parts[1]), names(parts[2]), (String) parts[3]);
  }

  private static List<String> names(Object list) {
    return Arrays.stream((Object[]) list).map(String.class::cast).toList();
  }
}
