//! Calls straight into the loader. opencl3's wrappers ask for an event with each command, which doubles its cost.
//!
//! The loader's bindings take raw pointers and are not marked unsafe, so these macros go through a function that is.

/// Calls a function that returns a status, and gives a `Result<()>`.
macro_rules! cl {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::call::outcome(
            stringify!($function),
            cl3::load_library().as_ref().ok().and_then(|loader| loader.$function($($argument),*)),
        )
    };
}

/// Calls a function that returns an object, and whose last parameter receives a status.
macro_rules! cl_new {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut status = 0;
        let made = cl3::load_library().as_ref().ok().and_then(|loader| loader.$function($($argument,)* &mut status));
        $crate::call::outcome(stringify!($function), made.map(|_| status))
            .map(|()| made.unwrap_or(std::ptr::null_mut()))
    }};
}

/// Calls a `clGet…Info` function for a value of fixed size.
macro_rules! cl_get {
    ($type:ty, $function:ident($($argument:expr),*)) => {{
        let mut value = <$type>::default();
        cl!($function($($argument,)* size_of::<$type>(), (&raw mut value).cast(), std::ptr::null_mut())).map(|()| value)
    }};
}

pub(crate) use {cl, cl_get, cl_new};

/// # Safety
/// The call that gave `status` must have had live handles, and pointers that are valid for what it reads and writes.
#[inline]
pub(crate) unsafe fn outcome(call: &'static str, status: Option<i32>) -> ferrogpu_device::Result<()> {
    match status {
        Some(0) => Ok(()),
        Some(code) => Err(crate::status::error(call, code)),
        None => Err(ferrogpu_device::Error::unsupported(format!(
            "the OpenCL loader lacks {call}; install one for OpenCL 1.2"
        ))),
    }
}
