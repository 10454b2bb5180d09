//! The gate, the sandbox, secrets and stopping.

mod commands;
mod entry_points;
mod isolation;
mod modes;
mod questions;
mod secrets;
mod stopping;
mod trust;
