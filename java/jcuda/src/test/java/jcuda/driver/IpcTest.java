package jcuda.driver;

import static jcuda.driver.CUevent_flags.CU_EVENT_DISABLE_TIMING;
import static jcuda.driver.CUevent_flags.CU_EVENT_INTERPROCESS;
import static jcuda.driver.CUipcMem_flags.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuEventSynchronize;
import static jcuda.driver.JCudaDriver.cuIpcCloseMemHandle;
import static jcuda.driver.JCudaDriver.cuIpcGetEventHandle;
import static jcuda.driver.JCudaDriver.cuIpcGetMemHandle;
import static jcuda.driver.JCudaDriver.cuIpcOpenEventHandle;
import static jcuda.driver.JCudaDriver.cuIpcOpenMemHandle;

import dev.ferrogpu.testkit.ChildJvm;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class IpcTest extends OnCuda {
  private static final HexFormat HEX = HexFormat.of();

  @Test
  void anotherProcessUsesMemoryAndAnEvent() {
    CUdeviceptr memory = upload(10);
    CUevent event =
        made(
            new CUevent(),
            out -> cuEventCreate(out, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING));
    cuEventRecord(event, null);
    CUipcMemHandle sharedMemory = made(new CUipcMemHandle(), out -> cuIpcGetMemHandle(out, memory));
    CUipcEventHandle sharedEvent =
        made(new CUipcEventHandle(), out -> cuIpcGetEventHandle(out, event));
    ChildJvm.of(IpcTest.class)
        .args(HEX.formatHex(sharedMemory.reserved), HEX.formatHex(sharedEvent.reserved))
        .run()
        .assertSuccess();
    assertHolds(memory, 42);
  }

  public static void main(String[] args) {
    createContext();
    CUipcMemHandle sharedMemory = new CUipcMemHandle();
    sharedMemory.reserved = HEX.parseHex(args[0]);
    CUipcEventHandle sharedEvent = new CUipcEventHandle();
    sharedEvent.reserved = HEX.parseHex(args[1]);
    cuEventSynchronize(made(new CUevent(), out -> cuIpcOpenEventHandle(out, sharedEvent)));
    CUdeviceptr memory =
        made(
            new CUdeviceptr(),
            out -> cuIpcOpenMemHandle(out, sharedMemory, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    launch(kernel("mix"), null, mixArguments(memory, 2));
    cuCtxSynchronize();
    cuIpcCloseMemHandle(memory);
  }
}
