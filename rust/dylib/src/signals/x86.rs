//! Resumes a PoCL kernel after a division that trapped. Only x86 traps them.
//!
//! PoCL's own handler does this too, but recent ones refuse a kernel that runs on the caller's
//! thread, and it misjudges the length of some instructions.

use std::ffi::c_void;

/// Steps over the faulting instruction if it is a division in a kernel, and says whether it did.
///
/// # Safety
/// `context` must be that of a SIGFPE which the processor raised on this thread.
pub unsafe fn resume_kernel(context: *mut c_void) -> bool {
    // SAFETY: the instruction was just fetched, and only its own bytes are read.
    unsafe {
        let counter = &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs[libc::REG_RIP as usize];
        let code = *counter as *const u8;
        let in_kernel = super::kernels::contain(code as usize);
        let length = if in_kernel { division_length(|offset| *code.add(offset)) } else { None };
        *counter += length.unwrap_or(0) as i64;
        length.is_some()
    }
}

/// The length of a `div` or `idiv` instruction, given its bytes by offset.
fn division_length(byte: impl Fn(usize) -> u8) -> Option<usize> {
    let is_prefix = |byte| matches!(byte, 0x26 | 0x2e | 0x36 | 0x3e | 0x40..=0x4f | 0x64..=0x67);
    let opcode =
        (0..14).find(|&offset| !is_prefix(byte(offset))).filter(|&offset| matches!(byte(offset), 0xf6 | 0xf7))?;
    let operand = byte(opcode + 1);
    let (mode, operation, register) = (operand >> 6, (operand >> 3) & 7, operand & 7);
    let indexed = mode != 3 && register == 4;
    let base = if indexed { byte(opcode + 2) & 7 } else { register };
    let displacement = match (mode, base) {
        (0, 5) | (2, _) => 4,
        (1, _) => 1,
        _ => 0,
    };
    (operation >= 6).then_some(opcode + 2 + usize::from(indexed) + displacement)
}

#[cfg(test)]
mod tests {
    use super::division_length;

    #[test]
    fn each_form_of_operand_is_measured() {
        let divisions: [&[u8]; 10] = [
            b"\xf7\xf9",                     // idiv %ecx
            b"\x49\xf7\xf4",                 // div %r12
            b"\x66\x41\xf7\xfd",             // idiv %r13w
            b"\xf6\x37",                     // divb (%rdi)
            b"\x41\xf7\x7d\x00",             // idivl 0(%r13)
            b"\xf7\xbd\x00\x01\x00\x00",     // idivl 256(%rbp)
            b"\xf7\x3d\x10\x00\x00\x00",     // idivl 16(%rip)
            b"\xf7\x3c\x8f",                 // idivl (%rdi,%rcx,4)
            b"\xf7\x7c\x24\x08",             // idivl 8(%rsp)
            b"\xf7\x3c\x8d\x10\x00\x00\x00", // idivl 16(,%rcx,4)
        ];
        for code in divisions {
            assert_eq!(division_length(|offset| code[offset]), Some(code.len()), "{code:x?}");
        }
        // neg %ecx, and nop
        for code in [&b"\xf7\xd9"[..], b"\x90"] {
            assert_eq!(division_length(|offset| code[offset]), None);
        }
    }
}
