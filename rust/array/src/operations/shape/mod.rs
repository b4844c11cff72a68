//! The same elements in other shapes and places.

mod join;
mod views;
