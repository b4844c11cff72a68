//! The same elements in other shapes and places.

mod join;
mod rearrange;
mod views;
