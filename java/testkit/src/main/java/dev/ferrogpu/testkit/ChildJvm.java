package dev.ferrogpu.testkit;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a main class in a new JVM with this JVM's class path, for what may crash or needs its own
 * environment.
 *
 * <pre>{@code
 * String out = ChildJvm.of(Probe.class).env("FERROGPU_DEVICE", "opencl:cpu").run().assertSuccess().out();
 * }</pre>
 */
public final class ChildJvm {
  private final ProcessBuilder builder = new ProcessBuilder();
  private final List<String> launcher = new ArrayList<>();
  private final List<String> flags = new ArrayList<>();
  private final List<String> args = new ArrayList<>();
  private final String mainClass;
  private Path javaHome = Path.of(System.getProperty("java.home"));
  private String classPath = System.getProperty("java.class.path");
  private Duration timeout = Duration.ofSeconds(90);

  private ChildJvm(String mainClass) {
    this.mainClass = mainClass;
    flags("--enable-native-access=ALL-UNNAMED", "-XX:-CreateCoredumpOnCrash", "-ea");
    flags("-XX:ErrorFile=" + System.getProperty("java.io.tmpdir") + "/hs_err_pid%p.log");
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("ferrogpu.test."))
        .forEach(name -> property(name, System.getProperty(name)));
  }

  /**
   * Starts describing a run of {@code main}, which inherits the {@code ferrogpu.test.*} properties.
   */
  public static ChildJvm of(Class<?> main) {
    return of(main.getName());
  }

  /** As {@link #of(Class)}, for a class that this JVM can't load. */
  public static ChildJvm of(String mainClass) {
    return new ChildJvm(mainClass);
  }

  /** Adds arguments for the main method. */
  public ChildJvm args(String... more) {
    args.addAll(List.of(more));
    return this;
  }

  /** Adds JVM options. */
  public ChildJvm flags(String... more) {
    flags.addAll(List.of(more));
    return this;
  }

  /** Sets a system property. */
  public ChildJvm property(String name, Object value) {
    return flags("-D" + name + "=" + value);
  }

  /** Sets an environment variable. */
  public ChildJvm env(String name, Object value) {
    builder.environment().put(name, value.toString());
    return this;
  }

  /** Removes an inherited environment variable. */
  public ChildJvm withoutEnv(String name) {
    builder.environment().remove(name);
    return this;
  }

  /** Sets the working directory. */
  public ChildJvm directory(Path directory) {
    builder.directory(directory.toFile());
    return this;
  }

  /** Replaces the class path. */
  public ChildJvm classPath(String entries) {
    classPath = entries;
    return this;
  }

  /** Uses another JDK. */
  public ChildJvm javaHome(Path home) {
    javaHome = home;
    return this;
  }

  /** Runs the JVM under another program, such as {@code oclgrind}. */
  public ChildJvm under(String... command) {
    launcher.addAll(List.of(command));
    return this;
  }

  /** Replaces the limit of 90 seconds, after which the child is killed and the test fails. */
  public ChildJvm timeout(Duration limit) {
    timeout = limit;
    return this;
  }

  /** Runs the child to its end. */
  public Child.Result run() {
    try (Child child = start()) {
      return child.await();
    }
  }

  /** Starts the child, for a test that signals it or runs several at once. */
  public Child start() {
    List<String> command = new ArrayList<>(launcher);
    command.add(javaHome.resolve("bin/java").toString());
    command.addAll(flags);
    command.addAll(List.of("-cp", classPath, mainClass));
    command.addAll(args);
    return Child.start(builder.command(command), timeout);
  }
}
