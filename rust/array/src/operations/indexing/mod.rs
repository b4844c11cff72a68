//! Selecting elements by masks and by arrays of indices.

mod filter;
mod overwrite;
mod scatter;
mod take;

pub(crate) use overwrite::Action;
pub(crate) use scatter::{Deposit, NOWHERE, Tally, local_bins};
