package jcuda.driver;

import static jcuda.driver.JCudaDriver.*;
import static jcuda.runtime.JCuda.*;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaGraphicsResource;
import jcuda.runtime.cudaMipmappedArray;
import jcuda.runtime.cudaResourceDesc;
import jcuda.runtime.cudaSurfaceObject;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A kernel changes what OpenGL wrote, and OpenGL reads the result. */
@SuppressWarnings("deprecation")
class OpenGlTest extends OnCuda {
  private static final int ALL_DEVICES = CUGLDeviceList.CU_GL_DEVICE_LIST_ALL;
  private static final int SURFACE =
      CUgraphicsRegisterFlags.CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST;

  @BeforeEach
  void enterOpenGl() {
    JCuda.setExceptionsEnabled(true);
    OpenGl.makeCurrent();
  }

  /** Makes the first int x into 4 x + 2. */
  private static void mix(Pointer memory) {
    launch(kernel("mix"), null, Pointer.to(Pointer.to(memory), Pointer.to(memory), of(1), of(2)));
  }

  /** Sets the second texel to 42. */
  private static void paint(NativePointerObject surface) {
    launch(kernel("paint_object"), null, Pointer.to(Pointer.to(surface), of(42)));
  }

  @Test
  void bothApisFindTheContextsDevice() {
    CUdevice[] devices = new CUdevice[2];
    assertEquals(1, intOf(count -> cuGLGetDevices(count, devices, 2, ALL_DEVICES)));
    assertArrayEquals(new CUdevice[] {device, null}, devices);
    int[] ordinals = {-1};
    assertEquals(1, intOf(count -> cudaGLGetDevices(count, ordinals, 1, ALL_DEVICES)));
    assertEquals(0, ordinals[0]);
  }

  @Test
  void aBufferInTheDriverApi() {
    CUgraphicsResource[] shared = {new CUgraphicsResource()};
    cuGraphicsGLRegisterBuffer(shared[0], OpenGl.buffer(10, 7), 0);
    cuGraphicsResourceSetMapFlags(shared[0], 0);
    cuGraphicsMapResources(1, shared, null);
    CUdeviceptr memory = new CUdeviceptr();
    assertEquals(8, longOf(size -> cuGraphicsResourceGetMappedPointer(memory, size, shared[0])));
    mix(memory);
    cuGraphicsUnmapResources(1, shared, null);
    assertArrayEquals(new int[] {42, 7}, OpenGl.readBuffer(2));
    assertCode(CUresult.CUDA_ERROR_NOT_MAPPED, () -> cuGraphicsUnmapResources(1, shared, null));
    cuGraphicsUnregisterResource(shared[0]);
  }

  @Test
  void aBufferInTheRuntimeApi() {
    cudaGraphicsResource[] shared = {new cudaGraphicsResource()};
    cudaGraphicsGLRegisterBuffer(shared[0], OpenGl.buffer(10, 7), 0);
    cudaGraphicsResourceSetMapFlags(shared[0], 0);
    cudaGraphicsMapResources(1, shared, null);
    Pointer memory = new Pointer();
    assertEquals(8, longOf(size -> cudaGraphicsResourceGetMappedPointer(memory, size, shared[0])));
    mix(memory);
    cudaGraphicsUnmapResources(1, shared, null);
    assertArrayEquals(new int[] {42, 7}, OpenGl.readBuffer(2));
    cudaGraphicsUnregisterResource(shared[0]);
  }

  @Test
  void aTextureInTheDriverApi() {
    CUgraphicsResource[] shared = {new CUgraphicsResource()};
    cuGraphicsGLRegisterImage(shared[0], OpenGl.texture(10, 7), OpenGl.TEXTURE_2D, SURFACE);
    cuGraphicsMapResources(1, shared, null);
    CUmipmappedArray levels =
        made(new CUmipmappedArray(), m -> cuGraphicsResourceGetMappedMipmappedArray(m, shared[0]));
    assertArrayEquals(
        new int[] {10, 7},
        firstRow(made(new CUarray(), a -> cuMipmappedArrayGetLevel(a, levels, 0)), 2));
    CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
    cuGraphicsSubResourceGetMappedArray(resource.array_hArray, shared[0], 0, 0);
    paint(made(new CUsurfObject(), surface -> cuSurfObjectCreate(surface, resource)));
    cuGraphicsUnmapResources(1, shared, null);
    assertArrayEquals(new int[] {10, 42}, OpenGl.readTexture(2));
    cuGraphicsUnregisterResource(shared[0]);
  }

  @Test
  void aTextureInTheRuntimeApi() {
    cudaGraphicsResource[] shared = {new cudaGraphicsResource()};
    cudaGraphicsGLRegisterImage(shared[0], OpenGl.texture(10, 7), OpenGl.TEXTURE_2D, SURFACE);
    cudaGraphicsMapResources(1, shared, null);
    cudaMipmappedArray levels =
        made(
            new cudaMipmappedArray(),
            m -> cudaGraphicsResourceGetMappedMipmappedArray(m, shared[0]));
    cudaArray level = made(new cudaArray(), a -> cudaGetMipmappedArrayLevel(a, levels, 0));
    assertArrayEquals(new int[] {10, 7}, firstRow(new CUarray(level), 2));
    cudaResourceDesc resource = new cudaResourceDesc();
    cudaGraphicsSubResourceGetMappedArray(resource.array_array, shared[0], 0, 0);
    paint(made(new cudaSurfaceObject(), surface -> cudaCreateSurfaceObject(surface, resource)));
    cudaGraphicsUnmapResources(1, shared, null);
    assertArrayEquals(new int[] {10, 42}, OpenGl.readTexture(2));
    cudaGraphicsUnregisterResource(shared[0]);
  }

  @Test
  void aBufferThroughTheOldCallsOfTheDriverApi() {
    cuGLInit();
    cuCtxDestroy(made(new CUcontext(), c -> cuGLCtxCreate(c, 0, device)));
    int buffer = OpenGl.buffer(2, 7);
    cuGLRegisterBufferObject(buffer);
    cuGLSetBufferObjectMapFlags(buffer, 0);
    mix(made(new CUdeviceptr(), memory -> cuGLMapBufferObject(memory, new long[1], buffer)));
    cuGLUnmapBufferObject(buffer);
    mix(
        made(
            new CUdeviceptr(),
            memory -> cuGLMapBufferObjectAsync(memory, new long[1], buffer, null)));
    cuGLUnmapBufferObjectAsync(buffer, null);
    cuGLUnregisterBufferObject(buffer);
    assertArrayEquals(new int[] {42, 7}, OpenGl.readBuffer(2));
  }

  @Test
  void aBufferThroughTheOldCallsOfTheRuntimeApi() {
    int buffer = OpenGl.buffer(2, 7);
    cudaGLRegisterBufferObject(buffer);
    cudaGLSetBufferObjectMapFlags(buffer, 0);
    mix(made(new Pointer(), memory -> cudaGLMapBufferObject(memory, buffer)));
    cudaGLUnmapBufferObject(buffer);
    mix(made(new Pointer(), memory -> cudaGLMapBufferObjectAsync(memory, buffer, null)));
    cudaGLUnmapBufferObjectAsync(buffer, null);
    cudaGLUnregisterBufferObject(buffer);
    assertArrayEquals(new int[] {42, 7}, OpenGl.readBuffer(2));
  }
}
