//! The NVRTC function table, and one compilation through it.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fmt;
use std::path::Path;
use std::ptr;
use std::sync::Once;

use ferrogpu_device::{Error, Result};
use ferrogpu_dylib::{Function, Library, Status, Vendor, functions};

use super::{Job, Output};

type Program = *mut c_void;
type Text = *const c_char;

/// A loaded NVRTC. It is never unloaded.
pub struct Nvrtc {
    library: Library,
    table: Table,
    version: (u32, u32),
    architectures: Vec<u32>,
    /// A process that only reads the cache never needs them.
    builtins: Once,
}

functions! {
    Table in Nvrtc.table:

    nvrtcVersion(major: *mut u32, minor: *mut u32);
    nvrtcGetNumSupportedArchs(count: *mut u32);
    nvrtcGetSupportedArchs(architectures: *mut u32);
    nvrtcGetErrorString(code: c_int) -> Text;
    nvrtcCreateProgram(
        program: *mut Program, source: Text, name: Text, headers: c_int, texts: *const Text, names: *const Text,
    );
    nvrtcDestroyProgram(program: *mut Program);
    nvrtcAddNameExpression(program: Program, expression: Text);
    nvrtcCompileProgram(program: Program, count: c_int, options: *const Text);
    nvrtcGetLoweredName(program: Program, expression: Text, symbol: *mut Text);
    nvrtcGetProgramLogSize(program: Program, size: *mut usize);
    nvrtcGetProgramLog(program: Program, log: *mut u8);
    nvrtcGetPTXSize(program: Program, size: *mut usize);
    nvrtcGetPTX(program: Program, ptx: *mut u8);
    nvrtcGetCUBINSize(program: Program, size: *mut usize);
    nvrtcGetCUBIN(program: Program, cubin: *mut u8);
    nvrtcGetLTOIRSize(program: Program, size: *mut usize) = nvrtcGetLTOIRSize | nvrtcGetNVVMSize;
    nvrtcGetLTOIR(program: Program, ir: *mut u8) = nvrtcGetLTOIR | nvrtcGetNVVM;
    nvrtcGetOptiXIRSize(program: Program, size: *mut usize);
    nvrtcGetOptiXIR(program: Program, ir: *mut u8);
}

impl Vendor for Nvrtc {
    /// `NVRTC_ERROR_INTERNAL_ERROR`.
    const MISSING: i32 = 11;

    fn failed(function: &'static Function, code: i32) -> Error {
        Error::driver(function.name, code, "an NVRTC error")
    }

    fn lacks(function: &'static Function) -> Error {
        Error::unavailable(format!("this NVRTC has no {}", function.name))
    }
}

impl fmt::Debug for Nvrtc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NVRTC {}.{} in {}", self.version.0, self.version.1, self.path().display())
    }
}

/// A function that reads one of a program's results, or its size.
type Getter<T> = unsafe fn(&Nvrtc, Program, *mut T) -> Status<Nvrtc>;

impl Nvrtc {
    pub(super) fn open(path: &Path) -> Result<Self> {
        // SAFETY: NVRTC's initializers have no preconditions.
        let library = unsafe { Library::open(path) }?;
        ferrogpu_dylib::signals::shield();
        // SAFETY: the rows are nvrtc.h's signatures.
        let table = unsafe { Table::load(&library) };
        let mut nvrtc = Self { library, table, version: (0, 0), architectures: vec![], builtins: Once::new() };
        let (mut major, mut minor, mut count) = (0, 0, 0);
        // SAFETY: the pointers are to live integers, and the list has room for the count that NVRTC reported.
        unsafe {
            nvrtc.nvrtcVersion(&mut major, &mut minor).check()?;
            nvrtc.nvrtcGetNumSupportedArchs(&mut count).check()?;
            let mut list = vec![0; count as usize];
            nvrtc.nvrtcGetSupportedArchs(list.as_mut_ptr()).check()?;
            nvrtc.architectures = list;
        }
        nvrtc.version = (major, minor);
        Ok(nvrtc)
    }

    pub fn path(&self) -> &Path {
        self.library.path()
    }

    /// The major and minor CUDA version.
    pub fn version(&self) -> (u32, u32) {
        self.version
    }

    /// The compute capabilities that it compiles for, ascending, with 9.0 as 90.
    pub fn architectures(&self) -> &[u32] {
        &self.architectures
    }

    /// The name of an `nvrtcResult`.
    pub fn error_string(&self, code: i32) -> String {
        // SAFETY: it gives a static string for any code.
        unsafe { text(self.nvrtcGetErrorString(code).unwrap_or(ptr::null())) }
    }

    /// Compiles on the calling thread, which needs a deep stack.
    pub(crate) fn run(&self, job: &Job) -> Result<Output> {
        self.builtins.call_once(|| self.load_builtins());
        let main = Strings::new([&job.text, &job.name])?;
        let names = Strings::new(job.headers.iter().map(|header| &header.0))?;
        let texts = Strings::new(job.headers.iter().map(|header| &header.1))?;
        let mut program = ptr::null_mut();
        // SAFETY: the strings outlive the calls, and the program is destroyed once, after its last use.
        unsafe {
            let (source, name) = (main.pointers[0], main.pointers[1]);
            let code =
                self.nvrtcCreateProgram(&mut program, source, name, names.count(), texts.list(), names.list()).code();
            if code != 0 {
                return Ok(Output { code, ..Output::default() });
            }
            let output = self.compile(program, job);
            let _ = self.nvrtcDestroyProgram(&mut program);
            output
        }
    }

    /// # Safety
    /// `program` is a new program of this library.
    unsafe fn compile(&self, program: Program, job: &Job) -> Result<Output> {
        let (options, expressions) = (Strings::new(&job.options)?, Strings::new(&job.expressions)?);
        let printed = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim_end_matches('\0').into();
        let mut output = Output::default();
        // SAFETY: the program is live, the strings outlive the calls, and lowered names live as long as the program.
        unsafe {
            for &expression in &expressions.pointers {
                // A bad expression fails the compilation, whose log explains it.
                let _ = self.nvrtcAddNameExpression(program, expression);
            }
            output.code = self.nvrtcCompileProgram(program, options.count(), options.list()).code();
            output.log = printed(self.product(program, Self::nvrtcGetProgramLogSize, Self::nvrtcGetProgramLog));
            if output.code != 0 {
                return Ok(output);
            }
            output.ptx = printed(self.product(program, Self::nvrtcGetPTXSize, Self::nvrtcGetPTX));
            output.cubin = self.product(program, Self::nvrtcGetCUBINSize, Self::nvrtcGetCUBIN);
            output.lto_ir = self.product(program, Self::nvrtcGetLTOIRSize, Self::nvrtcGetLTOIR);
            output.optix_ir = self.product(program, Self::nvrtcGetOptiXIRSize, Self::nvrtcGetOptiXIR);
            for &expression in &expressions.pointers {
                let mut symbol = ptr::null();
                let _ = self.nvrtcGetLoweredName(program, expression, &mut symbol);
                output.lowered.push(text(symbol));
            }
        }
        Ok(output)
    }

    /// One of a program's results. Empty if this program or this NVRTC has none of that form.
    ///
    /// # Safety
    /// `program` is a live program of this library.
    unsafe fn product(&self, program: Program, get_size: Getter<usize>, get: Getter<u8>) -> Vec<u8> {
        let mut size = 0;
        // SAFETY: the program is live, and the buffer has the reported size.
        unsafe {
            let _ = get_size(self, program, &mut size);
            let mut bytes = vec![0; size];
            let filled = size > 0 && get(self, program, bytes.as_mut_ptr()).is_ok();
            if filled { bytes } else { Vec::new() }
        }
    }
}

/// # Safety
/// `pointer` is null or a C string.
unsafe fn text(pointer: Text) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: by the contract above.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into()
}

/// C strings, and the array of pointers to them.
struct Strings {
    _owned: Vec<CString>,
    pointers: Vec<Text>,
}

impl Strings {
    fn new<'a>(strings: impl IntoIterator<Item = &'a String>) -> Result<Self> {
        let owned: Result<Vec<_>, _> = strings.into_iter().map(|text| CString::new(&**text)).collect();
        let owned = owned.map_err(|_| Error::argument("a source, name or option holds a NUL character"))?;
        Ok(Self { pointers: owned.iter().map(|text| text.as_ptr()).collect(), _owned: owned })
    }

    fn count(&self) -> c_int {
        self.pointers.len() as c_int
    }

    fn list(&self) -> *const Text {
        if self.pointers.is_empty() { ptr::null() } else { self.pointers.as_ptr() }
    }
}
