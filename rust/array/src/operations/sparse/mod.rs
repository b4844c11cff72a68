//! The work behind `SparseMatrix`.
//!
//! A matrix is four arrays, which only that class holds: the offsets at which its rows start, each entry's column, each
//! entry's value, and the splits with which a product shares its work out.

mod convert;
mod product;
