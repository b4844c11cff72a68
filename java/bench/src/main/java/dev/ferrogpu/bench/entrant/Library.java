package dev.ferrogpu.bench.entrant;

/**
 * The few calls that {@link Workloads} are made of, as a library's users would write them. All work
 * goes to one stream, and any thread may call once it has called {@link #enter}.
 *
 * @param <M> the library's device memory
 */
interface Library<M> {
  /** The items in a group of the kernel {@code add}. */
  int GROUP = 32;

  default void enter() {}

  M allocate(int floats);

  void free(M memory);

  /** Copies to the floats from {@code offset} on. */
  void upload(M to, int offset, float[] from);

  void download(M from, int offset, float[] to);

  /** Downloads so that it may overlap an upload, if the library has a way to. */
  default void downloadApart(M from, float[] to) {
    download(from, 0, to);
  }

  /** Copies rows that follow each other. */
  default void uploadRows(M to, float[][] rows) {
    for (int i = 0; i < rows.length; i++) {
      upload(to, i * rows[i].length, rows[i]);
    }
  }

  default void downloadRows(M from, float[][] rows) {
    for (int i = 0; i < rows.length; i++) {
      download(from, i * rows[i].length, rows[i]);
    }
  }

  /** Queues {@code y[i] = x[i] + 1} for {@code count} floats, a multiple of {@link #GROUP}. */
  void add(int count, M x, M y);

  /** As {@link #add} for one group, on a slice of {@code y} that is made for this launch. */
  void addToSlice(M x, M y, int offset);

  /** Queues a kernel that runs for that long. */
  void spin(int micros);

  void finish();

  /** Adds 1 to each value on the device, in memory that is allocated for that and then freed. */
  default void request(float[] from, float[] to) {
    M x = allocate(from.length);
    upload(x, 0, from);
    M y = allocate(to.length);
    add(from.length, x, y);
    download(y, 0, to);
    free(x);
    free(y);
  }
}
