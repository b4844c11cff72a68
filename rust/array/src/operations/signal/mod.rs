//! Filters and resampling of signals and pictures.
