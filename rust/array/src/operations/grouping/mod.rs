//! Counts and reductions of the elements that share a key or a bin.

mod histogram;
mod keys;
