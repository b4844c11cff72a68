package dev.ferrogpu;

import dev.ferrogpu.cuda.CudaModule;
import dev.ferrogpu.internal.Handle;
import dev.ferrogpu.internal.ProgramNatives;
import dev.ferrogpu.internal.RecordChecks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Kernels that are loaded on a device. Closing it ends them. */
public sealed class Program extends Resource permits CudaModule {
  final RecordChecks recordChecks;

  Program(Gpu gpu, Handle handle, @Nullable Source source) {
    super(gpu, handle, true);
    recordChecks = new RecordChecks(source);
  }

  /** The same program as {@code same}, for the subclass that adds what CUDA has. */
  protected Program(Program same) {
    super(same.gpu, same.handle, same.owner);
    recordChecks = same.recordChecks;
  }

  private Program(Program shared, Gpu scope) {
    super(scope, shared.handle, false);
    recordChecks = shared.recordChecks;
  }

  /**
   * A view for a {@linkplain Gpu#scope scope} that shares this program. Launches that are prepared
   * through it belong to the scope, and closing it does nothing.
   */
  public final Program sharedWith(Gpu scope) {
    return new Program(this, scope);
  }

  /**
   * The kernel of that name, as the source spells it.
   *
   * @throws IllegalArgumentException if there is none; the message lists those that there are
   */
  public final Kernel kernel(String name) {
    return new Kernel(this, name, ProgramNatives.kernel(handle, name));
  }

  /** The names of the kernels. */
  public final List<String> kernelNames() {
    return List.of(ProgramNatives.kernelNames(handle));
  }

  /** The compiler's warnings. */
  public final String log() {
    return ProgramNatives.log(handle);
  }

  @Override
  final boolean isLent() {
    return !owner;
  }

  @Override
  public final void close() {
    if (owner) {
      handle.closeWithChildren();
    }
  }
}
