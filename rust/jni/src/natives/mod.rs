//! Each `pub fn` in a file here is a static method of `dev.ferrogpu.internal.<File>Natives`.

pub mod compiler;
pub mod device;
pub mod handle;
pub mod jcuda;
pub mod jcuda_copy;
pub mod library;
