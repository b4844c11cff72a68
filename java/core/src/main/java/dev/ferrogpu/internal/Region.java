package dev.ferrogpu.internal;

import dev.ferrogpu.Stream;
import dev.ferrogpu.internal.Wire.CopySides;
import dev.ferrogpu.internal.Wire.RegionKind;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The device's side of one copy, and the stream that the copy goes to. */
public final class Region {
  private final Stream stream;
  private final Handle queue;
  private final Handle target;

  /** Laid out as {@link CopySides}. */
  private final long[] words;

  private Region(Stream stream, Handle target, long[] words) {
    this.stream = stream;
    queue = Internals.get().handle(stream);
    this.target = target;
    this.words = words;
  }

  public static Region ofMemory(
      Stream stream, Handle memory, long offset, long rowBytes, long rows, long pitch) {
    return new Region(
        stream,
        memory,
        CopySides.pack(RegionKind.MEMORY, 0, pitch, offset, 0, 0, rowBytes, rows, 1, 0, 0, 0));
  }

  public static Region ofImage(Stream stream, Handle image, int level, int[] at, int[] size) {
    return new Region(
        stream,
        image,
        CopySides.pack(
            RegionKind.IMAGE, level, 0, at[0], at[1], at[2], size[0], size[1], size[2], 0, 0, 0));
  }

  public void upload(HostRange from) {
    transfer(from, true);
    from.finish();
  }

  public void download(HostRange to) {
    transfer(to, false);
    to.finish();
  }

  private void transfer(HostRange host, boolean upload) {
    Runnable release = host.hold();
    try {
      CopyNatives.transfer(queue, target, with(host), host.object(), upload);
    } finally {
      release.run();
    }
  }

  public CompletableFuture<Void> uploadAsync(HostRange from) {
    Runnable release = from.hold();
    try {
      CopyNatives.startUpload(queue, target, with(from), from.object());
    } finally {
      release.run();
    }
    from.finish();
    return stream.whenDone();
  }

  public <T> CompletableFuture<T> downloadAsync(HostRange to, T result) {
    Runnable release = to.hold();
    try {
      Handle download = CopyNatives.startDownload(queue, target, with(to), to.object());
      Supplier<T> finish =
          () -> {
            CopyNatives.finishDownload(download, words, to.object());
            to.finish();
            return result;
          };
      return Internals.get().completions(stream).after(download, finish, release);
    } catch (RuntimeException | Error e) {
      release.run();
      throw e;
    }
  }

  public void copyFrom(Region from) {
    Handle recorder = Recordings.current();
    if (recorder == null) {
      CopyNatives.copy(queue, target, words, from.target, from.words);
    } else {
      RecordingNatives.addCopy(recorder, target, words, from.target, from.words);
    }
  }

  private long[] with(HostRange host) {
    words[CopySides.HOST_KIND] = host.kind();
    words[CopySides.HOST_SIZE] = host.size();
    words[CopySides.HOST_OFFSET] = host.offset();
    return words;
  }
}
