//! Writes a handle class.

use super::declared::handles::HANDLES;
use super::{Class, package_of};

pub struct Handle {
    pub class: &'static str,
    pub what: &'static str,
    pub made_from: Option<&'static str>,
}

/// Whether Java holds this type of the table in a `NativePointerObject`.
pub fn is_handle(rust: &str) -> bool {
    rust == "CUdeviceptr" || rust == "Pointer" || HANDLES.iter().any(|handle| handle.class == rust)
}

impl Handle {
    pub(super) fn class(&self) -> Class {
        let Self { class: name, what, .. } = *self;
        let conversion = self.made_from.map_or(String::new(), |other| {
            format!(
                "  /** Makes a handle to the same object as {{@code other}}. */\n  \
                 public {name}({}.{other} other) {{\n    super(other);\n  }}\n\n",
                package_of(other)
            )
        });
        let text = format!(
            "/** A handle to {what}. */\npublic class {name} extends NativePointerObject {{\n  \
             /** Makes a null handle, for a call to fill in. */\n  public {name}() {{}}\n\n{conversion}  \
             @Override\n  public String toString() {{\n    \
             return \"{name}[nativePointer=0x\" + Long.toHexString(getNativePointer()) + \"]\";\n  }}\n}}\n"
        );
        Class { name, text }
    }
}
