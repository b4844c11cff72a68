//! The safe API's objects, on any back end. Each keeps alive what it uses, and work on one keeps its order.

mod argument;
mod call;
mod context;
mod copy;
mod grid;
mod image;
mod janitor;
mod line;
mod memory;
mod pinned;
mod pool;
mod program;
mod recording;
mod references;
mod region;
mod retirement;
mod stream;
mod texture;
mod usage;
mod zeroing;

pub use argument::{Argument, Arguments, Slice};
pub use call::Call;
pub use context::Gpu;
pub use copy::Host;
pub use grid::Grid;
pub use image::Image;
pub use line::Backlog;
pub use memory::Memory;
pub use pinned::PinnedMemory;
pub use program::Program;
pub use recording::{Recorder, Recording};
pub use region::Region;
pub use stream::{Event, Stream};
pub use texture::{Texels, Texture};
