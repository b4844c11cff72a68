//! The headers of the C++ library that device code uses, made from the toolkit's libcu++.

use std::collections::HashSet;
use std::path::PathBuf;

use super::headers::own_texts;
use crate::nvrtc::Job;
use crate::scan;

/// Traits that have a `_v` form, and those that have a `_t` form.
const VALUE_TRAITS: &str = "\
    alignment_of extent is_abstract is_arithmetic is_array is_assignable is_base_of is_class is_compound is_const \
    is_constructible is_convertible is_copy_assignable is_copy_constructible is_default_constructible is_destructible \
    is_empty is_enum is_floating_point is_function is_fundamental is_integral is_lvalue_reference is_member_pointer \
    is_move_assignable is_move_constructible is_nothrow_constructible is_nothrow_copy_constructible \
    is_nothrow_move_constructible is_object is_pod is_pointer is_polymorphic is_reference is_rvalue_reference is_same \
    is_scalar is_signed is_standard_layout is_trivial is_trivially_constructible is_trivially_copy_assignable \
    is_trivially_copy_constructible is_trivially_copyable is_trivially_destructible is_union is_unsigned is_void \
    is_volatile rank";
const TYPE_TRAITS: &str = "\
    add_const add_cv add_lvalue_reference add_pointer add_rvalue_reference add_volatile aligned_storage common_type \
    conditional decay enable_if make_signed make_unsigned remove_all_extents remove_const remove_cv remove_extent \
    remove_pointer remove_reference remove_volatile underlying_type";

/// Each header, with its names in C++11 and those that came by C++17.
const HEADERS: &[(&str, &str, &str)] = &[
    (
        "type_traits",
        "integral_constant true_type false_type",
        "bool_constant conjunction disjunction negation void_t invoke_result invoke_result_t",
    ),
    ("limits", "numeric_limits float_round_style float_denorm_style", ""),
    (
        "utility",
        "pair make_pair swap declval get",
        "exchange integer_sequence index_sequence make_integer_sequence make_index_sequence index_sequence_for",
    ),
    ("tuple", "tuple make_tuple tie forward_as_tuple tuple_cat get", "apply"),
    ("array", "array get", ""),
    ("complex", "complex real imag conj norm arg polar", ""),
    (
        "functional",
        "plus minus multiplies divides modulus negate equal_to not_equal_to less less_equal greater greater_equal \
         logical_and logical_or logical_not bit_and bit_or bit_xor",
        "",
    ),
    (
        "iterator",
        "iterator_traits input_iterator_tag output_iterator_tag forward_iterator_tag bidirectional_iterator_tag \
         random_access_iterator_tag",
        "",
    ),
];

/// Headers whose text is ours. NVRTC can't read the host part of the last two.
const ALGORITHM: &str = "algorithm";
const CUFFT: &str = "cufft.h";
const EXTREMA: &str = "thrust/extrema.h";
const CUB: &str = "cub/cub.cuh";

/// The beginnings of the names of Thrust's headers for device code.
const THRUST: &str = "complex.h functional.h iterator/ pair.h random swap.h tuple.h";
/// What those headers take for granted, and the host's headers that they include but can do without.
pub const THRUST_USES: &[&str] = &["stddef.h", "type_traits", "limits", "utility", "tuple", "iterator", "iosfwd"];
pub const THRUST_NAMES: &[&str] = &["iosfwd", "iostream", "istream", "ostream", "sstream", "memory", "new", "string"];

/// CUB is built on Thrust.
pub fn uses_thrust(job: &Job) -> bool {
    let is_for_device = |name: &str| THRUST.split(' ').any(|start| name.starts_with(start));
    own_texts(job).any(|text| text.contains(CUB) || text.split("thrust/").skip(1).any(is_for_device))
}

/// The words after `std::`, and after `using namespace std` also those that are called or given arguments.
fn names_in_std(job: &Job) -> HashSet<String> {
    let masked = String::from_iter(own_texts(job).map(|text| scan::mask(text) + "\n"));
    let words: Vec<_> = scan::tokens(&masked).collect();
    let is_open = words.windows(3).any(|window| window == ["using", "namespace", "std"]);
    let names = words.windows(4).filter_map(|window| match *window {
        ["std", ":", ":", name] => Some(name),
        [_, before, name, "<" | "("] if is_open && before != "." => Some(name),
        _ => None,
    });
    names.map(String::from).collect()
}

pub fn has_header(name: &str) -> bool {
    [ALGORITHM, CUFFT].contains(&name) || HEADERS.iter().any(|header| header.0 == name)
}

/// The header that declares `std::name`.
pub fn header_of(name: &str) -> Option<&'static str> {
    if matches!(name, "min" | "max" | "clamp") {
        return Some(ALGORITHM);
    }
    HEADERS.iter().find(|header| names(header).iter().flatten().any(|known| known == name)).map(|header| header.0)
}

/// Each header that can be had with the toolkit's include `folders`, and its text.
///
/// Those of libcu++ take long to read, and most files include them for the host alone. So each is
/// given only if the job seems to use one of its names.
pub fn headers(job: &Job, folders: &[PathBuf]) -> Vec<(&'static str, String)> {
    let find = |name: &str| folders.iter().map(|folder| folder.join(name)).find(|file| file.is_file());
    let (used, needs_all) = (names_in_std(job), uses_thrust(job));
    let wanted =
        HEADERS.iter().filter(|header| needs_all || names(header).iter().flatten().any(|name| used.contains(name)));
    let installed = wanted.filter(|header| find(&format!("cuda/std/{}", header.0)).is_some());
    let mut headers: Vec<_> = installed.map(|header| (header.0, text(header))).collect();
    headers.push((ALGORITHM, include_str!("headers/algorithm.h").into()));
    if find(CUFFT).is_none() && find("cuComplex.h").is_some() {
        headers.push((CUFFT, include_str!("headers/cufft.h").into()));
    }
    headers.extend(find(EXTREMA).map(|_| (EXTREMA, include_str!("headers/extrema.h").into())));
    let cub = find(CUB).and_then(|file| std::fs::read_to_string(file).ok());
    headers.extend(cub.map(|text| (CUB, device_part_of_cub(&text))));
    headers.iter_mut().for_each(|header| header.1.insert_str(0, "#pragma once\n"));
    headers
}

fn names(&(header, old, new): &(&str, &str, &str)) -> [Vec<String>; 2] {
    let [mut old, mut new] = [old, new].map(|list| list.split_whitespace().map(String::from).collect::<Vec<_>>());
    if header == "type_traits" {
        for (traits, suffix) in [(VALUE_TRAITS, "_v"), (TYPE_TRAITS, "_t")] {
            old.extend(traits.split_whitespace().map(String::from));
            new.extend(traits.split_whitespace().map(|name| format!("{name}{suffix}")));
        }
    }
    [old, new]
}

/// libcu++ defines the macros of the C headers again, with the same values in other words.
pub const QUIET: &str = "#pragma nv_diag_suppress 47\n";

/// Names are brought in one by one, since all of `cuda::std` would make `using namespace std` ambiguous.
fn text(header: &(&str, &str, &str)) -> String {
    match header.0 {
        "complex" => return format!("{QUIET}{}{}", include_str!("headers/complex.h"), complex_functions()),
        "tuple" => return format!("{QUIET}{}", include_str!("headers/tuple.h")),
        _ => {}
    }
    let (own_names, own_text): (&[&str], _) = match header.0 {
        "utility" => (&["pair", "make_pair"], include_str!("headers/pair.h")),
        "array" => (&["array"], include_str!("headers/array.h")),
        _ => (&[], ""),
    };
    let [old, new] = names(header).map(|names| {
        let borrowed = names.iter().filter(|name| !own_names.contains(&name.as_str()));
        String::from_iter(borrowed.map(|name| format!("using ::cuda::std::{name};\n")))
    });
    format!(
        "{QUIET}#include <cuda/std/{}>\nnamespace std {{\n{old}#if __cplusplus >= 201703L\n{new}#endif\n}}\n{own_text}",
        header.0
    )
}

/// The functions of `std::complex` that hand their work to libcu++. No macro may write them, because of the fault that
/// `declarations::breaks_debugging` describes.
fn complex_functions() -> String {
    let to_complex = "conj proj exp log log10 sqrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh";
    let mut text = String::from("namespace std {\n");
    let mut add = |result: &str, name: &str, parameters: &str, value: String| {
        text += &format!("template <class T> __device__ {result} {name}({parameters}) {{ return {value}; }}\n");
    };
    for (result, names) in [("T", "real imag abs arg norm"), ("complex<T>", to_complex)] {
        for name in names.split(' ') {
            add(result, name, "const complex<T> &z", format!("::cuda::std::{name}(ferrogpu_twin(z))"));
        }
    }
    let [whole, part] = [("const complex<T> &", "ferrogpu_twin"), ("const T &", "")];
    for (result, signs) in [("complex<T>", "+ - * /"), ("bool", "== !=")] {
        for sign in signs.split(' ') {
            for (left, right) in [(whole, whole), (whole, part), (part, whole)] {
                let parameters = format!("{}a, {}b", left.0, right.0);
                add(result, &format!("operator{sign}"), &parameters, format!("{}(a) {sign} {}(b)", left.1, right.1));
            }
        }
    }
    text + "}\n"
}

fn device_part_of_cub(umbrella: &str) -> String {
    let parts = ["<cub/config", "<cub/block/", "<cub/warp/", "<cub/thread/", "<cub/util_ptx", "<cub/util_type"];
    let includes =
        umbrella.lines().filter(|line| line.starts_with("#include") && parts.iter().any(|part| line.contains(part)));
    includes.flat_map(|line| [line, "\n"]).collect()
}
