//! Reads and operates Windows apps through UI Automation, with no code that needs Windows.
//!
//! A [`Client`] makes the system's calls and yields [`Element`]s, which are plain records. Everything that is decided
//! about them is decided here, so it is tested on every OS.

#![cfg_attr(
    not(windows),
    expect(dead_code, unused_imports, reason = "elsewhere only the tests use it")
)]

mod canvas;
mod deadline;
mod element;
mod fetch;
mod format;
mod java;
mod nodes;
mod reader;
mod requests;
mod roles;
mod shapes;
mod sheet;
#[cfg(test)]
pub(crate) mod tests;
mod text;

pub use canvas::add_painted_labels;
pub use element::{
    Action, Client, Control, ControlType, Depth, Element, NativeWindow, Run, TextSelection, Toggle,
};
pub use java::{JavaObject, rescale, tidy_swing};
pub use reader::Reader;
pub use text::{MAX_TEXT, normalise_breaks, utf16_offset};
