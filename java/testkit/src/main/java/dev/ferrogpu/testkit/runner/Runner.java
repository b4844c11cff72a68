package dev.ferrogpu.testkit.runner;

import static java.util.Comparator.comparing;

import dev.ferrogpu.testkit.Tags;
import dev.ferrogpu.testkit.runner.Event.Kind;
import dev.ferrogpu.testkit.runner.Worker.Setup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the test classes of every module and hands them to worker JVMs. */
public final class Runner {
  private record Job(Setup setup, String type, boolean alone) {}

  private final Options options;
  private final Report report = new Report();
  private final ExecutorService pool;

  private Runner(Options options) {
    this.options = options;
    pool = Executors.newFixedThreadPool(options.jobs());
  }

  /** Takes the folder of plans, then options and filters; exits with 0 if no test failed. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Runner runner;
    try {
      runner = new Runner(Options.parse(args));
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n" + Options.USAGE);
      System.exit(2);
      return;
    }
    Runtime.getRuntime().addShutdownHook(new Thread(runner::stop));
    try {
      runner.run();
    } catch (ExecutionException e) {
      runner.report.failed("the runner", List.of(String.valueOf(e.getCause())));
    }
    System.exit(runner.report.succeeded() ? 0 : 1);
  }

  private void stop() {
    report.summarize();
    System.out.close();
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
  }

  private void run() throws IOException, InterruptedException, ExecutionException {
    List<Callable<List<Job>>> searches = new ArrayList<>();
    try (Stream<Path> plans = Files.list(options.plans())) {
      plans.sorted().map(Suite::read).forEach(suite -> searches.add(() -> find(suite)));
    }
    List<Job> jobs = new ArrayList<>();
    for (Future<List<Job>> found : pool.invokeAll(searches)) {
      jobs.addAll(found.get());
    }
    if (jobs.isEmpty()) {
      report.failed("no test matches " + options.filters(), List.of());
    }
    // The unchecked classes make the large copies, so they take longest and start first.
    jobs.sort(comparing(job -> job.setup().checkJni()));
    runAll(jobs.stream().filter(job -> !job.alone()).toList(), options.jobs());
    runAll(jobs.stream().filter(Job::alone).toList(), 1);
  }

  private List<Job> find(Suite suite) throws IOException, InterruptedException {
    List<Job> jobs = new ArrayList<>();
    List<String> output = new ArrayList<>();
    try (Worker worker = new Worker(new Setup(suite, false), options)) {
      worker.order("find", suite.classes().toString(), List.of());
      for (Event event = worker.next(); event.kind() != Kind.DONE; event = worker.next()) {
        List<String> tags = List.of(event.text().split(" "));
        if (event.kind() == Kind.EXITED) {
          report.failed("finding the tests in " + suite.classes() + ": " + event.text(), output);
          break;
        } else if (event.kind() == Kind.OUTPUT) {
          output.add(event.text());
        } else if (Collections.disjoint(tags, options.withoutTags())) {
          Setup setup = new Setup(suite, !tags.contains(Tags.UNCHECKED_JNI));
          jobs.add(new Job(setup, event.id(), tags.contains(Tags.ALONE)));
        }
      }
    }
    jobs.sort(comparing(Job::type));
    return jobs;
  }

  private void runAll(List<Job> jobs, int workers) throws InterruptedException, ExecutionException {
    Queue<Job> queue = new ConcurrentLinkedQueue<>(jobs);
    Callable<Boolean> lane =
        () -> {
          drain(queue);
          return true;
        };
    for (Future<Boolean> done : pool.invokeAll(Collections.nCopies(workers, lane))) {
      done.get();
    }
  }

  /** A worker serves class after class, since a JVM and a driver are slow to start. */
  private void drain(Queue<Job> queue) throws IOException, InterruptedException {
    Worker worker = null;
    boolean sound = true;
    for (Job job = queue.poll(); job != null; job = queue.poll()) {
      long start = System.nanoTime();
      ClassRun run = new ClassRun(job.type(), report, options.verbose());
      boolean complete = false;
      while (!complete) {
        if (worker == null || !sound || !worker.setup.equals(job.setup())) {
          close(worker);
          worker = new Worker(job.setup(), options);
        }
        complete = run.continueOn(worker);
        sound = run.ok();
      }
      report.finished(job.type(), run.ok(), (System.nanoTime() - start) / 1e9);
    }
    close(worker);
  }

  private static void close(@Nullable Worker worker) {
    if (worker != null) {
      worker.close();
    }
  }
}
