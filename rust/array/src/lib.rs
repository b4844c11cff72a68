//! N-dimensional arrays on any back end, with NumPy's meanings.
//!
//! An [`Array`] is a view of a node in a graph. An element-wise step only adds a node. An algorithm that needs values
//! fuses the pending nodes into its own kernel: `fusion` turns them into the functions `load` and `store`, and each
//! file in `kernels` is one algorithm written against those two.

mod algorithms;
mod array;
mod buffer;
mod creation;
mod device;
mod dtype;
mod elementwise;
mod formula;
mod fusion;
mod graph;
mod host;
mod launch;
mod layout;
mod npy;
mod number;
mod operation;
mod preview;
mod views;

pub use algorithms::{Distribution, Reduction, Transform};
pub use array::Array;
pub use buffer::{Pressure, collected, pressure};
pub use device::{Arrays, Device, Hardware};
pub use dtype::DType;
pub use elementwise::Input;
pub use formula::Formula;
pub use number::Number;
pub use operation::Op;
pub use views::Index;
