//! The public enums, structs and constants of `rust/jni/src/formats.rs` become Java's `dev.ferrogpu.internal.Wire`, and
//! the Rust that reads what Java wrote with it.

use std::path::Path;

use anyhow::{Context, Result, bail};
use heck::{ToLowerCamelCase, ToShoutySnakeCase};

use crate::natives::{compact, list};

/// The file of declarations, below the repository root.
pub const FILE: &str = "rust/jni/src/formats.rs";

/// Enums of the public API. Rust has readers of its own for them, and Java gets their numbers.
pub const API_ENUMS: [(&str, &str); 5] = [
    ("rust/device/src/imaging/format.rs", "ChannelType"),
    ("rust/device/src/imaging/sampler.rs", "AddressMode"),
    ("rust/device/src/imaging/sampler.rs", "Filter"),
    ("rust/device/src/imaging/shape.rs", "ImageKind"),
    ("rust/engine/src/profile/mod.rs", "ActivityKind"),
];

enum Format {
    Constant {
        name: String,
        value: String,
    },
    Enum {
        name: String,
        variants: Vec<String>,
    },
    /// Each field has a name and a type.
    Struct {
        name: String,
        fields: Vec<(String, String)>,
    },
}

/// The Rust source of the readers.
pub fn readers(root: &Path) -> Result<String> {
    Ok(parse(&read(root, FILE)?)?.iter().map(Format::reader).collect())
}

/// The members of the class `Wire`.
pub(crate) fn java(root: &Path) -> Result<String> {
    let mut formats = parse(&read(root, FILE)?).with_context(|| format!("in {FILE}"))?;
    for (file, name) in API_ENUMS {
        let found = read(root, file)?.items.into_iter().find_map(|item| match item {
            syn::Item::Enum(item) if item.ident == name => Some(item),
            _ => None,
        });
        formats.push(Format::of_enum(&found.with_context(|| format!("{file} has no enum {name}"))?)?);
    }
    Ok(formats.iter().map(Format::java).collect())
}

fn read(root: &Path, file: &str) -> Result<syn::File> {
    Ok(syn::parse_file(&std::fs::read_to_string(root.join(file)).with_context(|| format!("reading {file}"))?)?)
}

fn parse(file: &syn::File) -> Result<Vec<Format>> {
    let is_enum = |name: &str| file.items.iter().any(|item| matches!(item, syn::Item::Enum(it) if it.ident == name));
    let mut formats = Vec::new();
    for item in &file.items {
        match item {
            syn::Item::Const(item) => {
                formats.push(Format::Constant { name: item.ident.to_string(), value: compact(&item.expr) });
            }
            syn::Item::Enum(item) => formats.push(Format::of_enum(item)?),
            syn::Item::Struct(item) => {
                let fields: Vec<_> = item.fields.iter().map(|it| (compact(&it.ident), compact(&it.ty))).collect();
                let fits = |rust: &str| rust == "i64" || rust == "usize" || is_enum(rust);
                if let Some((field, rust)) = fields.iter().find(|(_, rust)| !fits(rust)) {
                    bail!("{}.{field} is a {rust}, which can't cross as a word", item.ident);
                }
                formats.push(Format::Struct { name: item.ident.to_string(), fields });
            }
            _ => {}
        }
    }
    Ok(formats)
}

impl Format {
    fn of_enum(item: &syn::ItemEnum) -> Result<Self> {
        if let Some(variant) = item.variants.iter().find(|it| !it.fields.is_empty() || it.discriminant.is_some()) {
            bail!("{}::{} has a value, but an enum crosses as the place of its variant", item.ident, variant.ident);
        }
        let variants = item.variants.iter().map(|variant| variant.ident.to_string()).collect();
        Ok(Self::Enum { name: item.ident.to_string(), variants })
    }

    fn reader(&self) -> String {
        match self {
            Self::Constant { .. } => String::new(),
            Self::Enum { name, variants } => {
                let arms: String =
                    variants.iter().zip(0..).map(|(it, code)| format!("{code} => Ok(Self::{it}), ")).collect();
                format!(
                    "impl {name} {{\n    #[inline]\n    #[allow(dead_code)]\n    pub fn from_code(code: i64) -> Result<Self> {{\n        \
                     match code {{ {arms}_ => Err(garbled()) }}\n    }}\n}}\n"
                )
            }
            Self::Struct { name, fields } => {
                let names = list(fields, |(field, _)| field.clone());
                let values = list(fields, |(field, rust)| match rust.as_str() {
                    "i64" => field.clone(),
                    "usize" => format!("{field}: size({field})?"),
                    _ => format!("{field}: {rust}::from_code({field})?"),
                });
                format!(
                    "impl {name} {{\n    #[allow(dead_code)]\n    pub const WORDS: usize = {};\n    #[inline]\n    \
                     pub fn from_words(words: &[i64]) -> Result<Self> {{\n        \
                     let &[{names}] = words else {{ return Err(garbled()) }};\n        Ok(Self {{ {values} }})\n    }}\n}}\n",
                    fields.len()
                )
            }
        }
    }

    fn java(&self) -> String {
        let class = |name: &str, members: Vec<&String>, rest: &str| {
            let constant = |(it, place): (&String, usize)| {
                format!("    public static final int {} = {place};\n", it.to_shouty_snake_case())
            };
            let constants: String = members.into_iter().zip(0..).map(constant).collect();
            format!("  public static final class {name} {{\n    private {name}() {{}}\n{constants}{rest}  }}\n")
        };
        match self {
            Self::Constant { name, value } => format!("  public static final int {name} = {value};\n"),
            Self::Enum { name, variants } => class(name, variants.iter().collect(), ""),
            Self::Struct { name, fields } => {
                let names =
                    |prefix: &str| list(fields, |(field, _)| format!("{prefix}{}", field.to_lower_camel_case()));
                let (params, words) = (names("long "), names(""));
                let pack = format!(
                    "    public static final int WORDS = {};\n    \
                     public static long[] pack({params}) {{\n      return new long[] {{{words}}};\n    }}\n",
                    fields.len()
                );
                class(name, fields.iter().map(|(field, _)| field).collect(), &pack)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn formats(source: &str) -> Result<Vec<Format>> {
        parse(&syn::parse_file(source)?)
    }

    #[test]
    fn one_declaration_gives_the_java_writer_and_the_rust_reader() {
        let formats =
            formats("pub enum Fuel { Petrol, HeavyOil } pub struct Tank { fuel: Fuel, in_use: usize }").unwrap();
        assert!(formats[0].java().contains("int HEAVY_OIL = 1;"));
        assert!(formats[0].reader().contains("1 => Ok(Self::HeavyOil)"));
        assert!(formats[1].java().contains("pack(long fuel, long inUse)"));
        assert!(formats[1].reader().contains("fuel: Fuel::from_code(fuel)?, in_use: size(in_use)?"));
    }

    #[test]
    fn what_cannot_cross_is_named() {
        let error = |source| formats(source).err().unwrap().to_string();
        assert_eq!(error("pub struct Tank { level: f64 }"), "Tank.level is a f64, which can't cross as a word");
        assert!(error("pub enum Fuel { Petrol = 95 }").starts_with("Fuel::Petrol has a value"));
    }
}
