package dev.ferrogpu.safety;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.CompileException;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.GpuTimeoutException;
import dev.ferrogpu.Grid;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.OutOfDeviceMemoryException;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Source;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.cuda.Cuda;
import dev.ferrogpu.junit.GpuTest;
import dev.ferrogpu.testkit.InChildJvm;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls public methods by reflection with edge values, nulls and each other's results. */
class AnyCallTest {
  @GpuTest(images = true)
  @InChildJvm
  void noCallWithAnyArgumentsCrashesOrPanics(Gpu gpu) throws IllegalAccessException {
    SplittableRandom random = new SplittableRandom(Long.getLong("ferrogpu.test.seed", 1));
    int succeeded = 0;
    for (int round = 0; round < 10; round++) {
      try (Gpu scope = gpu.scope()) {
        List<Object> pool = startingValues(scope);
        for (int call = 0; call < 2000; call++) {
          succeeded += callSomething(pool, random) ? 1 : 0;
        }
      }
    }
    assertTrue(succeeded > 2000, succeeded + " calls succeeded");
    new Everything(gpu).runJob();
  }

  private static List<Object> startingValues(Gpu gpu) {
    Everything all = new Everything(gpu);
    // No kernel here can leave its memory, which on a CPU device nothing would prevent.
    Kernel harmless =
        gpu.compile(Source.portable("KERNEL void k(GLOBAL int *p, int n) {}")).kernel("k");
    List<Object> pool =
        new ArrayList<>(
            List.of(
                gpu,
                all.stream,
                all.from,
                all.to.asBytes(),
                all.pinned,
                all.image,
                all.texture,
                all.event,
                harmless,
                harmless.prepare(Grid.of(1), all.to, 1),
                Grid.of(3),
                Sampler.LINEAR,
                TexelFormat.RGBA8,
                all.image.shape(),
                ImageShape.of(TexelFormat.FLOAT4, 3, 2, 2),
                Duration.ofDays(-1),
                Duration.ofSeconds(Long.MAX_VALUE),
                "k",
                new Object[] {all.to, 1},
                new Object[] {null, all.image},
                ByteBuffer.allocateDirect(4 * Everything.COUNT),
                IntBuffer.allocate(Everything.COUNT)));
    for (Class<?> type : List.of(byte.class, short.class, int.class, long.class, float.class)) {
      pool.add(Array.newInstance(type, Everything.COUNT));
      pool.add(Array.newInstance(type, 0));
    }
    if (gpu.device().backend() == Backend.CUDA) {
      pool.add(Cuda.of(gpu));
    }
    return pool;
  }

  /** Borrowed handles are outside the guarantee. */
  private static boolean isFair(Method method) {
    return !Modifier.isStatic(method.getModifiers())
        && method.getDeclaringClass().getName().startsWith("dev.ferrogpu")
        && !method.getName().matches("borrow.*|device|gpu|equals|hashCode");
  }

  private static boolean callSomething(List<Object> pool, SplittableRandom random)
      throws IllegalAccessException {
    Object target = pool.get(random.nextInt(pool.size()));
    List<Method> methods =
        Stream.of(target.getClass().getMethods())
            .filter(AnyCallTest::isFair)
            .sorted(Comparator.comparing(Method::toString))
            .toList();
    if (methods.isEmpty()) {
      return false;
    }
    Method method = methods.get(random.nextInt(methods.size()));
    if (method.getName().equals("close") && (target instanceof Gpu || random.nextInt(4) > 0)) {
      return false;
    }
    Object[] arguments =
        Stream.of(method.getParameterTypes()).map(type -> valueOf(type, pool, random)).toArray();
    try {
      Object result = method.invoke(target, arguments);
      // A future is of a class of ours, but has only the JDK's methods.
      if (result != null
          && result.getClass().getName().startsWith("dev.ferrogpu")
          && !(result instanceof Future)) {
        pool.add(result);
      }
      return true;
    } catch (InvocationTargetException e) {
      Throwable cause = e.getCause();
      if (!isClear(cause)) {
        throw new AssertionError(
            target + "." + method.getName() + Arrays.deepToString(arguments), cause);
      }
      return false;
    }
  }

  private static boolean isClear(@Nullable Throwable thrown) {
    return thrown instanceof IllegalArgumentException
        || thrown instanceof IllegalStateException
        || thrown instanceof IndexOutOfBoundsException
        || thrown instanceof UnsupportedOperationException
        || thrown instanceof NullPointerException
        || thrown instanceof GpuTimeoutException
        || thrown instanceof OutOfDeviceMemoryException
        || thrown instanceof CompileException;
  }

  private static @Nullable Object valueOf(
      Class<?> type, List<Object> pool, SplittableRandom random) {
    long[] edges = {
      0, 0, 1, 1, 2, 3, 4, 16, 256, 1024, -1, 1L << 45, Long.MAX_VALUE, Long.MIN_VALUE
    };
    long number = edges[random.nextInt(edges.length)];
    if (type.isPrimitive()) {
      return switch (type.getName()) {
        case "long" -> (Object) number;
        case "int" ->
            (Object) (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, number));
        case "boolean" -> (Object) (number > 1);
        case "char" -> (Object) (char) number;
        case "float", "double" -> (Object) (number == 3 ? Float.NaN : (float) number);
        default -> (Object) (byte) number;
      };
    }
    List<?> fitting =
        type.isEnum()
            ? List.of(type.getEnumConstants())
            : pool.stream().filter(type::isInstance).toList();
    return fitting.isEmpty() || random.nextInt(20) == 0
        ? null
        : fitting.get(random.nextInt(fitting.size()));
  }
}
