//! One module for each command.

pub mod offscreen;
pub mod run;
pub mod serve;
pub mod setup;
pub mod ui;
