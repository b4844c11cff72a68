package dev.ferrogpu.spark;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Resource;
import dev.ferrogpu.Source;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** The driver of a cluster with two executors, each with two devices and four task slots. */
final class ClusterRun {
  private static final int SLOTS = 8;
  private static final int PARTITIONS = 2 * SLOTS;
  private static final int FAILING = 3;

  /** What the tasks of this executor made, and left open. */
  private static final Queue<Resource> MADE = new ConcurrentLinkedQueue<>();

  private record Task(String executor, String address, int device, long kernel, int attempt)
      implements Serializable {
    String place() {
      return executor + "/" + address;
    }
  }

  private record Leftovers(String executor, int made, long open) implements Serializable {}

  private ClusterRun() {}

  public static void main(String[] args) {
    SparkConf conf =
        new SparkConf()
            .set("spark.resources.discoveryPlugin", "dev.ferrogpu.spark.GpuDiscoveryPlugin")
            .set("spark.executor.resource.gpu.amount", "2")
            .set("spark.task.resource.gpu.amount", "0.5");
    conf.setMaster("local-cluster[2,4,512]")
        .setAppName("test")
        .set("spark.worker.resource.gpu.amount", "2")
        .set("spark.executor.cores", "4")
        .set("spark.executor.memory", "512m")
        .set("spark.executor.extraClassPath", System.getProperty("java.class.path"))
        .set("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        .set("spark.scheduler.minRegisteredResourcesRatio", "1")
        .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "180s")
        .set("spark.cores.max", "8")
        .set("spark.locality.wait", "0")
        .set("spark.ui.enabled", "false");
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      List<Integer> numbers = IntStream.range(0, PARTITIONS).boxed().toList();
      JavaRDD<Integer> partitions = spark.parallelize(numbers, PARTITIONS);

      List<float[]> squares =
          SquaresExample.squares(partitions.map(i -> new float[] {i, -0.5f})).collect();
      numbers.forEach(i -> assertArrayEquals(new float[] {i * i, 0.25f}, squares.get(i)));

      Source source = Source.portable(SquaresExample.TEXT);
      List<Task> tasks = partitions.map(i -> leakAndFailOnce(source, i)).collect();
      assertEquals(1, tasks.get(FAILING).attempt, "the failed task was retried");
      tasks.forEach(task -> assertEquals(task.address, "" + task.device, "the assigned device"));
      Map<String, Set<Long>> kernels =
          tasks.stream().collect(groupingBy(Task::place, mapping(Task::kernel, toSet())));
      assertEquals(Set.of("0/0", "0/1", "1/0", "1/1"), kernels.keySet());
      kernels.forEach((place, loaded) -> assertEquals(1, loaded.size(), "programs on " + place));

      Set<Leftovers> leftovers = Set.copyOf(partitions.map(i -> leftovers()).collect());
      assertEquals(
          2 * (PARTITIONS + 1),
          leftovers.stream().mapToInt(Leftovers::made).sum(),
          leftovers::toString);
      assertTrue(leftovers.stream().allMatch(executor -> executor.open == 0), leftovers::toString);
    }
  }

  private static Task leakAndFailOnce(Source source, int partition) {
    TaskContext task = TaskContext.get();
    Gpu gpu = SparkGpu.forTask();
    assertSame(gpu, SparkGpu.forTask());
    Kernel kernel = SparkGpu.compile(source).kernel("square");
    FloatMemory memory = gpu.floats(1 << 16);
    MADE.addAll(List.of(memory, kernel.prepare(Grid.of(1), 1, memory)));
    if (partition == FAILING && task.attemptNumber() == 0) {
      throw new IllegalStateException("failing on purpose");
    }
    return new Task(
        SparkEnv.get().executorId(),
        task.resourcesJMap().get("gpu").addresses()[0],
        gpu.device().index(),
        kernel.nativeHandle(),
        task.attemptNumber());
  }

  private static Leftovers leftovers() {
    return new Leftovers(
        SparkEnv.get().executorId(), MADE.size(), MADE.stream().filter(Resource::isOpen).count());
  }
}
