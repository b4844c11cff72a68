//! Streams, events and stream capture.

functions! {
    streams:

    cuEventCreate(phEvent: *mut CUevent, Flags: u32), since 2.0;
    cuEventDestroy(hEvent: CUevent) = cuEventDestroy_v2, since 4.0;
    cuEventElapsedTime(pMilliseconds: *mut f32, hStart: CUevent, hEnd: CUevent), since 2.0;
    cuEventQuery(hEvent: CUevent), since 2.0;
    cuEventRecord(hEvent: CUevent, hStream: CUstream), since 2.0;
    cuEventRecordWithFlags(hEvent: CUevent, hStream: CUstream, flags: u32), since 11.1;
    cuEventSynchronize(hEvent: CUevent), since 2.0;
    /// Calls `callback` once the stream's earlier work has ended.
    #[by_hand(CallbackCalls)]
    cuStreamAddCallback(
        hStream: CUstream, callback: CUstreamCallback, #[java = "@Nullable Object"] userData: *mut c_void, flags: u32,
    ), since 5.0;
    cuStreamAttachMemAsync(hStream: CUstream, dptr: CUdeviceptr, length: usize, flags: u32), since 6.0;
    cuStreamBatchMemOp(
        stream: CUstream, count: u32, #[len(count)] paramArray: *const CUstreamBatchMemOpParams, flags: u32,
    ) = cuStreamBatchMemOp_v2 | cuStreamBatchMemOp, since 8.0;
    cuStreamBeginCapture(hStream: CUstream, mode: u32) = cuStreamBeginCapture_v2, since 10.1;
    cuStreamCopyAttributes(dst: CUstream, src: CUstream), since 11.0;
    cuStreamCreate(phStream: *mut CUstream, Flags: u32), since 2.0;
    cuStreamCreateWithPriority(phStream: *mut CUstream, flags: u32, priority: i32), since 5.5;
    cuStreamDestroy(hStream: CUstream) = cuStreamDestroy_v2, since 4.0;
    cuStreamEndCapture(hStream: CUstream, phGraph: *mut CUgraph), since 10.0;
    cuStreamGetAttribute(hStream: CUstream, attr: u32, #[selector(attr)] value_out: *mut CUstreamAttrValue), since 11.0;
    cuStreamGetCaptureInfo(hStream: CUstream, captureStatus_out: *mut u32, #[nullable] id_out: *mut u64), since 10.1;
    #[internal]
    cuStreamGetCaptureInfo_v2(
        hStream: CUstream, captureStatus_out: *mut u32, id_out: *mut u64, graph_out: *mut CUgraph,
        dependencies_out: *mut *const CUgraphNode, numDependencies_out: *mut usize,
    ), since 11.3;
    cuStreamGetCtx(hStream: CUstream, pctx: *mut CUcontext), since 9.2;
    cuStreamGetFlags(hStream: CUstream, flags: *mut u32), since 5.5;
    cuStreamGetId(hStream: CUstream, streamId: *mut u64), since 12.0;
    cuStreamGetPriority(hStream: CUstream, priority: *mut i32), since 5.5;
    cuStreamIsCapturing(hStream: CUstream, captureStatus: *mut u32), since 10.0;
    cuStreamQuery(hStream: CUstream), since 2.0;
    cuStreamSetAttribute(hStream: CUstream, attr: u32, #[selector(attr)] value: *const CUstreamAttrValue), since 11.0;
    cuStreamSynchronize(hStream: CUstream), since 2.0;
    cuStreamWaitEvent(hStream: CUstream, hEvent: CUevent, Flags: u32), since 3.2;
    cuStreamWaitValue32(
        stream: CUstream, addr: CUdeviceptr, value: u32, flags: u32,
    ) = cuStreamWaitValue32_v2 | cuStreamWaitValue32, since 8.0;
    cuStreamWaitValue64(
        stream: CUstream, addr: CUdeviceptr, value: u64, flags: u32,
    ) = cuStreamWaitValue64_v2 | cuStreamWaitValue64, since 9.0;
    cuStreamWriteValue32(
        stream: CUstream, addr: CUdeviceptr, value: u32, flags: u32,
    ) = cuStreamWriteValue32_v2 | cuStreamWriteValue32, since 8.0;
    cuStreamWriteValue64(
        stream: CUstream, addr: CUdeviceptr, value: u64, flags: u32,
    ) = cuStreamWriteValue64_v2 | cuStreamWriteValue64, since 9.0;
    cuThreadExchangeStreamCaptureMode(#[in_out] mode: *mut u32), since 10.1;
}
