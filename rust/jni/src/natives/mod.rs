//! Each `pub fn` in a file here is a static method of `dev.ferrogpu.internal.<File>Natives`.

pub mod arena;
pub mod compiler;
pub mod copy;
pub mod cuda;
pub mod device;
pub mod event;
pub mod gpu;
pub mod handle;
pub mod image;
pub mod jcuda;
pub mod jcuda_kernel;
pub mod jcuda_nvrtc;
pub mod jcuda_runtime;
pub mod launch;
pub mod library;
pub mod memory;
pub mod pinned;
pub mod printed;
pub mod profile;
pub mod program;
pub mod recording;
pub mod reference;
pub mod stream;
pub mod structs;
pub mod texture;
pub mod wait;
