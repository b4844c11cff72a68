package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.assertRefused;
import static dev.ferrogpu.safety.Checks.await;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Event;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Launch;
import dev.ferrogpu.PinnedMemory;
import dev.ferrogpu.Recording;
import dev.ferrogpu.Stream;
import dev.ferrogpu.TexelFormat;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * One thread's seeded random calls, each mirrored on plain arrays. Nothing here waits in order to
 * get a right result: keeping the order of the calls across streams and threads is the library's
 * job.
 */
final class Walker {
  /** What the walkers of one run share. Memory passes between them with its work still queued. */
  static final class World {
    private final Gpu gpu;
    private final boolean withArrays;
    private final Kernels kernels;
    private final List<Stream> streams;
    private final Queue<Mirror> handedOver = new ConcurrentLinkedQueue<>();

    World(Gpu gpu, boolean withArrays) {
      this.gpu = gpu;
      this.withArrays = withArrays;
      kernels = new Kernels(gpu);
      streams = List.of(gpu.stream(), gpu.newStream(), gpu.newStream());
    }
  }

  /** A range of device memory, and of the array that it should equal. */
  static final class Mirror {
    final IntMemory memory;
    final int[] model;
    final int offset;
    final int length;

    Mirror(IntMemory memory, int[] model, int offset) {
      this.memory = memory;
      this.model = model;
      this.offset = offset;
      length = (int) memory.length();
    }

    int[] expected() {
      return Arrays.copyOfRange(model, offset, offset + length);
    }

    void expect(int[] values) {
      System.arraycopy(values, 0, model, offset, length);
    }

    void mix(Mirror from, int add) {
      Kernels.mix(model, offset, from.model, from.offset, length, add);
    }
  }

  private static final int MIRRORS = 6;
  private static final int SIDE = 24;

  /** Array calls come on top of the other steps, and cost several launches each. */
  private static final int STEPS_PER_ARRAY_CALL = 8;

  private final World world;
  private final Gpu gpu;
  private final long seed;
  private final SplittableRandom random;
  private final List<Mirror> mirrors = new ArrayList<>();
  private final Queue<Runnable> laterChecks = new ArrayDeque<>();
  private final int[] imageModel = new int[SIDE * SIDE];
  private final Image image;
  private Stream ownStream;

  private final List<Runnable> operations =
      List.of(
          this::upload,
          this::upload,
          this::download,
          this::download,
          this::fill,
          this::copy,
          this::copy,
          this::launch,
          this::launch,
          this::launch,
          this::replace,
          this::uploadAsync,
          this::downloadAsync,
          this::throughBuffer,
          this::throughImage,
          this::misuse,
          this::runPrepared,
          this::handOver,
          this::useStreams,
          this::doSomethingRare);

  Walker(World world, long seed) {
    this.world = world;
    this.seed = seed;
    gpu = world.gpu;
    random = new SplittableRandom(seed);
    ownStream = gpu.newStream();
    image = gpu.image(ImageShape.of(TexelFormat.RGBA8, SIDE, SIDE));
    while (mirrors.size() < MIRRORS) {
      mirrors.add(allocate());
    }
  }

  /** Makes that many random calls, then checks all that it holds. */
  void walk(long steps) {
    ArrayWalker arrays = world.withArrays ? new ArrayWalker(gpu, random, this::any) : null;
    long step = 0;
    try {
      for (; step < steps; step++) {
        operations.get(random.nextInt(operations.size())).run();
        if (arrays != null && random.nextInt(STEPS_PER_ARRAY_CALL) == 0) {
          arrays.step();
        }
        if (laterChecks.size() > 4) {
          laterChecks.remove().run();
        }
      }
      while (!laterChecks.isEmpty()) {
        laterChecks.remove().run();
      }
      if (arrays != null) {
        arrays.checkAllResults();
      }
      mirrors.forEach(Walker::check);
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError("seed " + seed + ", step " + step + ": " + e, e);
    }
  }

  private static void check(Mirror mirror) {
    assertArrayEquals(mirror.expected(), mirror.memory.download());
  }

  /** Now and then it is large enough for copies to be staged in chunks. */
  private Mirror allocate() {
    boolean large = random.nextInt(120) == 0 && !Checks.isInterpreted(gpu);
    int length = random.nextInt(large ? 1_500_000 : 1 << random.nextInt(1, 12));
    if (random.nextBoolean()) {
      return new Mirror(gpu.ints(length), new int[length], 0);
    }
    int[] values = values(length);
    return new Mirror(gpu.upload(values), values, 0);
  }

  private int[] values(int length) {
    int start = random.nextInt();
    int[] values = new int[length];
    Arrays.setAll(values, i -> start + 0x9e3779b1 * i);
    return values;
  }

  private Stream stream() {
    int index = random.nextInt(world.streams.size() + 1);
    return index == 0 ? ownStream : world.streams.get(index - 1);
  }

  private Mirror any() {
    return mirrors.get(random.nextInt(MIRRORS));
  }

  private int lengthUpTo(int most) {
    return random.nextBoolean() ? most : random.nextInt(most + 1);
  }

  private Mirror part(Mirror whole, int length) {
    int offset = random.nextInt(whole.length - length + 1);
    return new Mirror(whole.memory.slice(offset, length).on(stream()), whole.model, offset);
  }

  private Mirror part() {
    Mirror whole = any();
    return part(whole, lengthUpTo(whole.length));
  }

  /** Parts of one length, of two allocations or else perhaps of the same. */
  private List<Mirror> pair(boolean distinct) {
    int first = random.nextInt(MIRRORS);
    Mirror to = mirrors.get(first);
    Mirror from = mirrors.get((first + random.nextInt(distinct ? 1 : 0, MIRRORS)) % MIRRORS);
    int length = lengthUpTo(Math.min(to.length, from.length));
    return List.of(part(to, length), part(from, length));
  }

  private void upload() {
    Mirror to = part();
    int skipped = random.nextInt(4);
    int[] values = values(to.length + skipped);
    to.memory.upload(values, skipped);
    to.expect(Arrays.copyOfRange(values, skipped, values.length));
    Arrays.fill(values, -1);
  }

  private void download() {
    check(part());
  }

  private void fill() {
    Mirror to = part();
    int value = random.nextInt();
    to.memory.fill(value);
    Arrays.fill(to.model, to.offset, to.offset + to.length, value);
  }

  private void copy() {
    List<Mirror> pair = pair(false);
    pair.get(0).memory.copyFrom(pair.get(1).memory);
    pair.get(0).expect(pair.get(1).expected());
  }

  private void launch() {
    List<Mirror> pair = pair(true);
    int add = random.nextInt();
    world.kernels.mix(stream(), pair.get(0).memory, pair.get(1).memory, add);
    pair.get(0).mix(pair.get(1), add);
  }

  private void runPrepared() {
    List<Mirror> pair = pair(true);
    Mirror to = pair.get(0);
    Mirror from = pair.get(1);
    Grid grid = Grid.of(to.length);
    try (Launch launch = world.kernels.mix.prepare(grid, to.memory, from.memory, to.length, 1)) {
      launch.run(stream());
      to.mix(from, 1);
      if (random.nextInt(4) == 0) {
        try (Recording recording = gpu.record(recorder -> recorder.add(launch))) {
          launch.set(3, 2).run(stream());
          recording.replay(stream());
        }
        to.mix(from, 2);
        to.mix(from, 1);
      }
    }
  }

  private void replace() {
    IntMemory old = mirrors.set(random.nextInt(MIRRORS), allocate()).memory;
    old.close();
    laterChecks.add(() -> assertRefused(IllegalStateException.class, "closed", old::download));
    laterChecks.add(old::close);
  }

  private void handOver() {
    world.handedOver.add(mirrors.remove(random.nextInt(MIRRORS)));
    if (world.handedOver.size() < 4) {
      world.handedOver.add(allocate());
    }
    mirrors.add(world.handedOver.remove());
  }

  private void uploadAsync() {
    Mirror to = part();
    int[] values = values(to.length);
    CompletableFuture<Void> arrival = to.memory.uploadAsync(values);
    to.expect(values);
    Arrays.fill(values, -1);
    laterChecks.add(() -> await(arrival));
  }

  private void downloadAsync() {
    Mirror from = part();
    int[] expected = from.expected();
    CompletableFuture<int[]> arrival = from.memory.downloadAsync();
    laterChecks.add(() -> assertArrayEquals(expected, await(arrival)));
  }

  private void throughBuffer() {
    List<Mirror> pair = pair(false);
    int length = pair.get(0).length;
    int skipped = random.nextInt(9);
    int size = 4 * length + skipped;
    boolean direct = random.nextBoolean() && length < 4096;
    ByteBuffer bytes = direct ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size);
    bytes.position(skipped);
    bytes.order(random.nextBoolean() ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
    IntBuffer ints = bytes.asIntBuffer();
    // Only a typed view may be in another order.
    boolean raw = bytes.order() == ByteOrder.nativeOrder();
    pair.get(1).memory.download(raw && random.nextBoolean() ? bytes : ints);
    assertEquals(IntBuffer.wrap(pair.get(1).expected()), ints);
    pair.get(0).memory.upload(raw && random.nextBoolean() ? bytes : ints.asReadOnlyBuffer());
    pair.get(0).expect(pair.get(1).expected());
  }

  private void throughPinned() {
    List<Mirror> pair = pair(false);
    IntBuffer expected = IntBuffer.wrap(pair.get(1).expected());
    try (PinnedMemory pinned = gpu.pinned(4L * expected.capacity())) {
      IntBuffer view = pinned.buffer().asIntBuffer();
      CompletableFuture<?> arrival = pair.get(1).memory.downloadAsync(pinned);
      CompletableFuture<?> departure = pair.get(0).memory.uploadAsync(pinned);
      pair.get(0).expect(expected.array());
      laterChecks.add(
          () -> {
            await(arrival);
            assertEquals(expected, view);
            await(departure);
          });
    }
  }

  private void throughImage() {
    Mirror whole = any();
    int width = random.nextInt(Math.min(SIDE, whole.length) + 1);
    int height = random.nextInt(Math.min(SIDE, whole.length / Math.max(width, 1)) + 1);
    int x = random.nextInt(SIDE - width + 1);
    int y = random.nextInt(SIDE - height + 1);
    Image region = image.region(x, y, width, height).on(stream());
    Mirror flat = part(whole, width * height);
    boolean toImage = random.nextBoolean();
    for (int i = 0; i < flat.length; i++) {
      int texel = (y + i / width) * SIDE + x + i % width;
      if (toImage) {
        imageModel[texel] = flat.model[flat.offset + i];
      } else {
        flat.model[flat.offset + i] = imageModel[texel];
      }
    }
    if (!toImage) {
      flat.memory.copyFrom(region);
    } else if (random.nextBoolean()) {
      region.copyFrom(flat.memory);
    } else {
      region.upload(flat.expected());
    }
  }

  private void useStreams() {
    Stream stream = stream();
    try (Event event = stream.record()) {
      stream().waitFor(event);
      if (random.nextInt(4) == 0) {
        stream.synchronize();
        assertTrue(event.isDone());
      }
    }
  }

  private void doSomethingRare() {
    switch (random.nextInt(16)) {
      case 0 -> gpu.trim();
      case 1 -> gpu.synchronize();
      case 2 -> throughPinned();
      case 3 -> {
        ownStream.close();
        ownStream = gpu.newStream();
      }
      case 4 -> world.kernels.spin(stream(), 1, any().memory);
      default -> {
        int[] texels = new int[imageModel.length];
        image.on(stream()).download(texels);
        assertArrayEquals(imageModel, texels);
      }
    }
  }

  /** The model stays as it is, so a refused call that had an effect shows later. */
  private void misuse() {
    Mirror part = part();
    IntMemory memory = part.memory;
    int length = part.length;
    Grid grid = Grid.of(length);
    var mix = world.kernels.mix;
    Class<? extends Throwable> refusal = IllegalArgumentException.class;
    switch (random.nextInt(9)) {
      case 0 -> assertThrows(IndexOutOfBoundsException.class, () -> memory.slice(1, length));
      case 1 ->
          assertThrows(IndexOutOfBoundsException.class, () -> memory.upload(values(length), 1));
      case 2 -> assertThrows(refusal, () -> memory.upload(values(length + 1)));
      case 3 ->
          assertThrows(
              refusal, () -> memory.download(IntBuffer.allocate(length).asReadOnlyBuffer()));
      case 4 -> assertThrows(refusal, () -> mix.launch(grid, memory, memory, length));
      case 5 -> assertThrows(refusal, () -> mix.launch(grid, memory, memory.asFloats(), length, 1));
      case 6 -> assertThrows(refusal, () -> mix.launch(grid, memory, 8L, length, 1f));
      case 7 ->
          assertThrows(refusal, () -> mix.launch(grid.group(1 << 20), memory, memory, length, 1));
      default -> assertThrows(refusal, () -> gpu.ints(-1L - length));
    }
  }
}
