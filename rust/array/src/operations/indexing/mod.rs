//! Selecting elements by masks and by arrays of indices.

mod filter;
mod overwrite;
mod scatter;
mod selection;
mod take;
mod writes;

pub(crate) use overwrite::Action;
pub(crate) use scatter::{Deposit, Tally, local_bins};
pub(crate) use selection::{SelectedAxis, Selection};
