package dev.ferrogpu;

import dev.ferrogpu.internal.CopyNatives;
import dev.ferrogpu.internal.Handle;
import java.util.concurrent.CompletableFuture;

/** The device's side of one copy, and the stream that the copy goes to. */
final class Region {
  private final Stream stream;
  private final Handle target;

  /** Eight for the region and three for the host's side, as {@code wire.rs} reads them. */
  private final long[] words;

  private Region(Stream stream, Handle target, long... words) {
    this.stream = stream;
    this.target = target;
    this.words = words;
  }

  static Region ofMemory(
      Stream stream, Handle memory, long offset, long rowBytes, long rows, long pitch) {
    return new Region(stream, memory, 0, offset, rowBytes, rows, pitch, 0, 0, 0, 0, 0, 0);
  }

  static Region ofImage(Stream stream, Handle image, int level, int[] at, int[] size) {
    return new Region(
        stream, image, 1, level, at[0], at[1], at[2], size[0], size[1], size[2], 0, 0, 0);
  }

  void upload(HostRange from) {
    CopyNatives.transfer(stream.handle, target, with(from), from.object(), true);
  }

  void download(HostRange to) {
    CopyNatives.transfer(stream.handle, target, with(to), to.object(), false);
    to.finishWrite();
  }

  CompletableFuture<Void> uploadAsync(HostRange from) {
    CopyNatives.startUpload(stream.handle, target, with(from), from.object());
    return stream.whenDone();
  }

  <T> CompletableFuture<T> downloadAsync(HostRange to, T result) {
    Handle snapshot = CopyNatives.startDownload(stream.handle, target, with(to), to.object());
    return snapshot.closedOnFailure(
        () ->
            stream.after(
                () -> {
                  if (snapshot.isOpen()) {
                    CopyNatives.finishDownload(snapshot, words, to.object());
                  }
                  to.finishWrite();
                  return result;
                },
                snapshot));
  }

  void copyFrom(Region from) {
    CopyNatives.copy(stream.handle, target, words, from.target, from.words);
  }

  private long[] with(HostRange host) {
    words[8] = host.kind();
    words[9] = host.size();
    words[10] = host.offset();
    return words;
  }
}
