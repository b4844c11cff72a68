package dev.ferrogpu.junit;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.Gpu;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** One run of a test on one device: opens its Gpu when first asked for it, and closes it after. */
final class DeviceRun implements ParameterResolver, AfterEachCallback {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(DeviceRun.class);

  private final DeviceInfo device;
  private final boolean leakCheck;
  private @Nullable Gpu gpu;

  DeviceRun(DeviceInfo device, boolean leakCheck) {
    this.device = device;
    this.leakCheck = leakCheck;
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
      if (device.backend() == Backend.CUDA) {
        // The driver rebuilds its context whenever the last Gpu has closed, which is slow.
        context
            .getRoot()
            .getStore(NAMESPACE)
            .getOrComputeIfAbsent(device.id(), id -> Gpu.open(device));
      }
      gpu = Gpu.open(device);
    }
    return gpu;
  }

  @Override
  public void afterEach(ExtensionContext context) {
    try (Gpu used = gpu) {
      // A failed test was cut short, so what it left open says nothing.
      if (used == null || !used.isOpen() || context.getExecutionException().isPresent()) {
        return;
      }
      int open = used.openResources();
      // A kernel's fault belongs to the test that launched it, not to the next.
      used.synchronize();
      if (leakCheck && open > 0) {
        throw new AssertionError(
            "the test left %d %s open on %s. Close what it makes, programs too, or make it in `try (Gpu scope = gpu.scope())`"
                .formatted(open, open == 1 ? "resource" : "resources", device.id()));
      }
    }
  }
}
