package dev.ferrogpu.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.CompileException;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Program;
import dev.ferrogpu.Source;
import dev.ferrogpu.testkit.Machine;
import java.io.IOException;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;

class LocalMasterTest {
  @Test
  void tasksGetTheDefaultDevice() throws IOException {
    Machine.bare()
        .pocl()
        .env("SPARK_LOCAL_IP", "127.0.0.1")
        .jvm(LocalMasterTest.class)
        .flags("-XX:TieredStopAtLevel=1", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED")
        .run()
        .assertSuccess();
  }

  public static void main(String[] args) {
    SparkConf conf =
        new SparkConf().setMaster("local[2]").setAppName("test").set("spark.ui.enabled", "false");
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      JavaRDD<float[]> blocks = spark.parallelize(List.of(new float[] {3}, new float[0]), 2);
      blocks.foreach(block -> closeWhatIsShared());
      assertEquals(9, SquaresExample.squares(blocks).collect().get(0)[0]);

      Source wrong = Source.portable("KERNEL void wrong() { missing; }");
      Throwable cause =
          assertThrows(SparkException.class, () -> blocks.foreach(block -> SparkGpu.compile(wrong)))
              .getCause();
      assertTrue(((CompileException) cause).log().contains("missing"), cause::toString);
    }
    assertTrue(
        assertThrows(IllegalStateException.class, SparkGpu::forTask)
            .getMessage()
            .contains("no Spark task"));
  }

  private static void closeWhatIsShared() {
    Program program = SparkGpu.compile(Source.portable(SquaresExample.TEXT));
    Gpu gpu = SparkGpu.forTask();
    program.close();
    gpu.close();
    assertFalse(gpu.isOpen());
    assertTrue(program.isOpen() && SparkGpu.forTask().isOpen());
    assertThrows(IndexOutOfBoundsException.class, () -> SparkGpu.forTask(1));
  }
}
