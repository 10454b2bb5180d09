//! `look`: the windows, one app's outline, or a part of it.

use deskhand_platform::{Content, Node, Scope, Sought, States};
use deskhand_step::{Name, Query, Role, quote};
use deskhand_toolbox::{Call, Code, EffectKind, Output, Tool, ToolError, ToolKind};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Desktop;
use crate::apps::{self, App};
use crate::error::{Result, fail};
use crate::outline::{self, Line};
use crate::session::FULL_SCOPE;
use crate::session::{PermittedApp, Session};
use crate::view::descendants;

/// How much of a field's text is shown when it is looked at alone.
const MAX_ROOT_CHARS: usize = 5000;
const MAX_FOUND: usize = 40;

pub(crate) struct Look(pub Desktop);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    /// Name or window title; default: the last used. `*` lists the windows
    app: Option<String>,
    /// A target to show whole: a menu, list, document, range
    root: Option<String>,
    /// Text to find anywhere, also offscreen and in menus
    find: Option<String>,
    /// With `root`: add formulas and formats
    #[serde(default)]
    details: bool,
    /// For `web`: console and network errors
    #[serde(default)]
    errors: bool,
    page: Option<usize>,
}

impl Tool for Look {
    type Args = Args;
    const NAME: &str = "look";
    const KIND: ToolKind = ToolKind::Look;
    const DESCRIPTION: &str = include_str!("../../prompts/look.md");
    const EFFECTS: &[EffectKind] = &[EffectKind::Look];

    fn summary(args: &Args) -> String {
        let given = [&args.app, &args.root, &args.find].into_iter().flatten();
        given.map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let root = given(args.root).map(|root| root.parse::<Query>()).transpose();
        let root = root
            .map_err(|error| ToolError::new(Code::InvalidArgs, format!("In `root`, {error}.")))?;
        let find = given(args.find);

        let mut session = self.0.session(call).await;
        let app = match args.app.as_deref() {
            Some("*") => None,
            name => session.named_or_current(name, call)?,
        };
        let app = match app {
            Some(app) => app,
            None if root.is_some() || find.is_some() || args.errors => {
                session.desktops.active_app()?
            }
            None => {
                let mut list = session.list_windows(call).await?;
                if let Some(only) = session.only_app(call)?.filter(|_| args.app.is_none()) {
                    // The list stands even if its app cannot be read.
                    let outline = session.outline_of(only, call).await;
                    list.extend(outline.map(|outline| format!("\n\n{outline}")));
                }
                return Ok(list.into());
            }
        };
        if args.errors {
            return Ok(session.list_problems(app, call).await?.into());
        }
        if root.is_none() && find.is_none() {
            return Ok(session.outline_of(app, call).await?.into());
        }
        let permitted = session.select_app(app, call).await?;
        let content = if args.details { Content::Detailed } else { Content::Whole };
        let (request, number) = (
            format!("{:?}", (permitted.app.pid, &root, &find, content)),
            args.page.unwrap_or(1).max(1),
        );
        // Later pages come from the same reading as the first, so that none of its lines is missed or repeated.
        let pages = match session.pages.take().filter(|(last, _)| number > 1 && *last == request) {
            Some((_, pages)) => pages,
            None => outline::paginate(
                session.look_inside(&permitted, root, find, content).await?,
                session.max_bytes,
            ),
        };
        let (page, count) = (pages.get(number - 1).cloned(), pages.len());
        session.pages = Some((request, pages));
        let missing = || {
            ToolError::new(
                Code::InvalidArgs,
                format!("There is no page {number}. The last is {count}."),
            )
        };
        Ok(page.ok_or_else(missing)?.into())
    }
}

impl Session {
    async fn outline_of(&mut self, app: App, call: &Call<'_>) -> Result<String> {
        let permitted = self.select_app(app, call).await?;
        self.canvases.clear();
        let view = self.read_when_ready(&permitted).await?;
        let outline = self.report_outline(&permitted, &view);
        Ok(self.count_problems().into_iter().fold(outline, |text, count| text + "\n" + &count))
    }

    async fn list_problems(&mut self, app: App, call: &Call<'_>) -> Result<String> {
        self.select_app(app, call).await?;
        match self.take_problems(usize::MAX) {
            _ if self.desktop.browser.is_none() => {
                fail(Code::InvalidArgs, "`errors` is for a page that was opened as `web URL`.")
            }
            lines if lines.is_empty() => Ok("No console error or failed request is new.".into()),
            lines => Ok(outline::join(lines, self.max_bytes)),
        }
    }

    /// The app of every open window, unless there are several, or it is the one that Deskhand runs in.
    fn only_app(&self, call: &Call<'_>) -> Result<Option<App>> {
        let windows = self.desktops.listed_windows(call)?;
        let app =
            windows.first().map(App::of).filter(|app| !deskhand_process::is_ancestor(app.pid));
        Ok(app.filter(|app| windows.iter().all(|window| app.owns(window))))
    }

    async fn list_windows(&self, call: &Call<'_>) -> Result<String> {
        let windows =
            [self.desktops.listed_windows(call)?, self.desktops.main.tray_icons(call)?].concat();
        if windows.is_empty() {
            return Ok("No window is open. The `act` step `open` starts an app.".into());
        }
        let main = &self.desktops.main;
        let ids: Vec<_> = main.listed_windows(call)?.iter().map(|window| window.id).collect();
        let silent = main.platform.windows.lagging(&ids, main.timing.ping).await?;
        Ok(outline::join(
            windows.iter().map(|window| {
                let notes = [
                    (window.active, " active"),
                    (window.minimized, " minimized"),
                    (!apps::is_listed(window), " tray icon"),
                    (silent.contains(&window.id), " unresponsive"),
                ];
                apps::describe(window)
                    + &notes
                        .into_iter()
                        .filter_map(|(holds, note)| holds.then_some(note))
                        .collect::<String>()
            }),
            self.max_bytes,
        ))
    }

    /// The lines of one element's whole content, or of the matches of a text.
    async fn look_inside(
        &mut self,
        permitted: &PermittedApp,
        root: Option<Query>,
        find: Option<String>,
        content: Content,
    ) -> Result<Vec<String>> {
        let sought = find.as_deref().and_then(|text| Sought::named(&containing(text)));
        let scope = Scope { content, sought, ..FULL_SCOPE };
        self.canvases.clear();
        let mut view = self.read_when_ready(permitted).await?;
        let (trees, is_cut) = match &root {
            Some(root) => {
                let resolved = self.resolve(permitted, &mut view, root, false).await?;
                let mut found = self.only(permitted, root, resolved)?;
                if self.open_canvases(&view, |canvas| canvas.handle == found.node.handle) {
                    view = self.read_when_ready(permitted).await?;
                    found.node = view.node(&found.node.handle).cloned().unwrap_or(found.node);
                }
                self.read_hidden_content(&mut found, scope).await?;
                if let Some(surface) =
                    view.surfaces.iter().find(|one| one.handle == found.node.handle)
                {
                    found.node.note = Some(surface.describe_colours());
                }
                (vec![found.node], false)
            }
            None => {
                let mut whole = self.read(permitted, scope).await?;
                self.open_canvases(&whole, |_| true);
                self.complete(&mut whole).await?;
                (whole.panes.into_iter().map(|pane| pane.root).collect(), whole.cut)
            }
        };
        let (trees, note) = match find {
            Some(text) => keep_matches(trees, &text),
            None => (trees, None),
        };
        let mut printer = self.printer(permitted);
        let mut lines: Vec<_> = trees.iter().flat_map(|tree| printer.tree(tree)).collect();
        if let (Some(_), [tree], [first, ..]) = (root, trees.as_slice(), lines.as_mut_slice())
            && !tree.states.contains(States::ONE_LINE)
        {
            first.text = printer.line(tree, MAX_ROOT_CHARS);
        }
        let cut = is_cut
            .then(|| "[The app holds more than one search reads. Narrow it with `root`.]".into());
        Ok(lines.iter().map(Line::indented).chain(note).chain(cut).collect())
    }
}

fn containing(text: &str) -> Name {
    Name::pattern(&format!("*{}*", text.trim()))
}

/// Keeps the elements that contain `text` and their ancestors. Also returns a note if there are none or too many.
fn keep_matches(mut trees: Vec<Node>, text: &str) -> (Vec<Node>, Option<String>) {
    fn prune(node: &mut Node, holds: &impl Fn(&Node) -> bool, count: &mut usize) -> bool {
        // A match in a row is of little use without the rest of the row.
        let is_unit = matches!(node.role, Role::Row | Role::ListItem)
            && descendants(node).nth(MAX_ROW_ELEMENTS).is_none();
        if is_unit && descendants(node).any(holds) {
            *count += 1;
            return *count <= MAX_FOUND;
        }
        // The rows that the read passed over were searched too.
        if node.role != Role::Menu && !node.states.intersects(States::VIRTUAL | States::INCOMPLETE)
        {
            node.unread = 0;
        }
        let is_match = holds(node);
        *count += usize::from(is_match);
        let is_kept = is_match && *count <= MAX_FOUND;
        node.children.retain_mut(|child| prune(child, holds, count));
        is_kept || !node.children.is_empty()
    }
    const MAX_ROW_ELEMENTS: usize = 60;
    let pattern = containing(text);
    let holds = |node: &Node| {
        [Some(&node.name), node.value.as_ref()]
            .into_iter()
            .flatten()
            .any(|text| pattern.closeness(text).is_some())
    };
    let has = |state| trees.iter().flat_map(descendants).any(|node| node.states.contains(state));
    let gap = match () {
        () if has(States::LOADING) => " The page was still loading: look again.",
        () if has(States::VIRTUAL) => {
            " A list's rows beyond the screen were not searched: `expect` or `click` scrolls to one by its name."
        }
        () if has(States::EXPANDER | States::COLLAPSED)
            || (has(States::SELECTABLE) && has(States::COLLAPSED)) =>
        {
            " What is collapsed was not searched."
        }
        () if has(States::SHEET) && !has(States::EXCERPT) => {
            " Of a spreadsheet, only the cells on screen are searched."
        }
        () => "",
    };
    let mut count = 0;
    trees.retain_mut(|tree| prune(tree, &holds, &mut count));
    let note = match count {
        0 => Some(format!("No name or value holds {}.{gap}", quote(text))),
        1..=MAX_FOUND => None,
        _ => Some(format!("[These are the first {MAX_FOUND} of {count} matches.]")),
    };
    (trees, note)
}
