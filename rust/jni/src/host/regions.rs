//! Copies with an array that need no critical section. They are half as fast, and count in whole elements.

use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::OnceLock;

use ferrogpu_device::{Error, Result};
use ferrogpu_transfer::{Direction, Run};
use jni::sys::{jobject, jsize};

use crate::env::{Env, jni};

/// One type of primitive array.
pub struct Element {
    class_name: &'static CStr,
    bytes: usize,
    /// Takes the first element, their count, and the other side.
    region: unsafe fn(&Env, jobject, Direction, jsize, jsize, *mut u8),
}

macro_rules! element {
    ($class_name:literal, $bytes:literal, $get:ident, $set:ident) => {
        Element {
            class_name: $class_name,
            bytes: $bytes,
            // SAFETY: the array has this element type, and the other side has room for `count` of them.
            region: |env, array, direction, start, count, other| unsafe {
                match direction {
                    Direction::Upload => jni!(env, $get, array, start, count, other.cast()),
                    Direction::Download => jni!(env, $set, array, start, count, other.cast()),
                }
            },
        }
    };
}

static ELEMENTS: [Element; 8] = [
    element!(c"[F", 4, GetFloatArrayRegion, SetFloatArrayRegion),
    element!(c"[I", 4, GetIntArrayRegion, SetIntArrayRegion),
    element!(c"[B", 1, GetByteArrayRegion, SetByteArrayRegion),
    element!(c"[D", 8, GetDoubleArrayRegion, SetDoubleArrayRegion),
    element!(c"[J", 8, GetLongArrayRegion, SetLongArrayRegion),
    element!(c"[S", 2, GetShortArrayRegion, SetShortArrayRegion),
    element!(c"[C", 2, GetCharArrayRegion, SetCharArrayRegion),
    element!(c"[Z", 1, GetBooleanArrayRegion, SetBooleanArrayRegion),
];

/// Global references to the classes of `ELEMENTS`. They belong to no class loader, so they pin none.
static CLASSES: OnceLock<Vec<usize>> = OnceLock::new();

/// Looks the classes up. That allocates, so it must happen where an exception reaches the caller.
pub fn prepare(env: &Env) -> Result<()> {
    let mut classes = Vec::new();
    env.frame(|| {
        for element in &ELEMENTS {
            // SAFETY: the class was just found.
            classes.push(env.made(unsafe { jni!(env, NewGlobalRef, env.class(element.class_name)?) })? as usize);
        }
        Ok(null_mut())
    })?;
    let _ = CLASSES.set(classes);
    Ok(())
}

impl Element {
    /// # Safety
    /// `array` must be live on this thread, and [`prepare`] must have run.
    pub unsafe fn of(env: &Env, array: jobject) -> Result<&'static Self> {
        let mut known = ELEMENTS.iter().zip(CLASSES.get().into_iter().flatten());
        // SAFETY: both references are live.
        let found = known.find(|&(_, &class)| unsafe { jni!(env, IsInstanceOf, array, class as jobject) });
        found.map(|(element, _)| element).ok_or_else(|| Error::argument("the host memory is no primitive array"))
    }

    pub fn is_split_by(&self, run: &Run) -> bool {
        !(run.offset | run.bytes).is_multiple_of(self.bytes)
    }

    /// # Safety
    /// `array` must be of this type, and the run's packed bytes valid.
    pub unsafe fn copy(&self, env: &Env, array: jobject, direction: Direction, run: Run) -> Result<()> {
        let Run { mut offset, mut packed, mut bytes } = run;
        let region = |direction, first: usize, count: usize, other| {
            // SAFETY: the JVM checks the range against the array, and `other` has room for it.
            unsafe {
                (self.region)(env, array, direction, first as jsize, count as jsize, other);
                // An exception would stay on a helper thread, where nobody sees it.
                env.check().inspect_err(|_| jni!(env, ExceptionClear))
            }
            .map_err(|_| Error::argument("the copy reaches past the end of the array"))
        };
        while bytes > 0 {
            let (first, within) = (offset / self.bytes, offset % self.bytes);
            let done = if within == 0 && bytes >= self.bytes {
                region(direction, first, bytes / self.bytes, packed)?;
                bytes - bytes % self.bytes
            } else {
                // Two blocks can share an element, and each must keep the other's part of it.
                static SPLIT_ELEMENT: parking_lot::Mutex<u64> = parking_lot::Mutex::new(0);
                let mut whole = SPLIT_ELEMENT.lock();
                let (whole, part) = ((&raw mut *whole).cast::<u8>(), bytes.min(self.bytes - within));
                region(Direction::Upload, first, 1, whole)?;
                // SAFETY: the part lies within the element and within the run.
                unsafe {
                    let (to, from) = direction.orient(packed, whole.add(within));
                    to.copy_from_nonoverlapping(from, part);
                }
                if direction == Direction::Download {
                    region(direction, first, 1, whole)?;
                }
                part
            };
            (offset, packed, bytes) = (offset + done, packed.wrapping_add(done), bytes - done);
        }
        Ok(())
    }
}
