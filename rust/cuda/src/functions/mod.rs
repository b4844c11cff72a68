//! The CUDA driver's functions, one row each.
//!
//! ```text
//! cuMemAlloc(dptr: *mut CUdeviceptr, bytesize: usize) = cuMemAlloc_v2, since 3.2;
//! ```
//!
//! A row gives the method of [`Driver`](super::Driver), the symbol where it differs from the name
//! (alternatives with one signature are joined by `|`), and the CUDA version that brought it. Rows
//! name the oldest symbol that does the job, since drivers keep their old symbols. Enums are plain
//! `u32`s: a newer driver may return a value that the Rust enum lacks.
//!
//! `ferrogpu-bindgen` reads the same rows to write the JCuda drop-in. The attributes are for it
//! alone, and its `jcuda` module explains them.

use ferrogpu_dylib::{Function, Library};

/// The rows of one topic, with the types that rows name in scope.
macro_rules! functions {
    ($topic:ident: $($rows:tt)*) => {
        #[allow(unused_imports)]
        use std::ffi::{c_char, c_void};

        use cudarc::driver::sys::*;

        use crate::driver::Driver;

        ferrogpu_dylib::functions! { pub(super) Table in Driver.table.$topic: $($rows)* }
    };
}

mod arrays;
mod contexts;
mod copies;
mod devices;
mod graphics;
mod graphs;
mod launches;
mod memory;
mod modules;
mod streams;
mod textures;

macro_rules! table {
    ($($topic:ident),*) => {
        /// The address of each function in one loaded driver.
        pub(super) struct Table {
            $($topic: $topic::Table,)*
        }

        impl Table {
            /// # Safety
            /// `library` is a CUDA driver.
            pub(super) unsafe fn load(library: &Library) -> Self {
                // SAFETY: the rows are the signatures of a CUDA driver's symbols.
                unsafe { Self { $($topic: $topic::Table::load(library),)* } }
            }

            /// The rows for which this driver has no symbol.
            pub(super) fn missing(&self) -> impl Iterator<Item = &'static Function> {
                std::iter::empty()$(.chain(self.$topic.missing()))*
            }
        }
    };
}

table! { arrays, contexts, copies, devices, graphics, graphs, launches, memory, modules, streams, textures }
