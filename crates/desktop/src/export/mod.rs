//! What `export` and `read` make of an app's elements, and the files that exported rows go to.
//!
//! Nothing here talks to an app. `steps/rows.rs` does that.

mod cells;
mod files;
mod overlap;
mod pager;
mod tables;

pub(crate) use cells::{
    drawn_rows_of, grid_of_cells, header_of, is_grid_of_cells, rows_of, text_of,
};
pub use files::Exports;
pub(crate) use files::{Page, count_doubts, count_of_rows, warn_of_doubts};
pub(crate) use overlap::extend_by_overlap;
pub(crate) use pager::Pager;
pub(crate) use tables::{halves_of, one_table, table_for, virtual_list_of};
