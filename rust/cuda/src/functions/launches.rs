//! Kernel attributes, occupancy and launches.

functions! {
    launches:

    cuFuncGetAttribute(pi: *mut i32, attrib: u32, hfunc: CUfunction), since 2.2;
    cuFuncGetModule(hmod: *mut CUmodule, hfunc: CUfunction), since 11.0;
    #[internal]
    cuFuncGetName(name: *mut *const c_char, hfunc: CUfunction), since 12.3;
    cuFuncGetParamInfo(
        func: CUfunction, paramIndex: usize, paramOffset: *mut usize, #[nullable] paramSize: *mut usize,
    ), since 12.4;
    #[internal]
    cuFuncLoad(function: CUfunction), since 12.4;
    cuFuncSetAttribute(hfunc: CUfunction, attrib: u32, value: i32), since 9.0;
    #[obsolete]
    cuFuncSetBlockShape(hfunc: CUfunction, x: i32, y: i32, z: i32), since 2.0;
    cuFuncSetCacheConfig(hfunc: CUfunction, config: u32), since 3.0;
    cuFuncSetSharedMemConfig(hfunc: CUfunction, config: u32), since 4.2;
    #[obsolete]
    cuFuncSetSharedSize(hfunc: CUfunction, bytes: u32), since 2.0;
    #[obsolete]
    cuLaunch(f: CUfunction), since 2.0;
    cuLaunchCooperativeKernel(
        f: CUfunction, gridDimX: u32, gridDimY: u32, gridDimZ: u32, blockDimX: u32, blockDimY: u32, blockDimZ: u32,
        sharedMemBytes: u32, hStream: CUstream, #[arguments_of(f)] kernelParams: *mut *mut c_void,
    ), since 9.0;
    cuLaunchCooperativeKernelMultiDevice(
        #[len(numDevices)] launchParamsList: *const CUDA_LAUNCH_PARAMS, numDevices: u32, flags: u32,
    ), since 9.0;
    #[obsolete]
    cuLaunchGrid(f: CUfunction, grid_width: i32, grid_height: i32), since 2.0;
    #[obsolete]
    cuLaunchGridAsync(f: CUfunction, grid_width: i32, grid_height: i32, hStream: CUstream), since 2.0;
    /// Calls `fn` in the stream's order, or at each launch of the graph that captures it.
    #[by_hand(CallbackCalls)]
    cuLaunchHostFunc(
        hStream: CUstream, function: CUhostFn, #[java = "@Nullable Object"] userData: *mut c_void,
    ), since 10.0;
    cuLaunchKernel(
        f: CUfunction, gridDimX: u32, gridDimY: u32, gridDimZ: u32, blockDimX: u32, blockDimY: u32, blockDimZ: u32,
        sharedMemBytes: u32, hStream: CUstream, #[arguments_of(f)] kernelParams: *mut *mut c_void,
        #[packed_arguments] extra: *mut *mut c_void,
    ), since 4.0;
    cuLaunchKernelEx(
        config: *const CUlaunchConfig, f: CUfunction, #[arguments_of(f)] kernelParams: *mut *mut c_void,
        #[packed_arguments] extra: *mut *mut c_void,
    ), since 11.8;
    cuOccupancyAvailableDynamicSMemPerBlock(
        dynamicSmemSize: *mut usize, func: CUfunction, numBlocks: i32, blockSize: i32,
    ), since 10.2;
    cuOccupancyMaxActiveBlocksPerMultiprocessor(
        numBlocks: *mut i32, func: CUfunction, blockSize: i32, dynamicSMemSize: usize,
    ), since 6.5;
    cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        numBlocks: *mut i32, func: CUfunction, blockSize: i32, dynamicSMemSize: usize, flags: u32,
    ), since 7.0;
    /// Suggests the block size with the best occupancy, and the least grid that reaches it.
    #[by_hand(CallbackCalls)]
    cuOccupancyMaxPotentialBlockSize(
        minGridSize: *mut i32, blockSize: *mut i32, func: CUfunction,
        #[nullable] blockSizeToDynamicSMemSize: CUoccupancyB2DSize, dynamicSMemSize: usize, blockSizeLimit: i32,
    ), since 6.5;
    /// As `cuOccupancyMaxPotentialBlockSize`, with `CUoccupancy_flags`.
    #[by_hand(CallbackCalls)]
    cuOccupancyMaxPotentialBlockSizeWithFlags(
        minGridSize: *mut i32, blockSize: *mut i32, func: CUfunction,
        #[nullable] blockSizeToDynamicSMemSize: CUoccupancyB2DSize, dynamicSMemSize: usize, blockSizeLimit: i32,
        flags: u32,
    ), since 7.0;
    #[obsolete]
    cuParamSetSize(hfunc: CUfunction, numbytes: u32), since 2.0;
    #[obsolete]
    cuParamSetTexRef(hfunc: CUfunction, texunit: i32, hTexRef: CUtexref), since 2.0;
    #[obsolete]
    cuParamSetf(hfunc: CUfunction, offset: i32, value: f32), since 2.0;
    #[obsolete]
    cuParamSeti(hfunc: CUfunction, offset: i32, value: u32), since 2.0;
    #[obsolete]
    cuParamSetv(hfunc: CUfunction, offset: i32, #[len(numbytes)] ptr: *const c_void, numbytes: u32), since 2.0;
}
