//! The logic of the JCuda drop-in. Nothing here knows about JNI.

pub mod copies;
