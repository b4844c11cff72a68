//! The work behind `SparseMatrix`.
//!
//! A matrix is four arrays, which only that class holds: each entry's value, the offsets at which its rows start,
//! each entry's column, and the splits with which a product shares its work out.

mod convert;
mod product;
