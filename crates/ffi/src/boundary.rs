//! Converts strings between Rust and C, and keeps panics from unwinding into C.

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) const PANIC_MESSAGE: &str =
    "Deskhand broke down in this call, which may have had an effect.";

/// Runs `work`, and turns a panic into a failure.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(PANIC_MESSAGE.into()))
}

/// Copies the caller's C string, or returns `None` for null.
///
/// # Safety
///
/// `pointer` is null or a C string.
pub(crate) unsafe fn from_c_string(pointer: *const c_char) -> Result<Option<String>, String> {
    // SAFETY: the pointer is not null, so the caller promises a C string.
    let bytes = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) });
    let text = bytes
        .map(CStr::to_str)
        .transpose()
        .map_err(|_| "A text is not UTF-8. Convert it first.")?;
    Ok(text.map(String::from))
}

/// Allocates a C string, which the caller owns and frees with `deskhand_free`.
pub(crate) fn to_c_string(text: &str) -> *mut c_char {
    CString::new(text.replace('\0', "")).unwrap_or_default().into_raw()
}

/// # Safety
///
/// `handle` is null or from `Box::into_raw`, and is not used again.
pub(crate) unsafe fn destroy<T>(handle: *mut T) {
    let _ = catch_panic(|| {
        // SAFETY: as the caller promises.
        drop((!handle.is_null()).then(|| unsafe { Box::from_raw(handle) }));
        Ok(())
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_failure() {
        assert_eq!(catch_panic::<()>(|| panic!("on purpose")), Err(PANIC_MESSAGE.into()));
    }
}
