//! A library's functions as a table of rows, and the outcome of a call through one.

use std::fmt;
use std::marker::PhantomData;

use ferrogpu_device::{Error, Result};

/// Declares a library's functions, one row each.
///
/// ```text
/// functions! {
///     Table in Driver.table:
///
///     cuMemAlloc(dptr: *mut CUdeviceptr, bytesize: usize) = cuMemAlloc_v2, since 3.2;
///     cuName(code: i32) -> *const c_char;
/// }
/// ```
///
/// This defines the struct `Table`, with `load` and `missing`. Each row becomes a method of `Driver`, which holds the
/// table in its field `table` and implements [`Vendor`]. After the parameters, a row may give:
///
/// - a result type. The method then returns an `Option`, which is `None` if the library lacks the function. Without
///   one, the function returns a status code that is 0 for success, and the method a [`Status`].
/// - the symbol, where it differs from the name. Alternatives with one signature are joined by `|`.
/// - the version that brought the function.
///
/// Attributes on rows and parameters are ignored here. They are for generators that read the same rows.
#[macro_export]
macro_rules! functions {
    ($visibility:vis $table:ident in $owner:ident $(.$field:ident)+: $($rows:tt)*) => {
        $crate::functions!(@rows $visibility $table $owner [$($field)+] $($rows)*);
    };
    (@rows $visibility:vis $table:ident $owner:ident $fields:tt $(
        $(#[$row_note:meta])*
        $name:ident($($(#[$note:meta])* $parameter:ident: $kind:ty),* $(,)?)
            $(-> $result:ty)? $(= $($symbol:ident)|+)? $(, since $since:literal)?;
    )*) => {
        /// The address of each function in one loaded library.
        #[allow(non_snake_case, clippy::type_complexity)]
        $visibility struct $table {
            $($name: Option<unsafe extern "system" fn($($kind),*) -> $crate::functions!(@returned $($result)?)>,)*
        }

        #[allow(dead_code)]
        impl $table {
            /// # Safety
            /// Each of the rows' symbols that `library` exports has the row's signature.
            $visibility unsafe fn load(library: &$crate::Library) -> Self {
                Self {$(
                    // SAFETY: the field's type is the row's signature, which is the symbol's.
                    $name: unsafe { library.function($crate::functions!(@symbols $name $($($symbol)+)?)) },
                )*}
            }

            /// The rows for which the library has no symbol.
            $visibility fn missing(&self) -> impl Iterator<Item = &'static $crate::Function> + use<> {
                [$((self.$name.is_none(), $crate::functions!(@function $name $($since)?)),)*]
                    .into_iter()
                    .filter_map(|(missing, function)| missing.then_some(function))
            }
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl $owner {$(
            #[doc = concat!("Calls `", stringify!($name), "`.")]
            ///
            /// # Safety
            /// The arguments meet the contract that the vendor documents for this function.
            #[inline]
            pub unsafe fn $name(&self, $($parameter: $kind),*) -> $crate::functions!(@outcome $($result)?) {
                let table = &$crate::functions!(@table self $fields);
                // SAFETY: the pointer has the row's type, and the arguments meet the function's contract.
                let returned = table.$name.map(|call| unsafe { call($($parameter),*) });
                $crate::functions!(@wrap returned, $crate::functions!(@function $name $($since)?) $(, $result)?)
            }
        )*}
    };
    (@table $this:ident [$($field:ident)+]) => { $this$(.$field)+ };
    (@symbols $name:ident) => { &[stringify!($name)] };
    (@symbols $name:ident $($symbol:ident)+) => { &[$(stringify!($symbol)),+] };
    (@function $name:ident $($since:literal)?) => {
        &$crate::Function { name: stringify!($name), since: concat!($(stringify!($since))?) }
    };
    (@returned) => { i32 };
    (@returned $result:ty) => { $result };
    (@outcome) => { $crate::Status<Self> };
    (@outcome $result:ty) => { Option<$result> };
    (@wrap $returned:ident, $function:expr) => { $crate::Status::new($function, $returned) };
    (@wrap $returned:ident, $function:expr, $result:ty) => { $returned };
}

/// What a table knows of a function, whether or not the library has it.
#[derive(Debug)]
pub struct Function {
    /// The name in the vendor's documentation.
    pub name: &'static str,
    /// The first version that exports it, such as `"12.4"`. Empty if the row gives none.
    pub since: &'static str,
}

/// How one library's failures are reported.
pub trait Vendor {
    /// The status code that stands for a function which the library lacks.
    const MISSING: i32;

    /// The error for a call that returned `code`.
    fn failed(function: &'static Function, code: i32) -> Error;

    /// The error for a function that the library lacks.
    fn lacks(function: &'static Function) -> Error;
}

/// The outcome of one call into the library `V`.
#[must_use = "the call may have failed"]
pub struct Status<V> {
    function: &'static Function,
    returned: Option<i32>,
    vendor: PhantomData<fn() -> V>,
}

impl<V: Vendor> Status<V> {
    /// `returned` is `None` if the library lacks the function.
    #[inline]
    pub fn new(function: &'static Function, returned: Option<i32>) -> Self {
        Self { function, returned, vendor: PhantomData }
    }

    /// The status code, or [`Vendor::MISSING`].
    #[inline]
    pub fn code(self) -> i32 {
        self.returned.unwrap_or(V::MISSING)
    }

    /// Whether the call succeeded.
    #[inline]
    pub fn is_ok(self) -> bool {
        self.returned == Some(0)
    }

    /// Whether the library lacks the function.
    #[inline]
    pub fn is_missing(self) -> bool {
        self.returned.is_none()
    }

    /// Turns a failure into an error that names the call.
    #[inline]
    pub fn check(self) -> Result<()> {
        if self.is_ok() { Ok(()) } else { Err(self.error()) }
    }

    #[cold]
    fn error(self) -> Error {
        self.returned.map_or_else(|| V::lacks(self.function), |code| V::failed(self.function, code))
    }
}

// Deriving these would ask the same of `V`.
impl<V> Clone for Status<V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V> Copy for Status<V> {}

impl<V> fmt::Debug for Status<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} returned {:?}", self.function.name, self.returned)
    }
}
