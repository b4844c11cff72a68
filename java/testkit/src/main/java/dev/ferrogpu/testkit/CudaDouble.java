package dev.ferrogpu.testkit;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Steers and questions the CUDA driver double from a JVM that runs on it; see {@link OnCudaDouble}
 * and {@code tests/doubles/cuda/README.md}. A function's name may leave out its version suffix.
 */
public final class CudaDouble {
  /** In place of a function's name: all functions together. */
  public static final String ANY = "*";

  private static final String COMMANDS_VARIABLE = "CUDA_DOUBLE";
  private static final HexFormat HEX = HexFormat.of();

  static {
    if (isInstalled()) {
      System.load(TestFiles.driverDouble("cuda").toString());
    }
  }

  private CudaDouble() {}

  /** Makes the double the child's CUDA driver and default device. */
  public static ChildJvm install(ChildJvm child, String commands) {
    return child
        .env("FERROGPU_CUDA_DRIVER", TestFiles.driverDouble("cuda"))
        .env("FERROGPU_DEVICE", "cuda")
        .env(COMMANDS_VARIABLE, commands);
  }

  /** Tells whether this JVM runs on the double. */
  public static boolean isInstalled() {
    return System.getenv(COMMANDS_VARIABLE) != null;
  }

  /** Runs commands separated by semicolons, and returns what they print. */
  public static String command(String commands) {
    String answer = run(commands);
    if (answer == null) {
      throw new IllegalArgumentException("unknown command or function: " + commands);
    }
    return answer;
  }

  private static native @Nullable String run(String commands);

  /** Makes the next call of {@code function} return {@code code} and do nothing. */
  public static void fail(String function, int code) {
    fail(function, code, 1, 1);
  }

  /** Fails {@code times} calls in a row, starting with the {@code nth} from now, counted from 1. */
  public static void fail(String function, int code, long nth, long times) {
    command("fail " + function + " " + code + " " + nth + " " + times);
  }

  /** Returns the function that last failed on request, or "" if none did since {@link #restore}. */
  public static String lastFailed() {
    return command("failed");
  }

  /** Removes all faults and stubs, and zeroes the counts of calls. */
  public static void restore() {
    command("restore");
  }

  /** Stops the device: no queued work finishes until {@link #release}. */
  public static void hold() {
    command("hold");
  }

  /** Ends a {@link #hold}. */
  public static void release() {
    command("release");
  }

  /** Returns how often {@code function} was called. */
  public static long calls(String function) {
    return command("calls " + function).lines().mapToLong(Long::parseLong).sum();
  }

  /** Returns "function code" for each call since the last time. The first time starts the log. */
  public static List<String> log() {
    return command("log").lines().toList();
  }

  /** Returns and forgets each misuse that a real driver would answer with undefined behaviour. */
  public static List<String> violations() {
    return command("violations").lines().toList();
  }

  /** Counts live objects by kind, such as "memory" or "stream". Kinds with none are left out. */
  public static Map<String, Long> live() {
    return table("live");
  }

  /** Returns the bytes in use under "device", "pinned" and "pinnedPeak". */
  public static Map<String, Long> bytes() {
    return table("bytes");
  }

  private static Map<String, Long> table(String command) {
    Map<String, Long> table = new TreeMap<>();
    command(command)
        .lines()
        .map(CudaDouble::words)
        .forEach(row -> table.put(row.get(0), Long.valueOf(row.get(1))));
    return table;
  }

  /** A launch: its sizes in x, y and z, its dynamic shared bytes, and each argument's bytes. */
  public record Launch(
      String kernel,
      List<Integer> grid,
      List<Integer> block,
      int sharedBytes,
      List<ByteBuffer> arguments) {}

  /** Returns the latest launch that the driver accepted. */
  public static Launch lastLaunch() {
    List<String> words = words(command("launch"));
    List<Integer> shape = words.subList(1, 8).stream().map(Integer::valueOf).toList();
    return new Launch(
        words.get(0), shape.subList(0, 3), shape.subList(3, 6), shape.get(6), buffers(words, 8));
  }

  /** Replaces {@code function} by one that returns 0 and records its arguments. */
  public static Stub stub(String function) {
    command("restore " + function + "; stub " + function);
    return new Stub(function);
  }

  /** Records what is behind the arguments of {@code function}, and leaves its behaviour alone. */
  public static Stub watch(String function) {
    command("restore " + function);
    return new Stub(function);
  }

  /** What a function does with its pointer arguments, in this order. Null ones are passed over. */
  public record Stub(String function) {
    /** Sets the result code. */
    public Stub returns(int code) {
      command("stub " + function + " " + code);
      return this;
    }

    /** Records the bytes behind an argument, counted from 0. */
    public Stub peek(int argument, int bytes) {
      return peekThrough(argument, -1, bytes);
    }

    /** Records the bytes behind the pointer that lies at {@code offset} behind an argument. */
    public Stub peekThrough(int argument, int offset, int bytes) {
      command("peek " + function + " " + argument + " " + offset + " " + bytes);
      return this;
    }

    /** Writes bytes behind an argument. */
    public Stub poke(int argument, byte[] bytes) {
      return pokeThrough(argument, -1, bytes);
    }

    /** Writes bytes behind the pointer that lies at {@code offset} behind an argument. */
    public Stub pokeThrough(int argument, int offset, byte[] bytes) {
      command("poke " + function + " " + argument + " " + offset + " " + HEX.formatHex(bytes));
      return this;
    }
  }

  /** A call as it crossed the C ABI, and what its {@link Stub} recorded. */
  public record Call(ByteBuffer registers, List<ByteBuffer> peeks) {
    /** Returns an integer or pointer argument. Cast a 32-bit one: its upper half is undefined. */
    public long word(int index) {
      return registers.getLong(Long.BYTES * index);
    }

    /** Returns a float argument, counted among the floats alone. */
    public float real(int index) {
      return registers.getFloat(Long.BYTES * (16 + index));
    }

    /** Returns the bytes of a peek, counted in the order in which they were asked for. */
    public ByteBuffer peeked(int index) {
      return peeks.get(index);
    }
  }

  /** Returns the latest call of {@code function}. */
  public static Call lastCall(String function) {
    String line =
        command("last " + function)
            .lines()
            .findFirst()
            .orElseThrow(() -> new AssertionError(function + " was not called"));
    List<ByteBuffer> buffers = buffers(words(line), 0);
    return new Call(buffers.get(0), buffers.subList(1, buffers.size()));
  }

  private static List<String> words(String line) {
    return List.of(line.split(" ", -1));
  }

  private static List<ByteBuffer> buffers(List<String> words, int from) {
    return words.stream()
        .skip(from)
        .map(word -> ByteBuffer.wrap(HEX.parseHex(word)).order(ByteOrder.nativeOrder()))
        .toList();
  }
}
