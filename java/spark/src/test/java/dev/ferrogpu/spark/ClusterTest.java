package dev.ferrogpu.spark;

import dev.ferrogpu.testkit.Machine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ClusterTest {
  @Test
  @Timeout(330)
  void tasksShareTheirDevicesAndPrograms(@TempDir Path home) throws IOException {
    // Workers insist on this folder. The executors' jars come from this test's class path.
    Files.createDirectory(home.resolve("jars"));
    Machine.bare()
        .pocl()
        .env("POCL_DEVICES", "pthread pthread")
        .env("FERROGPU_DEVICE", "opencl:cpu")
        .env("SPARK_HOME", home)
        .env("SPARK_SCALA_VERSION", "2.13")
        .env("SPARK_LOCAL_IP", "127.0.0.1")
        .env("SPARK_LOCAL_HOSTNAME", "localhost")
        .jvm(ClusterRun.class)
        .flags("-XX:TieredStopAtLevel=1", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED")
        .directory(home)
        .timeout(Duration.ofMinutes(5))
        .run()
        .assertSuccess();
  }
}
