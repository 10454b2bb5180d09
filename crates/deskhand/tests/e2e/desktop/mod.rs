//! The desktop tools, on real apps.

mod browser;
mod editor;
mod opening;
mod pointing;
mod toolkits;
mod typing;
