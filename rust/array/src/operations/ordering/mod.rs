//! Sorting, and what follows from it.

mod order;
mod sort;
