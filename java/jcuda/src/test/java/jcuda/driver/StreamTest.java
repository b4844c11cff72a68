package jcuda.driver;

import static jcuda.driver.CUaccessProperty.CU_ACCESS_PROPERTY_PERSISTING;
import static jcuda.driver.CUaccessProperty.CU_ACCESS_PROPERTY_STREAMING;
import static jcuda.driver.CUevent_record_flags.CU_EVENT_RECORD_DEFAULT;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_READY;
import static jcuda.driver.CUresult.CUDA_SUCCESS;
import static jcuda.driver.CUstreamAttrID.CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW;
import static jcuda.driver.CUstreamAttrID.CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY;
import static jcuda.driver.CUstreamBatchMemOpType.CU_STREAM_MEM_OP_WAIT_VALUE_32;
import static jcuda.driver.CUstreamBatchMemOpType.CU_STREAM_MEM_OP_WRITE_VALUE_32;
import static jcuda.driver.CUstreamBatchMemOpType.CU_STREAM_MEM_OP_WRITE_VALUE_64;
import static jcuda.driver.CUstreamWaitValue_flags.CU_STREAM_WAIT_VALUE_EQ;
import static jcuda.driver.CUstreamWaitValue_flags.CU_STREAM_WAIT_VALUE_GEQ;
import static jcuda.driver.CUstream_flags.CU_STREAM_NON_BLOCKING;
import static jcuda.driver.CUsynchronizationPolicy.CU_SYNC_POLICY_YIELD;
import static jcuda.driver.JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP;
import static jcuda.driver.JCudaDriver.CU_STREAM_PER_THREAD;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuEventDestroy;
import static jcuda.driver.JCudaDriver.cuEventElapsedTime;
import static jcuda.driver.JCudaDriver.cuEventQuery;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuEventRecordWithFlags;
import static jcuda.driver.JCudaDriver.cuEventSynchronize;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuMemHostAlloc;
import static jcuda.driver.JCudaDriver.cuMemHostGetDevicePointer;
import static jcuda.driver.JCudaDriver.cuMemsetD32Async;
import static jcuda.driver.JCudaDriver.cuStreamAddCallback;
import static jcuda.driver.JCudaDriver.cuStreamBatchMemOp;
import static jcuda.driver.JCudaDriver.cuStreamCopyAttributes;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamCreateWithPriority;
import static jcuda.driver.JCudaDriver.cuStreamDestroy;
import static jcuda.driver.JCudaDriver.cuStreamGetAttribute;
import static jcuda.driver.JCudaDriver.cuStreamGetCtx;
import static jcuda.driver.JCudaDriver.cuStreamGetFlags;
import static jcuda.driver.JCudaDriver.cuStreamGetId;
import static jcuda.driver.JCudaDriver.cuStreamGetPriority;
import static jcuda.driver.JCudaDriver.cuStreamQuery;
import static jcuda.driver.JCudaDriver.cuStreamSetAttribute;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.driver.JCudaDriver.cuStreamWaitEvent;
import static jcuda.driver.JCudaDriver.cuStreamWaitValue32;
import static jcuda.driver.JCudaDriver.cuStreamWaitValue64;
import static jcuda.driver.JCudaDriver.cuStreamWriteValue32;
import static jcuda.driver.JCudaDriver.cuStreamWriteValue64;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import jcuda.Pointer;
import jcuda.PointerAccess;
import org.junit.jupiter.api.Test;

class StreamTest extends OnCuda {
  private static CUstream nonBlocking() {
    return made(new CUstream(), s -> cuStreamCreate(s, CU_STREAM_NON_BLOCKING));
  }

  @Test
  void aStreamDescribesItself() {
    CUstream stream =
        made(new CUstream(), s -> cuStreamCreateWithPriority(s, CU_STREAM_NON_BLOCKING, -1));
    assertEquals(CU_STREAM_NON_BLOCKING, intOf(out -> cuStreamGetFlags(stream, out)));
    assertEquals(-1, intOf(out -> cuStreamGetPriority(stream, out)));
    assertEquals(context, made(new CUcontext(), out -> cuStreamGetCtx(stream, out)));
    assertNotEquals(
        longOf(out -> cuStreamGetId(stream, out)),
        longOf(out -> cuStreamGetId(CU_STREAM_PER_THREAD, out)));
    cuStreamDestroy(stream);
  }

  @Test
  void attributesAreKeptAndCopied() {
    CUstream from = stream();
    CUstream to = stream();
    CUaccessPolicyWindow window =
        new CUaccessPolicyWindow(
            allocate(4096),
            4096,
            0.5f,
            CU_ACCESS_PROPERTY_PERSISTING,
            CU_ACCESS_PROPERTY_STREAMING);
    cuStreamSetAttribute(
        from, CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, new CUstreamAttrValue(window, 0));
    cuStreamSetAttribute(
        from,
        CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY,
        new CUstreamAttrValue(null, CU_SYNC_POLICY_YIELD));
    cuStreamCopyAttributes(to, from);
    CUstreamAttrValue read = new CUstreamAttrValue();
    cuStreamGetAttribute(to, CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, read);
    cuStreamGetAttribute(to, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, read);
    assertEquals(
        PointerAccess.value(window.base_ptr),
        PointerAccess.value(read.accessPolicyWindow.base_ptr));
    assertEquals(0.5f, read.accessPolicyWindow.hitRatio);
    assertEquals(CU_ACCESS_PROPERTY_STREAMING, read.accessPolicyWindow.missProp);
    assertEquals(CU_SYNC_POLICY_YIELD, read.syncPolicy);
  }

  @Test
  void eventsTimeAndOrderWork() {
    CUstream first = nonBlocking();
    CUstream second = nonBlocking();
    CUevent start = event();
    CUevent end = event();
    CUdeviceptr x = upload(0);
    CUfunction mix = kernel("mix");
    cuCtxSynchronize();
    cuEventRecord(start, first);
    spin(first, 30);
    cuMemsetD32Async(x, 10, 1, first);
    cuEventRecordWithFlags(end, first, CU_EVENT_RECORD_DEFAULT);
    cuStreamWaitEvent(second, end, 0);
    launch(mix, second, mixArguments(x, 2));
    cuEventSynchronize(end);
    assertTrue(made(new float[1], out -> cuEventElapsedTime(out, start, end))[0] >= 29);
    cuStreamSynchronize(second);
    assertHolds(x, 42);
    cuEventDestroy(start);
  }

  @Test
  void aStreamWaitsForValues() {
    Pointer host = made(new Pointer(), p -> cuMemHostAlloc(p, 32, CU_MEMHOSTALLOC_DEVICEMAP));
    ByteBuffer words = host.getByteBuffer().put(0, new byte[32]);
    CUdeviceptr mapped = made(new CUdeviceptr(), out -> cuMemHostGetDevicePointer(out, host, 0));
    CUstream stream = nonBlocking();
    CUevent done = event();
    try {
      cuStreamWaitValue32(stream, mapped, 7, CU_STREAM_WAIT_VALUE_EQ);
      cuStreamWriteValue64(stream, mapped.withByteOffset(8), 1L << 40, 0);
      cuStreamWaitValue64(stream, mapped.withByteOffset(8), 1L << 40, CU_STREAM_WAIT_VALUE_GEQ);
      cuStreamWriteValue32(stream, mapped.withByteOffset(16), -9, 0);
      cuEventRecord(done, stream);
      assertCode(CUDA_ERROR_NOT_READY, () -> cuStreamQuery(stream));
      assertCode(CUDA_ERROR_NOT_READY, () -> cuEventQuery(done));
    } finally {
      words.putInt(0, 7);
    }
    cuStreamSynchronize(stream);
    assertCode(CUDA_SUCCESS, () -> cuEventQuery(done));
    assertEquals(1L << 40, words.getLong(8));
    assertEquals(0xFFFFFFF7L, words.getLong(16));
  }

  @Test
  void runsABatchOfMemoryOperations() {
    CUdeviceptr memory = upload(0, 0, 0, 0);
    CUstreamBatchMemOpParams[] batch = {
      operation(CU_STREAM_MEM_OP_WRITE_VALUE_32, memory, 7),
      operation(CU_STREAM_MEM_OP_WAIT_VALUE_32, memory, 0),
      operation(CU_STREAM_MEM_OP_WRITE_VALUE_64, memory.withByteOffset(8), 9L << 32 | 8)
    };
    cuStreamBatchMemOp(stream(), 3, batch, 0);
    assertHolds(memory, 7, 0, 8, 9);
  }

  private static CUstreamBatchMemOpParams operation(int kind, CUdeviceptr address, long value) {
    CUstreamBatchMemOpParams operation = new CUstreamBatchMemOpParams();
    operation.operation = kind;
    operation.address = address;
    operation.value = value;
    return operation;
  }

  @Test
  void callbacksRunInOrderAndOutliveAnException() {
    CUstream stream = stream();
    List<Object> seen = Collections.synchronizedList(new ArrayList<>());
    spin(stream, 10);
    cuLaunchHostFunc(stream, seen::add, "first");
    cuLaunchHostFunc(
        stream,
        data -> {
          throw new IllegalStateException("thrown on purpose");
        },
        null);
    cuStreamAddCallback(
        stream, (from, status, data) -> seen.addAll(List.of(from, status, data)), "last", 0);
    cuStreamSynchronize(stream);
    assertEquals(List.of("first", stream, CUDA_SUCCESS, "last"), seen);
  }
}
