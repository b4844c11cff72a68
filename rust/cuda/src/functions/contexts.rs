//! Contexts and the profiler.

functions! {
    contexts:

    #[obsolete]
    cuCtxAttach(pctx: *mut CUcontext, flags: u32), since 2.0;
    cuCtxCreate(pctx: *mut CUcontext, flags: u32, dev: CUdevice) = cuCtxCreate_v2, since 3.2;
    #[ends_context]
    cuCtxDestroy(ctx: CUcontext) = cuCtxDestroy_v2, since 4.0;
    #[obsolete]
    #[ends_context]
    cuCtxDetach(ctx: CUcontext), since 2.0;
    cuCtxDisablePeerAccess(peerContext: CUcontext), since 4.0;
    cuCtxEnablePeerAccess(peerContext: CUcontext, Flags: u32), since 4.0;
    cuCtxGetApiVersion(ctx: CUcontext, version: *mut u32), since 3.2;
    cuCtxGetCacheConfig(pconfig: *mut u32), since 3.2;
    cuCtxGetCurrent(pctx: *mut CUcontext), since 4.0;
    cuCtxGetDevice(device: *mut CUdevice), since 2.0;
    cuCtxGetFlags(flags: *mut u32), since 7.0;
    cuCtxGetId(ctx: CUcontext, ctxId: *mut u64), since 12.0;
    cuCtxGetLimit(pvalue: *mut usize, limit: u32), since 3.1;
    cuCtxGetSharedMemConfig(pConfig: *mut u32), since 4.2;
    cuCtxGetStreamPriorityRange(leastPriority: *mut i32, greatestPriority: *mut i32), since 5.5;
    cuCtxPopCurrent(pctx: *mut CUcontext) = cuCtxPopCurrent_v2, since 4.0;
    cuCtxPushCurrent(ctx: CUcontext) = cuCtxPushCurrent_v2, since 4.0;
    cuCtxResetPersistingL2Cache(), since 11.0;
    cuCtxSetCacheConfig(config: u32), since 3.2;
    cuCtxSetCurrent(ctx: CUcontext), since 4.0;
    cuCtxSetLimit(limit: u32, value: usize), since 3.1;
    cuCtxSetSharedMemConfig(config: u32), since 4.2;
    cuCtxSynchronize(), since 2.0;
    cuDevicePrimaryCtxGetState(dev: CUdevice, flags: *mut u32, active: *mut i32), since 7.0;
    #[ends_context]
    cuDevicePrimaryCtxRelease(dev: CUdevice) = cuDevicePrimaryCtxRelease_v2, since 11.0;
    #[ends_context]
    cuDevicePrimaryCtxReset(dev: CUdevice) = cuDevicePrimaryCtxReset_v2, since 11.0;
    cuDevicePrimaryCtxRetain(pctx: *mut CUcontext, dev: CUdevice), since 7.0;
    cuDevicePrimaryCtxSetFlags(dev: CUdevice, flags: u32) = cuDevicePrimaryCtxSetFlags_v2, since 11.0;
    cuProfilerInitialize(configFile: *const c_char, outputFile: *const c_char, outputMode: u32), since 4.0;
    cuProfilerStart(), since 4.0;
    cuProfilerStop(), since 4.0;
}
