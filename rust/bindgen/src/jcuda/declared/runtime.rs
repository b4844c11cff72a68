//! The parts of the runtime API that only rename the driver API's.

use crate::jcuda::sources;
use crate::jcuda::structs::Struct;

/// Calls that run in the runtime's context, and the driver's function for each.
pub const IN_CONTEXT: &[(&str, &str)] = &[
    ("cudaArrayGetMemoryRequirements", "cuArrayGetMemoryRequirements"),
    ("cudaArrayGetPlane", "cuArrayGetPlane"),
    ("cudaArrayGetSparseProperties", "cuArrayGetSparseProperties"),
    ("cudaCtxResetPersistingL2Cache", "cuCtxResetPersistingL2Cache"),
    ("cudaDestroySurfaceObject", "cuSurfObjectDestroy"),
    ("cudaDestroyTextureObject", "cuTexObjectDestroy"),
    ("cudaDeviceGetCacheConfig", "cuCtxGetCacheConfig"),
    ("cudaDeviceGetLimit", "cuCtxGetLimit"),
    ("cudaDeviceGetSharedMemConfig", "cuCtxGetSharedMemConfig"),
    ("cudaDeviceGetStreamPriorityRange", "cuCtxGetStreamPriorityRange"),
    ("cudaDeviceSetCacheConfig", "cuCtxSetCacheConfig"),
    ("cudaDeviceSetLimit", "cuCtxSetLimit"),
    ("cudaDeviceSetSharedMemConfig", "cuCtxSetSharedMemConfig"),
    ("cudaDeviceSynchronize", "cuCtxSynchronize"),
    ("cudaEventCreateWithFlags", "cuEventCreate"),
    ("cudaEventDestroy", "cuEventDestroy"),
    ("cudaEventElapsedTime", "cuEventElapsedTime"),
    ("cudaEventQuery", "cuEventQuery"),
    ("cudaEventRecord", "cuEventRecord"),
    ("cudaEventRecordWithFlags", "cuEventRecordWithFlags"),
    ("cudaEventSynchronize", "cuEventSynchronize"),
    ("cudaGLRegisterBufferObject", "cuGLRegisterBufferObject"),
    ("cudaGLSetBufferObjectMapFlags", "cuGLSetBufferObjectMapFlags"),
    ("cudaGLUnmapBufferObject", "cuGLUnmapBufferObject"),
    ("cudaGLUnmapBufferObjectAsync", "cuGLUnmapBufferObjectAsync"),
    ("cudaGLUnregisterBufferObject", "cuGLUnregisterBufferObject"),
    ("cudaGetMipmappedArrayLevel", "cuMipmappedArrayGetLevel"),
    ("cudaGetTextureObjectResourceViewDesc", "cuTexObjectGetResourceViewDesc"),
    ("cudaGraphicsGLRegisterBuffer", "cuGraphicsGLRegisterBuffer"),
    ("cudaGraphicsGLRegisterImage", "cuGraphicsGLRegisterImage"),
    ("cudaGraphicsMapResources", "cuGraphicsMapResources"),
    ("cudaGraphicsResourceGetMappedMipmappedArray", "cuGraphicsResourceGetMappedMipmappedArray"),
    ("cudaGraphicsResourceGetMappedPointer", "cuGraphicsResourceGetMappedPointer"),
    ("cudaGraphicsResourceSetMapFlags", "cuGraphicsResourceSetMapFlags"),
    ("cudaGraphicsSubResourceGetMappedArray", "cuGraphicsSubResourceGetMappedArray"),
    ("cudaGraphicsUnmapResources", "cuGraphicsUnmapResources"),
    ("cudaGraphicsUnregisterResource", "cuGraphicsUnregisterResource"),
    ("cudaHostGetDevicePointer", "cuMemHostGetDevicePointer"),
    ("cudaHostUnregister", "cuMemHostUnregister"),
    ("cudaIpcCloseMemHandle", "cuIpcCloseMemHandle"),
    ("cudaIpcGetEventHandle", "cuIpcGetEventHandle"),
    ("cudaIpcGetMemHandle", "cuIpcGetMemHandle"),
    ("cudaIpcOpenEventHandle", "cuIpcOpenEventHandle"),
    ("cudaIpcOpenMemHandle", "cuIpcOpenMemHandle"),
    ("cudaMemAdvise", "cuMemAdvise"),
    ("cudaMemGetInfo", "cuMemGetInfo"),
    ("cudaMemPrefetchAsync", "cuMemPrefetchAsync"),
    ("cudaMemRangeGetAttribute", "cuMemRangeGetAttribute"),
    ("cudaMipmappedArrayGetMemoryRequirements", "cuMipmappedArrayGetMemoryRequirements"),
    ("cudaMipmappedArrayGetSparseProperties", "cuMipmappedArrayGetSparseProperties"),
    ("cudaProfilerStart", "cuProfilerStart"),
    ("cudaProfilerStop", "cuProfilerStop"),
    ("cudaStreamAttachMemAsync", "cuStreamAttachMemAsync"),
    ("cudaStreamCopyAttributes", "cuStreamCopyAttributes"),
    ("cudaStreamCreateWithFlags", "cuStreamCreate"),
    ("cudaStreamCreateWithPriority", "cuStreamCreateWithPriority"),
    ("cudaStreamDestroy", "cuStreamDestroy"),
    ("cudaStreamGetAttribute", "cuStreamGetAttribute"),
    ("cudaStreamGetFlags", "cuStreamGetFlags"),
    ("cudaStreamGetId", "cuStreamGetId"),
    ("cudaStreamGetPriority", "cuStreamGetPriority"),
    ("cudaStreamQuery", "cuStreamQuery"),
    ("cudaStreamSetAttribute", "cuStreamSetAttribute"),
    ("cudaStreamSynchronize", "cuStreamSynchronize"),
    ("cudaStreamWaitEvent", "cuStreamWaitEvent"),
    ("cudaThreadGetCacheConfig", "cuCtxGetCacheConfig"),
    ("cudaThreadGetLimit", "cuCtxGetLimit"),
    ("cudaThreadSetCacheConfig", "cuCtxSetCacheConfig"),
    ("cudaThreadSetLimit", "cuCtxSetLimit"),
    ("cudaThreadSynchronize", "cuCtxSynchronize"),
];

/// Calls that make no context.
pub const WITHOUT_CONTEXT: &[(&str, &str)] = &[
    ("cudaDeviceCanAccessPeer", "cuDeviceCanAccessPeer"),
    ("cudaDeviceGetAttribute", "cuDeviceGetAttribute"),
    ("cudaDeviceGetByPCIBusId", "cuDeviceGetByPCIBusId"),
    ("cudaDeviceGetP2PAttribute", "cuDeviceGetP2PAttribute"),
    ("cudaGLGetDevices", "cuGLGetDevices"),
    ("cudaGetDeviceCount", "cuDeviceGetCount"),
];

/// The driver's types, and what the runtime API has in their place.
pub const TWINS: &[(&str, &str)] = &[
    ("CUDA_ARRAY_MEMORY_REQUIREMENTS", "cudaArrayMemoryRequirements"),
    ("CUDA_ARRAY_SPARSE_PROPERTIES", "cudaArraySparseProperties"),
    ("CUDA_RESOURCE_VIEW_DESC", "cudaResourceViewDesc"),
    ("CUarray", "cudaArray"),
    ("CUdevice", "i32"),
    ("CUdeviceptr", "Pointer"),
    ("CUevent", "cudaEvent_t"),
    ("CUgraphicsResource", "cudaGraphicsResource"),
    ("CUipcEventHandle", "cudaIpcEventHandle"),
    ("CUipcMemHandle", "cudaIpcMemHandle"),
    ("CUmipmappedArray", "cudaMipmappedArray"),
    ("CUstream", "cudaStream_t"),
    ("CUstreamAttrValue", "cudaStreamAttrValue"),
    ("CUsurfObject", "cudaSurfaceObject"),
    ("CUtexObject", "cudaTextureObject"),
];

/// The structs that `ferrogpu-jcuda` declares, each with its file.
pub fn own_structs() -> Vec<(&'static str, Struct)> {
    let files = [
        ("types", include_str!("../../../../jcuda/src/runtime/types.rs")),
        ("properties", include_str!("../../../../jcuda/src/runtime/properties.rs")),
    ];
    let twins = super::structs::twins();
    let read = |(file, source)| {
        let structs = sources::structs(source, &twins).unwrap_or_else(|error| panic!("in {file}.rs: {error:#}"));
        structs.into_iter().map(move |declared| {
            let constructor = ["cudaChannelFormatDesc", "cudaExtent", "cudaPos"].contains(&declared.class);
            (file, Struct { constructor, ..declared })
        })
    };
    files.into_iter().flat_map(read).collect()
}

/// What a struct's class has beyond its fields.
pub fn members(class: &str) -> &'static str {
    match class {
        "cudaExtent" => {
            "
  /** Sets every field. */
  public cudaExtent(int width, int height, int depth) {
    this((long) width, height, depth);
  }
"
        }
        "cudaDeviceProp" => {
            "
  /** Returns {@link #name} as a text. */
  public String getName() {
    return Texts.of(name);
  }

  /** Sets {@link #name} to as much of {@code text} as fits. */
  public void setName(String text) {
    name = java.util.Arrays.copyOf(text.getBytes(java.nio.charset.StandardCharsets.UTF_8), name.length);
  }
"
        }
        _ => "",
    }
}
