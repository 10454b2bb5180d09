//! Works out what GTK 4 does not report: a list's visible rows and a dropdown's value.

use std::ops::Range;

use atspi_common::Role as Native;
use futures_util::future::join_all;

use super::object::Object;
use super::protocol::VALUE;
use super::scrolling::vertical_bar;
use super::send::set_number;
use crate::{Error, Rect, Result};

/// The most widgets that a search of descendants visits.
const MAX_SEARCHED: usize = 128;

/// A list that is longer than its viewport. It has widgets only for a few hundred rows near the
/// view, and rows out of view keep their last position.
pub(super) struct LongList<'a> {
    rows: Vec<Object<'a>>,
    shown: Range<usize>,
    bar: Object<'a>,
}

impl<'a> LongList<'a> {
    pub(super) async fn of(list: &Object<'a>) -> Option<Self> {
        let (bar, view) =
            (vertical_bar(&list.parent().await.ok()?).await?, list.extents().await.ok()?);
        let length: f64 = bar.property(VALUE, "MaximumValue").await.ok()?;
        if length <= f64::from(view.height + 1) {
            return None;
        }
        let rows = list.children().await.ok()?;
        Some(Self { shown: shown_rows(list, view, &rows).await?, rows, bar })
    }

    /// The rows before the view, in it, and after it.
    pub(super) fn split_rows(&self) -> [&[Object<'a>]; 3] {
        let (before, rest) = self.rows.split_at(self.shown.start);
        let (shown, after) = rest.split_at(self.shown.len());
        [before, shown, after]
    }

    pub(super) async fn scroll_to_start(&self) -> Result<()> {
        set_number(&self.bar, 0.0).await
    }

    /// Scrolls to the last row that has been built.
    pub(super) async fn scroll_forward(&self) -> Result<()> {
        self.scroll_to(self.rows.len() - 1).await
    }

    /// Scrolls the row `index` to the middle, assuming that all rows are as tall as the visible ones.
    async fn scroll_to(&self, index: usize) -> Result<()> {
        let middle = self.shown.start.midpoint(self.shown.end - 1);
        let (first, last) = (&self.rows[self.shown.start], &self.rows[self.shown.end - 1]);
        let (first, last) = tokio::try_join!(first.extents(), last.extents())?;
        let height = match self.shown.len() {
            1 => f64::from(first.height),
            count => f64::from(last.y - first.y) / (count - 1) as f64,
        };
        let now: f64 = self.bar.property(VALUE, "CurrentValue").await?;
        set_number(&self.bar, now + (index as f64 - middle as f64) * height).await
    }
}

/// Returns the range of visible rows. Rows with stale positions can also form a run inside the
/// view, so a hit test picks the real run.
async fn shown_rows(list: &Object<'_>, view: Rect, rows: &[Object<'_>]) -> Option<Range<usize>> {
    let places = join_all(rows.iter().map(Object::extents)).await.into_iter().enumerate();
    let in_view = places.filter_map(|(index, place)| Some((index, place.ok()?.intersect(view)?)));
    let in_view: Vec<_> = in_view.collect();
    let runs: Vec<_> = in_view
        .chunk_by(|one, next| next.0 == one.0 + 1 && (next.1.y, next.1.x) > (one.1.y, one.1.x))
        .collect();
    let range_of = |run: &[(usize, Rect)]| run[0].0..run[run.len() - 1].0 + 1;
    if let [only] = runs[..] {
        return Some(range_of(only));
    }
    for run in runs {
        let (index, place) = run[run.len() / 2];
        fetch_descendants(&rows[index]).await;
        let around = list.at(place.centre()).await.self_and_ancestors().await;
        if around.iter().any(|outer| outer.handle() == rows[index].handle()) {
            return Some(range_of(run));
        }
    }
    None
}

/// Fetches the descendants of `row`, since the hit test finds only widgets that a client has fetched.
async fn fetch_descendants(row: &Object<'_>) {
    let mut waiting = vec![row.clone()];
    for _ in 0..MAX_SEARCHED {
        let Some(object) = waiting.pop() else { break };
        waiting.extend(object.children().await.unwrap_or_default());
    }
}

/// Scrolls `object` into view, if it is in a [`LongList`].
pub(super) async fn reveal_row(object: &Object<'_>) -> Result<()> {
    for pair in object.self_and_ancestors().await.windows(2) {
        if matches!(
            pair[1].role().await?,
            Native::List | Native::Table | Native::Tree | Native::TreeTable
        ) && let Some(list) = LongList::of(&pair[1]).await
            && let Some(index) = list.rows.iter().position(|row| row.handle() == pair[0].handle())
        {
            return list.scroll_to(index).await;
        }
    }
    Err(Error::Unsupported)
}

/// Whether `item` opens a menu of the menu bar. Until it is opened, it looks like any other menu item.
pub(super) async fn is_in_menu_bar(item: &Object<'_>) -> bool {
    item.parent_role().await == Ok(Native::MenuBar)
}

/// Returns a dropdown's value, which is the only label in its button that has a size.
pub(super) async fn choice(dropdown: &Object<'_>) -> Option<String> {
    let mut waiting = vec![dropdown.child(0).await.ok()?];
    for _ in 0..MAX_SEARCHED {
        let object = waiting.pop()?;
        let (role, place, children) =
            tokio::join!(object.role(), object.extents(), object.children());
        if role == Ok(Native::Label) && place.is_ok_and(|place| !place.is_empty()) {
            return Some(object.name().await);
        }
        waiting.extend(children.unwrap_or_default());
    }
    None
}
