package dev.ferrogpu.spark;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.FatalGpuException;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuException;
import dev.ferrogpu.Program;
import dev.ferrogpu.Source;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A device that stays open for an executor's life, with the programs compiled on it. */
final class SharedGpu {
  static final int MOST_PROGRAMS = 256;

  private static final Map<DeviceInfo, SharedGpu> OPEN = new ConcurrentHashMap<>();

  final Gpu gpu;

  /** In the order of use. The collector closes a dropped program once no task has it. */
  private final Map<Source, Compilation> programs = new LinkedHashMap<>(16, 0.75f, true);

  private SharedGpu(DeviceInfo device) {
    gpu = Gpu.open(device);
  }

  static SharedGpu of(DeviceInfo device) {
    return OPEN.computeIfAbsent(device, SharedGpu::new);
  }

  /**
   * Finds out whether a task has lost the device, even one that caught the exception or never
   * waited. If a new Gpu would do, the next task gets one.
   *
   * @param mayExit whether this process is only an executor, which Spark would replace
   */
  void checkHealth(boolean mayExit) {
    try {
      // Unlike a query, this reaches the driver however idle the stream is.
      gpu.stream().record().close();
    } catch (FatalGpuException lost) {
      if (lost.restartRequired()) {
        if (mayExit) {
          ExecutorExit.begin(lost);
        }
      } else if (OPEN.remove(gpu.device(), this)) {
        gpu.close();
      }
    } catch (GpuException | IllegalStateException e) {
      // The device is not lost, or another task has closed it for that already.
    }
  }

  Program compile(Source source) {
    Compilation compilation;
    synchronized (programs) {
      compilation = programs.computeIfAbsent(source, unused -> new Compilation());
      if (programs.size() > MOST_PROGRAMS) {
        programs.remove(programs.keySet().iterator().next());
      }
    }
    return compilation.of(source);
  }

  /** Tasks that want the same source wait for one another, and for no others. */
  private final class Compilation {
    private @Nullable Program program;

    synchronized Program of(Source source) {
      if (program == null) {
        program = gpu.compile(source);
      }
      return program;
    }
  }
}
