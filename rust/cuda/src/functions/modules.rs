//! Modules, libraries and the linker.

functions! {
    modules:

    cuKernelGetFunction(pFunc: *mut CUfunction, kernel: CUkernel), since 12.0;
    #[internal]
    cuKernelGetParamInfo(
        kernel: CUkernel, paramIndex: usize, paramOffset: *mut usize, paramSize: *mut usize,
    ), since 12.4;
    cuLibraryEnumerateKernels(#[len(numKernels)] kernels: *mut CUkernel, numKernels: u32, lib: CUlibrary), since 12.4;
    cuLibraryGetGlobal(
        #[nullable] dptr: *mut CUdeviceptr, #[nullable] bytes: *mut usize, library: CUlibrary, name: *const c_char,
    ), since 12.0;
    cuLibraryGetKernel(pKernel: *mut CUkernel, library: CUlibrary, name: *const c_char), since 12.0;
    cuLibraryGetKernelCount(count: *mut u32, lib: CUlibrary), since 12.4;
    cuLibraryGetManaged(
        #[nullable] dptr: *mut CUdeviceptr, #[nullable] bytes: *mut usize, library: CUlibrary, name: *const c_char,
    ), since 12.0;
    cuLibraryGetModule(pMod: *mut CUmodule, library: CUlibrary), since 12.0;
    cuLibraryGetUnifiedFunction(fptr: *mut *mut c_void, library: CUlibrary, symbol: *const c_char), since 12.0;
    #[internal]
    cuLibraryLoadData(
        library: *mut CUlibrary, code: *const c_void, jitOptions: *mut u32, jitOptionsValues: *mut *mut c_void,
        numJitOptions: u32, libraryOptions: *mut u32, libraryOptionValues: *mut *mut c_void, numLibraryOptions: u32,
    ), since 12.0;
    #[internal]
    cuLibraryLoadFromFile(
        library: *mut CUlibrary, fileName: *const c_char, jitOptions: *mut u32, jitOptionsValues: *mut *mut c_void,
        numJitOptions: u32, libraryOptions: *mut u32, libraryOptionValues: *mut *mut c_void, numLibraryOptions: u32,
    ), since 12.0;
    #[by_hand(ModuleCalls)]
    cuLibraryUnload(library: CUlibrary), since 12.0;
    #[internal]
    cuLinkAddData(
        state: CUlinkState, kind: u32, data: *mut c_void, size: usize, name: *const c_char, numOptions: u32,
        options: *mut u32, optionValues: *mut *mut c_void,
    ) = cuLinkAddData_v2, since 6.5;
    #[internal]
    cuLinkAddFile(
        state: CUlinkState, kind: u32, path: *const c_char, numOptions: u32, options: *mut u32,
        optionValues: *mut *mut c_void,
    ) = cuLinkAddFile_v2, since 6.5;
    /// Ends a link. `cubinOut` then points to the cubin, until `cuLinkDestroy`.
    #[by_hand(LinkCalls)]
    cuLinkComplete(state: CUlinkState, cubinOut: *mut *mut c_void, #[nullable] sizeOut: *mut usize), since 5.5;
    #[internal]
    cuLinkCreate(
        numOptions: u32, options: *mut u32, optionValues: *mut *mut c_void, stateOut: *mut CUlinkState,
    ) = cuLinkCreate_v2, since 6.5;
    #[by_hand(LinkCalls)]
    cuLinkDestroy(state: CUlinkState), since 5.5;
    #[internal]
    cuModuleEnumerateFunctions(functions: *mut CUfunction, numFunctions: u32, module: CUmodule), since 12.4;
    #[by_hand(ModuleCalls)]
    cuModuleGetFunction(hfunc: *mut CUfunction, hmod: CUmodule, name: *const c_char), since 2.0;
    #[internal]
    cuModuleGetFunctionCount(count: *mut u32, module: CUmodule), since 12.4;
    cuModuleGetGlobal(
        #[nullable] dptr: *mut CUdeviceptr, #[nullable] bytes: *mut usize, hmod: CUmodule, name: *const c_char,
    ) = cuModuleGetGlobal_v2, since 3.2;
    cuModuleGetLoadingMode(mode: *mut u32), since 11.7;
    cuModuleGetSurfRef(pSurfRef: *mut CUsurfref, hmod: CUmodule, name: *const c_char), since 3.0;
    cuModuleGetTexRef(pTexRef: *mut CUtexref, hmod: CUmodule, name: *const c_char), since 2.0;
    /// Loads a module from a file of PTX, a cubin or a fatbin.
    #[by_hand(ModuleCalls)]
    cuModuleLoad(module: *mut CUmodule, fname: *const c_char), since 2.0;
    /// Loads a module from PTX, a cubin or a fatbin.
    #[by_hand(ModuleCalls)]
    cuModuleLoadData(module: *mut CUmodule, #[java = "byte[]"] image: *const c_void), since 2.0;
    /// Loads a module with options in CUDA's raw form: `optionValues` points to 8 bytes for each. `cuModuleLoadDataJIT`
    /// is easier.
    #[by_hand(ModuleCalls)]
    cuModuleLoadDataEx(
        module: *mut CUmodule, #[java = "Pointer"] image: *const c_void, numOptions: u32,
        #[java = "int @Nullable []"] options: *mut u32, #[java = "@Nullable Pointer"] optionValues: *mut *mut c_void,
    ), since 2.1;
    #[by_hand(ModuleCalls)]
    cuModuleLoadFatBinary(module: *mut CUmodule, #[java = "byte[]"] fatCubin: *const c_void), since 2.0;
    cuModuleUnload(hmod: CUmodule), since 2.0;
}
