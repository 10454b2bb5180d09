//! The gate, the sandbox, secrets and stopping.

mod commands;
mod doors;
mod questions;
mod secrets;
mod stopping;
mod trust;
