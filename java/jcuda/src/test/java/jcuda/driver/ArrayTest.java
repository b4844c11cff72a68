package jcuda.driver;

import static jcuda.driver.CUarray_format.CU_AD_FORMAT_NV12;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_SIGNED_INT16;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_LAYERED;
import static jcuda.driver.JCudaDriver.cuArray3DGetDescriptor;
import static jcuda.driver.JCudaDriver.cuArrayCreate;
import static jcuda.driver.JCudaDriver.cuArrayDestroy;
import static jcuda.driver.JCudaDriver.cuArrayGetDescriptor;
import static jcuda.driver.JCudaDriver.cuArrayGetPlane;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayCreate;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayDestroy;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayGetLevel;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class ArrayTest extends OnCuda {
  @Test
  void anArrayHasTheShapeThatWasAskedFor() {
    CUDA_ARRAY_DESCRIPTOR shape = new CUDA_ARRAY_DESCRIPTOR();
    shape.Width = 5;
    shape.Height = 7;
    shape.Format = CU_AD_FORMAT_SIGNED_INT16;
    shape.NumChannels = 2;
    CUarray array = made(new CUarray(), out -> cuArrayCreate(out, shape));
    assertEquals(
        shape.toString(),
        made(new CUDA_ARRAY_DESCRIPTOR(), out -> cuArrayGetDescriptor(out, array)).toString());
    cuArrayDestroy(array);
    CUDA_ARRAY3D_DESCRIPTOR layers = floats(5, 7, 3, CUDA_ARRAY3D_LAYERED);
    assertEquals(layers.toString(), shapeOf(array(layers)).toString());
  }

  @Test
  void eachMipmapLevelIsHalfTheLast() {
    CUmipmappedArray mipmap =
        made(new CUmipmappedArray(), out -> cuMipmappedArrayCreate(out, floats(16, 8, 0, 0), 3));
    CUarray level = made(new CUarray(), out -> cuMipmappedArrayGetLevel(out, mipmap, 2));
    assertEquals(floats(4, 2, 0, 0).toString(), shapeOf(level).toString());
    assertCode(CUDA_ERROR_INVALID_VALUE, () -> cuMipmappedArrayGetLevel(new CUarray(), mipmap, 3));
    cuMipmappedArrayDestroy(mipmap);
  }

  @Test
  void aVideoFrameHasAHalfSizeColourPlane() {
    CUDA_ARRAY3D_DESCRIPTOR frame =
        floats(256, 128, 0, JCudaDriver.CUDA_ARRAY3D_VIDEO_ENCODE_DECODE);
    frame.Format = CU_AD_FORMAT_NV12;
    frame.NumChannels = 3;
    CUDA_ARRAY3D_DESCRIPTOR plane =
        shapeOf(made(new CUarray(), out -> cuArrayGetPlane(out, array(frame), 1)));
    assertEquals(List.of(128L, 64L, 2), List.of(plane.Width, plane.Height, plane.NumChannels));
  }

  private static CUDA_ARRAY3D_DESCRIPTOR shapeOf(CUarray array) {
    return made(new CUDA_ARRAY3D_DESCRIPTOR(), out -> cuArray3DGetDescriptor(out, array));
  }
}
