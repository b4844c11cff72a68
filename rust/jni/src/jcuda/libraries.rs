//! Calls the functions of cuBLAS and its kin with arguments that Java has laid out, one in each slot of 16 bytes.

use ferrogpu_cuda::libraries::Package;
use ferrogpu_device::{Error, Result};

/// Room for one argument. The first slot also takes the result.
pub type Slot = [u64; 2];

#[repr(C, align(8))]
struct Complex(f32, f32);

#[repr(C, align(16))]
struct DoubleComplex(f64, f64);

/// Calls a C function of one shape, as the generator's module `shapes` defines it.
type Caller = unsafe fn(*const (), *mut Slot);

macro_rules! caller {
    (($($slot:literal: $kind:ty),*) -> $result:ty) => {
        // SAFETY: `Function::call` passes a function of this shape, and a slot for each argument and for the result.
        |function, slots| unsafe {
            let function = std::mem::transmute::<*const (), unsafe extern "system" fn($($kind),*) -> $result>(function);
            slots.cast::<$result>().write_unaligned(function($(slots.add($slot).cast::<$kind>().read_unaligned()),*));
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/library_callers.rs"));

/// A function of a loaded library.
pub struct Function {
    address: *const (),
    caller: Caller,
}

impl Function {
    /// `None` if the library lacks the symbol.
    pub fn find(package: &Package, symbol: &str, shape: &str) -> Result<Option<Self>> {
        let caller = caller(shape).ok_or_else(|| {
            Error::unavailable(format!(
                "{symbol} can't be called: ferrogpu and ferrogpu-jcuda differ in their versions"
            ))
        })?;
        // SAFETY: the symbol is taken as a raw pointer.
        Ok(unsafe { package.library()?.function(&[symbol]) }.map(|address| Self { address, caller }))
    }

    /// # Safety
    /// The function has the shape that it was found with. `slots` has one slot at least, and holds arguments that meet
    /// the function's contract.
    pub unsafe fn call(&self, slots: *mut Slot) {
        // SAFETY: the caller is the one for the function's shape, and the slots hold its arguments.
        unsafe { (self.caller)(self.address, slots) }
    }
}
