//! The desktop tools, on real apps.

mod editor;
mod opening;
