//! The desktop tools, on real apps.

mod browser;
mod editor;
mod opening;
mod pictures;
mod pixels;
mod pointing;
mod toolkits;
mod typing;
mod weights;
