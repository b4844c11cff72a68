package dev.ferrogpu.testkit.runner;

import java.util.Set;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Passes over the tests of a class that an earlier worker ran before it crashed. */
public final class Resume implements ExecutionCondition {
  static volatile Set<String> alreadyRun = Set.of();

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    return alreadyRun.contains(Event.oneLine(context.getUniqueId()))
        ? ConditionEvaluationResult.disabled("already run")
        : ConditionEvaluationResult.enabled("not yet run");
  }
}
