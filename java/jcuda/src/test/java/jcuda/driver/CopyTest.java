package jcuda.driver;

import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.JCudaDriver.cuMemAllocHost;
import static jcuda.driver.JCudaDriver.cuMemcpy;
import static jcuda.driver.JCudaDriver.cuMemcpyAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyAtoA;
import static jcuda.driver.JCudaDriver.cuMemcpyAtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyAtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyAtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoA;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoHAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoA;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoAAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyPeer;
import static jcuda.driver.JCudaDriver.cuMemcpyPeerAsync;
import static jcuda.driver.JCudaDriver.cuMemsetD16;
import static jcuda.driver.JCudaDriver.cuMemsetD16Async;
import static jcuda.driver.JCudaDriver.cuMemsetD2D16;
import static jcuda.driver.JCudaDriver.cuMemsetD2D16Async;
import static jcuda.driver.JCudaDriver.cuMemsetD2D32;
import static jcuda.driver.JCudaDriver.cuMemsetD2D32Async;
import static jcuda.driver.JCudaDriver.cuMemsetD2D8;
import static jcuda.driver.JCudaDriver.cuMemsetD2D8Async;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.driver.JCudaDriver.cuMemsetD32Async;
import static jcuda.driver.JCudaDriver.cuMemsetD8;
import static jcuda.driver.JCudaDriver.cuMemsetD8Async;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.CharBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.PointerAccess;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CopyTest extends OnCuda {
  private static void assertCopies(BiConsumer<CUdeviceptr, CUdeviceptr> copyEightBytes) {
    CUdeviceptr target = upload(0, 0, 0, 0);
    copyEightBytes.accept(target.withByteOffset(4), upload(1, 2, 3).withByteOffset(4));
    assertHolds(target, 0, 2, 3, 0);
  }

  private static void assertFills(Consumer<CUdeviceptr> fill, int... expected) {
    CUdeviceptr target = upload(new int[expected.length]);
    fill.accept(target);
    assertHolds(target, expected);
  }

  @Test
  void copiesWithinTheDevice() {
    CUstream s = stream();
    assertCopies((to, from) -> cuMemcpy(to, from, 8));
    assertCopies((to, from) -> cuMemcpyAsync(to, from, 8, s));
    assertCopies((to, from) -> cuMemcpyDtoD(to, from, 8));
    assertCopies((to, from) -> cuMemcpyDtoDAsync(to, from, 8, s));
    assertCopies((to, from) -> cuMemcpyPeer(to, context, from, context, 8));
    assertCopies((to, from) -> cuMemcpyPeerAsync(to, context, from, context, 8, s));
  }

  @Test
  void fills() {
    CUstream s = stream();
    assertFills(d -> cuMemsetD8(d, (byte) 0xF1, 5), 0xF1F1F1F1, 0xF1);
    assertFills(d -> cuMemsetD8Async(d, (byte) 0xF1, 5, s), 0xF1F1F1F1, 0xF1);
    assertFills(d -> cuMemsetD16(d, (short) 0xF102, 3), 0xF102F102, 0xF102);
    assertFills(d -> cuMemsetD16Async(d, (short) 0xF102, 3, s), 0xF102F102, 0xF102);
    assertFills(d -> cuMemsetD32(d, -5, 2), -5, -5, 0);
    assertFills(d -> cuMemsetD32Async(d, -5, 2, s), -5, -5, 0);
  }

  @Test
  void fillsRows() {
    CUstream s = stream();
    assertFills(d -> cuMemsetD2D8(d, 8, (byte) 0xF1, 3, 2), 0xF1F1F1, 0, 0xF1F1F1, 0, 0);
    assertFills(d -> cuMemsetD2D8Async(d, 8, (byte) 0xF1, 3, 2, s), 0xF1F1F1, 0, 0xF1F1F1, 0, 0);
    assertFills(d -> cuMemsetD2D16(d, 8, (short) 0xF102, 1, 2), 0xF102, 0, 0xF102, 0, 0);
    assertFills(d -> cuMemsetD2D16Async(d, 8, (short) 0xF102, 1, 2, s), 0xF102, 0, 0xF102, 0, 0);
    assertFills(d -> cuMemsetD2D32(d, 8, -5, 1, 2), -5, 0, -5, 0, 0);
    assertFills(d -> cuMemsetD2D32Async(d, 8, -5, 1, 2, s), -5, 0, -5, 0, 0);
  }

  @Test
  void copiesEveryKindOfHostMemory() {
    Pointer pinned = made(new Pointer(), p -> cuMemAllocHost(p, 16));
    List<Pointer> hosts =
        List.of(
            Pointer.to(new byte[16]),
            Pointer.to(new char[8]),
            Pointer.to(new short[8]),
            Pointer.to(new int[4]),
            Pointer.to(new float[4]),
            Pointer.to(new long[2]),
            Pointer.to(new double[2]),
            Pointer.to(IntBuffer.allocate(4)),
            Pointer.to(direct(16)),
            Pointer.toBuffer(direct(32).asFloatBuffer().position(4)),
            Pointer.toBuffer(CharBuffer.allocate(12).position(2).slice().position(2)),
            pinned);
    for (Pointer host : hosts) {
      cuMemcpyDtoH(host.withByteOffset(3), upload(1, 2, 3), 12);
      CUdeviceptr back = upload(0, 0, 0);
      cuMemcpyHtoD(back, host.withByteOffset(7), 8);
      assertArrayEquals(new int[] {2, 3, 0}, download(back, 3), host.toString());
    }
  }

  @Test
  void copiesListsOfPointers() {
    CUdeviceptr[] sent = {allocate(4), allocate(8).withByteOffset(4)};
    CUdeviceptr[] received = {new CUdeviceptr(), new CUdeviceptr()};
    CUdeviceptr table = allocate(16);
    cuMemcpyHtoDAsync(table, Pointer.to(sent), 16, stream());
    cuMemcpyDtoH(Pointer.to(received), table, 16);
    assertEquals(sent[0], received[0]);
    assertEquals(PointerAccess.value(sent[1]), PointerAccess.value(received[1]));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1000, 300_001, 5_000_003})
  void anAsynchronousCopyOfAnArrayKeepsItsBytesAndItsOrder(int count) {
    CUstream stream = made(new CUstream(), s -> cuStreamCreate(s, CU_STREAM_NON_BLOCKING));
    CUdeviceptr memory = allocate(4L * count);
    int[] values = ramp(count);
    spin(stream, 20);
    cuMemsetD32Async(memory, -1, count, stream);
    cuMemcpyHtoDAsync(memory, Pointer.to(values), 4L * count, stream);
    Arrays.fill(values, 0);
    launch(kernel("mix"), stream, mixArguments(memory, 0));
    cuMemcpyDtoHAsync(Pointer.to(values), memory, 4L * count, stream);
    cuStreamSynchronize(stream);
    assertArrayEquals(made(ramp(count), expected -> expected[0] = 4), values);
  }

  @Test
  void copiesThroughALinearArray() {
    CUstream s = stream();
    CUarray first = array(floats(8, 0, 0, 0));
    CUarray second = array(floats(8, 0, 0, 0));
    cuMemcpyHtoA(first, 0, Pointer.to(ramp(4)), 16);
    cuMemcpyHtoAAsync(first, 16, Pointer.to(new int[] {5, 6}), 8, s);
    cuMemcpyDtoA(first, 24, upload(7, 8), 8);
    cuMemcpyAtoA(second, 4, first, 8, 24);
    assertArrayEquals(
        ramp(8), made(new int[8], out -> cuMemcpyAtoH(Pointer.to(out), first, 0, 32)));
    assertEquals(4, intOf(out -> cuMemcpyAtoHAsync(Pointer.to(out), second, 8, 4, s)));
    assertFills(d -> cuMemcpyAtoD(d, second, 20, 8), 7, 8, 0);
  }
}
