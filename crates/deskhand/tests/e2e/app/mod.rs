//! The window, in a real browser. Each file's scenarios are in the `.mjs` file of its name.

mod frame;
mod watch;
