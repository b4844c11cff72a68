package dev.ferrogpu;

import dev.ferrogpu.internal.BacklogNatives;
import dev.ferrogpu.internal.CopyNatives;
import dev.ferrogpu.internal.Handle;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The device's side of one copy, and the stream that the copy goes to. */
final class Region {
  /** An upload of up to this many bytes is staged without waiting for earlier work. */
  private static final long QUEUED_AT_ONCE = 4 << 20;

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
    transfer(from, true);
  }

  void download(HostRange to) {
    transfer(to, false);
    to.finishWrite();
  }

  private void transfer(HostRange host, boolean upload) {
    if (VirtualWaits.apply() && (!upload || host.isPinned() || host.size() > QUEUED_AT_ONCE)) {
      Handle backlog = BacklogNatives.beforeCopy(stream.handle, target, words, upload);
      VirtualWaits.await(backlog, Timeouts.NONE);
    }
    Runnable release = host.hold();
    try {
      CopyNatives.transfer(stream.handle, target, with(host), host.object(), upload);
    } finally {
      release.run();
    }
  }

  CompletableFuture<Void> uploadAsync(HostRange from) {
    Runnable release = from.hold();
    try {
      CopyNatives.startUpload(stream.handle, target, with(from), from.object());
    } finally {
      release.run();
    }
    return stream.whenDone();
  }

  <T> CompletableFuture<T> downloadAsync(HostRange to, T result) {
    Runnable release = to.hold();
    try {
      Handle snapshot = CopyNatives.startDownload(stream.handle, target, with(to), to.object());
      Supplier<T> finish =
          () -> {
            if (snapshot.isOpen()) {
              CopyNatives.finishDownload(snapshot, words, to.object());
            }
            to.finishWrite();
            return result;
          };
      return snapshot.closedOnFailure(() -> stream.after(finish, snapshot::close, release));
    } catch (RuntimeException | Error e) {
      release.run();
      throw e;
    }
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
