//! The C library: Deskhand's tools as JSON calls, and agent-desktop's functions that return envelopes.
//!
//! Each handle has its own thread, which owns its tools. The caller therefore needs no async runtime and
//! may call from any thread, and programs that a call starts do not die when the calling thread exits.

#![expect(unsafe_code, reason = "this is the boundary to C")]

mod agent_desktop;
mod boundary;
mod worker;

use std::ffi::c_char;

use boundary::{catch_panic, from_c_string, to_c_string};
use deskhand_config::ToolSet;
use deskhand_mcp::server::as_json;
use deskhand_toolbox::{Code, ToolError};
use serde_json::{Value, json};
use worker::Worker;

/// Rises only with a change that breaks callers.
pub const DESKHAND_ABI_VERSION: u32 = 1;

/// A toolbox, behind the user's rules.
pub struct Deskhand(Worker);

fn failure(message: String) -> Value {
    as_json(Err(ToolError::new(Code::InvalidArgs, message)))
}

/// The library's `DESKHAND_ABI_VERSION`. Call nothing else if it is not the header's.
#[unsafe(no_mangle)]
pub extern "C" fn deskhand_abi_version() -> u32 {
    DESKHAND_ABI_VERSION
}

/// Makes a handle with `tools`, written as for `mcp serve --tools`; null means the desktop and script
/// tools. On failure returns null and, unless `error` is null, puts there a text for `deskhand_free`.
///
/// # Safety
///
/// `tools` is null or a C string, and `error` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deskhand_create(
    tools: *const c_char,
    error: *mut *mut c_char,
) -> *mut Deskhand {
    let made =
        catch_panic(|| {
            // SAFETY: the caller promises a C string or null.
            let words = unsafe { from_c_string(tools) }?;
            Worker::start(words.map_or(ToolSet::SERVED.into(), |words| {
                words.split(',').map(ToolSet::from).collect()
            }))
        });
    // SAFETY: the caller promises a writable place or null.
    if let Some(error) = unsafe { error.as_mut() } {
        *error = made.as_ref().err().map_or(std::ptr::null_mut(), |why| to_c_string(why));
    }
    made.map_or(std::ptr::null_mut(), |worker| Box::into_raw(Box::new(Deskhand(worker))))
}

/// A JSON array of the handle's tools, each with `name`, `description` and `schema`. Free it with
/// `deskhand_free`.
///
/// # Safety
///
/// `handle` is null or from `deskhand_create`, and not destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deskhand_tools(handle: *const Deskhand) -> *mut c_char {
    let listed = catch_panic(|| {
        // SAFETY: the caller promises a living handle or null.
        let worker = &unsafe { handle.as_ref() }.ok_or("The handle is null.")?.0;
        let specs = worker.run(|context| Box::pin(async { context.runtime.toolbox.specs() }))?;
        Ok(specs.iter().map(|spec| json!({"name": spec.name, "description": spec.description, "schema": spec.schema})).collect())
    });
    to_c_string(&listed.unwrap_or_else(failure).to_string())
}

/// Calls `tool` with `arguments`, a JSON object or null, and waits for it. The result is never null:
/// it is a JSON object with `ok` and `text`. Free it with `deskhand_free`.
///
/// # Safety
///
/// `handle` is null or from `deskhand_create`, and not destroyed. The others are null or C strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deskhand_call(
    handle: *const Deskhand,
    tool: *const c_char,
    arguments: *const c_char,
) -> *mut c_char {
    let called = catch_panic(|| {
        // SAFETY: the caller promises a living handle and C strings, or null.
        let (handle, tool, arguments) =
            unsafe { (handle.as_ref(), from_c_string(tool)?, from_c_string(arguments)?) };
        let (handle, tool) =
            (handle.ok_or("The handle is null.")?, tool.ok_or("The tool's name is null.")?);
        handle.0.run(|context| {
            Box::pin(async move {
                as_json(
                    context.runtime.toolbox.call("c", &tool, &arguments.unwrap_or_default()).await,
                )
            })
        })
    });
    to_c_string(&called.unwrap_or_else(failure).to_string())
}

/// Frees a text that this library returned.
///
/// # Safety
///
/// `text` is null or from this library, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deskhand_free(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: every text that we return comes from `CString::into_raw`.
        drop(unsafe { std::ffi::CString::from_raw(text) });
    }
}

/// Ends a handle, and the commands and servers that it started. Apps that it opened stay open.
///
/// # Safety
///
/// `handle` is null or from `deskhand_create`. No call on it is under way, and none follows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn deskhand_destroy(handle: *mut Deskhand) {
    // SAFETY: the caller gives up a handle that came from `Box::into_raw`.
    unsafe { boundary::destroy(handle) }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn the_header_is_current() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
        let bindings = cbindgen::Builder::new()
            .with_config(config)
            .with_src(folder.join("src/lib.rs"))
            .generate();
        let (mut header, file) = (Vec::new(), folder.join("include/deskhand.h"));
        bindings.unwrap().write(&mut header);
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&file, &header).unwrap();
        }
        assert_eq!(std::fs::read_to_string(file).unwrap(), String::from_utf8(header).unwrap());
    }
}
