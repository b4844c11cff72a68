//! The queries of `clGetPlatformInfo`.

use crate::Unit::{Nanoseconds, Version};
use crate::opencl_device::{MEMORY_HANDLES, SEMAPHORE_HANDLES, SEMAPHORE_KINDS, VERSIONING};

crate::table! {
    prefix Some("CL_PLATFORM_");

    "Platform" {
        NAME = 0x0902, Text, "Name";
        VENDOR = 0x0903, Text, "Vendor";
        VERSION = 0x0901, Text, "Version";
        NUMERIC_VERSION = 0x0906, Int, "Numeric version", unit(Version), since(3, 0), with(VERSIONING);
        PROFILE = 0x0900, Text, "Profile";
        ICD_SUFFIX_KHR = 0x0920, Text, "Suffix of extension functions", with(&["cl_khr_icd"]);
        HOST_TIMER_RESOLUTION = 0x0905, Long, "Host timer resolution", unit(Nanoseconds), since(2, 1);
        EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR = 0x2044, Ints, "Importable memory handles", unit(MEMORY_HANDLES), with(&["cl_khr_external_memory"]);
        SEMAPHORE_TYPES_KHR = 0x2036, Ints, "Semaphore types", unit(SEMAPHORE_KINDS), with(&["cl_khr_semaphore"]);
        SEMAPHORE_IMPORT_HANDLE_TYPES_KHR = 0x2037, Ints, "Importable semaphore handles", unit(SEMAPHORE_HANDLES), with(&["cl_khr_external_semaphore"]);
        SEMAPHORE_EXPORT_HANDLE_TYPES_KHR = 0x2038, Ints, "Exportable semaphore handles", unit(SEMAPHORE_HANDLES), with(&["cl_khr_external_semaphore"]);
        EXTENSIONS = 0x0904, Text, "Extensions";
        EXTENSIONS_WITH_VERSION = 0x0907, NamedVersions, "Extension versions", since(3, 0), with(VERSIONING);
    }
}
