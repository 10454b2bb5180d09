//! Other tools' interfaces, as thin layers over the desktop engine.
//!
//! These keep the other tool's names, arguments and shapes. Finding, acting and reading back are
//! the engine's, so they behave the same behind every door.

pub mod automate;
pub mod ui;
