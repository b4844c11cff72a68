//! The operations of Java's `GpuArray` and `GpuArrays`, in one folder for each topic.
//!
//! A topic is a Java class that `GpuArray` extends, and each `pub fn` in it is a method with the same doc comment and
//! parameters. Its name is the function's in camel case, or its `doc(alias)`. `doc(hidden)` keeps it from users.
//!
//! | a `pub fn` of | is |
//! | --- | --- |
//! | `Graph`, whose first parameter is a `&Value` | a method of that array, which only adds nodes |
//! | `Arrays`, likewise | one that also computes some, since it needs their elements on the host |
//! | either, with another first parameter | a method of `GpuArrays` |
//! | `Array` | a method that gives a view |
//!
//! Parameters that are an `Option` come last, and give overloads without them. A result is a `Value`, a `Vec` of them,
//! or a `pub struct` of them, which becomes a record. A `pub enum` becomes Java's, and its topic must export it.
//! `rust/bindgen/src/operations/kinds.rs` lists the other types that can cross.
//!
//! Kotlin gets each with named arguments. Where the only use of an optional parameter is `unwrap_or` with a constant, that
//! is its default there. A method of `reduction` or `ordering` that ends in `axes` must also be in `KeepDims.java`.
//!
//! An operation is built from others where it can be. Otherwise it has an `Algorithm`, which sizes the launches of its
//! kernel in `../kernels`.

pub mod creation;
pub mod elementwise;
pub mod fourier;
pub mod grouping;
pub mod indexing;
pub mod linear_algebra;
pub mod ordering;
pub mod reduction;
pub mod shape;
pub mod signal;
pub mod sparse;
