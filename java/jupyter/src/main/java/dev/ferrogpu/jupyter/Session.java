package dev.ferrogpu.jupyter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.GpuTimeoutException;
import dev.ferrogpu.Program;
import dev.ferrogpu.internal.Collector;
import dev.ferrogpu.internal.NativeLibrary;
import dev.ferrogpu.internal.PrintedNatives;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One notebook's devices, from cell to cell. */
public final class Session implements AutoCloseable {
  private final Variables variables = new Variables();
  private final Set<String> cellsRun = new HashSet<>();
  private final Map<String, EarlierCells> earlier = new HashMap<>();
  private final boolean capturing = capture();
  private @Nullable Gpu gpu;
  private @Nullable Supplier<Program> compiled;
  private List<Gpu> busyBefore = List.of();
  private int openBefore;

  /** Whether the last cell failed or was interrupted before its garbage was collected. */
  private boolean unfinished;

  /** Starts to collect what kernels print. Opens no device. */
  public Session() {}

  /** The default device. It is opened now, if it isn't open. */
  public synchronized Gpu gpu() {
    if (gpu == null || !gpu.isOpen()) {
      gpu = Gpu.open();
    }
    return gpu;
  }

  /** The Kotlin to run for a cell. For one of kernels, this compiles them, and that binds them. */
  public String translate(String code) {
    KernelCell cell = KernelCell.parse(code);
    if (cell == null) {
      return ViewUpdates.rewrite(code, variables.values(), variables.assignable()::contains);
    }
    try {
      Program program =
          cell.compile(
              this::gpuNamed,
              earlier.computeIfAbsent(cell.language(), unused -> new EarlierCells()));
      compiled = () -> program;
      return KernelCell.bindings(program);
    } catch (RuntimeException e) {
      // Thrown from here, it would be reported as a fault of the library and not be rendered.
      compiled =
          () -> {
            throw e;
          };
      return KernelCell.PROGRAM;
    }
  }

  /** What the running cell of kernels compiled to. Throws what compiling it threw. */
  public Program program() {
    return Objects.requireNonNull(compiled, "no cell of kernels is running").get();
  }

  /** Frees what a failed cell left, and notes the state in which the next one finds the devices. */
  public void beforeCell() {
    if (unfinished && openResources() > openBefore) {
      Collector.closeForgotten();
    }
    unfinished = true;
    busyBefore = gpus().stream().filter(Session::isBusy).toList();
    openBefore = openResources();
  }

  /** Waits for a cell's kernels, shows what they printed, and frees what the cell has replaced. */
  public void afterCell(Object notebook, Object script, String code) {
    compiled = null;
    boolean replaced = variables.add(script, code);
    replaced |= Results.forgetEarlier(notebook);
    for (Gpu used : gpus()) {
      // Work from before this cell was interrupted, and waiting for it would hold up every cell.
      if (!busyBefore.contains(used)) {
        finish(used);
      }
    }
    showPrinted();
    boolean repeated = !cellsRun.add(code);
    // An interrupted cell that takes more than 100 ms to end has its thread stopped.
    unfinished = Thread.currentThread().isInterrupted();
    if (!unfinished && (replaced || (repeated && openResources() > openBefore))) {
      Collector.closeForgotten();
    }
  }

  /** Writes what kernels have printed to the cell's output. */
  public void showPrinted() {
    if (capturing) {
      System.out.print(new String(PrintedNatives.take(), UTF_8));
      System.out.flush();
    }
  }

  /** Closes the default device. */
  @Override
  public synchronized void close() {
    if (gpu != null) {
      gpu.close();
    }
  }

  private Gpu gpuNamed(String name) {
    if (variables.values().get(name) instanceof Gpu named) {
      return named;
    } else if (name.equals(KernelCell.DEFAULT_GPU)) {
      return gpu();
    }
    throw new IllegalArgumentException("no variable named " + name + " holds a Gpu");
  }

  private synchronized List<Gpu> gpus() {
    return Stream.concat(Stream.ofNullable(gpu), variables.values().values().stream())
        .filter(value -> value instanceof Gpu open && open.isOpen())
        .map(Gpu.class::cast)
        .distinct()
        .toList();
  }

  private int openResources() {
    return gpus().stream().mapToInt(Gpu::openResources).sum();
  }

  private static boolean isBusy(Gpu gpu) {
    try {
      gpu.synchronize(Duration.ofMillis(50));
      return false;
    } catch (GpuException e) {
      return e instanceof GpuTimeoutException;
    }
  }

  private static void finish(Gpu gpu) {
    try {
      gpu.synchronize();
    } catch (GpuException e) {
      System.err.println(gpu + ": " + e.getMessage());
    }
  }

  /** Without the native library nothing can print, and the first use of a device says why. */
  private static boolean capture() {
    try {
      NativeLibrary.load();
      PrintedNatives.capture();
      return true;
    } catch (GpuException | UnsupportedOperationException e) {
      return false;
    }
  }
}
