//! Texture and surface references and objects.

functions! {
    textures:

    cuSurfObjectCreate(pSurfObject: *mut CUsurfObject, pResDesc: *const CUDA_RESOURCE_DESC), since 5.0;
    cuSurfObjectDestroy(surfObject: CUsurfObject), since 5.0;
    cuSurfObjectGetResourceDesc(pResDesc: *mut CUDA_RESOURCE_DESC, surfObject: CUsurfObject), since 5.0;
    cuSurfRefGetArray(phArray: *mut CUarray, hSurfRef: CUsurfref), since 3.0;
    cuSurfRefSetArray(hSurfRef: CUsurfref, hArray: CUarray, Flags: u32), since 3.0;
    cuTexObjectCreate(
        pTexObject: *mut CUtexObject, pResDesc: *const CUDA_RESOURCE_DESC, pTexDesc: *const CUDA_TEXTURE_DESC,
        #[nullable] pResViewDesc: *const CUDA_RESOURCE_VIEW_DESC,
    ), since 5.0;
    cuTexObjectDestroy(texObject: CUtexObject), since 5.0;
    cuTexObjectGetResourceDesc(pResDesc: *mut CUDA_RESOURCE_DESC, texObject: CUtexObject), since 5.0;
    cuTexObjectGetResourceViewDesc(pResViewDesc: *mut CUDA_RESOURCE_VIEW_DESC, texObject: CUtexObject), since 5.0;
    cuTexObjectGetTextureDesc(pTexDesc: *mut CUDA_TEXTURE_DESC, texObject: CUtexObject), since 5.0;
    #[obsolete]
    cuTexRefCreate(pTexRef: *mut CUtexref), since 2.0;
    #[obsolete]
    cuTexRefDestroy(hTexRef: CUtexref), since 2.0;
    cuTexRefGetAddress(pdptr: *mut CUdeviceptr, hTexRef: CUtexref) = cuTexRefGetAddress_v2, since 3.2;
    cuTexRefGetAddressMode(pam: *mut u32, hTexRef: CUtexref, dim: i32), since 2.0;
    cuTexRefGetArray(phArray: *mut CUarray, hTexRef: CUtexref), since 2.0;
    cuTexRefGetBorderColor(#[len(4)] pBorderColor: *mut f32, hTexRef: CUtexref), since 8.0;
    cuTexRefGetFilterMode(pfm: *mut u32, hTexRef: CUtexref), since 2.0;
    cuTexRefGetFlags(pFlags: *mut u32, hTexRef: CUtexref), since 2.0;
    cuTexRefGetFormat(pFormat: *mut u32, pNumChannels: *mut i32, hTexRef: CUtexref), since 2.0;
    cuTexRefGetMaxAnisotropy(pmaxAniso: *mut i32, hTexRef: CUtexref), since 5.0;
    cuTexRefGetMipmapFilterMode(pfm: *mut u32, hTexRef: CUtexref), since 5.0;
    cuTexRefGetMipmapLevelBias(pbias: *mut f32, hTexRef: CUtexref), since 5.0;
    cuTexRefGetMipmapLevelClamp(
        pminMipmapLevelClamp: *mut f32, pmaxMipmapLevelClamp: *mut f32, hTexRef: CUtexref,
    ), since 5.0;
    cuTexRefGetMipmappedArray(phMipmappedArray: *mut CUmipmappedArray, hTexRef: CUtexref), since 5.0;
    cuTexRefSetAddress(
        ByteOffset: *mut usize, hTexRef: CUtexref, dptr: CUdeviceptr, bytes: usize,
    ) = cuTexRefSetAddress_v2, since 3.2;
    cuTexRefSetAddress2D(
        hTexRef: CUtexref, desc: *const CUDA_ARRAY_DESCRIPTOR, dptr: CUdeviceptr, Pitch: usize,
    ) = cuTexRefSetAddress2D_v3, since 4.1;
    cuTexRefSetAddressMode(hTexRef: CUtexref, dim: i32, am: u32), since 2.0;
    cuTexRefSetArray(hTexRef: CUtexref, hArray: CUarray, Flags: u32), since 2.0;
    cuTexRefSetBorderColor(hTexRef: CUtexref, #[len(4)] pBorderColor: *const f32), since 8.0;
    cuTexRefSetFilterMode(hTexRef: CUtexref, fm: u32), since 2.0;
    cuTexRefSetFlags(hTexRef: CUtexref, Flags: u32), since 2.0;
    cuTexRefSetFormat(hTexRef: CUtexref, fmt: u32, NumPackedComponents: i32), since 2.0;
    cuTexRefSetMaxAnisotropy(hTexRef: CUtexref, maxAniso: u32), since 5.0;
    cuTexRefSetMipmapFilterMode(hTexRef: CUtexref, fm: u32), since 5.0;
    cuTexRefSetMipmapLevelBias(hTexRef: CUtexref, bias: f32), since 5.0;
    cuTexRefSetMipmapLevelClamp(hTexRef: CUtexref, minMipmapLevelClamp: f32, maxMipmapLevelClamp: f32), since 5.0;
    cuTexRefSetMipmappedArray(hTexRef: CUtexref, hMipmappedArray: CUmipmappedArray, Flags: u32), since 5.0;
}
