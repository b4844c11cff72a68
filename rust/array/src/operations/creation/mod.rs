//! New arrays whose elements follow from their positions. They hold no memory until something needs it.

mod grids;
mod ramps;
