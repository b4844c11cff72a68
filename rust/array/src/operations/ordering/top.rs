//! The greatest and the least elements along an axis.
