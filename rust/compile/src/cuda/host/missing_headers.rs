//! Which headers may be left out.
//!
//! A header of the host's system or of a well-known host library gives device code nothing that
//! would go unnoticed. Any other might define a macro that an `#if` tests, and that would quietly
//! select other device code. So it is left out only where no such test can matter.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::diagnostics::Diagnostic;
use super::outline::is_name;
use super::plan::Plan;
use super::preprocessing::Preprocessing;
use super::text::{File, Span, extent};
use super::{Files, Place};
use crate::nvrtc::{Job, Nvrtc};
use crate::{includes, scan};

/// Whole names, or beginnings that end in `*`.
const HOST_HEADERS: &str = "\
    algorithm any array atomic bitset cctype cerrno cfenv charconv chrono clocale codecvt complex condition_variable \
    csetjmp csignal cstdarg cwchar cwctype deque exception filesystem forward_list fstream functional future iomanip \
    ios iosfwd iostream istream iterator limits list locale map memory mutex new numeric optional ostream queue random \
    ratio regex set shared_mutex sstream stack stdexcept streambuf string string_view strstream system_error thread \
    tuple type_traits typeindex typeinfo unordered_map unordered_set utility valarray variant vector \
    alloca.h byteswap.h ctype.h dirent.h dlfcn.h endian.h errno.h execinfo.h fcntl.h fenv.h getopt.h \
    libgen.h locale.h malloc.h netdb.h poll.h pthread.h sched.h semaphore.h setjmp.h signal.h stdarg.h strings.h \
    syslog.h termios.h unistd.h wchar.h sys/* linux/* arpa/* netinet/* bits/* \
    windows.h conio.h tchar.h intrin.h winsock* d3d* \
    emmintrin.h immintrin.h xmmintrin.h x86intrin.h omp.h mpi.h jni.h mex.h python.h png.h jpeglib.h zlib.h fftw3.h \
    gl/* glut/* opengl/* glfw/* x11/* sdl* boost/* opencv* gtest/* pybind11/* \
    cublas* cudnn* cufft* curand.h cusolver* cusparse* npp* nccl.h nvml.h nvtoolsext* nvtx3/* thrust/* cub/* \
    cuda_gl_interop.h cuda_profiler_api.h cudagl.h cuda_d3d* \
    cutil.h cutil_inline* cutil_gl* helper_cuda* helper_functions.h helper_timer.h helper_string.h helper_image.h \
    helper_gl.h shrutils.h shrqatest.h";

/// The beginnings of the names of Thrust's containers and algorithms, which take seconds to fail.
const THRUST_ON_HOST: &str = "binary_search copy count device_ execution_policy fill for_each gather generate host_vector \
                              inner_product merge reduce remove reverse scan scatter sequence sort system transform unique";

pub struct Skipped {
    pub name: String,
    /// False for a header that we know nothing of.
    pub is_for_host: bool,
    /// For a header that exists, the first error in it.
    pub error: Option<String>,
}

fn is_host_header(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace('\\', "/");
    let fits = |known: &str| known.strip_suffix('*').map_or(name == known, |start| name.starts_with(start));
    HOST_HEADERS.split_whitespace().any(fits)
}

/// The host headers that NVRTC plainly can't use. Each would otherwise cost a run of the compiler.
pub fn surely_unusable(job: &Job, files: &Files) -> BTreeMap<Place, Skipped> {
    let held: HashSet<_> = job.headers.iter().map(|header| &*header.0).collect();
    let folders = includes::folders_in(&job.options);
    let exists = |name: &str| held.contains(name) || folders.iter().any(|folder| folder.join(name).is_file());
    let mut absent = BTreeMap::new();
    for (index, file) in files.list.iter().enumerate() {
        for directive in 0..file.directives.len() {
            let Some(name) = file.included(directive).filter(|name| is_host_header(name)) else { continue };
            let in_thrust = name.strip_prefix("thrust/").unwrap_or_default();
            if !exists(name) || THRUST_ON_HOST.split_whitespace().any(|start| in_thrust.starts_with(start)) {
                absent.insert((index, directive), Skipped { name: name.into(), is_for_host: true, error: None });
            }
        }
    }
    absent
}

/// The header of a directive, if `error` says that it is absent, or is the toolkit's and not for NVRTC.
pub fn skip(nvrtc: &Nvrtc, file: &File, directive: usize, error: &Diagnostic) -> Option<Skipped> {
    if directive == file.directives.len() || file.keyword(directive) != "include" {
        return None;
    }
    let absent = error.missing_header().filter(|_| error.file == file.name);
    let name = absent.or(file.included(directive))?;
    let is_for_host = is_host_header(name) || nvrtc.include_folders().iter().any(|folder| folder.join(name).is_file());
    let error = absent.is_none().then(|| error.message.clone());
    (is_for_host || absent.is_some()).then(|| Skipped { name: name.into(), is_for_host, error })
}

/// The first skipped header that device code might have needed, with the reason.
/// `kept` is the files after the cuts.
pub fn needed(
    job: &Job,
    files: &Files,
    kept: &Files,
    preprocessing: &Preprocessing,
    plan: &Plan,
) -> Option<(Place, String)> {
    let mut defined: HashSet<_> = job.defines().filter_map(|definition| scan::tokens(definition).next()).collect();
    let mut first_unknown = None;
    let mut tests = None;
    for &(index, directive) in &preprocessing.path {
        let file = &files.list[index];
        if directive == file.directives.len() {
            continue;
        }
        let place = (index, directive);
        if let Some(header) = preprocessing.skipped.get(&place).filter(|header| !header.is_for_host) {
            if let Some(why) = needed_in_itself(header, plan, index, file.directive_span(directive)) {
                return Some((place, why.into()));
            }
            first_unknown = first_unknown.or(Some(place));
        }
        match (file.keyword(directive), first_unknown) {
            ("define", _) => defined.extend(file.words(file.operands(directive)).next()),
            ("if" | "ifdef" | "ifndef", Some(header)) if !is_include_guard(file, directive) => {
                let tests = tests.get_or_insert_with(|| Tests::new(kept));
                if let Some(name) = tests.open_question(file, place, plan, &defined) {
                    let line = scan::line_of(file.text, file.directive_span(directive).start);
                    return Some((header, format!("it might define {name}, which line {line} of {} tests", file.name)));
                }
            }
            _ => {}
        }
    }
    None
}

fn needed_in_itself(header: &Skipped, plan: &Plan, file: usize, directive: Span) -> Option<&'static str> {
    if header.name.ends_with(".cu") || header.name.ends_with(".cuh") {
        Some("its name says that it holds device code")
    } else if plan.verdicts.is_empty() {
        Some("there is no host code that it could be for")
    } else if plan.is_fragment(file) || (plan.around(file, directive.start).is_some() && !plan.is_cut(file, &directive))
    {
        Some("it is part of a declaration that device code may use")
    } else {
        None
    }
}

/// `#ifndef NAME` and `#define NAME`, with no value, at the very top.
fn is_include_guard(file: &File, directive: usize) -> bool {
    let name = |directive| file.words(file.operands(directive)).rfind(|word| is_name(word));
    let is_first =
        (0..directive).all(|at| file.keyword(at) == "pragma") && file.stretches[..=directive].iter().all(Vec::is_empty);
    let defines = directive + 1 < file.directives.len() && file.keyword(directive + 1) == "define";
    is_first && defines && file.operands(directive + 1).len() == 1 && name(directive) == name(directive + 1)
}

struct Tests<'a> {
    /// The words of the code that is kept, and of the macros and conditions.
    used: HashSet<&'a str>,
}

impl<'a> Tests<'a> {
    fn new(kept: &'a Files) -> Self {
        let mut used = HashSet::new();
        let mut queue = Vec::new();
        let mut definitions = HashMap::<_, Vec<_>>::new();
        for file in &kept.list {
            queue.extend(file.stretches.iter().flat_map(|tokens| file.words(tokens)));
            for directive in 0..file.directives.len() {
                let mut words = file.words(file.operands(directive));
                match file.keyword(directive) {
                    "define" => definitions.entry(words.next()).or_default().extend(words),
                    "if" | "elif" | "ifdef" | "pragma" => queue.extend(words),
                    _ => {}
                }
            }
        }
        while let Some(word) = queue.pop() {
            used.insert(word);
            queue.extend(definitions.remove(&Some(word)).unwrap_or_default());
        }
        Self { used }
    }

    /// An undefined macro that decides between the branches of this `#if`, unless only host code depends on them.
    fn open_question<'f>(
        &self,
        file: &'f File,
        (index, start): Place,
        plan: &Plan,
        defined: &HashSet<&str>,
    ) -> Option<&'f str> {
        let (mut depth, mut question, mut matters) = (0, None, false);
        for directive in start..file.directives.len() {
            let (keyword, mut words) = (file.keyword(directive), file.words(file.operands(directive)));
            depth += i32::from(keyword.starts_with("if")) - i32::from(keyword == "endif");
            match keyword {
                _ if depth == 0 => break,
                "if" | "ifdef" | "ifndef" | "elif" if depth == 1 => {
                    question =
                        question.or_else(|| words.find(|word| could_be_defined(word) && !defined.contains(word)));
                }
                "define" | "undef" => matters |= words.next().is_some_and(|name| self.used.contains(name)),
                "include" => matters |= !file.included(directive).is_some_and(is_host_header),
                _ => {}
            }
            let code = &file.stretches[directive + 1];
            matters |= !code.is_empty() && !plan.is_cut(index, &extent(code));
        }
        question.filter(|_| matters)
    }
}

/// Names that begin with an underscore are the compiler's or the system's.
fn could_be_defined(word: &str) -> bool {
    is_name(word)
        && !word.starts_with('_')
        && !matches!(word, "defined" | "WIN32" | "WIN64" | "CUDA_VERSION" | "CUDART_VERSION")
}
