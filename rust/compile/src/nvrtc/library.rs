//! The NVRTC function table, and one compilation through it.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::Once;

use ferrogpu_device::{Error, Result};
use libloading::Library;

use super::{Job, Output};

type Program = *mut c_void;
type Text = *const c_char;

/// A loaded NVRTC. It is never unloaded.
#[derive(Debug)]
pub struct Nvrtc {
    library: Library,
    path: PathBuf,
    version: (u32, u32),
    architectures: Vec<u32>,
    /// A process that only reads the cache never needs them.
    builtins: Once,
}

/// Calls a function by name, giving an error if this NVRTC lacks it.
macro_rules! call {
    ($nvrtc:expr, $name:expr, $($argument:expr => $kind:ty),*) => {
        $nvrtc.library.get::<unsafe extern "C" fn($($kind),*) -> c_int>($name)
            .map(|function| function($($argument),*))
            .map_err(|_| Error::unavailable(format!("{} has no {}", $nvrtc.path.display(), $name)))
    };
}

impl Nvrtc {
    pub(super) fn open(path: &Path) -> Result<Self> {
        // SAFETY: NVRTC's initialisers have no preconditions, and the path is the user's choice.
        let library = unsafe { Library::new(path) }
            .map_err(|error| Error::unavailable(std::error::Error::source(&error).unwrap_or(&error).to_string()))?;
        ferrogpu_dylib::signals::shield();
        let mut nvrtc =
            Self { library, path: path.into(), version: (0, 0), architectures: vec![], builtins: Once::new() };
        let (mut major, mut minor, mut count) = (0, 0, 0);
        // SAFETY: the signatures are nvrtc.h's, and the list has room for the count it reported.
        unsafe {
            call!(nvrtc, "nvrtcVersion", &mut major => *mut u32, &mut minor => *mut u32)?;
            call!(nvrtc, "nvrtcGetNumSupportedArchs", &mut count => *mut u32)?;
            let mut list = vec![0; count as usize];
            call!(nvrtc, "nvrtcGetSupportedArchs", list.as_mut_ptr() => *mut u32)?;
            nvrtc.architectures = list;
        }
        nvrtc.version = (major, minor);
        Ok(nvrtc)
    }

    pub fn path(&self) -> &Path {
        &self.path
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
        // SAFETY: the signature is nvrtc.h's. It gives a static string for any code.
        unsafe {
            let name = self.library.get::<unsafe extern "C" fn(c_int) -> Text>("nvrtcGetErrorString");
            text(name.map_or(ptr::null(), |name| name(code)))
        }
    }

    /// Compiles on the calling thread, which needs a deep stack.
    pub(crate) fn run(&self, job: &Job) -> Result<Output> {
        self.builtins.call_once(|| self.load_builtins());
        let main = Strings::new([&job.text, &job.name])?;
        let names = Strings::new(job.headers.iter().map(|header| &header.0))?;
        let texts = Strings::new(job.headers.iter().map(|header| &header.1))?;
        let mut program = ptr::null_mut();
        // SAFETY: the signatures are nvrtc.h's, the strings outlive the calls, and the program is
        // destroyed once, after its last use.
        unsafe {
            let code = call!(self, "nvrtcCreateProgram",
                &mut program => *mut Program, main.pointers[0] => Text, main.pointers[1] => Text,
                names.count() => c_int, texts.list() => *const Text, names.list() => *const Text)?;
            if code != 0 {
                return Ok(Output { code, ..Output::default() });
            }
            let output = self.compile(program, job);
            call!(self, "nvrtcDestroyProgram", &mut program => *mut Program)?;
            output
        }
    }

    /// # Safety
    /// `program` is a new program of this library.
    unsafe fn compile(&self, program: Program, job: &Job) -> Result<Output> {
        let (options, expressions) = (Strings::new(&job.options)?, Strings::new(&job.expressions)?);
        let printed = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim_end_matches('\0').into();
        let mut output = Output::default();
        // SAFETY: the signatures are nvrtc.h's, and lowered names live as long as the program.
        unsafe {
            for &expression in &expressions.pointers {
                call!(self, "nvrtcAddNameExpression", program => Program, expression => Text)?;
            }
            output.code = call!(self, "nvrtcCompileProgram",
                program => Program, options.count() => c_int, options.list() => *const Text)?;
            output.log = printed(self.product(program, "ProgramLog"));
            if output.code != 0 {
                return Ok(output);
            }
            output.ptx = printed(self.product(program, "PTX"));
            output.cubin = self.product(program, "CUBIN");
            output.lto_ir = self.product(program, if self.version.0 < 12 { "NVVM" } else { "LTOIR" });
            output.optix_ir = self.product(program, "OptiXIR");
            for &expression in &expressions.pointers {
                let mut symbol = ptr::null();
                call!(self, "nvrtcGetLoweredName",
                    program => Program, expression => Text, &mut symbol => *mut Text)?;
                output.lowered.push(text(symbol));
            }
        }
        Ok(output)
    }

    /// One of a program's results. Empty if this program or this NVRTC has none of that form.
    ///
    /// # Safety
    /// `program` is a live program of this library.
    unsafe fn product(&self, program: Program, form: &str) -> Vec<u8> {
        let (get_size, get) = (format!("nvrtcGet{form}Size"), format!("nvrtcGet{form}"));
        let mut size = 0;
        // SAFETY: all these pairs share their signatures, and the buffer has the reported size.
        unsafe {
            let _ = call!(self, &*get_size, program => Program, &mut size => *mut usize);
            let mut bytes = vec![0; size];
            let filled =
                size > 0 && matches!(call!(self, &*get, program => Program, bytes.as_mut_ptr() => *mut u8), Ok(0));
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
