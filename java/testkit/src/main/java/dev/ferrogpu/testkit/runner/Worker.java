package dev.ferrogpu.testkit.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.ferrogpu.testkit.runner.Event.Kind;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/** The runner's end of one worker JVM. */
final class Worker implements AutoCloseable {
  /** What a worker is started with; it can run any class that asks for the same. */
  record Setup(Suite suite, boolean checkJni) {}

  final Setup setup;
  private final Process process;
  private final PrintStream orders;
  private final Duration timeout;
  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
  private final AtomicBoolean timedOut = new AtomicBoolean();
  private long deadline;

  Worker(Setup setup, Options options) throws IOException {
    this.setup = setup;
    timeout = options.timeout();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(setup.suite().jvmArgs());
    command.addAll(List.of("-XX:-CreateCoredumpOnCrash", "-XX:+ErrorFileToStdout"));
    if (setup.checkJni()) {
      command.add("-Xcheck:jni");
    }
    command.addAll(options.jvmArgs());
    command.addAll(List.of("-cp", setup.suite().classPath(), WorkerMain.class.getName()));
    command.addAll(options.filters());
    process =
        new ProcessBuilder(command)
            .directory(setup.suite().directory().toFile())
            .redirectErrorStream(true)
            .start();
    orders = new PrintStream(process.getOutputStream(), true, UTF_8);
    CompletableFuture<Void> drained = CompletableFuture.runAsync(this::read, Worker::inDaemon);
    inDaemon(
        () -> {
          int code = process.onExit().join().exitValue();
          // A process that the worker started may still hold the pipe open.
          drained.completeOnTimeout(null, 2, SECONDS).join();
          String how =
              timedOut.get()
                  ? "timed out after " + timeout.toSeconds() + " s"
                  : "the JVM ended with code " + code;
          events.add(new Event(Kind.EXITED, "", how));
        });
  }

  private static void inDaemon(Runnable task) {
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
  }

  private void read() {
    try (var lines = process.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (!line.isEmpty()) {
          events.add(Event.decode(line));
        }
      }
    } catch (IOException e) {
      events.add(new Event(Kind.OUTPUT, "", "the worker's pipe broke: " + e));
    }
  }

  void order(String verb, String subject, Iterable<String> ids) {
    orders.println(verb + "\t" + subject + "\t" + String.join("\t", ids));
    deadline = System.nanoTime() + timeout.toNanos();
  }

  /** Returns the next event. A worker that makes no progress dumps its threads and is killed. */
  Event next() throws InterruptedException, IOException {
    long left = (deadline - System.nanoTime()) / 1_000_000;
    Event event = left > 0 ? events.poll(left, MILLISECONDS) : null;
    if (event == null) {
      if (!timedOut.getAndSet(true)) {
        new ProcessBuilder("sh", "-c", "kill -QUIT " + process.pid()).start().waitFor();
        process.waitFor(1, SECONDS);
        kill();
      }
      return events.take();
    }
    if (event.kind() != Kind.OUTPUT) {
      deadline = System.nanoTime() + timeout.toNanos();
    }
    return event;
  }

  void kill() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.toHandle().destroyForcibly();
  }

  /** Lets the JVM end by itself, so that its shutdown hooks delete what the tests left. */
  @Override
  public void close() {
    orders.close();
    process.onExit().completeOnTimeout(process, 10, SECONDS).join();
    kill();
  }
}
