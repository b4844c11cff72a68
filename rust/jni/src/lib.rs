//! The JNI exports and the handle table. GPU logic belongs in the other crates.

mod arrays;
mod boundary;
mod convert;
mod env;
mod formats;
mod garbage;
mod handles;
mod host;
mod jcuda;
mod natives;
mod waits;
mod wire;

/// Arrays are many small objects, which one thread makes and the collector's frees. With glibc's allocator, the two would
/// fight over one lock. This serves only our own Rust code, and replaces nothing in the process.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[allow(non_snake_case, clippy::all, clippy::undocumented_unsafe_blocks)]
mod exports {
    use jni::sys::*;

    use crate::boundary::boundary;
    use crate::convert::FromJava;

    include!(concat!(env!("OUT_DIR"), "/exports.rs"));
}
