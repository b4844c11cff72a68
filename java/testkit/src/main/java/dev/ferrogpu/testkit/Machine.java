package dev.ferrogpu.testkit;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.function.Executable;

/**
 * A child JVM that sees only the drivers that the test gives it.
 *
 * <pre>{@code
 * Machine.bare().openClDouble("mali,cpu").check(() -> assertEquals(2, Device.all().size()));
 * }</pre>
 */
public final class Machine {
  /** Assertions to run in the child. They may capture only what is serializable. */
  public interface Check extends Executable, Serializable {}

  private static final Path OCLGRIND = Path.of("/usr/lib/oclgrind/liboclgrind-rt-icd.so");

  private final Map<String, Object> environment = new HashMap<>();
  private final Path vendors = Files.createTempDirectory("ferrogpu-vendors");

  private Machine() throws IOException {
    vendors.toFile().deleteOnExit();
  }

  /** Returns a machine with this one's drivers. */
  public static Machine installed() throws IOException {
    return new Machine();
  }

  /** Returns a machine with an OpenCL loader, and no driver of any kind. */
  public static Machine bare() throws IOException {
    Machine machine = new Machine();
    return machine
        .env("FERROGPU_CUDA_DRIVER", machine.vendors.resolve("no-libcuda.so"))
        .env("FERROGPU_HIP_RUNTIME", machine.vendors.resolve("no-hip.so"))
        .env("OCL_ICD_VENDORS", machine.vendors + "/")
        .env("OCL_ICD_PLATFORM_SORT", "none");
  }

  /** Sets an environment variable. */
  public Machine env(String name, Object value) {
    environment.put(name, value);
    return this;
  }

  /** Adds platforms of {@code tests/doubles/opencl/platforms.c}, with commas between them. */
  public Machine openClDouble(String platforms) throws IOException {
    return env("OPENCL_DOUBLE", platforms)
        .openCl("double", Oracles.driverDouble("opencl", "clGetPlatformInfo", "opencl-c-headers"));
  }

  /** Adds the Oclgrind simulator as an OpenCL driver. */
  public Machine oclgrind() throws IOException {
    Oracles.require(Files.exists(OCLGRIND), "oclgrind");
    return openCl("oclgrind", OCLGRIND);
  }

  /** Adds the PoCL that this JVM would load. */
  public Machine pocl() throws IOException {
    Path file =
        Path.of(System.getenv().getOrDefault("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"), "pocl.icd");
    Oracles.require(Files.exists(file), "PoCL");
    return openCl("pocl", Files.readString(file).strip());
  }

  /** Registers a library with the OpenCL loader. */
  public Machine openCl(String name, Object library) throws IOException {
    Files.writeString(vendors.resolve(name + ".icd"), library + "\n").toFile().deleteOnExit();
    return this;
  }

  /** Adds the {@link CudaDouble}, which first runs {@code commands}. */
  public Machine cudaDouble(String commands) {
    return env("FERROGPU_CUDA_DRIVER", TestFiles.driverDouble("cuda")).env("CUDA_DOUBLE", commands);
  }

  /** Adds the HIP double. */
  public Machine hipDouble() throws IOException {
    return env(
        "FERROGPU_HIP_RUNTIME",
        Oracles.driverDouble("hip", "hipGetDeviceCount", "libamdhip64-dev 5"));
  }

  /** Describes a run of {@code main} on this machine. */
  public ChildJvm jvm(Class<?> main) {
    ChildJvm child = ChildJvm.of(main).flags("-XX:+UseSerialGC");
    child.withoutEnv("FERROGPU_DEVICE").withoutEnv("OPENCV_OPENCL_DEVICE");
    if (environment.containsKey("OCL_ICD_VENDORS")) {
      child.withoutEnv("OCL_ICD_FILENAMES");
    }
    environment.forEach(child::env);
    return child;
  }

  /** Describes a run of {@code check} on this machine. */
  public ChildJvm jvm(Check check) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(check);
    }
    return jvm(Machine.class).args(Base64.getEncoder().encodeToString(bytes.toByteArray()));
  }

  /** Runs {@code check} on this machine, and fails if it does. */
  public void check(Check check) throws IOException {
    jvm(check).flags("-XX:TieredStopAtLevel=1").run().assertSuccess();
  }

  /** The child's entry. */
  public static void main(String[] args) throws Throwable {
    try (var in =
        new ObjectInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(args[0])))) {
      ((Check) in.readObject()).execute();
    }
  }
}
