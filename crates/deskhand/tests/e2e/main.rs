//! The built program, against real apps and servers. Only the model is scripted, and a result is
//! judged by its effect: the saved file, the process that is gone.

#![cfg(target_os = "linux")]
#![expect(clippy::unwrap_used, reason = "a failed helper should fail its test")]

mod agent;
mod app;
mod architecture;
mod chat;
mod code;
mod context;
mod conversations;
mod desktop;
mod doctor;
mod editors;
mod export;
mod fetch;
mod hooks;
mod jobs;
mod manual;
mod mcp;
mod memory;
mod models;
mod offscreen;
mod released;
mod safety;
mod schedules;
mod scripts;
mod setup;
mod small_models;
mod sub_agent;
mod support;
mod tasks;
mod ui;
mod undo;
mod web;
