//! The declarations in [`FOLDER`] and the rows of [`TABLE`] become Java's methods on arrays, Kotlin's extensions, and the
//! Rust that reads their arguments. The head of that folder's `mod.rs` says how.

mod declarations;
mod dispatch;
mod java;
mod kinds;
mod kotlin;

use std::path::Path;

use anyhow::Result;

/// Both lie below the repository root.
pub const TABLE: &str = "rust/array/src/graph/op.rs";
pub const FOLDER: &str = "rust/array/src/operations";

/// The Rust source of the functions that run an operation by its number.
pub fn dispatcher(root: &Path) -> Result<String> {
    Ok(dispatch::source(&declarations::read(root)?))
}

pub fn write_java(root: &Path, out: &Path) -> Result<()> {
    java(root)?
        .iter()
        .try_for_each(|(class, text)| crate::write(&out.join(format!("dev/ferrogpu/array/{class}.java")), text))
}

pub fn write_kotlin(root: &Path, out: &Path) -> Result<()> {
    kotlin::files(&declarations::read(root)?)
        .iter()
        .try_for_each(|(file, text)| crate::write(&out.join(format!("dev/ferrogpu/kotlin/{file}.kt")), text))
}

/// Each class with its source.
pub(crate) fn java(root: &Path) -> Result<Vec<(String, String)>> {
    Ok(java::classes(&declarations::read(root)?))
}

#[cfg(test)]
mod tests {
    use super::declarations::{Declarations, parse_rows};
    use super::*;

    fn declared(source: &str) -> Result<Declarations> {
        Declarations::parse(&[("shape".into(), vec![source.into()])], Vec::new())
    }

    fn all_java(declarations: &Declarations) -> String {
        java::classes(declarations).into_iter().map(|(_, text)| text).collect()
    }

    #[test]
    fn one_declaration_gives_the_java_methods_and_their_native_side() {
        let source = r#"impl Graph<'_> {
            /// Where `a < b`, */ rolled.
            #[doc(alias = "roll")]
            pub fn roll_by(&self, array: &Value, by_counts: &[i64], axis: Option<i32>) -> Result<Value> {}
            fn helper(&self, array: &Value) {}
        }"#;
        let declarations = declared(source).unwrap();
        let java = all_java(&declarations);
        assert!(java.contains("/** Where <code>a &lt; b</code>, *&#47; rolled. */"), "{java}");
        for parameters in
            ["long[] byCounts, int axis", "int[] byCounts, int axis", "long... byCounts", "int... byCounts"]
        {
            assert!(java.contains(&format!("GpuArray roll({parameters})")), "{parameters}");
        }
        assert!(java.contains("call(0, Words.flat(this, Words.list(byCounts), axis))"));
        assert!(dispatch::source(&declarations).contains("0 => operands.call(arrays, |arguments| arrays.roll_by("));
    }

    #[test]
    fn a_struct_becomes_a_record_and_an_enum_an_enum() {
        let source = "/// Both.\n pub struct Pair { /// One.\n pub first: Value, /// Two.\n pub second_one: Value }
            /// Sides.\n pub enum Side { /// Left.\n FarLeft }
            impl Arrays<'_> { /// Doc.\n pub fn pair(&self, side: Side) -> Result<Pair> {} }";
        let java = all_java(&declared(source).unwrap());
        assert!(
            java.contains("record Pair(GpuArray first, GpuArray secondOne)") && java.contains("FAR_LEFT"),
            "{java}"
        );
        assert!(java.contains("new Pair(results[0], results[1])") && java.contains("side.ordinal()"), "{java}");
    }

    #[test]
    fn a_documented_row_gives_a_method_for_an_array_and_one_for_a_number() {
        let table = "operations! { Copy \"copy\" 1 Same \"a\"; /// Sums.\n Add \"plus\" 2 Same \"a + b\" \"\"; }";
        let topics = [("elementwise".into(), Vec::new())];
        let java = all_java(&Declarations::parse(&topics, parse_rows(table).unwrap()).unwrap());
        assert!(java.contains("plus(GpuArray other)") && java.contains("plus(Number other)") && !java.contains("copy"));
    }

    fn all_kotlin(source: &str) -> String {
        kotlin::files(&declared(source).unwrap()).into_iter().map(|(_, text)| text.replace('`', "")).collect()
    }

    #[test]
    fn kotlin_gets_the_defaults_that_a_body_unwraps() {
        let kotlin = all_kotlin(
            "/// Sides.\n pub enum Side { /// Left.\n FarLeft }
            impl Graph<'_> { /// Doc.\n pub fn f(&self, a: &Value, axis: Option<i32>, side: Option<Side>) -> Result<Value> {
                let axis = axis.unwrap_or(-1);
                self.g(axis, side.unwrap_or(Side::FarLeft))
            } }",
        );
        let expected = "fun GpuArray.f(axis: Int = -1, side: Side = Side.FAR_LEFT): GpuArray = this.f(axis, side)";
        assert!(kotlin.contains(expected) && kotlin.matches("fun ").count() == 1, "{kotlin}");
    }

    #[test]
    fn a_parameter_whose_absence_may_mean_something_else_has_no_default() {
        for body in ["g(axis)", "g(axis.is_none(), axis.unwrap_or(0))", "g(axis.unwrap_or(a.rank()))"] {
            let kotlin = all_kotlin(&format!(
                "impl Graph<'_> {{ /// Doc.\n pub fn f(&self, a: &Value, axis: Option<i32>) {{ {body} }} }}"
            ));
            assert!(kotlin.contains("fun GpuArray.f(axis: Int): "), "{kotlin}");
        }
    }

    #[test]
    fn kotlin_takes_one_axis_for_axes_and_an_int_for_a_long() {
        let kotlin = all_kotlin("impl Graph<'_> { /// Doc.\n pub fn f(&self, a: &Value, n: i64, axes: &[i32]) {} }");
        for expected in [
            "f(n: Long, axes: List<Int> = emptyList()): GpuArray = this.f(n, *axes.toIntArray())",
            "f(n: Int, axis: Int): GpuArray = this.f(n.toLong(), *intArrayOf(axis))",
        ] {
            assert!(kotlin.contains(expected), "{kotlin}");
        }
    }

    #[test]
    fn what_cannot_cross_is_named() {
        let error = declared("impl Arrays<'_> { /// Doc.\n pub fn f(&self, a: &Value, b: u8) {} }").err().unwrap();
        assert_eq!(format!("{error:#}"), "in fn f of shape: u8 can't cross");
    }
}
