//! What OpenCL platforms and the devices of every back end share: a table of properties.

use ferrogpu_properties::{Row, Table};

use super::Value;
use crate::Result;

pub trait Described {
    fn table(&self) -> &'static Table;

    /// Asks the driver for a row of [`Self::table`]. `Unsupported` means that it has no such property.
    fn read(&self, row: &Row) -> Result<Value>;

    /// Zero where the property is missing.
    fn number(&self, row: &Row) -> i64 {
        self.read(row).map_or(0, |value| value.number())
    }

    /// False where the property is missing.
    fn flag(&self, row: &Row) -> bool {
        self.number(row) != 0
    }

    /// Empty where the property is missing.
    fn numbers(&self, row: &Row) -> Vec<i64> {
        self.read(row).map(Value::into_numbers).unwrap_or_default()
    }

    /// Empty where the property is missing.
    fn text(&self, row: &Row) -> String {
        self.read(row).map(Value::into_text).unwrap_or_default()
    }
}
