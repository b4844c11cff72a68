package jcuda.driver;

import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_ARRAY;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemcpy2DAsync;
import static jcuda.driver.JCudaDriver.cuMemcpy2DUnaligned;
import static jcuda.driver.JCudaDriver.cuMemcpy3D;
import static jcuda.driver.JCudaDriver.cuMemcpy3DAsync;
import static jcuda.driver.JCudaDriver.cuMemcpy3DPeer;
import static jcuda.driver.JCudaDriver.cuMemcpy3DPeerAsync;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.lang.reflect.Field;
import java.util.function.Consumer;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test moves a box out of a padded volume of ints, and back into another place. */
class ShapedCopyTest extends OnCuda {
  private record Volume(int width, int height, int depth) {
    int ints() {
      return (width + 3) * (height + 2) * (depth + 1);
    }

    /** The ramp's box at (1, 1, z), moved to (2, 0, 0) among zeros. */
    int[] expected(int z) {
      int pitch = width + 3;
      int[] values = new int[ints()];
      for (int slice = 0; slice < depth; slice++) {
        for (int row = 0; row < height; row++) {
          for (int x = 0; x < width; x++) {
            int from = ((slice + z) * (height + 2) + row + 1) * pitch + x + 1;
            values[(slice * (height + 2) + row) * pitch + x + 2] = from + 1;
          }
        }
      }
      return values;
    }
  }

  private static void assertMovesRows(int side, int middleType, Consumer<CUDA_MEMCPY2D> call) {
    Volume volume = new Volume(side, side, 1);
    int[] result = new int[volume.ints()];
    CUDA_MEMCPY2D up = new CUDA_MEMCPY2D();
    CUDA_MEMCPY2D down = new CUDA_MEMCPY2D();
    up.WidthInBytes = down.WidthInBytes = up.dstPitch = down.srcPitch = 4L * side;
    up.Height = down.Height = side;
    up.srcMemoryType = down.dstMemoryType = CU_MEMORYTYPE_HOST;
    up.srcPitch = down.dstPitch = 4L * (side + 3);
    up.srcHost = Pointer.to(ramp(volume.ints()));
    up.srcXInBytes = 4;
    up.srcY = 1;
    down.dstHost = Pointer.to(result);
    down.dstXInBytes = 8;
    up.dstMemoryType = down.srcMemoryType = middleType;
    up.dstDevice = down.srcDevice = allocate(4L * side * side);
    up.dstArray = down.srcArray = array(floats(side, side, 0, 0));
    up.dstHost = down.srcHost = Pointer.to(new int[side * side]);
    call.accept(up);
    call.accept(down);
    cuCtxSynchronize();
    assertArrayEquals(volume.expected(0), result, CUmemorytype.stringFor(middleType));
  }

  private static void assertMovesBox(int side, int middleType, Consumer<CUDA_MEMCPY3D> call) {
    Volume volume = new Volume(side, side + 1, 3);
    int[] result = new int[volume.ints()];
    CUDA_MEMCPY3D up = new CUDA_MEMCPY3D();
    CUDA_MEMCPY3D down = new CUDA_MEMCPY3D();
    up.WidthInBytes = down.WidthInBytes = up.dstPitch = down.srcPitch = 4L * side;
    up.Height = down.Height = up.dstHeight = down.srcHeight = side + 1L;
    up.Depth = down.Depth = 3;
    up.srcMemoryType = down.dstMemoryType = CU_MEMORYTYPE_HOST;
    up.srcPitch = down.dstPitch = 4L * (side + 3);
    up.srcHeight = down.dstHeight = side + 3L;
    up.srcHost = Pointer.to(ramp(volume.ints()));
    up.srcXInBytes = 4;
    up.srcY = up.srcZ = 1;
    down.dstHost = Pointer.to(result);
    down.dstXInBytes = 8;
    up.dstMemoryType = down.srcMemoryType = middleType;
    if (middleType == CU_MEMORYTYPE_ARRAY) {
      up.dstArray = down.srcArray = array(floats(side, side + 1, 3, 0));
    } else {
      up.dstDevice = down.srcDevice = allocate(4L * volume.ints());
    }
    call.accept(up);
    call.accept(down);
    cuCtxSynchronize();
    assertArrayEquals(volume.expected(1), result, CUmemorytype.stringFor(middleType));
  }

  private static CUDA_MEMCPY3D_PEER asPeer(CUDA_MEMCPY3D copy) {
    CUDA_MEMCPY3D_PEER peer = new CUDA_MEMCPY3D_PEER();
    peer.srcContext = peer.dstContext = context;
    try {
      for (Field field : CUDA_MEMCPY3D.class.getFields()) {
        CUDA_MEMCPY3D_PEER.class.getField(field.getName()).set(peer, field.get(copy));
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("the two structs differ", e);
    }
    return peer;
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 1024})
  void copiesRows(int side) {
    CUstream s = stream();
    for (int type : new int[] {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_ARRAY, CU_MEMORYTYPE_HOST}) {
      assertMovesRows(side, type, copy -> cuMemcpy2D(copy));
      assertMovesRows(side, type, copy -> cuMemcpy2DUnaligned(copy));
      assertMovesRows(side, type, copy -> cuMemcpy2DAsync(copy, s));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 640})
  void copiesBoxes(int side) {
    CUstream s = stream();
    for (int type : new int[] {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_ARRAY}) {
      assertMovesBox(side, type, copy -> cuMemcpy3D(copy));
      assertMovesBox(side, type, copy -> cuMemcpy3DAsync(copy, s));
    }
  }

  @Test
  void copiesBoxesBetweenContexts() {
    assertMovesBox(8, CU_MEMORYTYPE_DEVICE, copy -> cuMemcpy3DPeer(asPeer(copy)));
    assertMovesBox(8, CU_MEMORYTYPE_DEVICE, copy -> cuMemcpy3DPeerAsync(asPeer(copy), stream()));
  }
}
