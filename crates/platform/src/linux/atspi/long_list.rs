//! A page's long lists, such as a table of ten thousand rows.
//!
//! Chromium's time for all of an object's children grows with the square of their number. So these
//! are fetched by index, and where only the screen is read, only those near it.

use std::ops::Range;

use futures_util::future::join_all;
use futures_util::{StreamExt, stream};

use super::object::Object;
use super::reader::{Context, Found, Reader, WIDTH};
use super::roles;

/// How many items are tried at once beside those that show, so that a hidden one ends nothing.
const BLOCK: usize = 8;

pub(super) async fn read<'a>(
    reader: &Reader<'a>,
    list: &Object<'a>,
    count: usize,
    context: Context,
) -> Found {
    let wanted: Vec<_> = match reader.scope.offscreen || context.wanted {
        true => (0..count).collect(),
        // Fixed headers and footers are at the ends.
        false => (0..BLOCK)
            .chain(in_view(list, BLOCK..count - BLOCK).await)
            .chain(count - BLOCK..count)
            .collect(),
    };
    let skipped = count - wanted.len();
    let items = stream::iter(wanted).map(|index| list.child(index as i32)).buffered(WIDTH).boxed();
    let found = reader
        .walk_all(items.collect::<Vec<_>>().await.into_iter().flatten().collect(), context)
        .await;
    Found { unread: found.unread + skipped, ..found }
}

/// The run of items that shows, sought with ever finer probes.
async fn in_view(list: &Object<'_>, all: Range<usize>) -> Range<usize> {
    let shown = async |indices: Vec<usize>| {
        let shows = async |index| {
            let states = list.child(index as i32).await.ok()?.states().await.ok()?;
            roles::is_showing(states, list.app.toolkit).then_some(index)
        };
        join_all(indices.into_iter().map(shows)).await.into_iter().flatten().collect::<Vec<_>>()
    };
    let mut stride = all.len().next_power_of_two() / 16;
    let mut run = loop {
        match shown(all.clone().step_by(stride).collect()).await[..] {
            [] if stride == 1 => return 0..0,
            [] => stride /= 2,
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
