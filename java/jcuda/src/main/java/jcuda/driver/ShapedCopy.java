package jcuda.driver;

import static jcuda.driver.CUresult.CUDA_SUCCESS;

import dev.ferrogpu.internal.JcudaCopyNatives;
import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Frame;
import dev.ferrogpu.jcuda.internal.HostPointers;
import java.nio.Buffer;
import java.util.function.LongToIntFunction;
import jcuda.Pointer;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/** A 2D or 3D copy whose struct lies at {@code address}, with its host sides still to be placed. */
record ShapedCopy(Frame frame, long address, @Nullable Side source, @Nullable Side destination) {
  /** The size of the copied box: bytes, rows and slices. */
  private record Box(long width, long height, long depth) {
    /** Returns null unless this end of the copy is in host memory. */
    @Nullable Side side(
        int type,
        @Nullable Pointer host,
        int field,
        long x,
        long y,
        long z,
        long pitch,
        long rows) {
      if (type != CUmemorytype.CU_MEMORYTYPE_HOST || host == null) {
        return null;
      }
      // The driver takes a zero pitch or height to mean that there is no padding.
      return new Side(
          this,
          host,
          field,
          x,
          y,
          z,
          pitch != 0 ? pitch : x + width,
          rows != 0 ? rows : y + height);
    }
  }

  /** A host end, whose address goes into the struct at the offset {@code field}. */
  record Side(Box box, Pointer host, int field, long x, long y, long z, long pitch, long rows) {
    long rowStart(long row, long slice) {
      long rowsBefore =
          Math.addExact(Math.multiplyExact(Math.addExact(z, slice), rows), Math.addExact(y, row));
      return Math.addExact(Math.multiplyExact(rowsBefore, pitch), x);
    }

    /** Returns the bytes from the pointer to the end of the last row. */
    long extent() {
      if (box.width == 0 || box.height == 0 || box.depth == 0) {
        return 0;
      }
      try {
        boolean negative = (x | y | z | pitch | rows | box.width | box.height | box.depth) < 0;
        return negative
            ? Long.MAX_VALUE
            : Math.addExact(rowStart(box.height - 1, box.depth - 1), box.width);
      } catch (ArithmeticException e) {
        return Long.MAX_VALUE;
      }
    }
  }

  ShapedCopy {
    if (source != null) {
      HostPointers.checkRange(source.host, source.extent(), "srcHost");
    }
    if (destination != null) {
      HostPointers.checkRange(destination.host, destination.extent(), "dstHost");
      HostPointers.checkWritable(destination.host, "dstHost");
    }
  }

  static ShapedCopy of(Frame frame, CUDA_MEMCPY2D c) {
    long address = Checks.present(c, "pCopy").place(frame, 0);
    Box box = new Box(c.WidthInBytes, c.Height, 1);
    return new ShapedCopy(
        frame,
        address,
        box.side(
            c.srcMemoryType,
            c.srcHost,
            CUDA_MEMCPY2D.srcHostOffset,
            c.srcXInBytes,
            c.srcY,
            0,
            c.srcPitch,
            0),
        box.side(
            c.dstMemoryType,
            c.dstHost,
            CUDA_MEMCPY2D.dstHostOffset,
            c.dstXInBytes,
            c.dstY,
            0,
            c.dstPitch,
            0));
  }

  static ShapedCopy of(Frame frame, CUDA_MEMCPY3D c) {
    long address = Checks.present(c, "pCopy").place(frame, 0);
    Box box = new Box(c.WidthInBytes, c.Height, c.Depth);
    return new ShapedCopy(
        frame,
        address,
        box.side(
            c.srcMemoryType,
            c.srcHost,
            CUDA_MEMCPY3D.srcHostOffset,
            c.srcXInBytes,
            c.srcY,
            c.srcZ,
            c.srcPitch,
            c.srcHeight),
        box.side(
            c.dstMemoryType,
            c.dstHost,
            CUDA_MEMCPY3D.dstHostOffset,
            c.dstXInBytes,
            c.dstY,
            c.dstZ,
            c.dstPitch,
            c.dstHeight));
  }

  static ShapedCopy of(Frame frame, CUDA_MEMCPY3D_PEER c) {
    long address = Checks.present(c, "pCopy").place(frame, 0);
    Box box = new Box(c.WidthInBytes, c.Height, c.Depth);
    return new ShapedCopy(
        frame,
        address,
        box.side(
            c.srcMemoryType,
            c.srcHost,
            CUDA_MEMCPY3D_PEER.srcHostOffset,
            c.srcXInBytes,
            c.srcY,
            c.srcZ,
            c.srcPitch,
            c.srcHeight),
        box.side(
            c.dstMemoryType,
            c.dstHost,
            CUDA_MEMCPY3D_PEER.dstHostOffset,
            c.dstXInBytes,
            c.dstY,
            c.dstZ,
            c.dstPitch,
            c.dstHeight));
  }

  /** Returns the struct's address for a copy that runs later, and so can't use a Java array. */
  long withFixedAddresses() {
    if (source != null) {
      frame.putLong(address + source.field, HostPointers.fixed(frame, source.host, "srcHost"));
    }
    if (destination != null) {
      frame.putLong(
          address + destination.field, HostPointers.fixed(frame, destination.host, "dstHost"));
    }
    return address;
  }

  /** Runs the copy in the transfer engine if that can take it, and otherwise as {@link #plain}. */
  int run(int function, CopyQueue queue, LongToIntFunction call) {
    Side only = source == null ? destination : destination == null ? source : null;
    Object memory = only == null ? null : CopyQueue.engineMemory(only.host);
    if (only == null || memory == null || only.extent() == 0) {
      return plain(queue, call);
    }
    return JcudaCopyNatives.shaped(
        source != null,
        memory,
        memory instanceof Buffer,
        PointerAccess.offset(only.host),
        HostPointers.remaining(only.host),
        function,
        address,
        queue.asynchronous(),
        queue.stream());
  }

  /** Makes the driver's own call, with a copy in the frame standing in for each Java array. */
  int plain(CopyQueue queue, LongToIntFunction call) {
    if (!isMovable(source) && !isMovable(destination)) {
      return call.applyAsInt(withFixedAddresses());
    }
    if (source != null) {
      frame.putLong(
          address + source.field,
          HostPointers.source(frame, source.host, source.extent(), "srcHost"));
    }
    Side to = destination;
    long target = to == null ? 0 : HostPointers.source(frame, to.host, to.extent(), "dstHost");
    if (to != null) {
      frame.putLong(address + to.field, target);
    }
    int code = queue.finish(() -> call.applyAsInt(address));
    if (code == CUDA_SUCCESS && to != null && to.extent() > 0) {
      // Row by row, since another thread may be filling the gaps between them.
      for (long slice = 0; slice < to.box.depth; slice++) {
        for (long row = 0; row < to.box.height; row++) {
          HostPointers.deliver(
              frame, target, to.host, to.rowStart(row, slice), to.box.width, "dstHost");
        }
      }
    }
    return code;
  }

  private static boolean isMovable(@Nullable Side side) {
    return side != null && HostPointers.isMovable(side.host);
  }
}
