//! Writes each row's JNI export and `native` method. Pointers and handles cross as `long`.

use std::path::Path;

use anyhow::{Context, Result};

use super::join;
use super::rows::{self, Param, Passing, Row};

/// A Java primitive.
#[derive(Clone, Copy, PartialEq)]
pub struct Primitive {
    pub java: &'static str,
    /// As in `Frame.getInt`.
    pub title: &'static str,
    pub bytes: usize,
}

pub const BYTE: Primitive = Primitive { java: "byte", title: "Byte", bytes: 1 };
pub const SHORT: Primitive = Primitive { java: "short", title: "Short", bytes: 2 };
pub const INT: Primitive = Primitive { java: "int", title: "Int", bytes: 4 };
pub const LONG: Primitive = Primitive { java: "long", title: "Long", bytes: 8 };
pub const FLOAT: Primitive = Primitive { java: "float", title: "Float", bytes: 4 };

/// The Java type of a number in the table.
pub fn number(rust: &str) -> Option<Primitive> {
    match rust {
        "u8" | "c_char" => Some(BYTE),
        "u16" => Some(SHORT),
        "i32" | "u32" => Some(INT),
        "u64" | "usize" => Some(LONG),
        "f32" => Some(FLOAT),
        _ => None,
    }
}

/// The primitive that holds a number or handle.
pub fn stored_as(rust: &str) -> Primitive {
    number(rust).unwrap_or(if rust == "CUdevice" { INT } else { LONG })
}

impl Row {
    /// The only result, if it has 32 bits: it then returns in the high half of a `long` whose low half is the code,
    /// which spares the most frequent queries a frame.
    pub fn packed(&self) -> Option<&Param> {
        let mut results = self.params.iter().filter(|param| param.passing == Passing::Out);
        let only = results.next().filter(|_| results.next().is_none())?;
        (stored_as(&only.base).bytes == 4 && !only.notes.has("len") && !only.notes.has("in_out")).then_some(only)
    }

    pub fn is_packed(&self, param: &Param) -> bool {
        self.packed().is_some_and(|packed| packed.name == param.name)
    }

    fn crossing(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.params.iter().filter(|param| !self.is_packed(param)).map(|param| {
            let primitive = if param.passing == Passing::Value { stored_as(&param.base) } else { LONG };
            (param.name.as_str(), primitive.java)
        })
    }

    fn returns(&self) -> &'static str {
        if self.packed().is_some() { "long" } else { "int" }
    }

    fn export(&self) -> String {
        let params = join(self.crossing(), "", |(name, java)| format!(", {name}: j{java}"));
        let arguments = join(&self.params, ", ", |param| {
            let name = &param.name;
            match (param.passing, param.base.as_str()) {
                _ if self.is_packed(param) => "(&raw mut value).cast()".to_owned(),
                (Passing::Value, "CUhostFn" | "CUstreamCallback" | "CUoccupancyB2DSize") => {
                    format!("std::mem::transmute({name})")
                }
                (Passing::Value, "CUipcEventHandle" | "CUipcMemHandle") => {
                    format!("std::ptr::read({name} as *const _)")
                }
                _ => format!("{name} as _"),
            }
        });
        let mut call = format!("crate::jcuda::code(|driver| driver.{}({arguments}))", self.name);
        if self.notes.has("ends_context") {
            call = format!("ferrogpu_jcuda::copies::ending_context(|| {call})");
        }
        let body = match self.packed() {
            Some(_) => {
                format!("let mut value = 0u32; let code = {call}; Ok((value as i64) << 32 | code as u32 as i64)")
            }
            None => format!("Ok({call})"),
        };
        format!(
            "#[unsafe(no_mangle)]\nunsafe extern \"system\" fn Java_dev_ferrogpu_internal_DriverNatives_{}\
             (env: *mut JNIEnv, _: jclass{params}) -> j{} {{\n    unsafe {{ boundary(env, |_| {{ {body} }}) }}\n}}\n",
            self.name.replace('_', "_1"),
            self.returns(),
        )
    }
}

/// The Rust source of all exports.
pub fn exports(root: &Path) -> Result<String> {
    Ok(join(&rows::read(root).context("reading the CUDA function table")?, "", Row::export))
}

pub fn java(rows: &[Row]) -> String {
    let methods = join(rows, "", |row| {
        let params = join(row.crossing(), ", ", |(name, java)| format!("{java} {name}"));
        format!("  public static native {} {}({params});\n", row.returns(), row.name)
    });
    format!(
        "package dev.ferrogpu.internal;\n\n/** Generated from {}. */\npublic final class DriverNatives {{\n  \
         private DriverNatives() {{}}\n  static {{ NativeLibrary.load(); }}\n{methods}}}\n",
        rows::FOLDER
    )
}
