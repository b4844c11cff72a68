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

// Rows keep CUDA's names and argument lists.
#![allow(non_snake_case, clippy::too_many_arguments)]

use libloading::Library;

/// What the table knows of a function, whether or not the driver has it.
#[derive(Debug)]
pub struct Function {
    /// The name in CUDA's documentation.
    pub name: &'static str,
    /// The first CUDA version whose driver exports it, such as `"12.4"`.
    pub since: &'static str,
}

/// The first of `symbols` that `library` exports, or `name` if the row lists none.
///
/// # Safety
/// `F` must be the symbol's function pointer type, and must not be called once `library` is gone.
unsafe fn find<F: Copy>(library: &Library, name: &str, symbols: &[&str]) -> Option<F> {
    // SAFETY: the caller vouches for the type and the lifetime.
    let get = |symbol: &str| unsafe { library.get::<F>(symbol) }.ok().map(|found| *found);
    if symbols.is_empty() { get(name) } else { symbols.iter().copied().find_map(get) }
}

macro_rules! functions {
    ($topic:ident: $(
        $(#[$row_note:meta])*
        $name:ident($($(#[$note:meta])* $parameter:ident: $kind:ty),* $(,)?)
            $(= $($symbol:ident)|+)?, since $since:literal;
    )*) => {
        #[allow(unused_imports)]
        use std::ffi::{c_char, c_void};

        use cudarc::driver::sys::*;

        use super::Function;
        use crate::driver::{Driver, Status};

        pub(super) struct Table {
            $($name: Option<unsafe extern "system" fn($($kind),*) -> i32>,)*
        }

        impl Table {
            pub(super) unsafe fn load(library: &libloading::Library) -> Self {
                Self {$(
                    // SAFETY: the row states the symbol's C signature; the caller keeps `library`.
                    $name: unsafe {
                        super::find(library, stringify!($name), &[$($(stringify!($symbol)),+)?])
                    },
                )*}
            }

            pub(super) fn missing(&self) -> impl Iterator<Item = &'static Function> {
                [$((
                    self.$name.is_none(),
                    &Function { name: stringify!($name), since: stringify!($since) },
                ),)*]
                .into_iter()
                .filter_map(|(missing, function)| missing.then_some(function))
            }
        }

        impl Driver {$(
            #[doc = concat!("Calls the driver's `", stringify!($name), "`.")]
            ///
            /// # Safety
            /// The arguments must meet the CUDA driver API's contract for this function.
            #[inline]
            pub unsafe fn $name(&self, $($parameter: $kind),*) -> Status {
                let row = &Function { name: stringify!($name), since: stringify!($since) };
                match self.table.$topic.$name {
                    // SAFETY: the pointer has the row's type; the caller vouches for the arguments.
                    Some(call) => Status::returned(row, unsafe { call($($parameter),*) }),
                    None => Status::missing(row),
                }
            }
        )*}
    };
}

mod arrays;
mod contexts;
mod copies;
mod devices;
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
            /// `library` must be a CUDA driver, and must stay loaded while the table is used.
            pub(super) unsafe fn load(library: &Library) -> Self {
                // SAFETY: passed on to the caller.
                unsafe { Self { $($topic: $topic::Table::load(library),)* } }
            }

            /// The rows for which this driver has no symbol.
            pub(super) fn missing(&self) -> impl Iterator<Item = &'static Function> {
                std::iter::empty()$(.chain(self.$topic.missing()))*
            }
        }
    };
}

table! { arrays, contexts, copies, devices, graphs, launches, memory, modules, streams, textures }
