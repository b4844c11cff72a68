package dev.ferrogpu.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;

import dev.ferrogpu.Gpu;
import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.ReflectionSupport;
import org.opentest4j.TestAbortedException;

/** Both ends of {@link InChildJvm} and {@link OnCudaDouble}. */
final class Fork implements InvocationInterceptor {
  private static final int ABORTED = 77;

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context) {
    invocation.skip();
    ChildJvm child =
        ChildJvm.of(Fork.class)
            .flags("-XX:TieredStopAtLevel=1")
            .args(call.getTargetClass().getName(), call.getExecutable().getName());
    call.getArguments().forEach(argument -> child.args(toText(argument)));
    find(call, InChildJvm.class).ifPresent(found -> child.flags(found.value()));
    find(call, InChildJvm.class)
        .filter(InChildJvm::smallPocl)
        .ifPresent(unused -> child.env("POCL_MEMORY_LIMIT", "1"));
    find(call, OnCudaDouble.class).ifPresent(found -> CudaDouble.install(child, found.value()));
    Child.Result result = child.run();
    if (result.exitCode() == ABORTED) {
      throw new TestAbortedException(result.err());
    }
    System.out.print(result.assertSuccess().out());
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context) {
    interceptTestMethod(invocation, call, context);
  }

  private static <A extends Annotation> Optional<A> find(
      ReflectiveInvocationContext<Method> call, Class<A> type) {
    return findAnnotation(call.getExecutable(), type)
        .or(() -> findAnnotation(call.getTargetClass(), type));
  }

  private static String toText(Object argument) {
    return argument instanceof Gpu gpu ? gpu.device().id() : argument.toString();
  }

  private static Object fromText(String text, Class<?> type) {
    return type == Gpu.class ? Gpu.open(text) : type == int.class ? Integer.valueOf(text) : text;
  }

  /** Calls the method {@code args[1]} of the class {@code args[0]} with the other arguments. */
  public static void main(String[] args) throws ReflectiveOperationException {
    Class<?> type = Class.forName(args[0]);
    Method method =
        Arrays.stream(type.getDeclaredMethods())
            .filter(m -> m.getName().equals(args[1]) && m.getParameterCount() == args.length - 2)
            .findFirst()
            .orElseThrow();
    Object[] arguments = new Object[method.getParameterCount()];
    Arrays.setAll(arguments, i -> fromText(args[i + 2], method.getParameterTypes()[i]));
    method.setAccessible(true);
    try {
      method.invoke(ReflectionSupport.newInstance(type), arguments);
    } catch (InvocationTargetException e) {
      exitWith(Objects.requireNonNull(e.getCause()));
    }
    if (CudaDouble.isInstalled()) {
      assertEquals(List.of(), CudaDouble.violations(), "misuse of the driver");
    }
    System.exit(0);
  }

  @SuppressWarnings("SystemExitOutsideMain")
  private static void exitWith(Throwable failure) {
    if (failure instanceof TestAbortedException) {
      System.err.print(failure.getMessage());
      System.exit(ABORTED);
    }
    failure.printStackTrace();
    if (CudaDouble.isInstalled()) {
      CudaDouble.violations().forEach(System.err::println);
    }
    System.exit(1);
  }
}
