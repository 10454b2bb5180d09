//! The window, in a real browser. Each file's scenarios are in the `.mjs` file of its name.

mod begin;
mod frame;
mod record;
mod scripts;
mod schedules;
mod table;
mod watch;
