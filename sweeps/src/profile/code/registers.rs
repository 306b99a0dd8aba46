//! The few registers that unwinding needs. All that depends on the processor is here.

use framehop::UnwindRegsNative;

#[derive(Clone, Copy)]
pub struct Registers {
    pub program_counter: u64,
    pub stack_pointer: u64,
    pub for_unwinding: UnwindRegsNative,
}

#[cfg(target_arch = "x86_64")]
impl Registers {
    /// bp, sp and ip, as `asm/perf_regs.h` numbers them.
    pub const PERF_MASK: u64 = 1 << 6 | 1 << 7 | 1 << 8;

    /// From those of [`Self::PERF_MASK`], in order.
    pub fn from_perf(values: &[u64]) -> Option<Self> {
        let &[frame, stack_pointer, program_counter] = values else { return None };
        let for_unwinding = UnwindRegsNative::new(program_counter, stack_pointer, frame);
        Some(Self { program_counter, stack_pointer, for_unwinding })
    }

    pub fn from_ptrace(all: &libc::user_regs_struct) -> Option<Self> {
        Self::from_perf(&[all.rbp, all.rsp, all.rip])
    }

    /// Whether the `code` on both sides of the program counter shows a system call.
    pub fn is_system_call(code: [u8; 8]) -> bool {
        code[2..4] == [0x0f, 0x05]
    }

    /// Follows one step of unwinding, from `callee` to `caller`. GCC aligns a stack for vectors by
    /// leaving a gap and copying the return address below it, which framehop cannot follow. The
    /// caller's frame then begins after the original.
    pub fn skip_alignment(
        callee: UnwindRegsNative,
        caller: &mut UnwindRegsNative,
        mut word_at: impl FnMut(u64) -> Option<u64>,
    ) {
        const WIDEST_GAP: u64 = 64;
        let start = caller.sp();
        if start == callee.bp().wrapping_add(16) && start.is_multiple_of(32) {
            let gap = (start..start.saturating_add(WIDEST_GAP)).step_by(8);
            let mut gap = gap.take_while(|&address| address != caller.bp());
            let original = gap.find(|&address| word_at(address) == Some(caller.ip()));
            caller.set_sp(original.map_or(start, |address| address + 8));
        }
    }
}

#[cfg(target_arch = "aarch64")]
impl Registers {
    /// x29, lr, sp and pc, as `asm/perf_regs.h` numbers them.
    pub const PERF_MASK: u64 = 1 << 29 | 1 << 30 | 1 << 31 | 1 << 32;

    /// From those of [`Self::PERF_MASK`], in order.
    pub fn from_perf(values: &[u64]) -> Option<Self> {
        let &[frame, link, stack_pointer, program_counter] = values else { return None };
        // Above its 48 bits, a return address may carry a signature.
        let mask = framehop::aarch64::PtrAuthMask(u64::MAX >> 16);
        let for_unwinding =
            UnwindRegsNative::new_with_ptr_auth_mask(mask, link, stack_pointer, frame);
        Some(Self { program_counter, stack_pointer, for_unwinding })
    }

    pub fn from_ptrace(all: &libc::user_regs_struct) -> Option<Self> {
        Self::from_perf(&[all.regs[29], all.regs[30], all.sp, all.pc])
    }

    /// Whether the `code` on both sides of the program counter shows a system call. One that is
    /// to be restarted lies ahead.
    pub fn is_system_call(code: [u8; 8]) -> bool {
        code.chunks(4).any(|instruction| instruction == 0xd400_0001_u32.to_le_bytes())
    }

    /// Here an aligned stack needs no help.
    pub fn skip_alignment(
        _: UnwindRegsNative,
        _: &mut UnwindRegsNative,
        _: impl FnMut(u64) -> Option<u64>,
    ) {
    }
}
