//! N-dimensional arrays on any back end, with NumPy's meanings. This is a small compiler:
//!
//! ```text
//! a call  →  graph  →  schedule  →  kernels and library calls  →  one command in the engine
//! ```
//!
//! A [call](Arrays::call) first takes the [`Value`] of each [`Array`] that it is given, all at one moment. Values never
//! change, so `operations` only adds nodes to the `graph`, and needs no locks. A `schedule` says which kernels compute
//! some nodes, and `run` queues it. The calls that change an array are in `write`, and loops in `repeat`.

mod array;
mod buffer;
mod call;
mod check;
mod device;
mod dtype;
mod formula;
mod graph;
mod hardware;
mod hoist;
mod host;
mod layout;
mod number;
pub mod operations;
mod preview;
mod random;
mod recent;
mod repeat;
mod run;
mod schedule;
mod views;
mod write;

pub use array::Array;
pub use call::{Detached, Results, compute_to_free_memory};
pub use device::{Arrays, Context, Device};
pub use dtype::DType;
pub use formula::Formula;
pub use graph::{Graph, Input, Op, Value};
pub use hardware::Hardware;
pub use layout::broadcast_shapes;
pub use number::Number;
pub use random::{Distribution, Draw};
pub use recent::queue_owed_work;
pub use repeat::Loop;
pub use views::Index;
pub use write::Source;
