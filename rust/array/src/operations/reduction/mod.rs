//! Reductions and running totals. A negative axis counts from the end, and a reduction that is given no axes takes all.

mod reduce;
mod scan;

pub(crate) use reduce::reduced_axes;
