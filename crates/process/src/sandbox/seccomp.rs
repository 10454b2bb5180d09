//! Refuses the few system calls that reach past namespaces.

use std::io;

use libc::{BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W, sock_filter};

use super::sys;

/// The kernel's `AUDIT_ARCH_` number for this program's system calls.
const ARCHITECTURE: Option<u32> = if cfg!(target_arch = "x86_64") {
    Some(0xC000_003E)
} else if cfg!(target_arch = "aarch64") {
    Some(0xC000_00B7)
} else {
    None
};
/// The calls of x32 have other numbers, from here on.
const FIRST_X32_CALL: u32 = 0x4000_0000;

/// Offsets in `struct seccomp_data`.
const NUMBER_FIELD: u32 = 0;
const ARCHITECTURE_FIELD: u32 = 4;
const FIRST_ARGUMENT_FIELD: u32 = 16;

const fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

const fn load(field: u32) -> sock_filter {
    statement(BPF_LD | BPF_W | BPF_ABS, field)
}

/// Skips `if_true` or `if_false` statements.
const fn branch(test: u32, value: u32, if_true: u8, if_false: u8) -> sock_filter {
    sock_filter { jt: if_true, jf: if_false, ..statement(BPF_JMP | test, value) }
}

/// Refuses the user's keyrings, sockets to a virtual machine's host, and `io_uring`, which can open such a socket.
pub(super) fn apply() -> io::Result<()> {
    let architecture = ARCHITECTURE.ok_or(io::ErrorKind::Unsupported)?;
    // Each branch that refuses skips to the last statement.
    sys::install_filter(&[
        load(ARCHITECTURE_FIELD),
        branch(BPF_JEQ, architecture, 0, 10),
        load(NUMBER_FIELD),
        branch(BPF_JGE, FIRST_X32_CALL, 8, 0),
        branch(BPF_JEQ, libc::SYS_keyctl as u32, 7, 0),
        branch(BPF_JEQ, libc::SYS_add_key as u32, 6, 0),
        branch(BPF_JEQ, libc::SYS_request_key as u32, 5, 0),
        branch(BPF_JEQ, libc::SYS_io_uring_setup as u32, 4, 0),
        branch(BPF_JEQ, libc::SYS_socket as u32, 0, 2),
        load(FIRST_ARGUMENT_FIELD),
        branch(BPF_JEQ, libc::AF_VSOCK as u32, 1, 0),
        statement(BPF_RET, libc::SECCOMP_RET_ALLOW),
        statement(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32),
    ])
}
