package dev.ferrogpu.junit;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.TestHooks;
import dev.ferrogpu.TestHooks.Leak;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** One run of a test on one device: opens its Gpu when first asked for it, and closes it after. */
final class DeviceRun implements ParameterResolver, AfterEachCallback {
  private static final int MOST_NAMED = 20;
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(DeviceRun.class);

  private final DeviceInfo device;
  private final GpuTest test;
  private final boolean checkedByDefault;
  private final CudaCheck cudaCheck = new CudaCheck();
  private @Nullable Gpu gpu;

  DeviceRun(DeviceInfo device, GpuTest test, boolean checkedByDefault) {
    this.device = device;
    this.test = test;
    this.checkedByDefault = checkedByDefault;
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == Gpu.class || type == DeviceInfo.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    if (parameter.getParameter().getType() == DeviceInfo.class) {
      return device;
    }
    if (gpu == null) {
      if (device.kind() == DeviceInfo.Kind.GPU) {
        // The driver rebuilds its context whenever the last Gpu has closed, which is slow.
        context
            .getRoot()
            .getStore(NAMESPACE)
            .getOrComputeIfAbsent(device.id(), id -> Gpu.open(device));
      }
      gpu = Gpu.open(device);
      if (test.leakCheck()) {
        TestHooks.traceOrigins(gpu);
      }
      if (device.backend() != Backend.CUDA && List.of(test.backends()).contains(Backend.CUDA)) {
        TestHooks.onCompile(gpu, cudaCheck);
      }
      // A Gpu follows that variable by itself.
      if (!test.checked() || System.getenv().getOrDefault("FERROGPU_CHECK", "").isBlank()) {
        TestHooks.setChecked(gpu, test.checked() && checkedByDefault);
      }
    }
    return gpu;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    try (Gpu used = gpu) {
      // A failed test was cut short, so what it left open says nothing.
      if (context.getExecutionException().isPresent()) {
        return;
      }
      cudaCheck.assertAllCompiled();
      if (used == null || !used.isOpen()) {
        return;
      }
      int open = used.openResources();
      List<Leak> leaks = TestHooks.leaks(used);
      // A kernel's fault belongs to the test that launched it, not to the next.
      used.synchronize();
      if (test.leakCheck() && open > 0) {
        throw leakFailure(open, leaks);
      }
    }
  }

  /** Names the first few. Each also becomes a suppressed error, whose stack an IDE can follow. */
  private AssertionError leakFailure(int open, List<Leak> leaks) {
    StringBuilder message =
        new StringBuilder(
            "the test left %d %s open on %s. Close what it makes, programs too, or make it in `try (Gpu scope = gpu.scope())`"
                .formatted(open, open == 1 ? "resource" : "resources", device.id()));
    List<Leak> named = leaks.stream().limit(MOST_NAMED).toList();
    for (Leak leak : named) {
      message.append("\n  ").append(leak.object());
      leak.stack().stream()
          .findFirst()
          .ifPresent(frame -> message.append(", made at ").append(frame));
    }
    if (open > named.size()) {
      message.append("\n  and ").append(open - named.size()).append(" more");
    }
    AssertionError failure = new AssertionError(message.toString());
    for (Leak leak : named) {
      Throwable origin = new Throwable(leak.object() + " was made here");
      origin.setStackTrace(leak.stack().toArray(StackTraceElement[]::new));
      failure.addSuppressed(origin);
    }
    return failure;
  }
}
