//! The options of nvcc that change what its preprocessor sees.

use std::collections::HashMap;
use std::path::Path;

use ferrogpu_device::Result;

use super::Platform;
use crate::Source;
use crate::includes::option_values;
use crate::nvrtc::option_name;

/// The header that includes those which options name.
const COMMAND_LINE: &str = "command-line.h";

/// Begins the name of a macro whose text is an option of the host's compiler.
const HOST_OPTION: &str = "ferrogpu_host_option";

/// The beginnings of options of the host's compiler, and of the reserved names that each may define or undefine. The first
/// row that fits counts. Any other option may change any of [`HOST_COMPILERS_OWN`].
const MAY_CHANGE: &[(&str, &str)] = &[
    ("-Ofast -ffast-math", "__FAST_MATH __FINITE_MATH __ASSOCIATIVE_MATH __RECIPROCAL_MATH __NO_ __GCC_IEC_559"),
    ("-O0 -m64", ""),
    ("-O /O", "__NO_INLINE__ __OPTIMIZE_SIZE__"),
    ("-Wno-deprecated-", ""),
    ("-Wno-deprecated", "__DEPRECATED"),
    ("-W -w -g -l -L -pipe -rdynamic -shared /W /w /Zi /FS /nologo /bigobj", ""),
    ("-fvisibility -fpermissive -fno-strict-aliasing -fno-omit-frame-pointer -funroll-loops -fwrapv -fdiagnostics", ""),
    ("-fPIC -fPIE", "__PIE__ __pie__"),
    ("-fpic -fpie -fno-pic -fno-pie", "__PIC__ __pic__ __PIE__ __pie__"),
    ("-pthread -fopenmp /openmp", "_REENTRANT"),
    ("/MDd /MTd", "_MT _DLL _DEBUG"),
    ("/MD /MT", "_MT _DLL"),
    ("-std -ansi", "__STRICT_ANSI__ __STDC __cpp_ linux unix"),
    ("-fno-exceptions -fexceptions /EH", "__EXCEPTIONS _CPPUNWIND"),
    ("-fno-rtti -frtti /GR", "__GXX_RTTI _CPPRTTI"),
    (
        "-march -mtune -mcpu -msse -mssse -mavx -mfma -mf16c -mbmi -maes -mpopcnt -mlzcnt /arch:",
        "__AVX __SSE3 __SSE4 __SSSE __FMA __FP_FAST_FMA __F16C __BMI __AES __PCLMUL __SHA__ __POPCNT __LZCNT __ARM_FEATURE __tune_",
    ),
];

/// The beginnings of the macros that host compilers define. Projects begin their own with one underscore too.
const HOST_COMPILERS_OWN: &str = "__ _REENTRANT _FORTIFY_SOURCE _OPENACC _GLIBCXX _DEBUG _CPP _M_ _MSVC_ linux unix";

/// The beginnings of the macros that an empty file has, and that some option of GCC undefines or gives another value.
const CHANGEABLE: &str = "__FINITE_MATH __GCC_IEC_559 __NO_INLINE__ __DEPRECATED __PIC__ __pic__ __PIE__ __pie__ __EXCEPTIONS \
                          __GXX_RTTI __GXX_WEAK__ __STDC_HOSTED__ _CPPUNWIND _CPPRTTI linux unix";

/// Begins the name of a macro that carries another to `macros`. The toolkit's headers must not see that one.
const CARRIER: &str = "ferrogpu_by_option";

/// Options of the host's compiler that change layouts or types, for which NVRTC has nothing.
const CHANGE_LAYOUTS: &[&str] = &[
    "-fpack-struct",
    "-fshort-enums",
    "-fshort-wchar",
    "-fsigned-char",
    "-funsigned-char",
    "-mms-bitfields",
    "-m32",
    "/J",
    "/Zp",
];

/// The source with the options for the host's compiler turned into NVRTC's. Headers that options include become
/// headers of the source, so that they are read, cached and freed of host code like the rest.
pub fn lower(source: &Source) -> Result<Source> {
    let mut lowered = Source { options: Vec::new(), ..source.clone() };
    let mut included = Vec::new();
    let mut given = source.options.iter();
    while let Some(option) = given.next() {
        let name = option_name(option);
        let mut value = || match option.split_once(name).map_or("", |it| it.1.trim_start_matches([' ', '='])) {
            "" => given.next().map_or("", String::as_str),
            value => value,
        };
        match name {
            "Xcompiler" | "compiler-options" => from_host(value(), &mut lowered, &mut included)?,
            "include" | "pre-include" => included.push(value().trim_matches('"')),
            "optimize" => carry(&format!("-O{}", value()), &mut lowered),
            "default-stream" => {
                let names = ["CUDA_API_PER_THREAD_DEFAULT_STREAM", "__CUDART_API_PER_THREAD_DEFAULT_STREAM"];
                let is_per_thread = value() == "per-thread";
                lowered.options.extend(names.iter().filter(|_| is_per_thread).map(|name| carrier(name, 1)));
            }
            "expt-relaxed-constexpr" => lowered.options.push(carrier("__CUDACC_RELAXED_CONSTEXPR__", 1)),
            "expt-extended-lambda" | "extended-lambda" => {
                lowered.options.push(carrier("__CUDACC_EXTENDED_LAMBDA__", 1))
            }
            _ => lowered.options.push(option.clone()),
        }
    }
    if !included.is_empty() {
        // Compilers look for such a header in the working directory first.
        let here = |name| dunce::canonicalize(name).ok().filter(|file| file.is_file());
        let line = |name| format!("#include \"{}\"\n", here(name).as_deref().unwrap_or(Path::new(name)).display());
        lowered.headers.push((COMMAND_LINE.into(), included.into_iter().map(line).collect()));
        lowered.options.push(format!("--pre-include={COMMAND_LINE}"));
    }
    Ok(lowered)
}

/// Takes in one list of options for the host's compiler.
fn from_host<'a>(list: &'a str, source: &mut Source, included: &mut Vec<&'a str>) -> Result<()> {
    let mut words = list.trim_matches('"').split([',', ' ']).filter(|word| !word.is_empty());
    while let Some(word) = words.next() {
        let spellings = ["-D", "/D", "-U", "/U", "-I", "/I", "-isystem", "-iquote", "-include", "/FI"];
        if let Some((spelling, rest)) = spellings.iter().find_map(|it| Some((*it, word.strip_prefix(it)?))) {
            let Some(value) = Some(rest).filter(|rest| !rest.is_empty()).or_else(|| words.next()) else {
                return Err(
                    source.failure(format!("-Xcompiler {word} needs its value in the same list, after a comma"))
                );
            };
            match &spelling[1..] {
                letter @ ("D" | "U") => source.options.push(format!("-{letter}{value}")),
                "include" | "FI" => included.push(value),
                _ => source.include_folders.push(value.into()),
            }
        } else if CHANGE_LAYOUTS.iter().any(|start| word.starts_with(start)) && word != own_char_option() {
            return Err(
                source.failure(format!("-Xcompiler {word} changes types or layouts, and NVRTC has no such option"))
            );
        } else if word != own_char_option() {
            carry(word, source);
        }
    }
    Ok(())
}

/// Notes an option of the host's compiler that reaches device code only through macros.
fn carry(option: &str, source: &mut Source) {
    if matches!(option, "-fopenmp" | "/openmp") {
        source.options.push(carrier("_OPENMP", if option == "/openmp" { 200203 } else { 201511 }));
    } else if option.starts_with("-O") && option != "-O0" {
        source.options.push(carrier("__OPTIMIZE__", 1));
    }
    let name = option.split('=').next().unwrap_or_default();
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-/:".contains(c), "_");
    source.options.push(format!("-D{HOST_OPTION}{}=({name})", source.options.len()));
}

/// The first option of the host's compiler that may define or undefine a macro, in a way that we don't imitate.
pub fn changing<'a>(options: &'a [String], name: &str) -> Option<&'a str> {
    let carried =
        options.iter().filter_map(|option| option.strip_prefix("-D")?.strip_prefix(HOST_OPTION)?.split_once('='));
    carried.map(|(_, text)| text.trim_matches(['(', ')'])).find(|option| {
        match MAY_CHANGE.iter().find(|row| starts_with_any(option, row.0)) {
            Some(row) => starts_with_any(name, row.1),
            None => starts_with_any(name, HOST_COMPILERS_OWN) && !starts_with_any(name, "__CUDA __NV"),
        }
    })
}

/// Whether a macro that an empty file has may be gone under these options. It then stays undefined, so that a test of it is refused.
pub fn may_remove(options: &[String], name: &str) -> bool {
    starts_with_any(name, CHANGEABLE) && changing(options, name).is_some()
}

fn starts_with_any(text: &str, beginnings: &str) -> bool {
    beginnings.split_whitespace().any(|beginning| text.starts_with(beginning))
}

fn carrier(name: &str, value: u32) -> String {
    format!("-D{CARRIER}{name}={value}")
}

/// The option that asks for what `char` is here anyway.
fn own_char_option() -> &'static str {
    if Platform::HOST == Platform::LinuxArm { "-funsigned-char" } else { "-fsigned-char" }
}

/// The names that `-U` options settle.
pub fn undefined(options: &[String]) -> Vec<&str> {
    option_values(options, &["-U", "--undefine-macro"])
}

/// The macros that nvcc defines because of these options, and with `None` those that it then lacks.
pub fn macros(options: &[String], platform: Platform) -> HashMap<&str, Option<&str>> {
    let has = |name| options.iter().any(|option| option_name(option) == name);
    let carried = options.iter().filter_map(|option| option.strip_prefix("-D")?.strip_prefix(CARRIER)?.split_once('='));
    let mut macros = HashMap::from_iter(carried.map(|(name, value)| (name, Some(value))));
    if has("std") && platform != Platform::Windows {
        macros.extend([("__STRICT_ANSI__", Some("1")), ("linux", None), ("unix", None)]);
    }
    macros
}
