//! Small CUDA files, put together from conditions, types and declarations. In a form, `$` stands for a number of its own.

use ferrogpu_compile::nvrtc::Nvrtc;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, list: &[T]) -> T {
        list[self.below(list.len())]
    }
}

#[derive(Default)]
pub struct Case {
    pub options: Vec<&'static str>,
    declarations: String,
    /// The expressions that the kernel stores.
    pub values: Vec<String>,
    has_host_code: bool,
}

impl Case {
    pub fn text(&self) -> String {
        let stores = String::from_iter(self.values.iter().map(|value| format!("  *out++ = (long long)({value});\n")));
        let main = if self.has_host_code {
            "#include <iostream>\nint main() { std::cout << 1; k<<<1, 1>>>(0); }\n"
        } else {
            ""
        };
        format!("{}extern \"C\" __global__ void k(volatile long long *out) {{\n{stores}}}\n{main}", self.declarations)
    }

    fn add(&mut self, declarations: &str, value: &str) {
        let number = self.values.len().to_string();
        self.declarations += &(declarations.replace('$', &number) + "\n");
        self.values.push(value.replace('$', &number));
    }

    fn include(&mut self, header: &str) {
        self.declarations += &format!("#include <{header}>\n");
    }

    pub fn add_condition(&mut self, condition: &str) {
        self.add(
            &format!("#if {condition}\n#define VALUE$ 1\n#else\n#define VALUE$ 2\n#endif"),
            &format!("VALUE$ /* {condition} */"),
        );
    }

    fn add_choice(&mut self, (declarations, value): Form, condition: &str) {
        self.add(&declarations.replace("CONDITION", condition), value);
    }

    fn add_host_member(&mut self, member: &str) {
        ["map", "string", "vector"].iter().for_each(|header| self.include(header));
        self.add(
            &format!("struct B$ {{ double x; int id; {member} }}; struct D$ : B$ {{ char c; }};"),
            "sizeof(D$) * 100 + __is_pod(B$) * 10 + __is_trivially_copyable(B$)",
        );
    }

    fn add_typed(&mut self, (declarations, value): Form, first: &str, second: &str) {
        let typed = |text: &str| text.replace("FIRST", first).replace("SECOND", second);
        self.add(&typed(declarations), &typed(value));
    }
}

/// Declarations, and the value that they decide.
type Form = (&'static str, &'static str);

/// None of these depends on the version of GCC or of the C library.
const CONDITIONS: &str = "\
    defined(__NVCC__); defined __CUDACC__; __CUDA_ARCH__ >= 700; defined(__GNUC__); __GNUC__ >= 5; defined(__GNUG__); \
    __GNUC_PREREQ(4, 8); defined(__clang__); defined(_MSC_VER); defined(_WIN32); defined(WIN32); defined(__APPLE__); \
    defined(__linux__); defined(linux); defined(__unix__); defined(__x86_64__); defined(__aarch64__); defined(__i386__); \
    defined(__SSE2__); defined(__AVX__); defined(_LP64); __SIZEOF_POINTER__ == 8; __SIZEOF_LONG__ == 8; __WORDSIZE == 64; \
    __BYTE_ORDER == __BIG_ENDIAN; __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__; BYTE_ORDER == LITTLE_ENDIAN; defined(M_PI); \
    defined(M_SQRT2); defined(INFINITY); defined(NAN); defined(offsetof); defined(EXIT_SUCCESS); defined(__GLIBC__); \
    __GLIBC__ >= 2; defined(__GLIBCXX__); defined(_LIBCPP_VERSION); defined(_GNU_SOURCE); defined(__STRICT_ANSI__); \
    INT_MAX > 32767; ULONG_MAX > 0xffffffff; CHAR_MIN < 0; CHAR_BIT == 8; RAND_MAX > 32767; PATH_MAX > 1000; \
    UINTPTR_MAX > 0xffffffff; INT_FAST16_MAX > 32767; SIZE_MAX == UINT64_MAX; DBL_MAX_10_EXP > 300; CUDART_VERSION >= 11000; \
    defined(CUDA_VERSION); defined(_OPENMP); defined(__OPTIMIZE__); defined(FROM_OPTION); FROM_OPTION == 3; defined(NOWHERE); \
    defined(CUDA_API_PER_THREAD_DEFAULT_STREAM); defined(_NOWHERE_)";

/// Ways for a condition to decide a value.
const CHOICES: &[Form] = &[
    ("#if CONDITION\ntypedef double real$;\n#else\ntypedef float real$;\n#endif", "sizeof(real$)"),
    ("#if 0\n#elif CONDITION\n#define SIZE$ 3\n#else\n#define SIZE$ 5\n#endif", "SIZE$"),
    ("#if CONDITION\n#pragma pack(1)\n#endif\nstruct S$ { char a; int b; };\n#pragma pack()", "sizeof(S$)"),
    ("struct S$ { int a;\n#if CONDITION\nint b;\n#endif\n};", "sizeof(S$)"),
    ("#if CONDITION\n#define ON$\n#endif\n#ifndef ON$\nconst int n$ = 1;\n#else\nconst int n$ = 2;\n#endif", "n$"),
    ("#if CONDITION\n#define A$ __align__(16)\n#else\n#define A$\n#endif\nstruct S$ { char a; } A$;", "sizeof(S$)"),
];

const TYPES: &str = "\
    char; signed char; short; int; unsigned; long; unsigned long; long long; unsigned long long; size_t; ptrdiff_t; \
    ssize_t; wchar_t; uint; ulong; u_char; int8_t; uint16_t; int32_t; int64_t; uint64_t; std::uint64_t; int_least64_t; \
    int_fast8_t; int_fast16_t; uint_fast16_t; int_fast32_t; uint_fast64_t; intptr_t; uintptr_t; intmax_t; float; double; \
    decltype(INT64_C(1)); decltype(UINT64_MAX); decltype(SIZE_MAX); decltype(UINT32_C(1)); decltype(LONG_MAX)";

/// Ways for two arithmetic types to decide a value.
const TYPED: &[Form] = &[
    ("struct S$ { char a; FIRST b; SECOND c; };", "sizeof(S$) * 100 + offsetof(S$, c)"),
    ("template <class T> __device__ int f$(T) { return 1; } __device__ int f$(FIRST) { return 2; }", "f$((SECOND)0)"),
    (
        "template <class T> __device__ int f$(T) { return 1; } __device__ int f$(FIRST) { return 2; }",
        "f$(0l) * 10 + f$(0ul)",
    ),
    (
        "template <class T> struct R$ { enum { n = 1 }; }; template <> struct R$<FIRST> { enum { n = 2 }; };",
        "R$<SECOND>::n",
    ),
    ("struct S$ { char a; FIRST b; SECOND c; } __attribute__((packed));", "sizeof(S$)"),
    ("typedef struct { FIRST a; SECOND b; } __attribute__((aligned(32))) S$;", "sizeof(S$) * 100 + alignof(S$)"),
    (
        "typedef FIRST T$;",
        "sizeof(pow(1.f, T$(2))) * 100 + sizeof(fmax(T$(1), 1.f)) * 10 + sizeof(atan2(1.f, (SECOND)1))",
    ),
    ("#define TYPE$ FIRST\nenum E$ { LAST$ = sizeof(TYPE$) };", "LAST$ * 10 + ((SECOND)-1 < 0)"),
];

/// The same for the types of the C++ library, which need libcu++.
const LIBRARY_TYPED: &[Form] = &[
    ("struct S$ { FIRST a; std::complex<float> z; std::complex<double> w; };", "sizeof(S$) * 100 + offsetof(S$, z)"),
    ("struct S$ { char a; std::pair<FIRST, SECOND> p; std::array<SECOND, 3> q; };", "sizeof(S$)"),
    (
        "__device__ long f$() { std::tuple<FIRST, char, SECOND, char> t;\n\
         return ((char *)&std::get<0>(t) - (char *)&t) * 10000 + ((char *)&std::get<1>(t) - (char *)&t) * 100 + sizeof t; }",
        "f$()",
    ),
    ("struct E$ {};", "sizeof(std::tuple<E$, FIRST, SECOND>) * 100 + sizeof(std::tuple<FIRST, E$>)"),
    ("", "(std::is_same<FIRST, SECOND>::value) * 100 + std::numeric_limits<FIRST>::digits"),
    ("", "(std::is_same<cuda::std::int64_t, FIRST>::value) * 100 + alignof(cuda::std::complex<float>)"),
];

/// What GCC takes and NVRTC does not, and fallbacks for what nvcc has.
const DIALECT: &[Form] = &[
    ("#define LARGER$(a, b) ({ typeof(a) x = (a), y = (b); if (x < y) { x = y; } x; })", "LARGER$(3, 7)"),
    ("typedef int I$; __device__ int f$(const __restrict__ I$ *p, int *__restrict__ q) { return 7; }", "f$(0, 0)"),
    ("static const double STEP$ = 0.5; const float HALF$ = STEP$ / 2; __constant__ float c$ = HALF$;", "HALF$ * 100"),
    ("const double RATE$ = 0.5; __constant__ float c$ = RATE$ / 2; const char *const NAME$ = \"x\";", "RATE$ * 10"),
    (
        "template <int> struct B$ {}; template <class T> struct S$ : B$<(1)> { char a; T b; } __attribute__((packed));",
        "sizeof(S$<int>)",
    ),
    (
        "struct alignas(sizeof(int) * 4) S$ { char a; int b; } /* é */ __attribute__((\r\npacked));",
        "offsetof(S$, b) * 10000 + __LINE__",
    ),
    ("__device__ int f$() { struct S { char a; } __shared__ __align__(16) s[2]; return sizeof s; }", "f$()"),
    ("#define MAKE$(name) struct name { char a; int b; } __attribute__((packed))\nMAKE$(S$);", "sizeof(S$)"),
    ("#define VARIABLE$ x$ __attribute__((aligned(16)))\n__device__ struct S$ { char a; } VARIABLE$;", "sizeof(S$)"),
    ("#define FIELD$ __align__(16) char c[4]\nstruct S$ { __device__ void f() {} FIELD$; };", "sizeof(S$)"),
    ("struct S$ { char a; __align__(16) union { char b; }; };", "sizeof(S$)"),
    ("__align__(16) struct S$ { char a; };", "sizeof(S$)"),
    ("__device__ int f$() { if (0) {} __shared__ __align__(16) union { char c[3]; } u; return sizeof u; }", "f$()"),
    ("__align__(16) struct S$; struct S$ { char a; };", "sizeof(S$)"),
    ("#define API$\ntypedef struct { char a; int b; } API$ __attribute__((packed)) S$;", "sizeof(S$)"),
    ("#define API$\n#define P$ API$ __attribute__((packed))\ntypedef struct { char a; int b; } P$ S$;", "sizeof(S$)"),
    ("#define A$_16 __align__(16)\n#define A$(n) A$_##n\ntypedef struct { char a; } A$(16) S$;", "sizeof(S$)"),
    ("#define V$(name, A) typedef struct { float x, y, z; } A name\nV$(S$, __align__(16));", "sizeof(S$)"),
    ("#define D$ __device__\nstruct S$ { char a; } D$ x$ __attribute__((aligned(16)));", "sizeof(S$)"),
    ("#define N$ x$\n__device__ struct S$ { char a; } N$ __attribute__((aligned(16)));", "sizeof(S$)"),
    ("#define A$(x) x __align__(16)\n__device__ int f$() { if (0) {} A$(float t[4]); return sizeof t; }", "f$()"),
    ("#define JOIN$(a, b) a##b\n#if JOIN$(__LP, 64__)\nconst int n$ = 1;\n#else\nconst int n$ = 2;\n#endif", "n$"),
    ("#ifdef BUFSIZ\n#undef BUFSIZ\n#endif\n#define BUFSIZ 5\n#include <cuda_fp16.h>", "BUFSIZ"),
    ("#undef M_LN2\n#define M_LN2 3\n#include <cmath>", "M_LN2 * 10"),
    (
        "#define NDEBUG\n#include <assert.h>\n__device__ int f$(int n) { assert(++n); return n; }\n#undef NDEBUG",
        "f$(1)",
    ),
    ("#undef NDEBUG\n#include <cassert>\n__device__ int f$(int n) { assert(++n); return n; }", "f$(1)"),
    ("#include <assert.h>\n__device__ int f$(int n) { assert(++n); return n; }", "f$(1)"),
    ("", r#"sizeof(u"ü") + sizeof(L"a" "ü") * 10 + sizeof(uR"x(ü\ü)x") * 1000 + sizeof(u"😀") * 100000"#),
    ("", r#"U'€' * 1000 + sizeof("\u00fc") * 100 + sizeof("\\u00fc") * 10 + sizeof("ü") + 1'000"#),
    ("#define SUM$ 1 + \\ \t\n2\n__device__ int f$() { int n = 1; // D:\\ \nn = 2;\nreturn n; }", "f$() * SUM$"),
    ("#define QUOTE$(x) #x\n#define TEXT$(x) QUOTE$(x)", "sizeof(TEXT$(unix))"),
    ("#include <inttypes.h>", "sizeof(PRIu64) * 100 + sizeof(PRIx32) * 10 + sizeof(PRIdFAST16)"),
    ("#include <time.h>", "CLOCKS_PER_SEC + EXIT_FAILURE + EOF * 10 + __builtin_popcountll(~0ull) * 100"),
    ("struct S$ { u_int32_t a; off_t b; time_t c; float_t d; };", "sizeof(S$) * 100 + alignof(max_align_t)"),
    ("#ifndef M_PI\n#define M_PI 3.14159265f\n#endif", "M_PI * 1e9"),
    (
        "#define INDIRECT$ __GNUC__\n#if INDIRECT$ > 3\ntypedef __SIZE_TYPE__ T$;\n#else\ntypedef char T$;\n#endif",
        "sizeof(T$)",
    ),
    ("#pragma push_macro(\"N$\")\n#define N$ 1\n#pragma pop_macro(\"N$\")\n#ifndef N$\n#define N$ 2\n#endif", "N$"),
    (
        "#ifdef __SIZEOF_INT128__\ntypedef __int128 T$;\n#else\ntypedef long T$;\n#endif\n__device__ T$ f$(T$ x) { return x << 70; }",
        "f$(3) >> 69",
    ),
];

/// Members that need the host's library, in a class `B$` whose padding a derived class may use.
const HOST_MEMBERS: &[&str] = &[
    "B$(const std::string &name) : id(name.size()) {}",
    "explicit B$(std::map<int, int> table, int n = 2); B$(std::vector<B$>);",
    "B$(std::string name = \"\");",
    "template <class T> B$(const std::vector<T> &) {}",
    "B$(const B$ &, std::string);",
    "B$(std::string) = delete;",
    "B$ &operator=(std::string); static B$ parse(std::string); operator std::string() const;",
    "std::vector<B$> all();",
    "~B$() { std::string name; }",
    "B$ &operator=(const B$ &) { std::string name; return *this; }",
    "const std::vector<int> *values; char last;",
];

/// Our `std::complex` and `std::tuple` compute as the host's do. nvcc has no complex arithmetic in device code, so it is
/// given that value.
const LIBRARY_VALUES: &[Form] = &[
    (
        "__device__ int f$() { std::array<int2, 2> a = {{{1, 2}, {3, 4}}}; std::pair<long, int> p = std::make_pair(5, 6);\n\
         return a[1].x * 1000 + std::get<0>(a).y * 100 + p.first * 10 + std::get<1>(p); }",
        "f$() * 100 + sizeof(std::array<int, 0>) * 10 + __is_trivially_copyable(std::pair<int, int>)",
    ),
    (
        "__device__ int f$() { std::tuple<int, char> t = std::make_pair(1, 2); return std::get<char>(t) + (std::real(3.0) == 3) * 10; }",
        "f$()",
    ),
    (
        "#ifdef __CUDACC_RTC__\n__device__ int f$() { std::complex<float> z(1, 2); z *= z; z -= 2; z *= std::complex<double>(0, -2);\n\
         z /= 2; z = -std::conj(2.f * z + 1.f); return (z == std::complex<float>(-9, 10)) + (z != z + 1.f) + (std::imag(z) == 10); }\n\
         #else\n__device__ int f$() { return 3; }\n#endif",
        "f$()",
    ),
    (
        "__device__ int f$() { auto t = std::tuple_cat(std::make_tuple(1, 2.5), std::tuple<char>(3)); auto u = t; std::get<2>(u)++;\n\
         return std::get<0>(t) * 1000 + (std::get<1>(u) == 2.5) * 100 + (t < u) * 2 + (t == u) + std::tuple_size<decltype(t)>::value * 10; }",
        "f$()",
    ),
];

/// NVRTC 11 has no C++20.
const DESIGNATORS: Form =
    ("struct S$ { int a, b; }; __device__ int f$() { S$ s = {.b = 4}; return s.a * 10 + s.b; }", "f$()");

const HEADERS: &[&str] =
    &["endian.h", "unistd.h", "sys/time.h", "vector", "string", "math.h", "cuda.h", "cuda_fp16.h", "initializer_list"];
const OPTIONS: &[&[&str]] = &[
    &[],
    &["-Xcompiler", "-DFROM_OPTION"],
    &["-Xcompiler=-fopenmp,-O2,-DFROM_OPTION=3"],
    &["-DFROM_OPTION=3"],
    &["-std=c++17"],
    &["-DNDEBUG", "--default-stream=per-thread", "-Xcompiler=-fPIC,-Wall,-pthread"],
];

fn list(text: &'static str) -> Vec<&'static str> {
    text.split(';').map(str::trim).collect()
}

/// A file with the headers of the types and conditions above. Gives the forms that this NVRTC can have.
fn start(nvrtc: Option<&Nvrtc>) -> (Case, Vec<Form>, Vec<Form>) {
    let (mut case, mut typed, mut dialect) = (Case::default(), TYPED.to_vec(), DIALECT.to_vec());
    ["cstdint", "cfloat", "stddef.h", "sys/types.h"].iter().for_each(|header| case.include(header));
    let folders = nvrtc.map(Nvrtc::include_folders).unwrap_or_default();
    if folders.iter().any(|folder| folder.join("cuda/std/complex").is_file()) {
        ["complex", "tuple", "array", "utility", "limits", "type_traits", "cuda/std/complex"]
            .iter()
            .for_each(|it| case.include(it));
        typed.extend(LIBRARY_TYPED);
        dialect.extend(LIBRARY_VALUES);
    }
    dialect.extend(nvrtc.filter(|nvrtc| nvrtc.version().0 >= 12).map(|_| DESIGNATORS));
    (case, typed, dialect)
}

fn add_some(case: &mut Case, random: &mut Random, typed: &[Form], count: usize) {
    let (conditions, types) = (list(CONDITIONS), list(TYPES));
    for _ in 0..count {
        let joint = random.pick(&["&&", "||", "&& !", "!="]);
        let condition = format!("({}) {joint} ({})", random.pick(&conditions), random.pick(&conditions));
        case.add_choice(random.pick(CHOICES), &condition);
        case.add_typed(random.pick(typed), random.pick(&types), random.pick(&types));
    }
}

/// A file that must compile.
pub fn ordinary(random: &mut Random, nvrtc: &Nvrtc) -> Case {
    // The C++ library takes long to read.
    let (mut case, typed, dialect) = start(Some(nvrtc).filter(|_| random.below(3) == 0));
    (case.options, case.has_host_code) = (random.pick(OPTIONS).to_vec(), random.below(2) == 0);
    for _ in 0..random.below(4) {
        case.include(random.pick(HEADERS));
        let (declarations, value) = random.pick(&dialect);
        case.add(declarations, value);
    }
    add_some(&mut case, random, &typed, 40);
    if case.has_host_code {
        case.add_host_member(random.pick(HOST_MEMBERS));
    }
    case
}

pub fn with_every_form(nvrtc: &Nvrtc) -> Case {
    let (mut case, typed, dialect) = start(Some(nvrtc));
    list(CONDITIONS).iter().for_each(|condition| case.add_condition(condition));
    CHOICES.iter().for_each(|choice| case.add_choice(*choice, "defined(__GNUC__)"));
    dialect.iter().for_each(|(declarations, value)| case.add(declarations, value));
    for first in list(TYPES) {
        typed.iter().for_each(|form| case.add_typed(*form, first, "uint64_t"));
    }
    HOST_MEMBERS.iter().for_each(|member| case.add_host_member(member));
    case
}

/// The headers that only nvcc is given.
pub const ABSENT_HEADERS: &[(&str, &str)] = &[
    ("settings.h", "#define BITS 64\n#define _WIDE_\ntypedef unsigned char byte;\n"),
    ("cufft_settings.h", "#define BITS 64\n"),
    ("cudnn.h", "#define CUDNN_MAJOR 9\n"),
];

pub struct Hazard {
    header: &'static str,
    option: Option<&'static str>,
    /// A condition, to which some choice is added, or declarations with their value.
    form: Form,
    /// What an error must say.
    pub refusal: &'static str,
}

const fn unknown_name(header: &'static str, condition: &'static str) -> Hazard {
    Hazard { header, option: None, form: (condition, ""), refusal: "but that was left out" }
}

const fn under(option: &'static str, condition: &'static str) -> Hazard {
    Hazard { header: "math.h", option: Some(option), form: (condition, ""), refusal: "the host compiler's option" }
}

const fn left_out(declarations: &'static str, value: &'static str, refusal: &'static str) -> Hazard {
    Hazard { header: "settings.h", option: None, form: (declarations, value), refusal }
}

const MOVE_IT: &str = "straight_after_the_word_struct";
const AFTER_TEMPLATE: &str = "expected a \";\"";
const ASKED_FOR: &str = "asks whether it exists";
const INCOMPLETE: &str = "as an incomplete type";
const REPLACED: &str = "another would take its place";

pub const HAZARDS: &[Hazard] = &[
    unknown_name("settings.h", "BITS == 64"),
    unknown_name("settings.h", "defined(_WIDE_)"),
    unknown_name("cufft_settings.h", "BITS > 32"),
    unknown_name("cudnn.h", "CUDNN_MAJOR >= 8"),
    unknown_name("unistd.h", "_POSIX_VERSION > 0"),
    unknown_name("vector", "defined(_GLIBCXX_VECTOR)"),
    unknown_name("float.h", "defined(LDBL_MAX)"),
    Hazard { header: "math.h", option: None, form: ("__has_include(<unistd.h>)", ""), refusal: "which nvcc may find" },
    Hazard {
        header: "math.h",
        option: None,
        form: ("__has_cpp_attribute(gnu::pure)", ""),
        refusal: "attribute of gnu::",
    },
    under("-Xcompiler=-pthread", "defined(_REENTRANT)"),
    under("-Xcompiler=-fno-exceptions,-fno-rtti", "defined(__GXX_RTTI)"),
    under("-Xcompiler=-fstack-protector-all", "__SSP_ALL__ > 0"),
    under("-Xcompiler=-O2", "defined(__NO_INLINE__)"),
    left_out(
        "struct A { byte tag(); }; template <class T, class = void> struct Has { enum { n = 1 }; };\n\
         template <class T> struct Has<T, decltype((void)&T::tag)> { enum { n = 2 }; };",
        "Has<A>::n",
        ASKED_FOR,
    ),
    left_out(
        "struct A { void put(byte); }; template <class T> __device__ int f(T *, long) { return 1; }\n\
         template <class T> __device__ auto f(T *t, int) -> decltype(t->put(0), 0) { return 2; }",
        "f((A *)0, 0)",
        ASKED_FOR,
    ),
    left_out(
        "struct B { int a; char b; byte operator=(const B &); }; struct D : B { char c; };",
        "sizeof(D)",
        INCOMPLETE,
    ),
    left_out("struct B { int a; B(const B &, byte = 0); };", "__is_trivially_copyable(B) + sizeof(B)", INCOMPLETE),
    left_out(
        "#define FROM(T) B(T)\nstruct B { int a; char b; FROM(const byte &) {} }; struct D : B { char c; };",
        "sizeof(D)",
        INCOMPLETE,
    ),
    left_out(
        "#define NDEBUG\n#include <cooperative_groups.h>\n__device__ int f(int n) { assert(++n); return n; }",
        "f(1)",
        "include_assert_h",
    ),
    Hazard {
        header: "math.h",
        ..left_out("#define END __attribute__((packed));\nstruct P { char a; int b; } END", "sizeof(P)", MOVE_IT)
    },
    left_out("struct __align__(4) Q {}; __device__ struct P { char a; } alignas(16) p;", "sizeof(P)", "alignas"),
    left_out(
        "#define HEAD(name) struct name\ntypedef HEAD(P) { char a; int b; } __attribute__((packed)) *Q;",
        "sizeof(P)",
        MOVE_IT,
    ),
    left_out(
        "#define W$ BITS\n#if W$ == 64\nconst int n$ = 1;\n#else\nconst int n$ = 2;\n#endif",
        "n$",
        "might define",
    ),
    left_out(
        "template <class T> struct R { enum { n = 1 }; }; template <> struct R<byte> { enum { n = 2 }; };",
        "R<u_char>::n",
        REPLACED,
    ),
    left_out(
        "template <class T, class U> struct R { enum { n = 1 }; }; template <class T> struct R<T, byte> { enum { n = 2 }; };",
        "R<int, u_char>::n",
        REPLACED,
    ),
    left_out(
        "template <class T> struct R { enum { n = 1 }; };\n#define FOR(T) template <> struct R<T> { enum { n = 2 }; };\nFOR(byte)",
        "R<u_char>::n",
        REPLACED,
    ),
    left_out("template <class T> constexpr int v = 1; template <> constexpr int v<byte> = 2;", "v<u_char>", REPLACED),
    left_out(
        "constexpr int f(int) { return 1; } constexpr int f(byte) { return 2; } const int n = f(u_char());",
        "n",
        REPLACED,
    ),
    left_out(
        "enum { N = 1 }; namespace a { enum { N = BITS }; __device__ int f() { return N; } }",
        "a::f()",
        "left out",
    ),
    left_out("enum class E : byte { A };", "sizeof(E)", "\"E\" is undefined"),
    left_out(
        "template <class T> struct P { char a; T b; }\n#if 1\n__attribute__((packed))\n#endif\n;",
        "sizeof(P<int>)",
        AFTER_TEMPLATE,
    ),
    left_out("typedef struct { char a; }\n#if 1\n__align__(16)\n#endif\nP;", "sizeof(P)", MOVE_IT),
    left_out("struct P { char a; int b; }\n#if 1\n__attribute__((packed))\n#endif\nof_host;", "sizeof(P)", MOVE_IT),
    left_out(
        "#define PACK(type) type __attribute__((packed))\nPACK(template <class T> struct P { char a; T b; });",
        "sizeof(P<int>)",
        AFTER_TEMPLATE,
    ),
    left_out("struct V { __device__ void pow(); };", "sizeof(pow(1.f, 2))", "Write powf"),
    left_out("#if 0\n#define pow powf\n#endif", "sizeof(pow(1.f, 2))", "Write powf"),
    left_out("__device__ int f() { return ({ int n = sizeof __func__; n; }); }", "f()", "expected an expression"),
    left_out("struct [[gnu::packed]] P { char a; int b; };", "sizeof(P)", "gnu::packed"),
    left_out(
        "#define N 1\n#pragma push_macro(\"N\")\n#undef N\n#define N 2\n#pragma pop_macro(\"N\")",
        "N",
        "push_macro",
    ),
    left_out(
        "#define OR(x, y) ({ if (!(x)) y; 1; })\n__device__ int f() { return 5 + OR(0, return 2); }",
        "f()",
        "expected an expression",
    ),
];

pub fn with_hazard(random: &mut Random, hazard: &Hazard) -> Case {
    let (mut case, typed, _) = start(None);
    add_some(&mut case, random, &typed, 3);
    case.include(hazard.header);
    case.options.extend(hazard.option);
    case.has_host_code = hazard.header.ends_with("settings.h") || random.below(2) == 0;
    match hazard.form {
        (condition, "") => case.add_choice(random.pick(CHOICES), condition),
        (declarations, value) => case.add(declarations, value),
    }
    case
}
