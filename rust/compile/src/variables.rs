//! Whether a CUDA module has variables. One that has none can be loaded once for many programs.

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

/// String literals and the math library's tables, which nothing writes.
fn is_the_compilers_own(name: &str) -> bool {
    name.starts_with("$str") || name.starts_with("__cudart_") || name.starts_with("__unnamed_")
}

/// False only for a cubin or PTX that surely declares no variable in global or constant memory.
pub fn may_have_variables(image: &[u8]) -> bool {
    if let Ok(cubin) = object::File::parse(image) {
        // The other constant banks hold arguments and addresses.
        let holds_variables = |name: &str| name.starts_with(".nv.global") || name.starts_with(".nv.constant3");
        return cubin.symbols().filter(|symbol| symbol.kind() != SymbolKind::Section).any(|symbol| {
            let section = symbol.section_index().and_then(|index| cubin.section_by_index(index).ok());
            section.is_some_and(|it| it.name().map_or(true, holds_variables))
                && !symbol.name().is_ok_and(is_the_compilers_own)
        });
    }
    let Ok(ptx) = std::str::from_utf8(image) else { return true };
    // In an instruction, a state space is part of a longer word, such as `ld.global.f32`.
    let mut words = ptx.split(|letter: char| letter.is_whitespace() || ";{}".contains(letter));
    while words.any(|word| [".global", ".const", ".tex"].iter().any(|space| word.starts_with(space))) {
        let name =
            words.find(|word| !word.is_empty() && !word.starts_with(|it: char| it == '.' || it.is_ascii_digit()));
        if !name.is_some_and(is_the_compilers_own) {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::may_have_variables;

    #[test]
    fn only_a_declaration_of_the_users_counts() {
        assert!(!may_have_variables(b".entry k() { cvta.to.global.u64 %rd2, %rd1; ld.global.f32 %f1, [%rd2]; }"));
        assert!(!may_have_variables(
            b".global .align 1 .b8 $str[2] = {65, 0};\n.global .align 4 .b8 __cudart_i2opi_f[24];"
        ));
        assert!(may_have_variables(b".global .align 1 .b8 $str[2];\n.visible .global .align 4 .u32 counter;"));
        assert!(may_have_variables(b".entry k() { ret; }.const .b8 table[8];"));
        assert!(may_have_variables(b"\x50\xed\x55\xba"));
    }
}
