//! The window, in a real browser. Each file's scenarios are in the `.mjs` file of its name.

mod ask;
mod begin;
mod export;
mod frame;
mod record;
mod schedules;
mod scripts;
mod settings;
mod table;
mod watch;
mod window;
