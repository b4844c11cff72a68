//! Descriptions of images and of how kernels sample them, the same for every back end.

mod format;
mod sampler;
mod shape;

pub use format::{ChannelType, TexelFormat};
pub use sampler::{AddressMode, Filter, Sampler};
pub use shape::{ImageKind, ImageShape};

use crate::{Error, Result};

/// The member of `all` that a Java enum's ordinal stands for. Both sides list them in the same order.
fn by_ordinal<T: Copy>(all: &[T], ordinal: i64) -> Result<T> {
    let member = usize::try_from(ordinal).ok().and_then(|ordinal| all.get(ordinal));
    member.copied().ok_or_else(|| Error::argument(format!("no {} is number {ordinal}", std::any::type_name::<T>())))
}
