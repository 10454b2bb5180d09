//! Reads long lists, such as a table of ten thousand rows, without visiting the items that are out of view.

use std::ops::Range;

use deskhand_step::Role;
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};

use super::{BATCH_SIZE, Context, Reader, WalkResult, page_search};
use crate::linux::atspi::app::Toolkit;
use crate::linux::atspi::object::Object;
use crate::linux::atspi::protocol::HYPERTEXT;
use crate::linux::atspi::{gtk4, roles};
use crate::{Handle, Keyword, Result, Sought};

/// How many neighbours of the visible items are probed at once, so that one hidden item does not end the search.
const BLOCK: usize = 8;
/// How far from a field its label may be among its siblings. A number field may have two buttons between.
const LABEL_REACH: usize = 3;

/// The children of a long part of a page.
struct Items<'o, 'a> {
    list: &'o Object<'a>,
    count: usize,
    /// Whether each child is a link in the list's text. Chromium finds a link at once, and a child only by counting
    /// its way there, which for all of 10,000 takes seconds.
    are_links: bool,
}

impl<'o, 'a> Items<'o, 'a> {
    async fn of(list: &'o Object<'a>, count: usize) -> Self {
        let are_links = list.app.toolkit == Toolkit::Chromium
            && list.call::<i32>(HYPERTEXT, "GetNLinks", &()).await == Ok(count as i32);
        Self { list, count, are_links }
    }

    async fn get(&self, index: usize) -> Result<Object<'a>> {
        let (list, index) = (self.list, index as i32);
        if self.are_links
            && let Ok(item) = list.embedded(index).await
        {
            return Ok(item);
        }
        list.child(index).await
    }

    /// The indices of the items that may hold what is `sought`, if they can be told from the others.
    async fn holding(&self, sought: Sought) -> Option<Vec<usize>> {
        match sought {
            Sought::Element(handle) => {
                Some(self.around(handle.as_str()).await.into_iter().collect())
            }
            // Firefox keeps a text in its container, where it is no object's name.
            Sought::Text(_) if self.list.app.toolkit != Toolkit::Chromium => None,
            Sought::Text(keyword) => Some(self.with_text(&keyword).await),
        }
    }

    async fn around(&self, element: &str) -> Option<usize> {
        let element = Object::of(self.list.app, &Handle(element.into())).await.ok()?;
        let chain = element.self_and_ancestors().await;
        let item = &chain.windows(2).find(|pair| pair[1].path == self.list.path)?[0];
        item.index_in_parent().await.ok()?.try_into().ok()
    }

    async fn with_text(&self, keyword: &Keyword) -> Vec<usize> {
        let test = |index| async move {
            page_search::may_hold(&self.get(index).await.ok()?, keyword).await.then_some(index)
        };
        let tested = stream::iter(0..self.count).map(test).buffered(BATCH_SIZE).boxed();
        tested.collect::<Vec<_>>().await.into_iter().flatten().collect()
    }
}

/// Reads a page's list. Chromium's time to list an object's children grows with the square of their
/// number, so the items are fetched by index.
pub(super) async fn read_page<'a>(
    reader: &Reader<'a>,
    list: &Object<'a>,
    count: usize,
    context: Context,
) -> WalkResult {
    let items = Items::of(list, count).await;
    let mut wanted: Vec<_> = if let Some(sought) = reader.sought(context)
        && let Some(found) = items.holding(sought).await
    {
        let are_rows = matches!(context.parent, Some(Role::Table | Role::List));
        let reach = if are_rows { 0 } else { LABEL_REACH };
        found
            .into_iter()
            .flat_map(|at| at.saturating_sub(reach)..count.min(at + reach + 1))
            .collect()
    } else if reader.scope.offscreen || context.wanted {
        (0..count).collect()
    } else {
        in_view(&items, BLOCK..count - BLOCK).await.collect()
    };
    // Headers and footers are at the ends.
    wanted.extend((0..BLOCK).chain(count - BLOCK..count));
    wanted.sort_unstable();
    wanted.dedup();
    let skipped = count - wanted.len();
    let items = stream::iter(wanted).map(|index| items.get(index)).buffered(BATCH_SIZE).boxed();
    let found = reader
        .walk_all(items.collect::<Vec<_>>().await.into_iter().flatten().collect(), context)
        .await;
    WalkResult { unread: found.unread + skipped, ..found }
}

/// Reads the rows that a GTK 4 list has built.
pub(super) async fn read_gtk4<'a>(
    reader: &Reader<'a>,
    list: &gtk4::LongList<'a>,
    context: Context,
) -> WalkResult {
    let [before, shown, after] = list.split_rows();
    let mut found = reader.walk_all(shown.into(), context).await;
    if reader.scope.offscreen {
        found.nodes.splice(..0, reader.walk_all(before.into(), context.closed_menu()).await.nodes);
        found.nodes.extend(reader.walk_all(after.into(), context.closed_menu()).await.nodes);
    } else {
        found.unread += before.len() + after.len();
    }
    found
}

/// Finds the range of visible items, by probing with ever smaller strides.
async fn in_view(items: &Items<'_, '_>, all: Range<usize>) -> Range<usize> {
    let shown = async |indices: Vec<usize>| {
        let shows = async |index| {
            let states = items.get(index).await.ok()?.states().await.ok()?;
            roles::is_showing(states, items.list.app.toolkit).then_some(index)
        };
        join_all(indices.into_iter().map(shows)).await.into_iter().flatten().collect::<Vec<_>>()
    };
    let mut stride = all.len().next_power_of_two() / 16;
    let mut probes: Vec<_> = all.clone().step_by(stride).chain([all.end - 1]).collect();
    let mut run = loop {
        match shown(probes).await[..] {
            [] if stride == 1 => return 0..0,
            [] => {
                probes = all.clone().skip(stride / 2).step_by(stride).collect();
                stride /= 2;
            }
            ref found @ [first, ..] => break first..found[found.len() - 1] + 1,
        }
    };
    while let Some(&first) =
        shown((all.start.max(run.start - BLOCK)..run.start).collect()).await.first()
    {
        run.start = first;
    }
    while let Some(&last) = shown((run.end..all.end.min(run.end + BLOCK)).collect()).await.last() {
        run.end = last + 1;
    }
    run
}
