//! Writes a constant class with its `stringFor`.

use std::collections::HashSet;

use super::{Class, join};

pub struct Constants {
    pub class: &'static str,
    pub meaning: Meaning,
    pub values: &'static [(&'static str, i32)],
}

pub enum Meaning {
    OneOf,
    Flags,
}

pub fn fields(values: &[(&str, i32)]) -> String {
    join(values, "", |(name, value)| {
        format!("  /** CUDA's {{@code {name}}}. */\n  public static final int {name} = {value};\n")
    })
}

impl Constants {
    pub(super) fn class(&self) -> Class {
        let name = self.class;
        let mut seen = HashSet::new();
        let named = self.values.iter().filter(|(_, value)| seen.insert(*value));
        let invalid = format!("\"INVALID {name}: \" + n");
        let body = match self.meaning {
            Meaning::OneOf => {
                let cases = join(named, "", |(name, _)| format!("      case {name} -> \"{name}\";\n"));
                format!("    return switch (n) {{\n{cases}      default -> {invalid};\n    }};\n")
            }
            Meaning::Flags => {
                let tests = join(named, "", |(name, value)| match value {
                    0 => format!("    if (n == 0) return \"{name}\";\n"),
                    _ => format!("    if ((n & {name}) == {name}) names += \"{name} \";\n"),
                });
                format!("    String names = \"\";\n{tests}    return names.isEmpty() ? {invalid} : names;\n")
            }
        };
        let text = format!(
            "/** The values of CUDA's {{@code {name}}}. */\npublic class {name} {{\n{}\n  private {name}() {{}}\n\n  \
             /** Returns the name of the value {{@code n}}, or a text that starts with \"INVALID\". */\n  \
             public static String stringFor(int n) {{\n{body}  }}\n}}\n",
            fields(self.values)
        );
        Class { name, text }
    }
}
