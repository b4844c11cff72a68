//! What the loader asks the library itself.

pub fn version() -> String {
    crate::exports::VERSION.to_owned()
}
