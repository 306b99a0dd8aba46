//! Which system calls are reported, and the program for the kernel that picks them out.

use std::os::fd::{FromRawFd, OwnedFd};
use std::{fs, io, mem};

use libc::{
    BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_K, BPF_LD, BPF_RET, BPF_W, c_long, seccomp_data,
    sock_filter,
};

use super::files::{Access, FileLog, FileUse, WRITING_FLAGS};

/// What a reported call does.
#[derive(Clone, Copy)]
pub enum Call {
    SetAffinity,
    File(FileUse),
}

/// The kernel's names (`AUDIT_ARCH_*`) for the conventions of this processor's 64-bit programs and
/// of its 32-bit ones, and the number of `sched_setaffinity` in the latter.
const CONVENTIONS: Option<(u32, u32, c_long)> = if cfg!(target_arch = "x86_64") {
    Some((0xc000_003e, 0x4000_0003, 241))
} else if cfg!(all(target_arch = "aarch64", target_endian = "little")) {
    Some((0xc000_00b7, 0x4000_0028, 241))
} else {
    None
};
/// x32 programs have the 64-bit convention, with this added to each number.
const X32: c_long = 0x4000_0000;
/// The same in every convention.
const IO_URING_SETUP: c_long = 425;

const fn file(folder: Option<usize>, path: usize, access: Access) -> Call {
    Call::File(FileUse { folder, path, access })
}

/// The calls that name a file, by the places of their arguments. A mere look counts as reading:
/// Python and `make` only look at a source whose compiled form is up to date.
const FILE_CALLS: &[(c_long, Call)] = &[
    (libc::SYS_openat, file(Some(0), 1, Access::ByFlags(2))),
    (libc::SYS_openat2, file(Some(0), 1, Access::ByFlagsAt(2))),
    (libc::SYS_execve, file(None, 0, Access::Read)),
    (libc::SYS_execveat, file(Some(0), 1, Access::Read)),
    (libc::SYS_statx, file(Some(0), 1, Access::Read)),
    (libc::SYS_renameat2, file(Some(2), 3, Access::Write)),
    (libc::SYS_linkat, file(Some(2), 3, Access::Write)),
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    (libc::SYS_newfstatat, file(Some(0), 1, Access::Read)),
    // libc has no name for `renameat` here.
    #[cfg(target_arch = "aarch64")]
    (38, file(Some(2), 3, Access::Write)),
];
#[cfg(target_arch = "x86_64")]
const OLDER_FILE_CALLS: &[(c_long, Call)] = &[
    (libc::SYS_open, file(None, 0, Access::ByFlags(1))),
    (libc::SYS_creat, file(None, 0, Access::Write)),
    (libc::SYS_stat, file(None, 0, Access::Read)),
    (libc::SYS_rename, file(None, 1, Access::Write)),
    (libc::SYS_renameat, file(Some(2), 3, Access::Write)),
    (libc::SYS_link, file(None, 1, Access::Write)),
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_FILE_CALLS: &[(c_long, Call)] = &[];

/// The convention, number and meaning of each call that can be reported.
fn known_calls() -> Vec<(u32, c_long, Call)> {
    let Some((native, narrow, narrow_number)) = CONVENTIONS else { return Vec::new() };
    let mut calls = vec![
        (native, libc::SYS_sched_setaffinity, Call::SetAffinity),
        (native, libc::SYS_sched_setaffinity + X32, Call::SetAffinity),
        (narrow, narrow_number, Call::SetAffinity),
    ];
    let files = FILE_CALLS.iter().chain(OLDER_FILE_CALLS);
    calls.extend(files.map(|&(number, call)| (native, number, call)));
    calls
}

/// What a reported call does, and its arguments as the kernel takes them.
pub fn decode(data: &seccomp_data) -> (Option<Call>, [u64; 6]) {
    let is_it = |it: &(u32, c_long, Call)| (it.0, it.1) == (data.arch, data.nr.into());
    let is_narrow = CONVENTIONS.is_some_and(|(_, narrow, _)| data.arch == narrow);
    let arguments = data.args.map(|value| if is_narrow { u64::from(value as u32) } else { value });
    (known_calls().into_iter().find(is_it).map(|(.., call)| call), arguments)
}

/// Filters the calling thread. Returns where its calls are reported, or why they cannot be.
pub fn install(log: Option<&FileLog>) -> Result<OwnedFd, String> {
    let (native, narrow, _) = CONVENTIONS.ok_or("this kind of processor is not supported")?;
    if !may_read_children() {
        return Err("kernel.yama.ptrace_scope forbids reading what a call asks for".to_owned());
    }
    let mut program = Vec::new();
    for (convention, number, call) in known_calls() {
        let writing_flags = match (call, log.map(|log| log.notes_reading)) {
            (Call::SetAffinity, _) | (_, Some(true)) => None,
            (_, None) | (Call::File(FileUse { access: Access::Read, .. }), _) => continue,
            (Call::File(FileUse { access: Access::ByFlags(place), .. }), _) => Some(place),
            (Call::File(_), _) => None,
        };
        program.extend(rule(convention, number, writing_flags, libc::SECCOMP_RET_USER_NOTIF));
    }
    // io_uring's threads get their masks with no call of their own. Programs do without it when it
    // seems absent, as they must in most containers.
    let absent = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;
    for (convention, offset) in [(native, 0), (native, X32), (narrow, 0)] {
        program.extend(rule(convention, IO_URING_SETUP + offset, None, absent));
    }
    program.push(instruction(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0));
    load(&mut program).map_err(|cause| match cause.raw_os_error() {
        Some(libc::EBUSY) => {
            "an outer monitor or a container already receives the calls".to_owned()
        }
        _ => format!("the kernel refused a seccomp filter: {cause}"),
    })
}

/// Yama's level 2 leaves reading a child's memory to root, and level 3 to nobody.
fn may_read_children() -> bool {
    match fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default().trim() {
        "2" => rustix::process::geteuid().is_root(),
        level => level != "3",
    }
}

/// Takes `action` on one call, and otherwise goes on to the next rule. With `writing_flags`, it does
/// so only if the argument in that place asks to write.
fn rule(
    convention: u32,
    number: c_long,
    writing_flags: Option<usize>,
    action: u32,
) -> Vec<sock_filter> {
    let mut conditions = vec![
        (mem::offset_of!(seccomp_data, arch), BPF_JEQ, convention),
        (mem::offset_of!(seccomp_data, nr), BPF_JEQ, number as u32),
    ];
    let argument = |place: usize| mem::offset_of!(seccomp_data, args) + place * size_of::<u64>();
    conditions.extend(writing_flags.map(|place| (argument(place), BPF_JSET, WRITING_FLAGS as u32)));
    let mut rule = vec![instruction(BPF_RET | BPF_K, action, 0)];
    for (offset, test, value) in conditions.into_iter().rev() {
        let read = instruction(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0);
        rule.splice(..0, [read, instruction(BPF_JMP | test | BPF_K, value, rule.len() as u8)]);
    }
    rule
}

fn instruction(code: u32, value: u32, skipped_if_false: u8) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: skipped_if_false, k: value }
}

fn load(program: &mut [sock_filter]) -> io::Result<OwnedFd> {
    // Without root, a filter needs the promise that no setuid program will gain privileges.
    rustix::thread::set_no_new_privs(true)?;
    let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr() };
    // Before Linux 5.16, a filter would otherwise turn on speculation barriers that slow a search.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: the kernel copies the program, and returns a new descriptor. rustix has no such call.
    unsafe {
        match libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(OwnedFd::from_raw_fd(descriptor as i32)),
        }
    }
}
