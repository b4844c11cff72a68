package dev.ferrogpu.bench.entrant;

import dev.ferrogpu.FloatMemory;
import dev.ferrogpu.Gpu;
import dev.ferrogpu.Grid;
import dev.ferrogpu.Kernel;
import dev.ferrogpu.Program;
import dev.ferrogpu.Stream;

/** The safe API, on the default stream. */
final class SafeLibrary implements Library<FloatMemory> {
  final Gpu gpu;
  private final Kernel add;
  private final Kernel spin;
  private final Stream second;

  SafeLibrary(Gpu gpu, Program program) {
    this.gpu = gpu;
    add = program.kernel("add");
    spin = program.kernel("spin");
    second = gpu.newStream();
  }

  @Override
  public FloatMemory allocate(int floats) {
    return gpu.floats((long) floats);
  }

  @Override
  public void free(FloatMemory memory) {
    memory.close();
  }

  @Override
  public void upload(FloatMemory to, int offset, float[] from) {
    to.slice((long) offset, (long) from.length).upload(from);
  }

  @Override
  public void download(FloatMemory from, int offset, float[] to) {
    from.slice((long) offset, (long) to.length).download(to);
  }

  @Override
  public void downloadApart(FloatMemory from, float[] to) {
    from.on(second).download(to);
  }

  @Override
  public void uploadRows(FloatMemory to, float[][] rows) {
    to.upload(rows);
  }

  @Override
  public void downloadRows(FloatMemory from, float[][] rows) {
    from.download(rows);
  }

  @Override
  public void add(int count, FloatMemory x, FloatMemory y) {
    add(gpu.stream(), count, x, y);
  }

  void add(Stream stream, int count, FloatMemory x, FloatMemory y) {
    add.launch(stream, Grid.groups(count / GROUP, GROUP), count, 1f, x, y);
  }

  @Override
  public void addToSlice(FloatMemory x, FloatMemory y, int offset) {
    add(GROUP, x, y.slice((long) offset, (long) GROUP));
  }

  @Override
  public void spin(int micros) {
    spin(gpu.stream(), micros);
  }

  void spin(Stream stream, int micros) {
    spin.launch(stream, Grid.groups(1, 1), micros);
  }

  @Override
  public void finish() {
    gpu.stream().synchronize();
  }

  @Override
  public void request(float[] from, float[] to) {
    try (Gpu scope = gpu.scope()) {
      FloatMemory x = scope.upload(from);
      FloatMemory y = scope.floats((long) to.length);
      add(from.length, x, y);
      y.download(to);
    }
  }
}
