//! Processes on macOS.

#[expect(unsafe_code, reason = "a call to libproc")]
fn parent(pid: u32) -> Option<u32> {
    let (mut facts, size) = (
        std::mem::MaybeUninit::<libc::proc_bsdinfo>::zeroed(),
        size_of::<libc::proc_bsdinfo>() as i32,
    );
    // SAFETY: the size is the buffer's, and all zeroes is a valid value of it.
    unsafe {
        (libc::proc_pidinfo(
            pid.cast_signed(),
            libc::PROC_PIDTBSDINFO,
            0,
            facts.as_mut_ptr().cast(),
            size,
        ) == size)
            .then(|| facts.assume_init().pbi_ppid)
    }
}

pub(crate) fn lineage(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |&pid| parent(pid))
}
