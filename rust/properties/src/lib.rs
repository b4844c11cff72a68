//! Every device property that ferrogpu knows, one row each.
//!
//! `ferrogpu-devices` reads and words a property from its row, and `ferrogpu-bindgen` writes its Java
//! accessor from the same row. The crate is apart so that the generator needs no GPU code.

pub mod cuda;
pub mod hip;
pub mod opencl_device;
pub mod opencl_platform;
mod row;

pub use row::{Kind, Row, Table, Unit};

/// Declares a module's `TABLE`, and a constant for each row:
/// `NAME = id, kind, "label", option(..), ..;`, where each option is a method of [`Row`].
macro_rules! table {
    (prefix $prefix:expr; $($section:literal {
        $($name:ident = $id:literal, $kind:ident, $label:literal $(, $option:ident($($argument:expr),*))*;)*
    })*) => {
        $($(
            #[doc = $label]
            pub const $name: $crate::Row =
                $crate::Row::new(stringify!($name), $id, $crate::Kind::$kind, $section, $label)
                    $(.$option($($argument),*))*;
        )*)*

        /// All rows, in the order of the report.
        pub static TABLE: $crate::Table = $crate::Table { prefix: $prefix, rows: &[$($($name,)*)*] };
    };
}
use table;

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_table_repeats_an_id_a_label_or_an_accessor() {
        for table in [&cuda::TABLE, &hip::TABLE, &opencl_device::TABLE, &opencl_platform::TABLE] {
            let mut seen = HashSet::new();
            for row in table.rows {
                for name in [row.id.to_string(), row.label.to_owned(), row.accessor()] {
                    assert!(seen.insert(name.clone()), "{} repeats {name}", row.name);
                }
            }
        }
    }

    #[test]
    fn names_follow_from_the_constant() {
        let row = opencl_device::IMAGE2D_MAX_WIDTH;
        assert_eq!(row.accessor(), "image2DMaxWidth");
        assert_eq!(opencl_device::TABLE.key(&row), "CL_DEVICE_IMAGE2D_MAX_WIDTH");
        assert_eq!(hip::TABLE.key(&hip::L2_CACHE_SIZE), "l2CacheSize");
    }
}
