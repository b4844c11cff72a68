package jcuda.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
import static jcuda.driver.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
import static jcuda.driver.CUjitInputType.CU_JIT_INPUT_PTX;
import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER;
import static jcuda.driver.CUjit_option.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES;
import static jcuda.driver.CUjit_option.CU_JIT_INFO_LOG_BUFFER;
import static jcuda.driver.CUjit_option.CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES;
import static jcuda.driver.CUjit_option.CU_JIT_LOG_VERBOSE;
import static jcuda.driver.CUjit_option.CU_JIT_WALL_TIME;
import static jcuda.driver.CUmoduleLoadingMode.CU_MODULE_EAGER_LOADING;
import static jcuda.driver.CUmoduleLoadingMode.CU_MODULE_LAZY_LOADING;
import static jcuda.driver.CUresult.CUDA_ERROR_FILE_NOT_FOUND;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_PTX;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_FOUND;
import static jcuda.driver.JCudaDriver.cuFuncGetModule;
import static jcuda.driver.JCudaDriver.cuKernelGetFunction;
import static jcuda.driver.JCudaDriver.cuLibraryEnumerateKernels;
import static jcuda.driver.JCudaDriver.cuLibraryGetGlobal;
import static jcuda.driver.JCudaDriver.cuLibraryGetKernel;
import static jcuda.driver.JCudaDriver.cuLibraryGetKernelCount;
import static jcuda.driver.JCudaDriver.cuLibraryGetManaged;
import static jcuda.driver.JCudaDriver.cuLibraryGetModule;
import static jcuda.driver.JCudaDriver.cuLibraryLoadData;
import static jcuda.driver.JCudaDriver.cuLibraryLoadFromFile;
import static jcuda.driver.JCudaDriver.cuLibraryUnload;
import static jcuda.driver.JCudaDriver.cuLinkAddData;
import static jcuda.driver.JCudaDriver.cuLinkAddFile;
import static jcuda.driver.JCudaDriver.cuLinkComplete;
import static jcuda.driver.JCudaDriver.cuLinkCreate;
import static jcuda.driver.JCudaDriver.cuLinkDestroy;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleGetGlobal;
import static jcuda.driver.JCudaDriver.cuModuleGetLoadingMode;
import static jcuda.driver.JCudaDriver.cuModuleLoad;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataEx;
import static jcuda.driver.JCudaDriver.cuModuleLoadDataJIT;
import static jcuda.driver.JCudaDriver.cuModuleLoadFatBinary;
import static jcuda.driver.JCudaDriver.cuModuleUnload;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModuleTest extends OnCuda {
  private static final String PTX = resource("kernels.ptx");
  private static final String HEAD = ".version 7.0\n.target sm_75\n.address_size 64\n";

  @TempDir Path folder;

  private static Pointer text(String text) {
    return Pointer.to(text.getBytes(UTF_8));
  }

  private static void assertLoads(Consumer<CUmodule> load) {
    CUmodule loaded = made(new CUmodule(), load);
    assertMixWorks(kernel(loaded, "mix"));
    cuModuleUnload(loaded);
  }

  private static JITOptions withLogs() {
    JITOptions options = new JITOptions();
    options.putBytes(CU_JIT_INFO_LOG_BUFFER, new byte[8192]);
    options.putInt(CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, 8192);
    options.putBytes(CU_JIT_ERROR_LOG_BUFFER, new byte[1024]);
    options.putInt(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 1024);
    options.putInt(CU_JIT_LOG_VERBOSE, 1);
    options.put(CU_JIT_WALL_TIME);
    return options;
  }

  private static byte[] cubin() {
    CUlinkState link = made(new CUlinkState(), out -> cuLinkCreate(null, out));
    cuLinkAddData(link, CU_JIT_INPUT_PTX, text(PTX), PTX.length(), null, null);
    Pointer image = new Pointer();
    byte[] cubin = new byte[(int) longOf(size -> cuLinkComplete(link, image, size))];
    image.getByteBuffer().get(cubin);
    cuLinkDestroy(link);
    return cubin;
  }

  @Test
  void loadsPtxInEveryForm() throws IOException {
    Path file = Files.writeString(folder.resolve("kernels.ptx"), PTX);
    assertLoads(m -> cuModuleLoad(m, file.toString()));
    assertLoads(m -> cuModuleLoadData(m, PTX));
    assertLoads(m -> cuModuleLoadData(m, PTX.getBytes(UTF_8)));
    assertLoads(m -> cuModuleLoadDataEx(m, PTX, 0, null, null));
    assertLoads(m -> cuModuleLoadDataEx(m, text("xx" + PTX).withByteOffset(2), 0, null, null));
    assertLoads(
        m ->
            cuModuleLoadDataJIT(
                m, Pointer.to(direct(PTX.length()).put(PTX.getBytes(UTF_8))), null));
    assertCode(
        CUDA_ERROR_FILE_NOT_FOUND,
        () -> cuModuleLoad(new CUmodule(), folder.resolve("none").toString()));
  }

  @Test
  void loadsACubinAndAFatbin() {
    byte[] cubin = cubin();
    assertLoads(m -> cuModuleLoadData(m, cubin));
    assertThrows(
        IllegalArgumentException.class,
        () -> cuModuleLoadData(new CUmodule(), Arrays.copyOf(cubin, cubin.length / 2)));
    int padded = (cubin.length + 7) & ~7;
    int architecture =
        10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
            + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    ByteBuffer fatbin = ByteBuffer.allocate(80 + padded).order(ByteOrder.LITTLE_ENDIAN);
    // The container's magic, version, header size and size.
    fatbin.putInt(0xBA55ED50).putShort((short) 1).putShort((short) 16).putLong(64L + padded);
    // The entry's kind (ELF), version, header size and size; then its ABI, architecture and flags.
    fatbin.putShort((short) 2).putShort((short) 0x101).putInt(64).putLong(padded);
    fatbin.putInt(40, 0x10007).putInt(44, architecture).putLong(56, 0x11).put(80, cubin);
    assertLoads(m -> cuModuleLoadFatBinary(m, fatbin.array()));
  }

  @Test
  void findsSymbols() {
    CUdeviceptr counter = new CUdeviceptr();
    assertEquals(4, longOf(size -> cuModuleGetGlobal(counter, size, module, "counter")));
    assertEquals(4, longOf(size -> cuModuleGetGlobal(null, size, module, "counter")));
    assertHolds(counter, 42);
    assertEquals(module, made(new CUmodule(), out -> cuFuncGetModule(out, kernel("mix"))));
    assertCode(CUDA_ERROR_NOT_FOUND, () -> cuModuleGetFunction(new CUfunction(), module, "none"));
    assertTrue(
        Set.of(CU_MODULE_EAGER_LOADING, CU_MODULE_LAZY_LOADING)
            .contains(intOf(out -> cuModuleGetLoadingMode(out))));
  }

  @Test
  void aFailedLoadLeavesItsLogAndDoesNotThrow() {
    JITOptions options = withLogs();
    assertEquals(
        CUDA_ERROR_INVALID_PTX,
        cuModuleLoadDataJIT(new CUmodule(), text(HEAD + "nonsense"), options));
    assertTrue(options.getString(CU_JIT_ERROR_LOG_BUFFER).contains("line 4"), options.toString());
  }

  @Test
  void rawOptionsReceiveTheLog() {
    byte[] log = new byte[512];
    int[] keys = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    Pointer values = Pointer.to(Pointer.to(log), new Pointer().withByteOffset(log.length));
    assertCode(
        CUDA_ERROR_INVALID_PTX,
        () -> cuModuleLoadDataEx(new CUmodule(), HEAD + "nonsense", 2, keys, values));
    assertTrue(new String(log, UTF_8).contains("line 4"));
  }

  @Test
  void linksDataWithAFileAndLogsIt() throws IOException {
    String caller =
        HEAD
            + """
            .extern .func (.param .u32 r) seven();
            .visible .entry caller(.param .u64 out) {
              .reg .b32 %r; .reg .b64 %d; .param .u32 r;
              call (r), seven, (); ld.param.u32 %r, [r]; ld.param.u64 %d, [out]; st.u32 [%d], %r; ret;
            }
            """;
    Path callee =
        Files.writeString(
            folder.resolve("seven.ptx"),
            HEAD + ".visible .func (.param .u32 r) seven() { st.param.u32 [r], 7; ret; }\n");
    JITOptions options = withLogs();
    CUlinkState link = made(new CUlinkState(), out -> cuLinkCreate(options, out));
    cuLinkAddData(
        link, CU_JIT_INPUT_PTX, text(caller), caller.length(), "caller", new JITOptions());
    cuLinkAddFile(link, CU_JIT_INPUT_PTX, callee.toString(), null);
    Pointer image = new Pointer();
    cuLinkComplete(link, image, null);
    CUmodule linked = made(new CUmodule(), out -> cuModuleLoadDataEx(out, image, 0, null, null));
    cuLinkDestroy(link);
    CUdeviceptr out = upload(0);
    launch(kernel(linked, "caller"), null, Pointer.to(Pointer.to(out)));
    assertHolds(out, 7);
    assertTrue(options.getString(CU_JIT_INFO_LOG_BUFFER).contains("caller"), options.toString());
  }

  @Test
  void aLibraryGivesKernelsAndVariables() {
    byte[] code =
        (PTX + ".visible .global .attribute(.managed) .align 4 .u32 common = 5;\n").getBytes(UTF_8);
    CUlibrary library = made(new CUlibrary(), out -> cuLibraryLoadData(out, code, withLogs()));
    Arrays.fill(code, (byte) 0);
    CUkernel mix = made(new CUkernel(), out -> cuLibraryGetKernel(out, library, "mix"));
    assertMixWorks(made(new CUfunction(), out -> cuKernelGetFunction(out, mix)));
    assertMixWorks(kernel(made(new CUmodule(), out -> cuLibraryGetModule(out, library)), "mix"));
    CUkernel[] all = new CUkernel[intOf(out -> cuLibraryGetKernelCount(out, library))];
    cuLibraryEnumerateKernels(all, all.length, library);
    assertEquals(9, all.length);
    assertTrue(List.of(all).contains(mix));
    assertHolds(
        made(new CUdeviceptr(), out -> cuLibraryGetGlobal(out, null, library, "counter")), 42);
    assertHolds(
        made(new CUdeviceptr(), out -> cuLibraryGetManaged(out, null, library, "common")), 5);
    cuLibraryUnload(library);
  }

  @Test
  void aLibraryLoadsFromAFile() throws IOException {
    Path file = Files.write(folder.resolve("kernels.cubin"), cubin());
    CUlibrary library =
        made(new CUlibrary(), out -> cuLibraryLoadFromFile(out, file.toString(), null));
    assertMixWorks(kernel(made(new CUmodule(), out -> cuLibraryGetModule(out, library)), "mix"));
    cuLibraryUnload(library);
  }
}
