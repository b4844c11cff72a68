//! Puts the arguments of `ferrogpu-jcuda`'s functions together from what crosses JNI.

use ferrogpu_device::Result;
use ferrogpu_jcuda::Memory;
use jni::sys::jobject;

use crate::convert::Object;
use crate::env::Env;
use crate::host::JavaMemory;

/// A Java `Pointer`, for the length of a call.
pub struct Pointer<'a> {
    java: Option<JavaMemory<'a>>,
    rest: Memory<'static>,
}

impl<'a> Pointer<'a> {
    /// # Safety
    /// `object` is null, or has `capacity` bytes and is a direct buffer if `direct`, else a primitive array.
    #[inline]
    #[allow(clippy::too_many_arguments)]
    pub unsafe fn new(
        env: &'a Env,
        name: &'static str,
        object: jobject,
        direct: bool,
        read_only: bool,
        base: i64,
        offset: i64,
        capacity: i64,
    ) -> Result<Self> {
        // SAFETY: the object is of that kind and size.
        let java =
            (!object.is_null()).then(|| unsafe { JavaMemory::new(env, Object(object), capacity as usize, direct) });
        let rest =
            Memory { name, java: None, read_only, base: base as u64, offset, capacity: capacity.try_into().ok() };
        Ok(Self { java: java.transpose()?, rest })
    }

    #[inline]
    pub fn memory(&self) -> Memory<'_> {
        Memory { java: self.java.as_ref().map(|java| java as _), ..self.rest }
    }
}

/// # Safety
/// A frame holds `length` elements at `address`, for as long as the slice is used.
pub unsafe fn slice<'a, T>(address: i64, length: usize) -> &'a [T] {
    // SAFETY: the frame holds the elements. Only an empty list may have no address.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(address as *const T, length) } }
}
