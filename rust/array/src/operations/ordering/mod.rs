//! Sorting, and what follows from it.

mod order;
mod search;
mod sort;
mod top;
mod unique;
