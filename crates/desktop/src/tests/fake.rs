//! A platform and an OCR over a [`World`].

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use deskhand_platform::*;
use deskhand_step::{Chord, Key, NamedKey, WindowChange};
use deskhand_toolbox::lock;
use deskhand_vision::{Fitted, IconNames, Label, Page, RgbImage};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, sleep_until};

use super::world::World;
use crate::{TextRecogniser, VisionModels};

/// How many characters are typed at once.
const BURST: usize = 4;
/// The width and height of a drawn name.
const LABEL: (i32, i32) = (40, 12);
const SCREEN: Rect = Rect { x: 0, y: 0, width: 1200, height: 400 };

#[derive(Clone)]
pub(super) struct Fake(Arc<Mutex<World>>);

impl Fake {
    pub(super) fn new(world: World) -> Self {
        Self(Arc::new(Mutex::new(world)))
    }

    pub(super) fn world(&self) -> MutexGuard<'_, World> {
        let mut world = lock(&self.0);
        world.run_timers();
        world
    }

    pub(super) fn platform(&self) -> Platform {
        let part = || Box::new(self.clone());
        Platform {
            limitations: Vec::new(),
            windows: part(),
            tree: part(),
            input: part(),
            listener: part(),
            screen: part(),
            overlay: part(),
            clipboard: part(),
            apps: part(),
        }
    }
}

#[async_trait]
impl Windows for Fake {
    fn list(&self) -> Result<Vec<Window>> {
        Ok(self.world().windows.iter().map(|(window, _)| window.clone()).collect())
    }

    fn at<'a>(&self, point: Point, windows: &'a [Window]) -> Result<Option<&'a Window>> {
        Ok(windows.iter().find(|window| window.bounds.contains(point)))
    }

    fn activate(&self, window: &Window) -> Result<()> {
        self.world().activate(&window.title);
        Ok(())
    }

    fn close(&self, _: &Window) -> Result<()> {
        Err(Error::Unsupported)
    }

    fn change(&self, _: &Window, _: WindowChange) -> Result<()> {
        Err(Error::Unsupported)
    }

    async fn lagging(&self, _: &[WindowId], _: Duration) -> Result<Vec<WindowId>> {
        Ok(Vec::new())
    }
}

#[async_trait]
impl Tree for Fake {
    async fn check(&self) -> Result<()> {
        Ok(())
    }

    async fn read(&self, windows: &[Window], _: Scope) -> Result<TreeSnapshot> {
        let world = self.world();
        let own = world.windows.iter().filter(|(window, _)| {
            windows.iter().any(|asked| asked.id == window.id)
                && !world.undescribed.contains(&window.title)
        });
        let roots = own.map(|(window, root)| (window.id, root.clone())).collect();
        Ok(TreeSnapshot { roots, truncated: world.is_cut, ..TreeSnapshot::default() })
    }

    async fn read_part(&self, _: &Window, _: &[Rect], element: &Handle, _: Scope) -> Result<Node> {
        self.world().find(|node| node.handle == *element)
    }

    async fn cover(&self, _: &Window, _: &Handle, _: Point) -> Result<Cover> {
        Ok(self.world().cover.clone())
    }

    async fn fidelity(&self, _: &Window, _: &Node, _: Request<'_>) -> Fidelity {
        self.world().fidelity
    }

    async fn cell(&self, _: &Window, _: &Handle, address: &str) -> Result<Node> {
        let (sheet, address) = address.split_once('!').unwrap_or(("", address));
        let is_its_tab = |node: &Node| {
            node.name.eq_ignore_ascii_case(sheet) && node.states.contains(States::SELECTED)
        };
        if !sheet.is_empty() && self.world().find(is_its_tab).is_err() {
            return Err(Error::Refused("only the sheet in front can be read".into()));
        }
        let range = Node::new(Handle(address.into()), deskhand_step::Role::Cell, address.into());
        match address.contains(':') {
            true => Ok(Node { states: States::SHEET, ..range }),
            false => self.world().find(|node| node.name == address),
        }
    }

    async fn selection(&self, _: &Window, _: &Handle) -> Result<deskhand_platform::Selection> {
        Err(Error::Unsupported)
    }

    async fn perform(&self, _: &Window, element: &Handle, request: Request<'_>) -> Result<()> {
        let mut world = self.world();
        let node = world.find(|node| node.handle == *element)?;
        match request {
            Request::Press => world.press("request", &node),
            Request::Expand => {
                world.change(&node.name, |node| {
                    node.states.toggle(States::EXPANDED | States::COLLAPSED)
                });
                world.note(format!("turn {}", node.name));
            }
            Request::Focus => world.focus(&node.name),
            Request::SetText(text) => {
                world.change(&node.name, |node| node.value = Some(text.into()))
            }
            _ => return Err(Error::Unsupported),
        }
        Ok(())
    }

    async fn watch(&self, _: &Window) -> Result<Box<dyn Activity>> {
        Ok(Box::new(self.clone()))
    }
}

#[async_trait]
impl Activity for Fake {
    async fn settled(&mut self, _: Instant) {}

    async fn changed(&mut self, deadline: Instant) -> bool {
        sleep_until(deadline).await;
        false
    }
}

#[async_trait]
impl Input for Fake {
    fn claim(&self) -> Result<bool> {
        Ok(true)
    }

    fn pointer(&self) -> Result<Point> {
        Ok(Point::default())
    }

    fn last_user_input(&self) -> Result<Option<Instant>> {
        Ok(self.world().user_until.map(|end| end.min(Instant::now())))
    }

    fn modifier_is_held(&self) -> Result<bool> {
        Ok(false)
    }

    fn is_captured(&self) -> Result<bool> {
        Ok(false)
    }

    fn move_to(&self, point: Point) -> Result<()> {
        let mut world = self.world();
        let name = world.find(|node| node.is_at(point))?.name;
        world.react(&format!("hover {name}"));
        Ok(())
    }

    fn point(&self, _: Option<WindowId>, point: Point, _: &[PointerEvent]) -> Result<()> {
        let mut world = self.world();
        let node = world.find(|node| node.is_at(point))?;
        world.focus(&node.name);
        world.press("click", &node);
        Ok(())
    }

    async fn await_click(&self) -> Result<bool> {
        Ok(true)
    }

    fn key(&self, key: Key, down: bool) -> Result<()> {
        let key = Chord { modifiers: Vec::new(), key };
        self.world().note(format!("{key} {}", if down { "down" } else { "up" }));
        Ok(())
    }

    async fn chord(&self, _: WindowId, chord: &Chord) -> Result<()> {
        let mut world = self.world();
        let receiver = world.focused().map(|node| node.name).unwrap_or_default();
        match (chord.key, world.clipboard.clone()) {
            (Key::Named(NamedKey::Home), _) => {}
            (Key::Char('a') | Key::Named(NamedKey::End), _) => world.is_all_selected = true,
            (Key::Named(NamedKey::Backspace), _) if world.is_all_selected => world.write(""),
            (Key::Char('v'), Some(Clip::Text(text))) => world.write(&text),
            _ => world.note(format!("{chord} in {receiver}")),
        }
        Ok(())
    }

    fn can_type(&self, _: &str) -> bool {
        true
    }

    async fn type_some(&self, _: WindowId, text: &str) -> Result<usize> {
        let (mut world, piece): (_, String) = (self.world(), text.chars().take(BURST).collect());
        world.write(&piece);
        world.note(format!("type {piece}"));
        Ok(piece.len())
    }

    fn end_typing(&self) {}

    fn release_all(&self) {}
}

impl Screen for Fake {
    fn bounds(&self) -> Result<Rect> {
        Ok(SCREEN)
    }

    fn monitors(&self) -> Result<Vec<Rect>> {
        Ok(vec![SCREEN])
    }

    fn scale(&self) -> Result<f64> {
        Ok(1.0)
    }

    fn capture(&self, area: Rect) -> Result<RgbImage> {
        let mut picture = RgbImage::new(area.width.unsigned_abs(), area.height.unsigned_abs());
        for leaf in self.world().leaves() {
            let Some(Rect { x, y, .. }) = leaf.bounds else { continue };
            let label = Rect { x, y, width: LABEL.0, height: LABEL.1 }.intersect(area);
            let label = label.unwrap_or_default().shift(-area.x, -area.y);
            for (x, y) in (label.x..label.right())
                .flat_map(|x| (label.y..label.bottom()).map(move |y| (x, y)))
            {
                picture.put_pixel(x.unsigned_abs(), y.unsigned_abs(), colour_of(&leaf.name).into());
            }
        }
        Ok(picture)
    }
}

/// An element is drawn as a block, whose colour stands for its name.
fn colour_of(name: &str) -> [u8; 3] {
    let [red, green, blue, ..] =
        BuildHasherDefault::<DefaultHasher>::default().hash_one(name).to_le_bytes();
    [red, green, blue]
}

impl TextRecogniser for Fake {
    fn read(&self, picture: &RgbImage, _: Option<&Page>) -> deskhand_vision::Result<Page> {
        let label = |leaf: &Node| {
            let colour = colour_of(&leaf.name);
            let (x, y, _) = picture.enumerate_pixels().find(|(.., pixel)| pixel.0 == colour)?;
            let bounds =
                Rect { x: x.cast_signed(), y: y.cast_signed(), width: LABEL.0, height: LABEL.1 };
            Some(Label::new(&leaf.name, bounds))
        };
        Ok(Page { labels: self.world().leaves().filter_map(label).collect(), ..Page::default() })
    }
}

impl Clipboard for Fake {
    fn get(&self, _: ClipKind) -> Result<Option<Clip>> {
        Ok(self.world().clipboard.clone())
    }

    fn set(&self, clip: &Clip) -> Result<()> {
        self.world().clipboard = Some(clip.clone());
        Ok(())
    }

    fn hold(&self, clip: &Clip) -> Result<()> {
        self.set(clip)
    }

    fn clear(&self) -> Result<()> {
        self.world().clipboard = None;
        Ok(())
    }
}

impl Listener for Fake {
    fn listen(&self, _: &Chord) -> Result<UnboundedReceiver<InputEvent>> {
        Err(Error::Unsupported)
    }

    fn hotkeys(&self, _: &[Chord]) -> Result<UnboundedReceiver<HotkeyEvent>> {
        Err(Error::Unsupported)
    }
}

impl Overlay for Fake {
    fn outline(&self, _: Rect) -> Result<OverlayGuard> {
        Err(Error::Unsupported)
    }

    fn picture(&self, _: Point, _: &RgbImage) -> Result<OverlayGuard> {
        Err(Error::Unsupported)
    }
}

impl Apps for Fake {
    fn installed(&self) -> Vec<InstalledApp> {
        Vec::new()
    }

    fn preferred(&self, _: Purpose) -> Option<String> {
        None
    }

    fn opener(&self, _: &str) -> Result<Vec<String>> {
        Err(Error::Unsupported)
    }

    fn launch(
        &self,
        _: &[String],
        _: LaunchContext<'_>,
    ) -> Result<Option<deskhand_process::Detached>> {
        Err(Error::Unsupported)
    }

    fn kill(&self, _: u32) -> Result<()> {
        Err(Error::Unsupported)
    }
}

#[async_trait]
impl VisionModels for Fake {
    async fn ocr(&self) -> Result<Arc<dyn TextRecogniser>, String> {
        Ok(Arc::new(self.clone()))
    }

    fn icon_names(&self) -> Option<Arc<IconNames>> {
        None
    }

    fn can_point(&self) -> bool {
        false
    }

    async fn point_out(
        &self,
        _: &str,
        _: Fitted,
        _: (u32, u32),
    ) -> Result<Option<(u32, u32)>, String> {
        Ok(None)
    }
}
