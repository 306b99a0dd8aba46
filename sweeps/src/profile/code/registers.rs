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
}
