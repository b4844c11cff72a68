package dev.ferrogpu.junit;

import dev.ferrogpu.CompileException;
import dev.ferrogpu.Source;
import dev.ferrogpu.cuda.CudaCompiler;
import java.util.Collections;
import java.util.Queue;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/**
 * Finds portable source that OpenCL took and CUDA would refuse, so that a machine without an NVIDIA
 * card shows the mistake. Does nothing where NVRTC isn't installed.
 */
final class CudaCheck implements Consumer<Source> {
  /** Spares a source that many tests share a compilation for each. */
  private static final Set<Source> PASSED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private final Queue<CompileException> refusals = new ConcurrentLinkedQueue<>();

  /** Compiles at once, while the source's headers still exist. */
  @Override
  public void accept(Source source) {
    if (source.language() != Source.Language.PORTABLE
        || PASSED.contains(source)
        || CudaCompiler.version().isEmpty()) {
      return;
    }
    try {
      CudaCompiler.toPtx(source);
      PASSED.add(source);
    } catch (CompileException refusal) {
      refusals.add(refusal);
    }
  }

  void assertAllCompiled() {
    CompileException first = refusals.peek();
    if (first != null) {
      throw new AssertionError(
          "the test's portable source would not compile for CUDA. If it is meant for OpenCL alone,"
              + " write @GpuTest(backends = OPENCL)\n"
              + first.log(),
          first);
    }
  }
}
