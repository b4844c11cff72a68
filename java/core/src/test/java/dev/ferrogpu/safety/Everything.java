package dev.ferrogpu.safety;

import static dev.ferrogpu.safety.Checks.await;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrogpu.Event;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Image;
import dev.ferrogpu.ImageShape;
import dev.ferrogpu.IntMemory;
import dev.ferrogpu.Launch;
import dev.ferrogpu.PinnedMemory;
import dev.ferrogpu.Recording;
import dev.ferrogpu.Resource;
import dev.ferrogpu.Sampler;
import dev.ferrogpu.Stream;
import dev.ferrogpu.TexelFormat;
import dev.ferrogpu.Texture;
import java.util.List;

/** One object of each kind, and a job that uses them all. */
final class Everything {
  static final int SIDE = 16;
  static final int COUNT = SIDE * SIDE;

  final Kernels kernels;
  final Stream stream;
  final IntMemory from;
  final IntMemory to;
  final PinnedMemory pinned;
  final Image image;
  final Texture texture;
  final Event event;
  final Launch launch;
  final Recording recording;

  Everything(Gpu gpu) {
    kernels = new Kernels(gpu);
    stream = gpu.newStream();
    from = gpu.ints(COUNT);
    to = gpu.ints(COUNT);
    pinned = gpu.pinned(4L * COUNT);
    image = gpu.image(ImageShape.of(TexelFormat.FLOAT, SIDE, SIDE));
    texture = image.texture(Sampler.LINEAR);
    event = stream.record();
    launch = kernels.mix.prepare(Grid.of(COUNT), to, from, COUNT, 1);
    recording = gpu.record(recorder -> recorder.add(launch));
  }

  List<Resource> resources() {
    return List.of(
        kernels.program, stream, from, to, pinned, image, texture, event, launch, recording);
  }

  /** Queues work on every object, and waits for none of it. */
  void queueWork() {
    from.on(stream).fill(5);
    to.upload(new int[COUNT]);
    launch.run();
    recording.replay(stream);
    image.copyFrom(to);
    to.on(stream).downloadAsync(pinned).isDone();
  }

  /** Passes values through every object, and checks the result. */
  void runJob() {
    int[] values = Checks.randomInts(1, COUNT);
    from.on(stream).upload(values);
    to.fill(0);
    kernels.mix(stream, to, from, 1);
    launch.run();
    recording.replay(stream);
    stream.waitFor(event);
    image.copyFrom(to);
    from.on(stream).copyFrom(image);
    from.download(pinned);
    int[] expected = new int[COUNT];
    for (int i = 0; i < 3; i++) {
      Kernels.mix(expected, 0, values, 0, COUNT, 1);
    }
    assertEquals(expected[COUNT - 1], pinned.buffer().getInt(4 * (COUNT - 1)));
    assertArrayEquals(expected, await(from.downloadAsync()));
    assertArrayEquals(expected, to.download());
  }
}
