//! The desktop tools, on real apps.

mod bridges;
mod browser;
mod browser_widgets;
mod drawn_controls;
mod editor;
mod long_lists;
mod office;
mod opening;
mod pictures;
mod pixels;
mod pointing;
mod reaching;
mod toolkits;
mod tray;
mod trees;
mod typing;
mod weights;
