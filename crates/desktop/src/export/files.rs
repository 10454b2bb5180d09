//! Collects the rows of a run's `export` steps, and writes them to their files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use deskhand_table::{Format, Grid};
use deskhand_toolbox::effect::Write;
use deskhand_toolbox::{Call, Code, ToolError, Workspace, files, lock};

use super::cells::UNSURE_MARK;
use super::pager::Pager;

/// The rows of one `export` step.
#[derive(Debug, Clone, Default)]
pub(crate) struct Page {
    pub grid: Grid,
    pub pager: Pager,
}

/// The exports of one run. All its clones share them.
///
/// A run is made of passes, such as the rows of a batch. The pages of a pass are held until it ends, so that a pass
/// that fails leaves no part of a table in a file.
#[derive(Clone, Default)]
pub struct Exports(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// The pages of this pass, each with its file.
    pages: Vec<(PathBuf, Page)>,
    files: BTreeMap<PathBuf, File>,
    keeps_files: bool,
}

#[derive(Default)]
struct File {
    header: Vec<String>,
    /// The rows that earlier passes wrote, if any of them wrote the file.
    earlier_rows: Option<usize>,
    /// What this pass has written.
    written: Option<Written>,
    /// Whether the file differs from the pages of this pass.
    is_stale: bool,
    /// How many of the cells that earlier passes wrote may be misread.
    earlier_doubts: usize,
    /// The page that was last written at once.
    last_page: Option<Grid>,
}

struct Written {
    /// The content that the pages were added to.
    base: Option<Vec<u8>>,
    rows: usize,
    doubts: usize,
}

fn failure(file: &str, why: impl std::fmt::Display) -> ToolError {
    ToolError::new(Code::ActionFailed, format!("{file} was not written. {why}"))
}

impl State {
    fn pages_of<'a>(&'a self, path: &Path) -> impl DoubleEndedIterator<Item = &'a Page> {
        self.pages.iter().filter(move |(own, _)| own == path).map(|(_, page)| page)
    }

    /// The write that brings the file at `path` up to date, and what to note of it.
    fn prepare(&self, path: &Path, file: &File, name: &str) -> Result<(Write, Written), ToolError> {
        let old = files::current(path)?;
        let base = match &file.written {
            Some(written) => written.base.clone(),
            None => old.clone().filter(|_| self.keeps_files || file.earlier_rows.is_some()),
        };
        let rows = self.pages_of(path).flat_map(|page| page.grid.rows.clone()).collect();
        let grid = Grid { header: file.header.clone(), rows };
        let is_first_write = file.written.is_none() && base.is_none();
        if is_first_write
            && grid.rows.is_empty()
            && old
                .as_deref()
                .is_some_and(|old| Format::of(path).is_ok_and(|format| format.has_rows(old, &grid)))
        {
            let why = "The table is empty, and would replace a file that has rows. Check that the app shows its data, or remove the file.";
            return Err(failure(name, why));
        }
        let new = Format::of(path).and_then(|format| format.write(&grid, base.as_deref()));
        let new = new.map_err(|why| failure(name, why))?;
        if new.len() as u64 > files::MAX_FILE_BYTES {
            let limit = files::MAX_FILE_BYTES >> 20;
            return Err(failure(
                name,
                format!(
                    "It would be over {limit} MiB, which is the limit. Export to several files."
                ),
            ));
        }
        Ok((
            Write { path: path.into(), old, new },
            Written { base, rows: grid.rows.len(), doubts: count_doubts(&grid) },
        ))
    }

    /// Why the pages of `path` are not all of their table. Pages that state different totals are of different tables. Several pages
    /// that stop before the last one are taken to be all that was wanted.
    fn missing_rows(&self, path: &Path) -> Option<String> {
        let pages: Vec<_> = self.pages_of(path).collect();
        let agree = |one: &&Page, next: &&Page| {
            one.pager.total.zip(next.pager.total).is_none_or(|(one, next)| one == next)
        };
        pages.chunk_by(agree).find_map(|table| {
            let count = table.iter().map(|page| page.grid.rows.len()).sum();
            let total = table.iter().find_map(|page| page.pager.total);
            let last = Pager { total, ..table.last()?.pager.clone() };
            let sign = last.sign_of_more(count).filter(|_| table.len() == 1 || last.next.is_none())?;
            Some(format!("It would hold {count} rows of a table, and {sign}. Export each page in turn from the first, or have the app show all rows."))
        })
    }
}

impl Exports {
    /// How many pages this pass has exported.
    pub fn count(&self) -> usize {
        lock(&self.0).pages.len()
    }

    /// Takes back all but the first `count` pages of this pass.
    pub fn keep_first(&self, count: usize) {
        let State { pages, files, .. } = &mut *lock(&self.0);
        for (path, _) in pages.drain(count.min(pages.len())..) {
            files.entry(path).or_default().is_stale = true;
        }
        let is_used = |path: &PathBuf| pages.iter().any(|(own, _)| own == path);
        for (_, file) in files.iter_mut().filter(|(path, _)| !is_used(path)) {
            file.is_stale &= file.written.is_some();
        }
    }

    /// Sets whether a file from before the run is added to. Otherwise the first export to it replaces it.
    pub fn keep_files(&self, keeps: bool) {
        lock(&self.0).keeps_files = keeps;
    }

    /// Writes the pages that have been collected.
    pub async fn write(&self, call: &Call<'_>) -> Result<(), ToolError> {
        loop {
            let (write, written) = {
                let state = lock(&self.0);
                let Some((path, file)) = state.files.iter().find(|(_, file)| file.is_stale) else {
                    return Ok(());
                };
                state.prepare(path, file, &call.workspace().show(path))?
            };
            let permit = call.permit(write).await?;
            files::commit(&permit)?;
            let mut state = lock(&self.0);
            let file = state.files.entry(permit.path.clone()).or_default();
            (file.written, file.is_stale) = (Some(written), false);
        }
    }

    /// Ends a pass, and writes its pages. It fails, and writes nothing, if the app showed that a table has more rows.
    pub async fn finish(&self, call: &Call<'_>) -> Result<(), ToolError> {
        {
            let state = lock(&self.0);
            let gap = state.files.keys().find_map(|path| Some((path, state.missing_rows(path)?)));
            if let Some((path, why)) = gap {
                return Err(failure(&call.workspace().show(path), why));
            }
        }
        self.write(call).await?;
        self.discard_unwritten();
        Ok(())
    }

    /// Ends a pass, and forgets the pages that were not written.
    pub fn discard_unwritten(&self) {
        let mut state = lock(&self.0);
        state.pages.clear();
        state.files.retain(|_, file| {
            if let Some(written) = file.written.take() {
                *file.earlier_rows.get_or_insert(0) += written.rows;
                file.earlier_doubts += written.doubts;
            }
            file.is_stale = false;
            file.earlier_rows.is_some()
        });
    }

    /// A line for each file that has been written.
    pub fn report(&self, workspace: &Workspace) -> Vec<String> {
        let state = lock(&self.0);
        let line = |path: &PathBuf| {
            let file = &state.files[path];
            let doubts =
                file.earlier_doubts + file.written.as_ref().map_or(0, |written| written.doubts);
            let line =
                format!("Exported {} to {}.", count_of_rows(file.rows()?), workspace.show(path));
            Some(line + &warn_of_doubts(doubts))
        };
        state.files.keys().filter_map(line).collect()
    }

    /// Whether `grid` has rows, and is the very page that was last exported to `path`.
    pub(crate) fn is_repeat(&self, path: &Path, grid: &Grid) -> bool {
        let state = lock(&self.0);
        let written = || state.files.get(path)?.last_page.as_ref().filter(|_| path.exists());
        let last = state.pages_of(path).next_back().map(|page| &page.grid).or_else(written);
        !grid.rows.is_empty() && last == Some(grid)
    }

    /// Adds `page` to the file at `path`, which is called `name`.
    pub(crate) fn add(&self, path: &Path, name: &str, page: Page) -> Result<(), ToolError> {
        let mut state = lock(&self.0);
        let has_pages = state.pages_of(path).next().is_some();
        let file = state.files.entry(path.into()).or_default();
        let (old, new) = (&file.header, &page.grid.header);
        // An empty table may not show its columns.
        if !new.is_empty() || !page.grid.rows.is_empty() {
            if (has_pages || file.earlier_rows.is_some()) && !old.is_empty() && old != new {
                let why = format!(
                    "Its columns are {old:?}, and this table's are {new:?}. Name another file."
                );
                return Err(failure(name, why));
            }
            file.header.clone_from(new);
        }
        file.is_stale = true;
        state.pages.push((path.into(), page));
        Ok(())
    }

    /// Writes `page` as a pass of its own, and returns how many rows the run has written to that file.
    pub(crate) async fn write_at_once(
        &self,
        path: &Path,
        page: Page,
        call: &Call<'_>,
    ) -> Result<usize, ToolError> {
        // A call that was interrupted may have left its page.
        self.discard_unwritten();
        if !path.exists() {
            lock(&self.0).files.remove(path);
        }
        let grid = page.grid.clone();
        self.add(path, &call.workspace().show(path), page)?;
        let written = self.write(call).await;
        self.discard_unwritten();
        written?;
        let mut state = lock(&self.0);
        let file = state.files.entry(path.into()).or_default();
        file.last_page = Some(grid);
        Ok(file.rows().unwrap_or_default())
    }
}

impl File {
    fn rows(&self) -> Option<usize> {
        let own = self.written.as_ref().map(|written| written.rows);
        self.earlier_rows.into_iter().chain(own).reduce(|earlier, own| earlier + own)
    }
}

pub(crate) fn count_of_rows(count: usize) -> String {
    if count == 1 { "1 row".into() } else { format!("{count} rows") }
}

/// How many cells OCR is unsure of.
pub(crate) fn count_doubts(grid: &Grid) -> usize {
    grid.rows.iter().flatten().filter(|cell| cell.ends_with(UNSURE_MARK)).count()
}

/// A sentence on `count` such cells, if there are any.
pub(crate) fn warn_of_doubts(count: usize) -> String {
    match count {
        0 => String::new(),
        count => format!(
            " Check the cells that end in {UNSURE_MARK}, which may be misread or cut off: {count}."
        ),
    }
}
