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

#[allow(non_snake_case, clippy::all, clippy::undocumented_unsafe_blocks)]
mod exports {
    use jni::sys::*;

    use crate::boundary::boundary;
    use crate::convert::FromJava;

    include!(concat!(env!("OUT_DIR"), "/exports.rs"));
}
