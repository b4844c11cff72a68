package dev.ferrogpu.junit;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;

/** Turns a {@link GpuTest} into one run for each device, or into one skipped or failed run. */
final class GpuTestProvider implements TestTemplateInvocationContextProvider {
  private static final String REQUIRE_GPU = "ferrogpu.test.requireGpu";
  private static final String CHECKED = "ferrogpu.test.checked";

  private record Run(String name, Extension extension) implements TestTemplateInvocationContext {
    @Override
    public String getDisplayName(int index) {
      return name;
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return List.of(extension);
    }
  }

  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return AnnotationSupport.isAnnotated(context.getTestMethod(), GpuTest.class);
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    GpuTest test =
        AnnotationSupport.findAnnotation(context.getTestMethod(), GpuTest.class).orElseThrow();
    Candidates candidates = Candidates.of(test);
    if (flag(context, REQUIRE_GPU, false) && !candidates.includeGpu()) {
      throw new AssertionError(
          REQUIRE_GPU + " is set, but no GPU matches: " + candidates.shortfall());
    }
    if (candidates.devices().isEmpty()) {
      ExecutionCondition skip =
          run -> ConditionEvaluationResult.disabled("no device matches: " + candidates.shortfall());
      return Stream.of(new Run("no device", skip));
    }
    return candidates.devices().stream()
        .map(
            device ->
                new Run(
                    Candidates.label(device),
                    new DeviceRun(device, test, flag(context, CHECKED, true))));
  }

  /** A mistyped value must not let a GPU host skip all its tests. */
  private static boolean flag(ExtensionContext context, String name, boolean otherwise) {
    String value = context.getConfigurationParameter(name).orElse("" + otherwise).strip();
    if (!value.matches("(?i)true|false|")) {
      throw new ExtensionConfigurationException(name + " must be true or false: " + value);
    }
    return !value.equalsIgnoreCase("false");
  }
}
