package jcuda.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_FLOAT;
import static jcuda.driver.CUarray_format.CU_AD_FORMAT_HALF;
import static jcuda.driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_NUM_REGS;
import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER;
import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES;
import static jcuda.driver.CUlimit.CU_LIMIT_STACK_SIZE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_DEVICE;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;
import static jcuda.driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
import static jcuda.driver.JCudaDriver.CU_DEVICE_INVALID;
import static jcuda.driver.JCudaDriver.CU_STREAM_LEGACY;
import static jcuda.driver.JCudaDriver.CU_TRSA_OVERRIDE_FORMAT;
import static jcuda.driver.JCudaDriver.cuArray3DGetDescriptor;
import static jcuda.driver.JCudaDriver.cuArrayCreate;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxGetLimit;
import static jcuda.driver.JCudaDriver.cuCtxSetLimit;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuDeviceGet;
import static jcuda.driver.JCudaDriver.cuDeviceGetAttribute;
import static jcuda.driver.JCudaDriver.cuDeviceGetByPCIBusId;
import static jcuda.driver.JCudaDriver.cuDeviceGetCount;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.driver.JCudaDriver.cuDeviceGetPCIBusId;
import static jcuda.driver.JCudaDriver.cuDeviceGetProperties;
import static jcuda.driver.JCudaDriver.cuDeviceGetUuid;
import static jcuda.driver.JCudaDriver.cuDeviceTotalMem;
import static jcuda.driver.JCudaDriver.cuDriverGetVersion;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventElapsedTime;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuFuncGetAttribute;
import static jcuda.driver.JCudaDriver.cuFuncSetAttribute;
import static jcuda.driver.JCudaDriver.cuGetErrorName;
import static jcuda.driver.JCudaDriver.cuGetErrorString;
import static jcuda.driver.JCudaDriver.cuGraphGetNodes;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocPitch;
import static jcuda.driver.JCudaDriver.cuMemFree;
import static jcuda.driver.JCudaDriver.cuMemHostRegister;
import static jcuda.driver.JCudaDriver.cuMemcpy2D;
import static jcuda.driver.JCudaDriver.cuMemcpy2DUnaligned;
import static jcuda.driver.JCudaDriver.cuMemcpyDtoH;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoDAsync;
import static jcuda.driver.JCudaDriver.cuMemcpyPeer;
import static jcuda.driver.JCudaDriver.cuMemsetD32;
import static jcuda.driver.JCudaDriver.cuMemsetD8Async;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleGetGlobal;
import static jcuda.driver.JCudaDriver.cuModuleGetTexRef;
import static jcuda.driver.JCudaDriver.cuModuleLoad;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataEx;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataJIT;
import static jcuda.driver.JCudaDriver.cuModuleUnload;
import static jcuda.driver.JCudaDriver.cuOccupancyMaxActiveBlocksPerMultiprocessor;
import static jcuda.driver.JCudaDriver.cuPointerGetAttribute;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamGetFlags;
import static jcuda.driver.JCudaDriver.cuStreamIsCapturing;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.driver.JCudaDriver.cuTexObjectCreate;
import static jcuda.driver.JCudaDriver.cuTexRefGetAddressMode;
import static jcuda.driver.JCudaDriver.cuTexRefGetArray;
import static jcuda.driver.JCudaDriver.cuTexRefGetBorderColor;
import static jcuda.driver.JCudaDriver.cuTexRefGetFormat;
import static jcuda.driver.JCudaDriver.cuTexRefGetMipmapLevelBias;
import static jcuda.driver.JCudaDriver.cuTexRefSetAddress;
import static jcuda.driver.JCudaDriver.cuTexRefSetAddress2D;
import static jcuda.driver.JCudaDriver.cuTexRefSetAddressMode;
import static jcuda.driver.JCudaDriver.cuTexRefSetArray;
import static jcuda.driver.JCudaDriver.cuTexRefSetBorderColor;
import static jcuda.driver.JCudaDriver.cuTexRefSetFilterMode;
import static jcuda.driver.JCudaDriver.cuTexRefSetFormat;
import static jcuda.driver.JCudaDriver.cuTexRefSetMipmapLevelBias;

import java.lang.reflect.Field;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.Pointer;

/**
 * Prints the code and the outputs of good and bad calls. It uses JCuda's API alone, and leaves out
 * what would crash JCuda, and outputs that a failed call leaves undefined.
 */
@SuppressWarnings("deprecation")
final class DifferentialCalls {
  private static final Set<String> ADDED =
      Set.of("CU_TRSF_SEAMLESS_CUBEMAP", "CUDA_ARRAY3D_VIDEO_ENCODE_DECODE");
  private static final CUdevice device = new CUdevice();
  private static final CUcontext context = new CUcontext();
  private static final CUmodule module = new CUmodule();
  private static final CUdeviceptr memory = new CUdeviceptr();
  private static final CUstream stream = new CUstream();
  private static final int[] INT = new int[1];
  private static final long[] LONG = new long[1];

  private DifferentialCalls() {}

  private static void show(IntSupplier call, Object... outputs) {
    String result;
    try {
      int code = call.getAsInt();
      result = CUresult.stringFor(code) + (code == 0 ? Arrays.deepToString(outputs) : "");
    } catch (CudaException e) {
      result = e.toString();
    } catch (RuntimeException e) {
      result = e.getClass().getName();
    }
    System.out.println(
        "line " + new Throwable().getStackTrace()[1].getLineNumber() + ": " + result);
  }

  public static void main(String[] args) throws IllegalAccessException {
    for (Field field :
        Stream.of(JCudaDriver.class.getFields())
            .sorted(Comparator.comparing(Field::getName))
            .toList()) {
      if (field.getType() == int.class && !ADDED.contains(field.getName())) {
        System.out.println(field.getName() + " " + field.get(null));
      }
    }
    show(() -> cuDeviceGetCount(INT), INT);
    show(() -> cuInit(1));
    show(() -> cuInit(0));
    devices();
    show(() -> cuMemAlloc(memory, 16));
    show(() -> cuCtxCreate(context, 0, device));
    show(() -> cuMemAlloc(memory, 8 << 20));
    show(() -> cuStreamCreate(stream, 0));
    modules(args[0]);
    copies();
    shapedCopies();
    launches();
    textures();
    streams();
    exceptions();
    show(() -> cuCtxDestroy(context));
    show(() -> cuCtxSynchronize());
  }

  private static void devices() {
    show(() -> cuDeviceGetCount(INT), INT);
    show(() -> cuDriverGetVersion(INT), INT);
    show(() -> cuDeviceGet(new CUdevice(), 99));
    show(() -> cuDeviceGet(null, 0));
    show(() -> cuDeviceGet(device, 0), device);
    for (int attribute : IntStream.rangeClosed(-1, 150).toArray()) {
      show(() -> cuDeviceGetAttribute(INT, attribute, device), INT);
    }
    show(() -> cuDeviceGetAttribute(INT, 1, CU_DEVICE_INVALID));
    show(() -> cuDeviceGetAttribute(null, 1, device));
    byte[] name = new byte[12];
    show(() -> cuDeviceGetName(name, 8, device), name);
    show(() -> cuDeviceTotalMem(LONG, device), LONG);
    CUuuid uuid = new CUuuid();
    show(() -> cuDeviceGetUuid(uuid, device), uuid);
    CUdevprop properties = new CUdevprop();
    show(
        () -> cuDeviceGetProperties(properties, device),
        properties.maxThreadsDim,
        properties.maxGridSize);
    String[] text = new String[1];
    show(() -> cuDeviceGetPCIBusId(text, 20, device), (Object) text);
    show(() -> cuGetErrorName(700, text), (Object) text);
    show(() -> cuGetErrorString(700, text), (Object) text);
    show(() -> cuGetErrorName(1, new String[0]));
    show(() -> cuDeviceGetByPCIBusId(new CUdevice(), "nonsense"));
  }

  private static void modules(String ptx) {
    show(() -> cuModuleLoadData(module, "nonsense"));
    show(() -> cuModuleLoadData(module, ptx + "nonsense"));
    show(() -> cuModuleLoad(module, "no such file"));
    show(() -> cuModuleLoadDataEx(module, ptx, 0, null, null));
    show(() -> cuModuleGetFunction(new CUfunction(), module, "none"));
    show(() -> cuModuleGetFunction(new CUfunction(), module, null));
    show(() -> cuModuleGetTexRef(new CUtexref(), module, "none"));
    show(() -> cuModuleGetGlobal(null, LONG, module, "counter"), LONG);
    show(() -> cuModuleUnload(new CUmodule()));
    JITOptions options = new JITOptions();
    byte[] log = new byte[64];
    options.putBytes(CU_JIT_ERROR_LOG_BUFFER, log);
    options.putInt(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, log.length);
    show(
        () ->
            cuModuleLoadDataJIT(
                new CUmodule(), Pointer.to((ptx + "nonsense\0").getBytes(UTF_8)), options));
    System.out.println(options.toString().replace('\n', ' '));
  }

  private static void copies() {
    for (int count : new int[] {0, 3, 100_000, 2 << 20}) {
      int[] from = new Random(count).ints(count + 1).toArray();
      int[] to = new int[count + 2];
      long bytes = 4L * count;
      show(() -> cuMemcpyHtoD(memory, Pointer.to(from).withByteOffset(1), bytes));
      show(() -> cuMemcpyDtoH(Pointer.to(to).withByteOffset(2), memory, bytes));
      System.out.println(Arrays.hashCode(to));
      // The device's side is too short, or no memory at all.
      show(() -> cuMemcpyHtoD(memory.withByteOffset((8 << 20) - 4), Pointer.to(from), bytes));
      show(() -> cuMemcpyDtoH(Pointer.to(to), memory.withByteOffset((8 << 20) - 4), bytes));
      show(() -> cuMemcpyHtoDAsync(new CUdeviceptr(), Pointer.to(from), bytes, stream));
      show(() -> cuMemcpyDtoH(Pointer.to(to), new CUdeviceptr(), bytes));
      System.out.println(Arrays.hashCode(to));
    }
    IntBuffer slice = IntBuffer.wrap(new int[] {1, 2, 3, 4}).position(1).slice().position(1);
    show(
        () -> cuMemcpyHtoD(memory, Pointer.to(slice), 4) | cuMemcpyDtoH(Pointer.to(INT), memory, 4),
        INT);
    show(
        () ->
            cuMemcpyHtoD(memory, Pointer.toBuffer(slice), 4)
                | cuMemcpyDtoH(Pointer.to(INT), memory, 4),
        INT);
    show(() -> cuMemcpyHtoD(memory, new Pointer(), 4));
    show(() -> cuMemcpyHtoD(memory, null, 4));
    show(() -> cuMemcpyDtoH(Pointer.to(Pointer.to(INT)), memory, 8));
    show(() -> cuMemAlloc(new CUdeviceptr(), 0));
    show(() -> cuMemAlloc(new CUdeviceptr(), -1));
    show(() -> cuMemFree(new CUdeviceptr()));
    show(() -> cuMemFree(memory.withByteOffset(4)));
    show(() -> cuMemAllocPitch(new CUdeviceptr(), LONG, 100, 2, 4), LONG);
    show(() -> cuMemAllocPitch(new CUdeviceptr(), LONG, 100, 2, 3), LONG);
    show(() -> cuMemsetD32(memory.withByteOffset(1), 0, 1));
    show(() -> cuMemHostRegister(Pointer.to(INT), 4, 0));
    show(
        () -> cuPointerGetAttribute(Pointer.to(INT), CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory),
        INT);
    show(() -> cuPointerGetAttribute(Pointer.to(INT), 9999, memory), INT);
  }

  private static void shapedCopies() {
    for (int rows : new int[] {0, 1, 3, 2000}) {
      // Too small a pitch and an odd one, beside the good ones.
      for (long pitch : new long[] {0, 512, 1024, 1027, 2048}) {
        byte[] host = new byte[2048 * (rows + 1)];
        CUDA_MEMCPY2D copy = new CUDA_MEMCPY2D();
        copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
        copy.srcDevice = memory;
        copy.dstMemoryType = CU_MEMORYTYPE_HOST;
        copy.dstHost = Pointer.to(host);
        copy.srcPitch = copy.WidthInBytes = 1024;
        copy.dstPitch = pitch;
        copy.Height = rows;
        show(() -> cuMemcpy2D(copy));
        copy.dstXInBytes = 2;
        show(() -> cuMemcpy2DUnaligned(copy));
        copy.srcMemoryType = 0;
        show(() -> cuMemcpy2D(copy));
        System.out.println(rows + " rows with a pitch of " + pitch + ": " + Arrays.hashCode(host));
      }
    }
  }

  private static void launches() {
    CUfunction mix = new CUfunction();
    Pointer arguments =
        Pointer.to(
            Pointer.to(memory),
            Pointer.to(memory),
            Pointer.to(new int[] {1}),
            Pointer.to(new int[] {5}));
    show(() -> cuLaunchKernel(mix, 1, 1, 1, 1, 1, 1, 0, null, arguments, null));
    show(() -> cuModuleGetFunction(mix, module, "mix"));
    show(
        () ->
            cuLaunchKernel(mix, 1, 1, 1, 1, 1, 1, 0, null, arguments, null)
                | cuMemcpyDtoH(Pointer.to(INT), memory, 4),
        INT);
    show(() -> cuLaunchKernel(mix, 0, 1, 1, 1, 1, 1, 0, null, arguments, null));
    show(() -> cuLaunchKernel(mix, 1, 1, 1, 2048, 1, 1, 0, null, arguments, null));
    show(() -> cuLaunchKernel(mix, 1, 1, 1, 1, 1, 1, -1, stream, arguments, null));
    show(() -> cuLaunchKernel(mix, 1, 1, 1, 1, 1, 1, 0, null, null, null));
    show(() -> cuLaunchKernel(null, 1, 1, 1, 1, 1, 1, 0, null, arguments, null));
    show(() -> cuFuncGetAttribute(INT, CU_FUNC_ATTRIBUTE_NUM_REGS, mix), INT);
    show(() -> cuFuncSetAttribute(mix, 9999, 0));
    show(() -> cuOccupancyMaxActiveBlocksPerMultiprocessor(INT, mix, 128, 0), INT);
    show(() -> cuCtxGetLimit(LONG, CU_LIMIT_STACK_SIZE), LONG);
    show(() -> cuCtxSetLimit(9999, 0));
  }

  private static void textures() {
    CUtexref image = new CUtexref();
    CUarray array = new CUarray();
    CUDA_ARRAY_DESCRIPTOR shape = new CUDA_ARRAY_DESCRIPTOR();
    show(() -> cuArrayCreate(array, shape));
    shape.Width = shape.Height = 4;
    shape.Format = CU_AD_FORMAT_HALF;
    shape.NumChannels = 2;
    show(() -> cuArrayCreate(array, shape));
    CUDA_ARRAY3D_DESCRIPTOR read = new CUDA_ARRAY3D_DESCRIPTOR();
    show(() -> cuArray3DGetDescriptor(read, array));
    System.out.println(List.of(read.Width, read.Depth, read.Format, read.NumChannels, read.Flags));
    show(() -> cuModuleGetTexRef(image, module, "image"));
    show(() -> cuTexRefGetArray(new CUarray(), image));
    show(() -> cuTexRefSetArray(image, array, CU_TRSA_OVERRIDE_FORMAT));
    int[] channels = {0};
    show(() -> cuTexRefGetFormat(INT, channels, image), INT, channels);
    show(() -> cuTexRefSetFilterMode(image, 7));
    show(() -> cuTexRefSetAddressMode(image, 3, 0));
    show(() -> cuTexRefGetAddressMode(INT, image, 1), INT);
    show(() -> cuTexRefSetFormat(image, CU_AD_FORMAT_FLOAT, 3));
    show(() -> cuTexRefSetAddress(LONG, image, memory.withByteOffset(16), 64), LONG);
    show(() -> cuTexRefSetAddress2D(image, shape, memory, 3));
    float[] values = new float[4];
    show(
        () ->
            cuTexRefSetBorderColor(image, new float[] {1, 2, 3, 4})
                | cuTexRefGetBorderColor(values, image),
        values);
    show(
        () -> cuTexRefSetMipmapLevelBias(image, 0.5f) | cuTexRefGetMipmapLevelBias(values, image),
        values);
    show(
        () ->
            cuTexObjectCreate(
                new CUtexObject(), new CUDA_RESOURCE_DESC(), new CUDA_TEXTURE_DESC(), null));
  }

  private static void streams() {
    CUevent event = new CUevent();
    show(() -> cuStreamCreate(new CUstream(), 77));
    show(() -> cuStreamGetFlags(stream, INT), INT);
    show(() -> cuEventCreate(event, 77));
    show(() -> cuEventCreate(event, 0));
    show(() -> cuEventElapsedTime(new float[1], event, event));
    show(() -> cuEventRecord(new CUevent(), null));
    CUgraph graph = new CUgraph();
    show(() -> cuStreamBeginCapture(CU_STREAM_LEGACY, 0));
    show(() -> cuStreamBeginCapture(stream, 0));
    show(() -> cuMemsetD8Async(memory, (byte) 1, 4, stream));
    show(() -> cuStreamIsCapturing(stream, INT), INT);
    show(() -> cuStreamEndCapture(stream, graph));
    show(() -> cuGraphGetNodes(graph, null, LONG), LONG);
    show(() -> cuStreamBeginCapture(stream, 0));
    show(() -> cuMemcpyHtoD(memory, Pointer.to(INT), 4));
    show(() -> cuStreamEndCapture(stream, graph));
  }

  private static void exceptions() {
    JCudaDriver.setExceptionsEnabled(true);
    show(() -> cuMemAlloc(new CUdeviceptr(), 1L << 50));
    show(() -> cuModuleLoadData(new CUmodule(), "nonsense"));
    show(() -> cuModuleLoadDataJIT(new CUmodule(), Pointer.to(new byte[] {1, 0}), null));
    show(() -> cuMemcpyPeer(new CUdeviceptr(), context, memory, context, 4));
    show(() -> cuStreamSynchronize(stream));
  }
}
