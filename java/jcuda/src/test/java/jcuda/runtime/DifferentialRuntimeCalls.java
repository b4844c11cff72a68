package jcuda.runtime;

import static jcuda.runtime.JCuda.*;
import static jcuda.runtime.cudaMemcpyKind.*;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** Makes good and bad calls of the runtime API, and prints their codes and results. */
@SuppressWarnings("deprecation")
public final class DifferentialRuntimeCalls {
  private static final int H2D = cudaMemcpyHostToDevice;
  private static final int D2H = cudaMemcpyDeviceToHost;
  private static final int D2D = cudaMemcpyDeviceToDevice;
  private static final cudaChannelFormatDesc INTS = new cudaChannelFormatDesc(32, 0, 0, 0, 0);
  private static final int[] RAMP = IntStream.rangeClosed(1, 1024).toArray();
  private static final Pointer HOST = Pointer.to(RAMP);

  private static final int[] n = new int[1];
  private static final int[] m = new int[1];
  private static final long[] size = new long[1];

  private DifferentialRuntimeCalls() {}

  /** Takes the PTX of the test kernels. */
  public static void main(String[] args) throws InterruptedException {
    startUp();
    devices();
    settings();
    allocations();
    hostMemory();
    managedMemory();
    flatCopies();
    fills();
    arrays();
    planarCopies();
    wrappingCopies();
    spatialCopies();
    surfaces();
    streams();
    events();
    graphics();
    errors();
    contexts();
    kernelFault(args[0]);
  }

  private static void show(String what, IntSupplier call, Object... results) {
    String text;
    try {
      int code = call.getAsInt();
      text = cudaError.stringFor(code) + (code == 0 ? " " + describe(results) : "");
    } catch (RuntimeException e) {
      text = e.getClass().getName();
    }
    System.out.println(what + ": " + text + ", last " + cudaGetLastError());
  }

  /** Addresses differ between runs, so a handle shows only whether it is null. */
  private static String describe(Object value) {
    if (value instanceof Object[] values) {
      return Stream.of(values).map(each -> describe(each)).collect(Collectors.joining(" "));
    } else if (value instanceof NativePointerObject) {
      return value.toString().matches(".*nativePointer=(0x)?0\\b.*") ? "null" : "set";
    } else if (value == null || !value.getClass().getName().startsWith("jcuda")) {
      return Arrays.deepToString(new Object[] {value});
    }
    List<String> fields = new ArrayList<>();
    for (Field field : value.getClass().getFields()) {
      try {
        // JCuda never fills this field in.
        if (!field.getName().equals("streamPrioritiesSupported")) {
          fields.add(field.getName() + "=" + describe(field.get(value)));
        }
      } catch (IllegalAccessException e) {
        throw new LinkageError(field.toString(), e);
      }
    }
    fields.sort(Comparator.naturalOrder());
    return fields.toString();
  }

  private static Pointer device(int bytes) {
    Pointer memory = new Pointer();
    cudaMalloc(memory, bytes);
    cudaMemset(memory, 0, bytes);
    return memory;
  }

  private static void showDevice(Pointer memory, int ints) {
    int[] values = new int[ints];
    show("  holds", () -> cudaMemcpy(Pointer.to(values), memory, 4L * ints, D2H), values);
  }

  private static void showArray(cudaArray array, int width, int height) {
    int[] values = new int[width * height];
    Pointer to = Pointer.to(values);
    long row = 4L * width;
    show("  holds", () -> cudaMemcpy2DFromArray(to, row, array, 0, 0, row, height, D2H), values);
  }

  private static cudaArray array(int width, int height) {
    cudaArray array = new cudaArray();
    cudaMallocArray(array, INTS, width, height, cudaArraySurfaceLoadStore);
    Pointer zeros = Pointer.to(new int[width * height]);
    cudaMemcpy2DToArray(array, 0, 0, zeros, 4L * width, 4L * width, height, H2D);
    return array;
  }

  private static void showContext(String when) {
    CUcontext context = new CUcontext();
    CUdevice device = new CUdevice();
    JCudaDriver.cuCtxGetCurrent(context);
    JCudaDriver.cuDevicePrimaryCtxGetState(device, n, m);
    System.out.println(when + ": context " + describe(context) + ", active " + m[0]);
  }

  private static void startUp() {
    show("driver version", () -> cudaDriverGetVersion(n), n);
    show("runtime version", () -> cudaRuntimeGetVersion(n), n);
    show("count", () -> cudaGetDeviceCount(n), n);
    show("device", () -> cudaGetDevice(n), n);
    show("flags", () -> cudaGetDeviceFlags(n), n);
    show("attribute", () -> cudaDeviceGetAttribute(n, 1, 0), n);
    show("properties", () -> cudaGetDeviceProperties(new cudaDeviceProp(), 0));
    show("valid devices", () -> cudaSetValidDevices(new int[] {0}, 1));
    show("no valid devices", () -> cudaSetValidDevices(new int[0], 0));
    show("invalid devices", () -> cudaSetValidDevices(new int[] {99}, 1));
    show("too many devices", () -> cudaSetValidDevices(new int[99], 99));
    showContext("after queries");
    show("set flags", () -> cudaSetDeviceFlags(cudaDeviceScheduleYield | cudaDeviceMapHost));
    showContext("after flags");
    show("flags", () -> cudaGetDeviceFlags(n), n);
    show("init", () -> cudaInitDevice(0, cudaDeviceScheduleSpin, cudaInitDeviceFlagsAreValid));
    showContext("after init");
    show("free null", () -> cudaFree(new Pointer()));
    showContext("after a call");
    for (int flags : new int[] {1, 3, 4, 7, 16, 32, 128, 256, -1, 0}) {
      show("set flags " + flags, () -> cudaSetDeviceFlags(flags));
      show("flags", () -> cudaGetDeviceFlags(n), n);
    }
    show("init with other flags", () -> cudaInitDevice(0, 0, 2));
    show("init with bad flags", () -> cudaInitDevice(0, 3, 1));
    show("init without flags", () -> cudaInitDevice(0, 3, 0));
  }

  private static void devices() {
    for (int device : new int[] {0, 99, -1}) {
      cudaDeviceProp properties = new cudaDeviceProp();
      String[] address = new String[1];
      show("set device " + device, () -> cudaSetDevice(device));

      show("init", () -> cudaInitDevice(device, 0, 0));
      show("properties", () -> cudaGetDeviceProperties(properties, device), properties);

      show("attribute", () -> cudaDeviceGetAttribute(n, 16, device), n);
      show("address", () -> cudaDeviceGetPCIBusId(address, 20, device), (Object) address);
      show("by address", () -> cudaDeviceGetByPCIBusId(n, device == 0 ? address[0] : "x"), n);
      show("can access", () -> cudaDeviceCanAccessPeer(n, 0, device), n);
      show("link", () -> cudaDeviceGetP2PAttribute(n, 1, 0, device), n);
      show("enable peer", () -> cudaDeviceEnablePeerAccess(device, 0));
      show("disable peer", () -> cudaDeviceDisablePeerAccess(device));
      show("linear width", () -> cudaDeviceGetTexture1DLinearMaxWidth(size, INTS, device), size);
    }
    show("GL device", () -> cudaGLSetGLDevice(99));
    cudaDeviceProp wishes = new cudaDeviceProp();
    cudaGetDeviceProperties(wishes, 0);
    show(wishes.getName(), () -> cudaChooseDevice(n, wishes), n);
    show("bad attribute", () -> cudaDeviceGetAttribute(n, 9999, 0));
    show("null result", () -> cudaGetDevice(null));
  }

  private static void settings() {
    show("set limit", () -> cudaDeviceSetLimit(cudaLimit.cudaLimitStackSize, 2048));
    show("limit", () -> cudaDeviceGetLimit(size, cudaLimit.cudaLimitStackSize), size);
    show("old set limit", () -> cudaThreadSetLimit(cudaLimit.cudaLimitStackSize, 1024));
    show("old limit", () -> cudaThreadGetLimit(size, cudaLimit.cudaLimitStackSize), size);
    show("bad limit", () -> cudaDeviceGetLimit(size, 99));
    show("set bad limit", () -> cudaDeviceSetLimit(99, 1));
    show("set cache", () -> cudaDeviceSetCacheConfig(2));
    show("cache", () -> cudaDeviceGetCacheConfig(n), n);
    show("old set cache", () -> cudaThreadSetCacheConfig(0));
    show("old cache", () -> cudaThreadGetCacheConfig(n), n);
    show("bad cache", () -> cudaDeviceSetCacheConfig(9));
    show("set banks", () -> cudaDeviceSetSharedMemConfig(1));
    show("banks", () -> cudaDeviceGetSharedMemConfig(n), n);
    show("priorities", () -> cudaDeviceGetStreamPriorityRange(n, m), n, m);
    show("memory", () -> cudaMemGetInfo(new long[1], size), size);
    show("reset L2", () -> cudaCtxResetPersistingL2Cache());
    show("profile", () -> cudaProfilerStart());
    show("end profile", () -> cudaProfilerStop());
    show("wait", () -> cudaDeviceSynchronize());
    show("old wait", () -> cudaThreadSynchronize());
  }

  private static void showAttributes(String what, Pointer pointer) {
    cudaPointerAttributes attributes = new cudaPointerAttributes();
    show(what, () -> cudaPointerGetAttributes(attributes, pointer), attributes);
  }

  private static void allocations() {
    Pointer p = new Pointer();
    for (long bytes : new long[] {100, 0, 1L << 50, -1}) {
      show("malloc " + bytes, () -> cudaMalloc(p, bytes), p);
      showAttributes("attributes", p);
      show("free", () -> cudaFree(p));
      show("pitched", () -> cudaMallocPitch(p, size, bytes, 3), p, size);
      show("no rows", () -> cudaMallocPitch(p, size, bytes, 0), p, size);
      cudaPitchedPtr volume = new cudaPitchedPtr();
      Pointer held = volume.ptr;
      show("volume", () -> cudaMalloc3D(volume, new cudaExtent(bytes, 2, 3)), volume, held);
      show("no slices", () -> cudaMalloc3D(volume, new cudaExtent(bytes, 2, 0)), volume);
    }
    Pointer memory = device(100);
    cudaIpcMemHandle shared = new cudaIpcMemHandle();
    show("share", () -> cudaIpcGetMemHandle(shared, memory));
    show("share null", () -> cudaIpcGetMemHandle(new cudaIpcMemHandle(), new Pointer()));
    show("open own", () -> cudaIpcOpenMemHandle(p, shared, cudaIpcMemLazyEnablePeerAccess));
    show("close null", () -> cudaIpcCloseMemHandle(new Pointer()));
    show("free inside", () -> cudaFree(memory.withByteOffset(4)));
    show("free", () -> cudaFree(memory));
    show("free again", () -> cudaFree(memory));
    show("malloc to null", () -> cudaMalloc(null, 4));
    showAttributes("pageable", Pointer.to(ByteBuffer.allocateDirect(4)));
  }

  private static void throughHostMemory(Pointer memory, int count) {
    int[] values = IntStream.range(-count, 0).toArray();
    int[] back = new int[count];
    show("array to host memory", () -> cudaMemcpy(memory, Pointer.to(values), 4L * count, 0));
    show("and back", () -> cudaMemcpy(Pointer.to(back), memory, 4L * count, 0));
    System.out.println(Arrays.equals(values, back));
  }

  private static void hostMemory() {
    Pointer p = new Pointer();
    Pointer mapped = new Pointer();
    show("host", () -> cudaHostAlloc(p, 64, cudaHostAllocMapped), p);
    showAttributes("attributes", p);
    show("mapped", () -> cudaHostGetDevicePointer(mapped, p, 0), mapped);
    show("mapped with flags", () -> cudaHostGetDevicePointer(new Pointer(), p, 1));
    show("upload", () -> cudaMemcpy(mapped, HOST, 64, H2D));
    System.out.println(p.getByteBuffer(0, 64).order(ByteOrder.nativeOrder()).getInt(60));
    throughHostMemory(p, 16);
    Pointer large = new Pointer();
    cudaMallocHost(large, 4 << 20);
    throughHostMemory(large, 1 << 20);
    show("free as device", () -> cudaFree(p));
    show("free", () -> cudaFreeHost(p));
    show("free null", () -> cudaFreeHost(new Pointer()));
    show("plain host", () -> cudaMallocHost(p, 64), p);
    show("free", () -> cudaFreeHost(p));
    show("empty", () -> cudaMallocHost(new Pointer(), 0));
    show("bad flags", () -> cudaHostAlloc(new Pointer(), 64, 64));
    Pointer buffer = Pointer.to(ByteBuffer.allocateDirect(8192));
    show("register", () -> cudaHostRegister(buffer, 8192, 0));
    showAttributes("attributes", buffer);
    throughHostMemory(buffer, 2048);
    show("register again", () -> cudaHostRegister(buffer, 8192, 0));
    show("unregister", () -> cudaHostUnregister(buffer));
    show("unregister again", () -> cudaHostUnregister(buffer));
    show("register nothing", () -> cudaHostRegister(buffer, 0, 0));
  }

  private static void managedMemory() {
    Pointer p = new Pointer();
    show("empty", () -> cudaMallocManaged(p, 0, cudaMemAttachGlobal), p);
    show("bad flags", () -> cudaMallocManaged(p, 4096, 0));
    show("managed", () -> cudaMallocManaged(p, 4096, cudaMemAttachGlobal), p);
    showAttributes("attributes", p);
    show("advise", () -> cudaMemAdvise(p, 4096, cudaMemoryAdvise.cudaMemAdviseSetReadMostly, 0));
    show("bad advice", () -> cudaMemAdvise(p, 4096, 99, 0));
    show("prefetch", () -> cudaMemPrefetchAsync(p, 4096, cudaCpuDeviceId, null));
    show("prefetch to nowhere", () -> cudaMemPrefetchAsync(p, 4096, 99, null));
    show("attach", () -> cudaStreamAttachMemAsync(null, p, 0, cudaMemAttachGlobal));
    cudaDeviceSynchronize();
    show("range", () -> cudaMemRangeGetAttribute(Pointer.to(n), 4, 1, p, 4096), n);
    Pointer[] both = {Pointer.to(n), Pointer.to(m)};
    long[] sizes = {4, 4};
    show("ranges", () -> cudaMemRangeGetAttributes(both, sizes, new int[] {1, 4}, 2, p, 9), n, m);
    show("free", () -> cudaFree(p));
  }

  private static void flatCopies() {
    Pointer a = device(32);
    Pointer b = device(32);
    int[] back = new int[8];
    Pointer to = Pointer.to(back);
    for (int kind : new int[] {0, 1, 2, 3}) {
      show("up as " + kind, () -> cudaMemcpy(a, HOST.withByteOffset(4L * kind), 32, kind));
      show("across as " + kind, () -> cudaMemcpy(b, a, 32, kind));
      show("down as " + kind, () -> cudaMemcpy(to, b, 32, kind), back);
      show("host as " + kind, () -> cudaMemcpy(to, HOST.withByteOffset(40), 32, kind), back);
      show("nothing as " + kind, () -> cudaMemcpy(new Pointer(), new Pointer(), 0, kind));
      show("null as " + kind, () -> cudaMemcpy(new Pointer(), new Pointer(), 4, kind));
    }
    show("queued up", () -> cudaMemcpyAsync(a, HOST.withByteOffset(80), 32, H2D, null));
    show("queued across", () -> cudaMemcpyAsync(b, a, 32, D2D, cudaStreamLegacy));
    show("queued down", () -> cudaMemcpyAsync(to, b, 32, D2H, null), back);
    show("queued on the host", () -> cudaMemcpyAsync(to, HOST, 32, 0, null), back);
    show("too long", () -> cudaMemcpy(a, HOST, 4096, H2D));
    show("peer", () -> cudaMemcpyPeer(b, 0, a.withByteOffset(4), 0, 8));
    show("queued peer", () -> cudaMemcpyPeerAsync(b.withByteOffset(8), 0, a, 0, 8, null));
    show("bad peer", () -> cudaMemcpyPeer(b, 99, a, 0, 8));
    showDevice(b, 8);
    Pointer[] copied = {new Pointer(), new Pointer()};
    show("pointers up", () -> cudaMemcpy(a, Pointer.to(b, b.withByteOffset(4)), 16, H2D));
    show("pointers down", () -> cudaMemcpy(Pointer.to(copied), a, 16, D2H));
    showDevice(copied[1], 2);
  }

  private static cudaPitchedPtr pitched(Pointer memory, long pitch, long rows) {
    cudaPitchedPtr pitched = new cudaPitchedPtr();
    pitched.ptr = memory;
    pitched.pitch = pitched.xsize = pitch;
    pitched.ysize = rows;
    return pitched;
  }

  private static void fills() {
    Pointer a = device(96);
    show("fill", () -> cudaMemset(a.withByteOffset(4), 0x101, 5));
    // JCuda drops the byte offset in the queued fills.
    show("queued", () -> cudaMemsetAsync(a, 2, 3, null));
    show("nothing", () -> cudaMemset(new Pointer(), 1, 0));
    show("too long", () -> cudaMemset(a, 1, 1 << 30));
    show("rows", () -> cudaMemset2D(a.withByteOffset(12), 8, 3, 1, 2));
    show("queued rows", () -> cudaMemset2DAsync(a, 8, 4, 1, 2, null));
    show("no rows", () -> cudaMemset2D(new Pointer(), 8, 3, 1, 0));
    show("narrow", () -> cudaMemset2D(a, 2, 3, 4, 2));
    showDevice(a, 24);
    show("box", () -> cudaMemset3D(pitched(a, 8, 3), 5, new cudaExtent(2, 2, 3)));
    show("full", () -> cudaMemset3DAsync(pitched(a, 8, 2), 6, new cudaExtent(1, 2, 2), null));
    show("empty box", () -> cudaMemset3D(pitched(a, 8, 3), 5, new cudaExtent(2, 2, 0)));
    show("narrow box", () -> cudaMemset3D(pitched(a, 2, 3), 7, new cudaExtent(4, 2, 2)));
    show("low box", () -> cudaMemset3D(pitched(a, 8, 1), 7, new cudaExtent(4, 2, 2)));
    show("low plane", () -> cudaMemset3D(pitched(a, 8, 0), 8, new cudaExtent(1, 2, 1)));
    showDevice(a, 24);
  }

  private static void arrays() {
    cudaArray a = new cudaArray();
    cudaChannelFormatDesc format = new cudaChannelFormatDesc();
    cudaExtent extent = new cudaExtent();
    int[][] layouts = {
      {8, 0, 0, 0},
      {8, 8, 0, 0},
      {8, 8, 8, 0},
      {8, 8, 8, 8},
      {16, 0, 0, 0},
      {16, 16, 0, 0},
      {16, 16, 16, 0},
      {16, 16, 16, 16},
      {32, 0, 0, 0},
      {32, 32, 32, 32},
      {8, 16, 0, 0},
      {0, 0, 0, 0},
      {8, 0, 8, 0},
      {64, 0, 0, 0}
    };
    for (int kind = 0; kind <= 30; kind++) {
      for (int[] bits : layouts) {
        cudaChannelFormatDesc d = cudaCreateChannelDesc(bits[0], bits[1], bits[2], bits[3], kind);
        int code = cudaMallocArray(a, d, 8, 8);
        if (code != cudaError.cudaErrorInvalidChannelDescriptor) {
          show(
              describe(d) + " " + code,
              () -> code == 0 ? cudaGetChannelDesc(format, a) : 0,
              format);
          cudaFreeArray(code == 0 ? a : new cudaArray());
        }
      }
    }
    cudaGetLastError();
    int[][] shapes = {
      {4, 0, 0, 0}, {4, 3, 0, 2}, {4, 3, 2, 0}, {4, 0, 2, 1}, {4, 4, 6, 4}, {4, 4, 12, 5},
      {0, 0, 0, 0}, {0, 3, 0, 0}, {4, 0, 2, 0}, {4, 3, 0, 1}, {4, 3, 6, 4}, {4, 3, 0, 8},
      {4, 3, 0, 1024}, {1 << 30, 3, 0, 0}
    };
    for (int[] s : shapes) {
      cudaArray made = new cudaArray();
      cudaExtent shape = new cudaExtent(s[0], s[1], s[2]);
      show("flat " + Arrays.toString(s), () -> cudaMallocArray(a, INTS, s[0], s[1], s[3]), a);
      show("deep", () -> cudaMalloc3DArray(made, INTS, shape, s[3]), made);
      show("info", () -> cudaArrayGetInfo(format, extent, n, made), format, extent, n);
      show("free", () -> cudaFreeArray(made));
    }
    show("volume", () -> cudaMalloc3DArray(a, INTS, new cudaExtent(2, 2, 2)), a);
    show("only extent", () -> cudaArrayGetInfo(null, extent, null, a), extent);
    show("plane", () -> cudaArrayGetPlane(new cudaArray(), a, 0));
    cudaArraySparseProperties sparse = new cudaArraySparseProperties();
    cudaArrayMemoryRequirements needs = new cudaArrayMemoryRequirements();
    sparse.tileExtent = new cudaArraySparseProperties_tileExtent();
    show("not sparse", () -> cudaArrayGetSparseProperties(sparse, a));
    show("not deferred", () -> cudaArrayGetMemoryRequirements(needs, a, 0));
    show("deferred", () -> cudaMallocArray(a, INTS, 256, 256, 0x80));
    show("needs", () -> cudaArrayGetMemoryRequirements(needs, a, 0), needs);
    cudaMipmappedArray levels = new cudaMipmappedArray();
    cudaExtent square = new cudaExtent(8, 8, 0);
    show("mipmap", () -> cudaMallocMipmappedArray(levels, INTS, square, 3, 0), levels);
    // JCuda makes one level, however many are asked for.
    show("level", () -> cudaGetMipmappedArrayLevel(a, levels, 0), a);
    show("info", () -> cudaArrayGetInfo(format, extent, n, a), extent);
    show("no such level", () -> cudaGetMipmappedArrayLevel(a, levels, 9));
    show("not sparse", () -> cudaMipmappedArrayGetSparseProperties(sparse, levels));
    show("not deferred", () -> cudaMipmappedArrayGetMemoryRequirements(needs, levels, 0));
    show("free", () -> cudaFreeMipmappedArray(levels));
    show("free null", () -> cudaFreeMipmappedArray(new cudaMipmappedArray()));
  }

  private static void planarCopies() {
    Pointer d = device(96);
    cudaArray a = array(4, 3);
    cudaArray b = array(4, 3);
    int[] back = new int[12];
    Pointer to = Pointer.to(back);
    for (int kind : new int[] {0, 1, 2, 3, 4, 5}) {
      Pointer from = HOST.withByteOffset(40L * kind);
      show("rows up as " + kind, () -> cudaMemcpy2D(d, 16, from, 12, 8, 3, kind));
      show("rows down", () -> cudaMemcpy2D(to, 16, d, 16, 12, 3, kind), back);
      show("rows on the host", () -> cudaMemcpy2D(to, 16, from, 4, 4, 3, kind), back);
      show("rows across", () -> cudaMemcpy2D(d.withByteOffset(49), 13, d, 16, 5, 2, kind));
      show("host to array", () -> cudaMemcpy2DToArray(a, 4, 1, from, 12, 8, 2, kind));
      show("device to array", () -> cudaMemcpy2DToArray(a, 0, 0, d, 16, 4, 2, kind));
      show("array to host", () -> cudaMemcpy2DFromArray(to, 16, a, 0, 0, 16, 3, kind), back);
      show("array to device", () -> cudaMemcpy2DFromArray(d, 16, a, 4, 1, 4, 2, kind));
      show("arrays", () -> cudaMemcpy2DArrayToArray(b, 0, 1, a, 4, 0, 12, 2, kind));
      show("no rows", () -> cudaMemcpy2D(d, 16, from, 12, 8, 0, kind));
      show("no rows to array", () -> cudaMemcpy2DToArray(a, 0, 0, from, 12, 0, 2, kind));
      showDevice(d, 24);
      showArray(b, 4, 3);
    }
    show("narrow target", () -> cudaMemcpy2D(d, 4, HOST, 12, 8, 3, H2D));
    show("narrow source", () -> cudaMemcpy2D(d, 16, HOST, 4, 8, 3, H2D));
    show("one narrow row", () -> cudaMemcpy2D(d, 4, HOST, 0, 8, 1, H2D));
    show("narrow to array", () -> cudaMemcpy2DToArray(a, 0, 0, HOST, 4, 8, 2, H2D));
    show("one narrow row to array", () -> cudaMemcpy2DToArray(a, 0, 0, HOST, 4, 8, 1, H2D));
    show("narrow from array", () -> cudaMemcpy2DFromArray(to, 4, a, 0, 0, 8, 2, D2H));
    show("outside", () -> cudaMemcpy2DToArray(a, 12, 0, HOST, 8, 8, 2, H2D));
    show("null array", () -> cudaMemcpy2DToArray(new cudaArray(), 0, 0, HOST, 8, 8, 2, H2D));
    show("queued", () -> cudaMemcpy2DAsync(d, 16, HOST, 8, 8, 2, H2D, null));
    show("queued to", () -> cudaMemcpy2DToArrayAsync(a, 0, 0, d, 16, 8, 2, D2D, null));
    show("queued from", () -> cudaMemcpy2DFromArrayAsync(to, 16, a, 0, 0, 16, 3, D2H, null), back);
  }

  private static void wrappingCopies() {
    Pointer d = device(64);
    cudaArray a = array(4, 4);
    cudaArray b = array(3, 5);
    int[] back = new int[16];
    Pointer to = Pointer.to(back);
    for (int kind : new int[] {0, 1, 2, 3, 4}) {
      Pointer from = HOST.withByteOffset(40L * kind);
      show("wrap up as " + kind, () -> cudaMemcpyToArray(a, 8, 0, from, 44, kind));
      show("wrap down", () -> cudaMemcpyFromArray(to, a, 4, 1, 40, kind), back);
      show("wrap to device", () -> cudaMemcpyFromArray(d, a, 4, 0, 40, kind));
      show("wrap across", () -> cudaMemcpyArrayToArray(b, 4, 0, a, 8, 0, 40, kind));
      show("nothing", () -> cudaMemcpyToArray(a, 0, 0, from, 0, kind));
      showDevice(d, 16);
      showArray(b, 3, 5);
    }
    show("queued up", () -> cudaMemcpyToArrayAsync(a, 0, 0, HOST, 64, H2D, null));
    show("queued down", () -> cudaMemcpyFromArrayAsync(to, a, 0, 0, 64, D2H, null), back);
    show("too long", () -> cudaMemcpyToArray(a, 0, 0, HOST, 128, H2D));
    show("below", () -> cudaMemcpyToArray(a, 0, 4, HOST, 4, H2D));
    show("beside", () -> cudaMemcpyToArray(a, 20, 0, HOST, 4, H2D));
    show("null array", () -> cudaMemcpyToArray(new cudaArray(), 0, 0, HOST, 4, H2D));
    cudaArray line = new cudaArray();
    cudaMallocArray(line, INTS, 16, 0);
    show("line up", () -> cudaMemcpyToArray(line, 0, 0, HOST.withByteOffset(8), 64, H2D));
    show("line down", () -> cudaMemcpyFromArray(to, line, 8, 0, 56, D2H), back);
  }

  private static cudaMemcpy3DParms box(Object to, Object from, cudaExtent extent, int kind) {
    cudaMemcpy3DParms copy = new cudaMemcpy3DParms();
    if (to instanceof cudaArray array) {
      copy.dstArray = array;
    } else {
      copy.dstPtr = (cudaPitchedPtr) to;
    }
    if (from instanceof cudaArray array) {
      copy.srcArray = array;
    } else {
      copy.srcPtr = (cudaPitchedPtr) from;
    }
    copy.extent = extent;
    copy.kind = kind;
    return copy;
  }

  private static void spatialCopies() {
    cudaExtent texels = new cudaExtent(3, 2, 2);
    cudaExtent bytes = new cudaExtent(12, 2, 2);
    cudaArray a = new cudaArray();
    cudaMalloc3DArray(a, INTS, texels);
    int[] back = new int[18];
    cudaPitchedPtr host = pitched(HOST, 16, 3);
    cudaPitchedPtr to = pitched(Pointer.to(back), 12, 3);
    cudaPitchedPtr d = pitched(device(96), 16, 3);
    cudaMemcpy3D(box(a, host, texels, H2D));
    for (int kind : new int[] {0, 1, 2, 3, 4, 5}) {
      show("box up as " + kind, () -> cudaMemcpy3D(box(d, host, bytes, kind)));
      show("box to array", () -> cudaMemcpy3D(box(a, host, texels, kind)));
      show("device box to array", () -> cudaMemcpy3D(box(a, d, texels, kind)));
      show("box down", () -> cudaMemcpy3D(box(to, a, texels, kind)), back);
      show("box on the host", () -> cudaMemcpy3D(box(to, host, bytes, kind)), back);
      show("no box", () -> cudaMemcpy3D(box(d, host, new cudaExtent(), kind)));
    }
    cudaMemcpy3DParms part = box(to, a, new cudaExtent(2, 1, 1), D2H);
    for (cudaPos position :
        List.of(new cudaPos(), new cudaPos(1, 0, 0), new cudaPos(0, 1, 1), new cudaPos(4, 0, 0))) {
      cudaMemcpy3DParms linear = box(to, host, new cudaExtent(8, 1, 1), 0);
      part.srcPos = position;
      part.dstPos = new cudaPos();
      show("part from " + describe(position), () -> cudaMemcpy3DAsync(part, null), back);
      part.srcPos = new cudaPos();
      part.dstPos = linear.dstPos = position;
      show("part to", () -> cudaMemcpy3D(part), back);
      show("linear part to", () -> cudaMemcpy3D(linear), back);
      cudaMemcpy3DParms up = box(a, host, new cudaExtent(2, 1, 1), H2D);
      up.srcPos = position;
      show("part of the host", () -> cudaMemcpy3D(up));
      show("  holds", () -> cudaMemcpy3D(box(to, a, texels, D2H)), back);
    }
    show("narrow", () -> cudaMemcpy3D(box(d, pitched(HOST, 8, 3), bytes, H2D)));
    show("narrow to array", () -> cudaMemcpy3D(box(a, pitched(HOST, 2, 3), texels, H2D)));
    show("low", () -> cudaMemcpy3D(box(d, pitched(HOST, 16, 1), bytes, H2D)));
    show("flat", () -> cudaMemcpy3D(box(d, pitched(HOST, 16, 0), new cudaExtent(8, 2, 1), H2D)));
    show("row", () -> cudaMemcpy3D(box(d, pitched(HOST, 4, 0), new cudaExtent(8, 1, 1), H2D)));
    show("outside", () -> cudaMemcpy3D(box(a, host, new cudaExtent(3, 2, 3), H2D)));
    show("no source", () -> cudaMemcpy3D(box(d, new cudaPitchedPtr(), bytes, H2D)));
    cudaMemcpy3DParms twice = box(a, host, texels, H2D);
    twice.dstPtr = d;
    show("two targets", () -> cudaMemcpy3D(twice));
    cudaArray shorts = new cudaArray();
    cudaMalloc3DArray(shorts, new cudaChannelFormatDesc(16, 0, 0, 0, 0), new cudaExtent(6, 2, 2));
    show("other texels", () -> cudaMemcpy3D(box(shorts, a, texels, D2D)));
    cudaArray blocks = new cudaArray();
    cudaExtent picture = new cudaExtent(8, 8, 1);
    cudaMallocArray(blocks, new cudaChannelFormatDesc(8, 8, 8, 8, 17), 8, 8);
    show("blocks up", () -> cudaMemcpy3D(box(blocks, pitched(HOST, 32, 8), picture, H2D)));
    showArray(blocks, 4, 2);
    cudaMemcpy3DParms block = box(blocks, pitched(HOST, 64, 8), new cudaExtent(4, 4, 1), H2D);
    block.srcPos = block.dstPos = new cudaPos(4, 4, 0);
    show("one block", () -> cudaMemcpy3D(block));
    showArray(blocks, 4, 2);
    cudaMemcpy3DPeerParms peer = new cudaMemcpy3DPeerParms();
    peer.srcArray = a;
    peer.dstPtr = d;
    peer.dstPos = new cudaPos(1, 1, 0);
    peer.extent = texels;
    show("peer", () -> cudaMemcpy3DPeer(peer));
    show("queued peer", () -> cudaMemcpy3DPeerAsync(peer, null));
    peer.dstDevice = 99;
    show("bad peer", () -> cudaMemcpy3DPeer(peer));
    showDevice(d.ptr, 24);
  }

  private static void surfaces() {
    cudaResourceDesc resource = new cudaResourceDesc();
    cudaSurfaceObject surface = new cudaSurfaceObject();
    show("no array", () -> cudaCreateSurfaceObject(surface, resource));
    resource.array_array = array(4, 4);
    show("surface", () -> cudaCreateSurfaceObject(surface, resource), surface);
    cudaResourceDesc found = new cudaResourceDesc();
    show("resource", () -> cudaGetSurfaceObjectResourceDesc(found, surface));
    System.out.println(found.resType + " " + found.array_array.equals(resource.array_array));
    show("destroy", () -> cudaDestroySurfaceObject(surface));
    show("destroy null", () -> cudaDestroySurfaceObject(new cudaSurfaceObject()));
    resource.resType = cudaResourceType.cudaResourceTypeLinear;
    resource.linear_devPtr = device(64);
    resource.linear_desc = INTS;
    resource.linear_sizeInBytes = 64;
    show("linear", () -> cudaCreateSurfaceObject(surface, resource));
    show("destroy no texture", () -> cudaDestroyTextureObject(new cudaTextureObject()));
  }

  private static void streams() {
    cudaStream_t s = new cudaStream_t();
    cudaStream_t t = new cudaStream_t();
    show("bad flags", () -> cudaStreamCreateWithFlags(s, 8));
    show("stream", () -> cudaStreamCreate(s), s);
    show("flags", () -> cudaStreamGetFlags(s, n), n);
    show("urgent", () -> cudaStreamCreateWithPriority(t, cudaStreamNonBlocking, -99), t);
    show("flags", () -> cudaStreamGetFlags(t, n), n);
    show("priority", () -> cudaStreamGetPriority(t, n), n);
    show("id", () -> cudaStreamGetId(t, size));
    cudaStreamAttrValue value = new cudaStreamAttrValue();
    cudaStreamAttrValue found = new cudaStreamAttrValue();
    value.syncPolicy = cudaSynchronizationPolicy.cudaSyncPolicyYield;
    show("set attribute", () -> cudaStreamSetAttribute(s, 3, value));
    show("copy attributes", () -> cudaStreamCopyAttributes(t, s));
    show("attribute", () -> cudaStreamGetAttribute(t, 3, found));
    System.out.println(found.syncPolicy);
    StringBuilder calls = new StringBuilder();
    cudaStreamCallback callback =
        (on, status, data) -> calls.append(on.equals(s) + " " + status + data);
    show("callback", () -> cudaStreamAddCallback(s, callback, "a", 0));
    show("callback with flags", () -> cudaStreamAddCallback(s, callback, "x", 1));
    show("host function", () -> cudaLaunchHostFunc(s, calls::append, "b"));
    show("wait", () -> cudaStreamSynchronize(s), calls);
    show("query", () -> cudaStreamQuery(s));
    show("query default", () -> cudaStreamQuery(null));
    show("wait per thread", () -> cudaStreamSynchronize(cudaStreamPerThread));
    show("destroy", () -> cudaStreamDestroy(s));
    show("destroy default", () -> cudaStreamDestroy(new cudaStream_t()));
  }

  private static void events() {
    cudaEvent_t e = new cudaEvent_t();
    cudaEvent_t f = new cudaEvent_t();
    cudaIpcEventHandle shared = new cudaIpcEventHandle();
    float[] time = {-1};
    show("bad flags", () -> cudaEventCreateWithFlags(f, 64));
    show("event", () -> cudaEventCreate(e), e);
    show(
        "untimed",
        () -> cudaEventCreateWithFlags(f, cudaEventDisableTiming | cudaEventInterprocess));
    show("unrecorded", () -> cudaEventElapsedTime(time, e, e));
    show("record", () -> cudaEventRecord(e, null));
    show("record with flags", () -> cudaEventRecordWithFlags(f, null, 0));
    show("follow", () -> cudaStreamWaitEvent(null, e, 0));
    show("wait", () -> cudaEventSynchronize(e));
    show("query", () -> cudaEventQuery(e));
    show("time", () -> cudaEventElapsedTime(time, e, e), time);
    show("no time", () -> cudaEventElapsedTime(time, e, f));
    show("share", () -> cudaIpcGetEventHandle(shared, f));
    show("open own", () -> cudaIpcOpenEventHandle(new cudaEvent_t(), shared));
    show("destroy", () -> cudaEventDestroy(e));
    show("record null", () -> cudaEventRecord(new cudaEvent_t(), null));
    show("destroy null", () -> cudaEventDestroy(new cudaEvent_t()));
  }

  /** There is no OpenGL context here, so each call fails. */
  private static void graphics() {
    cudaGraphicsResource none = new cudaGraphicsResource();
    cudaGraphicsResource[] list = {none};
    show("unregister", () -> cudaGraphicsUnregisterResource(none));
    show("map flags", () -> cudaGraphicsResourceSetMapFlags(none, 0));
    show("map", () -> cudaGraphicsMapResources(1, list, null));
    show("unmap", () -> cudaGraphicsUnmapResources(1, list, null));
    show("pointer", () -> cudaGraphicsResourceGetMappedPointer(new Pointer(), size, none));
    show("array", () -> cudaGraphicsSubResourceGetMappedArray(new cudaArray(), none, 0, 0));
  }

  private static void errors() {
    for (int code : new int[] {0, 1, 2, 3, 12, 20, 21, 100, 101, 400, 600, 700, 999, 77777}) {
      System.out.println(cudaGetErrorName(code) + ": " + cudaGetErrorString(code));
    }
    cudaSetDevice(99);
    cudaDeviceSynchronize();
    System.out.println(cudaPeekAtLastError() + " " + cudaGetLastError() + " " + cudaGetLastError());
    Pointer none = new Pointer();
    show("symbol up", () -> cudaMemcpyToSymbol("s", HOST, 4, 0, H2D));
    show("symbol down", () -> cudaMemcpyFromSymbol(none, "s", 4, 0, D2H));
    show("queued symbol up", () -> cudaMemcpyToSymbolAsync("s", HOST, 4, 0, H2D, null));
    show("queued symbol down", () -> cudaMemcpyFromSymbolAsync(none, "s", 4, 0, D2H, null));
    show("symbol address", () -> cudaGetSymbolAddress(none, "s"));
    show("symbol size", () -> cudaGetSymbolSize(size, "s"));
    show("configure", () -> cudaConfigureCall(new dim3(), new dim3(), 0, null));
    show("argument", () -> cudaSetupArgument(HOST, 4, 0));
    show("kernel attributes", () -> cudaFuncGetAttributes(new cudaFuncAttributes(), "k"));
    show("launch", () -> cudaLaunch("k"));
    setExceptionsEnabled(true);
    try {
      cudaSetDevice(99);
    } catch (CudaException e) {
      System.out.println(e.getMessage());
    }
    try {
      cudaGetLastError();
    } catch (CudaException e) {
      System.out.println("last " + e.getMessage());
    }
    setExceptionsEnabled(false);
  }

  private static void contexts() throws InterruptedException {
    Pointer memory = device(4);
    cudaSetDevice(99);
    Thread other =
        new Thread(
            () -> {
              show("another thread's device", () -> cudaGetDevice(n), n);
              showContext("another thread");
              showDevice(memory, 1);
              showContext("after its call");
            });
    other.start();
    other.join();
    show("this thread's error", () -> 0);
    CUcontext own = new CUcontext();
    CUcontext current = new CUcontext();
    JCudaDriver.cuCtxCreate(own, cudaDeviceScheduleBlockingSync, new CUdevice());
    show("in own context", () -> cudaFree(device(4)));
    show("flags", () -> cudaGetDeviceFlags(n), n);
    JCudaDriver.cuCtxGetCurrent(current);
    System.out.println("kept " + current.equals(own));
    show("set device", () -> cudaSetDevice(0));
    JCudaDriver.cuCtxGetCurrent(current);
    System.out.println("kept " + current.equals(own));
    JCudaDriver.cuCtxDestroy(own);
    show("set flags", () -> cudaSetDeviceFlags(cudaDeviceScheduleYield));
    show("reset", () -> cudaDeviceReset());
    showContext("after a reset");
    show("device", () -> cudaGetDevice(n), n);
    show("flags", () -> cudaGetDeviceFlags(n), n);
    show("reset again", () -> cudaThreadExit());
    showDevice(device(4), 1);
    JCudaDriver.cuDevicePrimaryCtxReset(new CUdevice());
    showDevice(device(4), 1);
  }

  private static void kernelFault(String ptx) {
    CUmodule module = new CUmodule();
    CUfunction kernel = new CUfunction();
    JCudaDriver.cuModuleLoadData(module, ptx);
    JCudaDriver.cuModuleGetFunction(kernel, module, "spin");
    Pointer milliseconds = Pointer.to(Pointer.to(new int[] {300}));
    JCudaDriver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, null, milliseconds, null);
    show("busy", () -> cudaStreamQuery(null));
    JCudaDriver.cuModuleGetFunction(kernel, module, "mix");
    Pointer wild = Pointer.to(new long[] {8});
    Pointer one = Pointer.to(new int[] {1});
    JCudaDriver.cuLaunchKernel(
        kernel, 1, 1, 1, 1, 1, 1, 0, null, Pointer.to(wild, wild, one, one), null);
    show("fault", () -> cudaDeviceSynchronize());
    show("no call", () -> 0);
    show("device", () -> cudaGetDevice(n), n);
    show("malloc", () -> cudaMalloc(new Pointer(), 4));
    show("free null", () -> cudaFree(new Pointer()));
    show("reset", () -> cudaDeviceReset());
    show("malloc", () -> cudaMalloc(new Pointer(), 4));
  }
}
