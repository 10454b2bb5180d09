//! What every back end must do, tried on the system's own text editor.
//!
//! It takes over the desktop that it runs on, so it is ignored unless asked for. `scripts/contract` asks.

#![expect(clippy::unwrap_used, reason = "a failed helper should fail its test")]

use std::time::{Duration, Instant};

use deskhand_platform::{
    Button, Clip, ClipKind, Error, HotkeyEvent, Node, Platform, PointerEvent, Rect, Request, Scope,
    UserInput, Window, WindowKind,
};
use deskhand_step::{Chord, Role, WindowChange};

const EDITOR: &str = if cfg!(windows) {
    "notepad"
} else if cfg!(target_os = "macos") {
    "TextEdit"
} else {
    "mousepad"
};

async fn until<T>(what: &str, mut find: impl AsyncFnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match find().await {
            Some(found) => return found,
            None => assert!(start.elapsed() < Duration::from_secs(40), "never seen: {what}"),
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

fn field_in(node: Node) -> Option<Node> {
    if node.role == Role::TextField {
        Some(node)
    } else {
        node.children.into_iter().find_map(field_in)
    }
}

struct Editor {
    desktop: Platform,
    folder: tempfile::TempDir,
}

impl Editor {
    fn find(&self) -> Option<Window> {
        self.desktop
            .windows
            .list()
            .ok()?
            .into_iter()
            .find(|window| window.kind == WindowKind::Normal && window.title.contains("contract"))
    }

    async fn window(&self, what: &str, test: impl Fn(&Window) -> bool) -> Window {
        until(what, async || self.find().filter(&test)).await
    }

    /// The text field, once its text passes `test`.
    async fn field(&self, what: &str, test: impl Fn(&str) -> bool) -> Node {
        let read = async || {
            field_in(
                self.desktop
                    .tree
                    .read(&[self.find()?], Scope::default())
                    .await
                    .ok()?
                    .roots
                    .pop()?
                    .1,
            )
        };
        until(what, async || {
            read().await.filter(|field| test(field.value.as_deref().unwrap_or_default()))
        })
        .await
    }

    fn press(&self, chord: &str) {
        let keys = chord.parse::<Chord>().unwrap().keys();
        keys.iter()
            .map(|&key| (key, true))
            .chain(keys.iter().rev().map(|&key| (key, false)))
            .for_each(|(key, down)| self.desktop.input.key(key, down).unwrap());
    }

    async fn write(&self, window: &Window, mut text: &str) {
        while !text.is_empty() {
            text = &text[self.desktop.input.type_some(window.id, text).await.unwrap()..];
        }
        self.desktop.input.end_typing();
    }

    async fn open() -> Self {
        let editor = Self {
            desktop: deskhand_platform::connect().unwrap(),
            folder: tempfile::tempdir().unwrap(),
        };
        let (Platform { apps, input, .. }, file) =
            (&editor.desktop, editor.folder.path().join("contract.txt"));
        // With this mark, every Notepad saves UTF-8.
        std::fs::write(&file, if cfg!(windows) { "\u{feff}old" } else { "old" }).unwrap();
        until("the turn at the keyboard", async || input.claim().unwrap().then_some(())).await;
        let app = apps
            .installed()
            .into_iter()
            .find(|app| app.aliases.iter().any(|alias| alias == EDITOR))
            .unwrap();
        apps.launch(
            &[app.command, vec![file.display().to_string()]].concat(),
            deskhand_platform::LaunchContext::new(editor.folder.path()),
        )
        .unwrap();
        let window = editor.window("the editor's window", |_| true).await;
        assert!(window.app.iter().any(|name| name.eq_ignore_ascii_case(EDITOR)), "{window:?}");
        let _ = editor.desktop.windows.activate(&window);
        editor.window("the editor in front", |window| window.active).await;
        editor
    }

    async fn takes_text_and_saves_it(&self) {
        let (field, window) =
            (self.field("the file's text", |text| text == "old").await, self.find().unwrap());
        self.desktop.tree.perform(&window, &field.handle, Request::SetText("设置 ")).await.unwrap();
        assert_eq!(
            self.field("the text that was set", |text| text == "设置 ").await.handle,
            field.handle
        );
        self.press(if cfg!(target_os = "macos") { "mod+down" } else { "mod+end" });
        let typed = if self.desktop.input.can_type("你好，") { "你好，" } else { "" };
        self.write(&window, typed).await;
        self.write(&window, "Ab_1\nz").await;
        let wanted = format!("设置 {typed}Ab_1\nz");
        self.field("the typed text", |text| text == wanted).await;
        let file = self.folder.path().join("contract.txt");
        let size = || file.metadata().ok().map(|about| about.len());
        let old_size = size();
        self.press("mod+s");
        // Notepad cannot start to save a file that is being read.
        until("the start of the saving", async || (size() != old_size).then_some(())).await;
        let saved =
            || std::fs::read_to_string(&file).unwrap_or_default().replace(['\u{feff}', '\r'], "");
        until("the saved file", async || (saved() == wanted).then_some(())).await;
    }

    /// A click at the field's start moves the caret there, which shows that the field's bounds are right.
    async fn is_clicked_where_it_has_moved(&self) {
        let Platform { windows, input, screen, .. } = &self.desktop;
        windows
            .change(
                &self.find().unwrap(),
                WindowChange::Place { size: Some((640, 400)), corner: Some((300, 200)) },
            )
            .unwrap();
        let window = self
            .window("the moved window", |window| {
                window.bounds == Rect { x: 300, y: 200, width: 640, height: 400 }
            })
            .await;
        let area = until("the moved field", async || {
            self.field("the field", |_| true)
                .await
                .bounds
                .filter(|&area| window.bounds.encloses(area))
        })
        .await;
        let point = Rect { width: 4, height: 14, ..area }.shift(1, 1).centre();
        assert_eq!(
            windows.at(point, &windows.list().unwrap()).unwrap().map(|hit| hit.id),
            Some(window.id)
        );
        let click = [PointerEvent::Down(Button::Left), PointerEvent::Up(Button::Left)];
        input.point(Some(window.id), point, &click).unwrap();
        windows.lagging(&[window.id], Duration::from_secs(5)).await.unwrap();
        self.write(&window, "<").await;
        self.field("a letter at the start", |text| text.starts_with("<设置")).await;
        until("the text's pixels", async || {
            screen
                .capture(area)
                .ok()
                .filter(|picture| picture.pixels().any(|pixel| *pixel != picture[(50, 200)]))
        })
        .await;
    }

    async fn hears_the_user(&self) {
        let (listener, chord) = (&self.desktop.listener, "ctrl+shift+q".parse::<Chord>().unwrap());
        let (mut first, mut second) = match listener.hotkeys(std::slice::from_ref(&chord)) {
            Err(Error::Unavailable(why)) => {
                return assert!(self.desktop.limitations.contains(&why.as_str()), "{why}");
            }
            first => (first.unwrap(), listener.listen(&chord).unwrap()),
        };
        self.press("x");
        self.press("ctrl+shift+q");
        assert_eq!(
            until("the stop key", async || first.try_recv().ok()).await,
            HotkeyEvent::Chord(0)
        );
        let heard = until("the letter", async || second.try_recv().ok()).await;
        assert_eq!(
            (heard.input, heard.window.map(|window| window.id)),
            (UserInput::Character('x'), self.find().map(|window| window.id))
        );
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.desktop.input.release_all();
        self.find().into_iter().for_each(|window| _ = self.desktop.apps.kill(window.pid));
    }
}

#[tokio::test]
#[ignore = "it takes over the desktop"]
async fn the_back_end_operates_an_editor() {
    let editor = Editor::open().await;
    let Platform { screen, clipboard, overlay, windows, .. } = &editor.desktop;
    editor.takes_text_and_saves_it().await;
    let whole = screen.bounds().unwrap();
    assert_eq!(
        screen.capture(whole).unwrap().dimensions(),
        (whole.width.unsigned_abs(), whole.height.unsigned_abs())
    );
    if editor.find().unwrap().placed {
        editor.is_clicked_where_it_has_moved().await;
    }
    let count = windows.list().unwrap().len();
    let outline = overlay.outline(Rect { x: 320, y: 300, width: 80, height: 40 });
    editor.hears_the_user().await;
    assert_eq!(windows.list().unwrap().len(), count, "an overlay is no window");
    drop(outline);
    clipboard.set(&Clip::Text("剪贴板".into())).unwrap();
    assert_eq!(clipboard.get(ClipKind::Text).unwrap(), Some(Clip::Text("剪贴板".into())));
}
