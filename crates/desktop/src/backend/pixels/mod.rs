//! Elements from pixels, for a window with no tree and for a canvas in one.
//!
//! OCR finds them, so their roles are inferred and their texts inexact. They take no request: every
//! action on one is real input.

mod elements;
mod nameless;
mod offset;
mod search;
mod words;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use deskhand_platform::{Error, Handle, Node, Rect, Request, States, Window, WindowKind};
use deskhand_step::Role;
use deskhand_toolbox::lock;
use deskhand_vision::{Page, area_of, changes, crop};
pub(crate) use elements::RECOGNISED;
use tokio::time::Instant;

use super::{Backend, Extent, Probe, Services};
use crate::error::Result;
use crate::screen::ScreenCapture;
use crate::settings::Source;
use crate::view::{Found, Pane, Surface, View, descendants};
use crate::vision::{TextRecogniser, VisionModels, run_blocking};

/// How many pictures are cached beyond those of the app in use. A picture of a 4K window takes 25 MB.
const MAX_CACHED: usize = 3;
const NAME: &str = "pixels";

pub(super) struct Pixels {
    screen: ScreenCapture,
    vision: Arc<dyn VisionModels>,
    source: Source,
    /// Earlier results, newest first. They spare OCR where nothing has changed, and never replace a capture.
    earlier: Mutex<Vec<(Surface, Arc<Page>)>>,
    /// What the nameless buttons of trees seem to be.
    guesses: Mutex<HashMap<Handle, Option<String>>>,
}

/// Whether the window's tree has no names and no controls.
fn is_empty(pane: &Pane) -> bool {
    descendants(&pane.root).skip(1).all(|node| {
        node.name.is_empty() && matches!(node.role, Role::Canvas | Role::Image | Role::Group)
    })
}

impl Pixels {
    pub(super) fn new(Services { screen, vision, source, .. }: &Services) -> Self {
        let (earlier, guesses) = Default::default();
        Self { screen: screen.clone(), vision: vision.clone(), source: *source, earlier, guesses }
    }

    fn earlier(&self, handle: &Handle) -> Option<(Surface, Arc<Page>)> {
        lock(&self.earlier).iter().find(|(old, _)| old.handle == *handle).cloned()
    }

    /// Captures `area` of `window`, and says whether another app covers part of it.
    fn capture(
        &self,
        handle: &Handle,
        area: Rect,
        window: &Window,
    ) -> Result<Option<(Surface, bool)>> {
        self.screen.surface(handle, area, window, self.earlier(handle).as_ref().map(|(old, _)| old))
    }

    /// Reads the pixels within the bounds of any back end's element, unless another app covers them.
    async fn read_place_of(
        &self,
        Found { node, window, .. }: &Found,
    ) -> Result<Option<(Surface, Arc<Page>)>> {
        let Some(area) = node.bounds.filter(|_| self.source != Source::Native) else {
            return Ok(None);
        };
        match (self.capture(&node.handle, area, window)?, self.vision.ocr().await) {
            (Some((surface, false)), Ok(ocr)) => self.recognise(surface, ocr).await.map(Some),
            _ => Ok(None),
        }
    }

    async fn recognise(
        &self,
        surface: Surface,
        ocr: Arc<dyn TextRecogniser>,
    ) -> Result<(Surface, Arc<Page>)> {
        let earlier = self
            .earlier(&surface.handle)
            .filter(|(old, _)| old.picture.dimensions() == surface.picture.dimensions());
        if let Some((old, page)) = &earlier
            && surface.changes_since(old).is_empty()
        {
            return Ok((Surface { picture: old.picture.clone(), ..surface }, page.clone()));
        }
        let (start, picture) = (Instant::now(), surface.picture.clone());
        let page =
            run_blocking(move || ocr.read(&picture, earlier.as_ref().map(|(_, page)| &**page)))
                .await?;
        tracing::debug!(area = %surface.area, elapsed = ?start.elapsed(), ?page, "ocr");
        Ok((surface, Arc::new(page)))
    }
}

#[async_trait]
impl Backend for Pixels {
    fn name(&self) -> &'static str {
        NAME
    }

    fn is_fallback(&self) -> bool {
        true
    }

    async fn read(&self, view: &mut View, extent: Extent<'_>) -> Result<()> {
        let mut results = Vec::new();
        for pane in view.panes.iter_mut().filter(|pane| pane.window.kind != WindowKind::Tray) {
            let cause =
                view.no_tree_reason.as_ref().map(|cause| format!("; {cause}")).unwrap_or_default();
            // A list of completions opens at every key, so a popup that is one canvas is read only on demand.
            let is_canvas = matches!(&pane.root.children[..], [only] if only.role == Role::Canvas);
            pane.is_described &= !is_empty(pane) || (pane.is_popup() && is_canvas);
            if self.source == Source::Native || pane.window.minimized || !pane.window.placed {
                pane.remark = (!pane.is_described).then(|| format!("no accessibility tree{cause}"));
                pane.is_partial = !pane.is_described;
                continue;
            }
            if pane.is_described {
                self.name_buttons(pane)?;
            }
            let mut unread = vec![&mut pane.root];
            let mut trouble = None;
            while let Some(node) = unread.pop() {
                if pane.is_described && !extent.canvases.contains(&node.handle) {
                    unread.extend(&mut node.children);
                } else if let Some(area) =
                    node.bounds.and_then(|area| area.intersect(pane.window.bounds))
                {
                    let Some((surface, is_covered)) =
                        self.capture(&node.handle, area, &pane.window)?
                    else {
                        continue;
                    };
                    let (surface, page) = match self.vision.ocr().await {
                        Ok(ocr) => self.recognise(surface, ocr).await?,
                        Err(why) => {
                            trouble = Some(why);
                            (surface, Arc::default())
                        }
                    };
                    node.children = elements::of(&surface, &page, &pane.window);
                    pane.is_covered |= is_covered;
                    view.surfaces.push(surface.clone());
                    results.push((surface, page));
                }
            }
            pane.is_partial = pane.is_covered || trouble.is_some();
            pane.remark = match (trouble, pane.is_covered) {
                (Some(why), _) => Some(format!(
                    "its pixels cannot be read: {why}. Use screenshot, pixel= targets and keys"
                )),
                (None, true) => Some(
                    "read from pixels, and partly covered: the step `focus` shows it all".into(),
                ),
                (None, false) if pane.is_described => None,
                (None, false) if cause.is_empty() => Some("read from pixels".into()),
                (None, false) => {
                    Some(format!("read from pixels, since it has no accessibility tree{cause}"))
                }
            };
        }
        let mut earlier = lock(&self.earlier);
        earlier.retain(|(old, _)| view.surfaces.iter().all(|new| new.handle != old.handle));
        earlier.truncate(MAX_CACHED);
        earlier.splice(..0, results);
        Ok(())
    }

    async fn refresh(&self, found: &Found, view: &View) -> Result<Node> {
        let spot = found.is(States::TRANSIENT).then_some(&found.node);
        Ok(view.node(&found.node.handle).or(spot).ok_or(Error::Gone)?.clone())
    }

    async fn search(&self, view: &View, probe: Probe<'_>) -> Result<Vec<Found>> {
        match probe {
            Probe::Picture { file, bytes } => self.find_icon(view, file, bytes).await,
            Probe::Words(selector) => Ok(self.find_words(view, selector)),
            Probe::Description(selector) => {
                Ok(self.find_described(view, selector).await?.into_iter().collect())
            }
        }
    }

    async fn text_at(&self, found: &Found) -> Result<Option<String>> {
        let Some((_, page)) = self.read_place_of(found).await? else { return Ok(None) };
        Ok(Some(page.labels.iter().map(|label| label.text.as_str()).collect::<Vec<_>>().join(" ")))
    }

    async fn offset_of_rows(&self, list: &Found) -> Result<Option<i32>> {
        let read = self.read_place_of(list).await?;
        Ok(read.and_then(|(surface, page)| offset::of_rows(&list.node, &page.labels, surface.area)))
    }

    fn is_current(&self, Found { node, window, .. }: &Found, view: &View) -> Result<bool> {
        let Some((old, place)) = view.surface_of(node).zip(node.bounds) else {
            return Ok(true);
        };
        let Some((now, _)) = self.capture(&old.handle, old.area, window)? else {
            return Ok(false);
        };
        let place = place.shift(-old.area.x, -old.area.y);
        Ok(area_of(&now.picture) == area_of(&old.picture)
            && changes(&crop(&old.picture, place), &crop(&now.picture, place)).is_empty())
    }

    fn click_area(&self, found: &Found, shown: Rect) -> Rect {
        // A link in a sentence is another target than the sentence.
        let mut links = found.node.children.iter().filter(|part| part.role == Role::Link);
        if let Some(link) = links.find_map(|link| link.bounds.filter(|link| link.x > shown.x)) {
            return Rect { width: link.x - shown.x, ..shown };
        }
        // A sign before a drawn label, such as a tree's arrow, is often a control of its own.
        let has_sign = found.node.name.starts_with(|c: char| !c.is_alphanumeric());
        match has_sign && shown.width > shown.height * 2 {
            true => Rect { x: shown.x + shown.height, width: shown.width - shown.height, ..shown },
            false => shown,
        }
    }

    async fn perform(&self, _: &Found, _: Request<'_>) -> deskhand_platform::Result<()> {
        Err(Error::Unsupported)
    }

    async fn settle(&self, view: &View, deadline: Instant) -> Result<()> {
        match view.surfaces.iter().map(|surface| surface.area).reduce(Rect::union) {
            Some(area) => self.screen.await_stillness(area, deadline).await,
            None => Ok(()),
        }
    }
}
