package dev.ferrogpu.spark;

import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Program;
import dev.ferrogpu.Source;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.util.TaskCompletionListener;

/**
 * The running task's GPU. Call these on the task's own thread; what they return works on any.
 *
 * <p>Each method throws {@link IllegalStateException} outside a task, and in a task to which Spark
 * assigned no GPU. With a {@code local} master, which assigns none, tasks get the default device.
 *
 * <p>If a kernel's fault leaves the device needing a new process, the executor exits once that task
 * has ended, and Spark replaces it.
 */
public final class SparkGpu {
  private static final String DRIVER = "driver";

  private record Attempt(long id, int gpu) {}

  private static final Map<Attempt, Gpu> SCOPES = new ConcurrentHashMap<>();

  private SparkGpu() {}

  /**
   * A {@linkplain Gpu#scope scope} of the device that Spark assigned, which the executor's tasks
   * share. All that is made through it is freed when the task ends, whether or not it succeeds.
   */
  public static Gpu forTask() {
    return forTask(0);
  }

  /**
   * As {@link #forTask()}, for a task that has several GPUs.
   *
   * @param index counts the task's GPUs from 0
   * @throws IndexOutOfBoundsException if the task has too few
   */
  public static Gpu forTask(int index) {
    TaskContext task = TaskContext.get();
    if (task == null) {
      throw new IllegalStateException(
          "this thread runs no Spark task; on the driver, use Gpu.open()");
    }
    Attempt attempt = new Attempt(task.taskAttemptId(), index);
    Gpu scope = SCOPES.get(attempt);
    if (scope != null && scope.isOpen()) {
      return scope;
    }
    DeviceInfo device = assigned(task, index);
    // A kernel that an earlier task left running may have failed since.
    SharedGpu.of(device).checkHealth(isExecutor());
    ExecutorExit.awaitIfBegun();
    SharedGpu shared = SharedGpu.of(device);
    Gpu opened = shared.gpu.scope();
    SCOPES.put(attempt, opened);
    TaskCompletionListener free =
        ended -> {
          SCOPES.remove(attempt, opened);
          opened.close();
          shared.checkHealth(isExecutor());
        };
    task.addTaskCompletionListener(free);
    return opened;
  }

  /**
   * The program for {@link #forTask()}'s device. An executor compiles equal sources once for each
   * device, and keeps the 256 that it used last. Closing the result does nothing.
   *
   * @throws dev.ferrogpu.CompileException with the compiler's log
   */
  public static Program compile(Source source) {
    return compile(source, 0);
  }

  /** As {@link #compile(Source)}, for the device of {@link #forTask(int)}. */
  public static Program compile(Source source, int index) {
    Gpu scope = forTask(index);
    return SharedGpu.of(scope.device()).compile(source).sharedWith(scope);
  }

  /** With a local master, tasks run in the driver's own process. */
  private static boolean isExecutor() {
    SparkEnv spark = SparkEnv.get();
    return spark != null && !spark.executorId().equals(DRIVER);
  }

  private static DeviceInfo assigned(TaskContext task, int index) {
    ResourceInformation gpus = task.resourcesJMap().get(Addresses.RESOURCE);
    if (gpus == null && isExecutor()) {
      throw new IllegalStateException(
          "Spark assigned this task no GPU; set spark.executor.resource.gpu.amount and"
              + " spark.task.resource.gpu.amount");
    }
    int count = gpus == null ? 1 : gpus.addresses().length;
    if (index < 0 || index >= count) {
      throw new IndexOutOfBoundsException(
          "this task has " + count + " GPUs, so none has index " + index);
    }
    return gpus == null ? DeviceInfo.select(null) : Addresses.device(gpus.addresses()[index]);
  }
}
