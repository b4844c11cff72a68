package jcuda.driver;

import static jcuda.driver.CUaddress_mode.CU_TR_ADDRESS_MODE_BORDER;
import static jcuda.driver.CUaddress_mode.CU_TR_ADDRESS_MODE_CLAMP;
import static jcuda.driver.CUaddress_mode.CU_TR_ADDRESS_MODE_MIRROR;
import static jcuda.driver.CUaddress_mode.CU_TR_ADDRESS_MODE_WRAP;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_FLOAT;
import static jcuda.driver.CUfilter_mode.CU_TR_FILTER_MODE_LINEAR;
import static jcuda.driver.CUresourceViewFormat.CU_RES_VIEW_FORMAT_FLOAT_1X32;
import static jcuda.driver.CUresourcetype.CU_RESOURCE_TYPE_PITCH2D;
import static jcuda.driver.JCudaDriver.CUDA_ARRAY3D_SURFACE_LDST;
import static jcuda.driver.JCudaDriver.CU_TRSA_OVERRIDE_FORMAT;
import static jcuda.driver.JCudaDriver.CU_TRSF_NORMALIZED_COORDINATES;
import static jcuda.driver.JCudaDriver.cuArrayGetDescriptor;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayCreate;
import static jcuda.driver.JCudaDriver.cuMipmappedArrayGetLevel;
import static jcuda.driver.JCudaDriver.cuModuleGetSurfRef;
import static jcuda.driver.JCudaDriver.cuModuleGetTexRef;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuSurfObjectCreate;
import static jcuda.driver.JCudaDriver.cuSurfObjectDestroy;
import static jcuda.driver.JCudaDriver.cuSurfObjectGetResourceDesc;
import static jcuda.driver.JCudaDriver.cuSurfRefGetArray;
import static jcuda.driver.JCudaDriver.cuSurfRefSetArray;
import static jcuda.driver.JCudaDriver.cuTexObjectCreate;
import static jcuda.driver.JCudaDriver.cuTexObjectDestroy;
import static jcuda.driver.JCudaDriver.cuTexObjectGetResourceDesc;
import static jcuda.driver.JCudaDriver.cuTexObjectGetResourceViewDesc;
import static jcuda.driver.JCudaDriver.cuTexObjectGetTextureDesc;
import static jcuda.driver.JCudaDriver.cuTexRefCreate;
import static jcuda.driver.JCudaDriver.cuTexRefDestroy;
import static jcuda.driver.JCudaDriver.cuTexRefGetAddress;
import static jcuda.driver.JCudaDriver.cuTexRefGetAddressMode;
import static jcuda.driver.JCudaDriver.cuTexRefGetArray;
import static jcuda.driver.JCudaDriver.cuTexRefGetBorderColor;
import static jcuda.driver.JCudaDriver.cuTexRefGetFilterMode;
import static jcuda.driver.JCudaDriver.cuTexRefGetFlags;
import static jcuda.driver.JCudaDriver.cuTexRefGetFormat;
import static jcuda.driver.JCudaDriver.cuTexRefGetMaxAnisotropy;
import static jcuda.driver.JCudaDriver.cuTexRefGetMipmapFilterMode;
import static jcuda.driver.JCudaDriver.cuTexRefGetMipmapLevelBias;
import static jcuda.driver.JCudaDriver.cuTexRefGetMipmapLevelClamp;
import static jcuda.driver.JCudaDriver.cuTexRefGetMipmappedArray;
import static jcuda.driver.JCudaDriver.cuTexRefSetAddress;
import static jcuda.driver.JCudaDriver.cuTexRefSetAddress2D;
import static jcuda.driver.JCudaDriver.cuTexRefSetAddressMode;
import static jcuda.driver.JCudaDriver.cuTexRefSetArray;
import static jcuda.driver.JCudaDriver.cuTexRefSetBorderColor;
import static jcuda.driver.JCudaDriver.cuTexRefSetFilterMode;
import static jcuda.driver.JCudaDriver.cuTexRefSetFlags;
import static jcuda.driver.JCudaDriver.cuTexRefSetFormat;
import static jcuda.driver.JCudaDriver.cuTexRefSetMaxAnisotropy;
import static jcuda.driver.JCudaDriver.cuTexRefSetMipmapFilterMode;
import static jcuda.driver.JCudaDriver.cuTexRefSetMipmapLevelBias;
import static jcuda.driver.JCudaDriver.cuTexRefSetMipmapLevelClamp;
import static jcuda.driver.JCudaDriver.cuTexRefSetMipmappedArray;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import jcuda.Pointer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each setting is shown by a sampled value, and then read back. */
@SuppressWarnings("deprecation")
class TextureTest extends OnCuda {
  private static final float[] TEXELS = {0, 10, 20, 40};

  /** Each test has a module of its own, since a reference keeps its settings. */
  private final CUmodule own = new CUmodule();

  private final CUtexref image = new CUtexref();

  @BeforeEach
  void loadModule() {
    cuModuleLoadData(own, resource("kernels.ptx"));
    cuModuleGetTexRef(image, own, "image");
    cuTexRefSetAddressMode(image, 0, CU_TR_ADDRESS_MODE_CLAMP);
  }

  private float result(String kernel, Pointer... arguments) {
    CUdeviceptr out = upload(-1);
    Pointer[] all =
        Stream.concat(Stream.of(Pointer.to(out)), Stream.of(arguments)).toArray(Pointer[]::new);
    launch(kernel(own, kernel), null, Pointer.to(all));
    return Float.intBitsToFloat(download(out, 1)[0]);
  }

  private float sample(float x, float level) {
    return result("sample", ofFloat(x), ofFloat(0.5f), ofFloat(level));
  }

  private static CUarray texels(int flags) {
    return made(
        array(floats(4, 1, 0, flags)),
        array -> cuMemcpy2D(toArray(Pointer.to(TEXELS), array, 16, 1)));
  }

  private static CUdeviceptr linearTexels() {
    return made(allocate(512), d -> cuMemcpyHtoD(d, Pointer.to(TEXELS), 16));
  }

  private static float floatOf(Consumer<float[]> call) {
    return made(new float[] {-77}, call)[0];
  }

  /** Binds 4 x 4 texels of 100, 2 x 2 of 200 and one of 300. */
  private CUmipmappedArray bindMipmap() {
    CUmipmappedArray mipmap =
        made(new CUmipmappedArray(), out -> cuMipmappedArrayCreate(out, floats(4, 4, 0, 0), 3));
    CUarray array = new CUarray();
    float[] texels = new float[16];
    for (int level = 0; level < 3; level++) {
      cuMipmappedArrayGetLevel(array, mipmap, level);
      Arrays.fill(texels, 100f * (level + 1));
      cuMemcpy2D(toArray(Pointer.to(texels), array, 16 >> level, 4 >> level));
    }
    cuTexRefSetMipmappedArray(image, mipmap, CU_TRSA_OVERRIDE_FORMAT);
    cuTexRefSetFlags(image, CU_TRSF_NORMALIZED_COORDINATES);
    cuTexRefSetMipmapLevelClamp(image, 0, 2);
    return mipmap;
  }

  @Test
  void filters() {
    CUarray array = texels(0);
    cuTexRefSetArray(image, array, CU_TRSA_OVERRIDE_FORMAT);
    assertEquals(array, made(new CUarray(), out -> cuTexRefGetArray(out, image)));
    assertEquals(20, sample(2, 0));
    cuTexRefSetFilterMode(image, CU_TR_FILTER_MODE_LINEAR);
    assertEquals(15, sample(2, 0));
    assertEquals(CU_TR_FILTER_MODE_LINEAR, intOf(out -> cuTexRefGetFilterMode(out, image)));
  }

  @Test
  void addressesBeyondTheEdge() {
    cuTexRefSetArray(image, texels(0), CU_TRSA_OVERRIDE_FORMAT);
    cuTexRefSetFlags(image, CU_TRSF_NORMALIZED_COORDINATES);
    assertEquals(CU_TRSF_NORMALIZED_COORDINATES, intOf(out -> cuTexRefGetFlags(out, image)));
    float[] border = {100, 2, 3, 4};
    cuTexRefSetBorderColor(image, border);
    assertArrayEquals(border, made(new float[4], out -> cuTexRefGetBorderColor(out, image)));
    Map<Integer, Float> expected =
        Map.of(
            CU_TR_ADDRESS_MODE_WRAP,
            10f,
            CU_TR_ADDRESS_MODE_CLAMP,
            40f,
            CU_TR_ADDRESS_MODE_MIRROR,
            20f,
            CU_TR_ADDRESS_MODE_BORDER,
            100f);
    expected.forEach(
        (mode, value) -> {
          cuTexRefSetAddressMode(image, 0, mode);
          assertEquals(value, sample(1.375f, 0), CUaddress_mode.stringFor(mode));
          assertEquals(mode, intOf(out -> cuTexRefGetAddressMode(out, image, 0)));
        });
  }

  @Test
  void fetchesFromLinearMemory() {
    CUtexref line = made(new CUtexref(), out -> cuModuleGetTexRef(out, own, "line"));
    CUdeviceptr memory = linearTexels();
    cuTexRefSetFormat(line, CU_AD_FORMAT_FLOAT, 2);
    assertEquals(0, longOf(offset -> cuTexRefSetAddress(offset, line, memory, 16)));
    assertEquals(20, result("fetch", of(1)));
    assertEquals(memory, made(new CUdeviceptr(), out -> cuTexRefGetAddress(out, line)));
    int[] channels = {0};
    assertEquals(CU_AD_FORMAT_FLOAT, intOf(format -> cuTexRefGetFormat(format, channels, line)));
    assertEquals(2, channels[0]);
  }

  @Test
  void samplesPitchedMemory() {
    CUDA_ARRAY_DESCRIPTOR shape =
        made(new CUDA_ARRAY_DESCRIPTOR(), out -> cuArrayGetDescriptor(out, texels(0)));
    cuTexRefSetAddress2D(image, shape, linearTexels(), 512);
    assertEquals(40, sample(3.5f, 0));
  }

  @Test
  void filtersBetweenMipmapLevels() {
    assertEquals(
        bindMipmap(), made(new CUmipmappedArray(), out -> cuTexRefGetMipmappedArray(out, image)));
    assertEquals(200, sample(0.5f, 1.25f));
    cuTexRefSetMipmapFilterMode(image, CU_TR_FILTER_MODE_LINEAR);
    assertEquals(250, sample(0.5f, 1.5f), 1);
    assertEquals(CU_TR_FILTER_MODE_LINEAR, intOf(out -> cuTexRefGetMipmapFilterMode(out, image)));
  }

  @Test
  void biasesAndClampsTheLevel() {
    bindMipmap();
    cuTexRefSetMipmapLevelBias(image, 1);
    assertEquals(300, sample(0.5f, 1));
    assertEquals(1, floatOf(out -> cuTexRefGetMipmapLevelBias(out, image)));
    cuTexRefSetMipmapLevelClamp(image, 0.25f, 1);
    assertEquals(200, sample(0.5f, 2));
    float[] least = {0};
    assertEquals(1, floatOf(most -> cuTexRefGetMipmapLevelClamp(least, most, image)));
    assertEquals(0.25f, least[0]);
  }

  @Test
  void aFreeReferenceKeepsItsSettings() {
    CUtexref free = made(new CUtexref(), out -> cuTexRefCreate(out));
    cuTexRefSetMaxAnisotropy(free, 8);
    assertEquals(8, intOf(out -> cuTexRefGetMaxAnisotropy(out, free)));
    cuTexRefDestroy(free);
  }

  @Test
  void samplesAnObjectOfAnArray() {
    CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
    resource.array_hArray = texels(0);
    CUDA_TEXTURE_DESC settings = new CUDA_TEXTURE_DESC();
    settings.addressMode =
        new int[] {CU_TR_ADDRESS_MODE_BORDER, CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP};
    settings.filterMode = CU_TR_FILTER_MODE_LINEAR;
    settings.borderColor[0] = 100;
    CUDA_RESOURCE_VIEW_DESC view = new CUDA_RESOURCE_VIEW_DESC();
    view.format = CU_RES_VIEW_FORMAT_FLOAT_1X32;
    view.width = 4;
    view.height = 1;
    CUtexObject object =
        made(new CUtexObject(), out -> cuTexObjectCreate(out, resource, settings, view));
    assertEquals(70, result("sample_object", Pointer.to(object), ofFloat(4), ofFloat(0.5f)));
    assertEquals(
        resource.toString(),
        made(new CUDA_RESOURCE_DESC(), out -> cuTexObjectGetResourceDesc(out, object)).toString());
    assertEquals(
        view.toString(),
        made(new CUDA_RESOURCE_VIEW_DESC(), out -> cuTexObjectGetResourceViewDesc(out, object))
            .toString());
    CUDA_TEXTURE_DESC read =
        made(new CUDA_TEXTURE_DESC(), out -> cuTexObjectGetTextureDesc(out, object));
    assertArrayEquals(settings.addressMode, read.addressMode);
    assertEquals(settings.filterMode, read.filterMode);
    cuTexObjectDestroy(object);
  }

  @Test
  void samplesAnObjectOfPitchedMemory() {
    CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.pitch2D_devPtr = allocate(1024);
    cuMemcpyHtoD(resource.pitch2D_devPtr.withByteOffset(512), Pointer.to(TEXELS), 16);
    resource.pitch2D_format = CU_AD_FORMAT_FLOAT;
    resource.pitch2D_numChannels = 1;
    resource.pitch2D_width = 4;
    resource.pitch2D_height = 2;
    resource.pitch2D_pitchInBytes = 512;
    CUtexObject object =
        made(
            new CUtexObject(),
            out -> cuTexObjectCreate(out, resource, new CUDA_TEXTURE_DESC(), null));
    assertEquals(20, result("sample_object", Pointer.to(object), ofFloat(2.5f), ofFloat(1.5f)));
    CUDA_RESOURCE_DESC read =
        made(new CUDA_RESOURCE_DESC(), out -> cuTexObjectGetResourceDesc(out, object));
    assertEquals(resource.pitch2D_devPtr, read.pitch2D_devPtr);
    assertEquals(List.of(4L, 2L), List.of(read.pitch2D_width, read.pitch2D_height));
  }

  @Test
  void writesThroughASurfaceReference() {
    CUarray array = texels(CUDA_ARRAY3D_SURFACE_LDST);
    CUsurfref canvas = made(new CUsurfref(), out -> cuModuleGetSurfRef(out, own, "canvas"));
    cuSurfRefSetArray(canvas, array, 0);
    assertEquals(array, made(new CUarray(), out -> cuSurfRefGetArray(out, canvas)));
    launch(kernel(own, "paint"), null, Pointer.to(of(42)));
    assertArrayEquals(new int[] {0, 42}, firstRow(array, 2));
  }

  @Test
  void writesThroughASurfaceObject() {
    CUDA_RESOURCE_DESC resource = new CUDA_RESOURCE_DESC();
    resource.array_hArray = texels(CUDA_ARRAY3D_SURFACE_LDST);
    CUsurfObject object = made(new CUsurfObject(), out -> cuSurfObjectCreate(out, resource));
    launch(kernel(own, "paint_object"), null, Pointer.to(Pointer.to(object), of(42)));
    assertArrayEquals(new int[] {0, 42}, firstRow(resource.array_hArray, 2));
    assertEquals(
        resource.array_hArray,
        made(new CUDA_RESOURCE_DESC(), out -> cuSurfObjectGetResourceDesc(out, object))
            .array_hArray);
    cuSurfObjectDestroy(object);
  }
}
