//! Keeps `OCL_ICD_FILENAMES` whole. Khronos's loader, which CUDA ships, splits it in place, and
//! child processes then see the first driver alone.

use std::ffi::{CStr, CString, c_char};

const VARIABLE: &CStr = c"OCL_ICD_FILENAMES";

/// The variable's text and place. Dropping it writes the text back.
pub struct DriverList(CString, *mut c_char);

impl DriverList {
    pub fn save() -> Option<Self> {
        // SAFETY: the name is a C string, and so is a value that isn't null.
        unsafe {
            let place = libc::getenv(VARIABLE.as_ptr());
            (!place.is_null()).then(|| Self(CStr::from_ptr(place).to_owned(), place))
        }
    }
}

impl Drop for DriverList {
    fn drop(&mut self) {
        let Self(text, place) = self;
        // SAFETY: the variable is still in the same place, which has room for the text that it held,
        // and has been written to already. `setenv` would race with other threads' `getenv`.
        unsafe {
            if libc::getenv(VARIABLE.as_ptr()) == *place && CStr::from_ptr(*place) != &**text {
                place.copy_from(text.as_ptr(), text.count_bytes());
            }
        }
    }
}
