//! Whether a CUDA module has variables. One that has none can be loaded once for many programs.

use object::{Object, ObjectSection};

/// False only for a cubin or PTX that surely declares no variable in global or constant memory.
pub fn may_have_variables(image: &[u8]) -> bool {
    if let Ok(cubin) = object::File::parse(image) {
        // The other constant banks hold arguments and the compiler's own tables.
        let holds_variables = |name: &str| name.starts_with(".nv.global") || name.starts_with(".nv.constant3");
        return cubin.sections().any(|section| section.name().map_or(true, holds_variables));
    }
    // In an instruction, a state space is part of a longer word, such as `ld.global.f32`.
    let declares = |ptx: &str| {
        ptx.split(|letter: char| letter.is_whitespace() || ";{}".contains(letter))
            .any(|word| word.starts_with(".global") || word.starts_with(".const") || word.starts_with(".tex"))
    };
    std::str::from_utf8(image).map_or(true, declares)
}

#[cfg(test)]
mod tests {
    use super::may_have_variables;

    #[test]
    fn only_a_declaration_counts() {
        assert!(!may_have_variables(b".entry k() { cvta.to.global.u64 %rd2, %rd1; ld.global.f32 %f1, [%rd2]; }"));
        assert!(may_have_variables(b".version 8.0\n.visible .global .align 4 .u32 counter;"));
        assert!(may_have_variables(b".entry k() { ret; }.const .b8 table[8];"));
        assert!(may_have_variables(b"\x50\xed\x55\xba"));
    }
}
