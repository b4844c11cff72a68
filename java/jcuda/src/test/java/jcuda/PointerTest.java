package jcuda;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.List;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

class PointerTest {
  private static List<Long> range(Pointer pointer) {
    return List.of(PointerAccess.offset(pointer), PointerAccess.capacity(pointer));
  }

  @Test
  void toIgnoresThePositionAndToBufferHonoursIt() {
    IntBuffer slice = IntBuffer.allocate(10).position(2).limit(8).slice().position(1);
    assertEquals(List.of(0L, 40L), range(Pointer.to(slice)));
    assertEquals(List.of(12L, 32L), range(Pointer.toBuffer(slice)));
    FloatBuffer direct = ByteBuffer.allocateDirect(40).asFloatBuffer().position(3);
    assertEquals(List.of(0L, 40L), range(Pointer.to(direct)));
    assertEquals(
        List.of(16L, 40L), range(Pointer.toBuffer(direct).withByteOffset(8).withByteOffset(-4)));
    assertEquals(3, direct.position());
  }

  @Test
  void refusesWhatItCannotReach() {
    assertThrows(
        IllegalArgumentException.class, () -> Pointer.to(IntBuffer.allocate(1).asReadOnlyBuffer()));
    assertThrows(IllegalArgumentException.class, () -> Pointer.toBuffer(null));
    assertThrows(IllegalArgumentException.class, () -> Pointer.to((NativePointerObject[]) null));
  }

  @Test
  void viewsBytesOnly() {
    byte[] bytes = {1, 2, 3, 4};
    ByteBuffer view = Pointer.to(bytes).withByteOffset(3).getByteBuffer(1, 2).put(0, (byte) 9);
    assertEquals(9, bytes[1]);
    assertEquals(2, view.capacity());
    assertEquals(ByteOrder.nativeOrder(), view.order());
    assertEquals(
        8, Pointer.toBuffer(ByteBuffer.allocateDirect(8).position(2)).getByteBuffer().capacity());
    assertNull(Pointer.to(new float[4]).getByteBuffer());
    assertNull(new Pointer().getByteBuffer(0, 0));
  }

  @Test
  void refusesAViewOutsideTheMemory() {
    Pointer pointer = Pointer.to(new byte[4]);
    assertThrows(IllegalArgumentException.class, () -> pointer.getByteBuffer(-1, 2));
    assertThrows(IllegalArgumentException.class, () -> pointer.getByteBuffer(3, 2));
    assertThrows(IllegalArgumentException.class, () -> pointer.getByteBuffer(3, -1));
    assertThrows(ArithmeticException.class, () -> pointer.getByteBuffer(Integer.MAX_VALUE, 1));
  }

  @Test
  void handlesAreEqualByClassAndValue() {
    CUstream stream = PointerAccess.of(new CUstream(), 0xAB);
    assertEquals(stream, new CUstream(new cudaStream_t(stream)));
    assertEquals(stream.hashCode(), new CUstream(new cudaStream_t(stream)).hashCode());
    assertNotEquals(stream, new CUstream());
    assertNotEquals(stream, PointerAccess.of(new CUevent(), 0xAB));
    assertEquals("CUstream[nativePointer=0xab]", stream.toString());
  }
}
