//! `screenshot`: pixels, for a model or into a file.

use deskhand_platform::{Rect, Window, WindowKind};
use deskhand_step::Ref;
use deskhand_toolbox::{Call, Code, EffectKind, Output, Tool, ToolError, ToolKind};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Desktop;
use crate::apps::{self, App};
use crate::error::{Result, fail};
use crate::outline::takes_ref;
use crate::picture::{Picture, region};
use crate::session::Session;
use crate::view::descendants;

pub(crate) struct Screenshot(pub Desktop);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    /// As for `look`; `*` is the screen
    app: Option<String>,
    /// x, y, width, height on the screen
    region: Option<Vec<i32>>,
    /// From 1
    monitor: Option<usize>,
    /// Number the elements: 9 is e9
    #[serde(default)]
    marks: bool,
    /// Save it to this PNG file
    path: Option<String>,
    /// Send it even if unchanged
    #[serde(default)]
    again: bool,
}

impl Tool for Screenshot {
    type Args = Args;
    const NAME: &str = "screenshot";
    const KIND: ToolKind = ToolKind::Look;
    const DESCRIPTION: &str = include_str!("../../prompts/screenshot.md");
    const EFFECTS: &[EffectKind] = &[EffectKind::Look, EffectKind::Write];

    fn summary(args: &Args) -> String {
        [&args.app, &args.path]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" ")
    }

    async fn run(&self, args: Args, call: &Call<'_>) -> Result<Output, ToolError> {
        Ok(self.0.session(call).await.screenshot(args, call).await?)
    }
}

impl Session {
    async fn screenshot(&mut self, args: Args, call: &Call<'_>) -> Result<Output> {
        let (area, app) = self.area(&args, call).await?;
        let marks = if args.marks { self.marks(&args, call).await? } else { Vec::new() };
        let (pixels, note) = match &app {
            Some(app) => {
                let note = match is_covered(app, &self.desktop.platform.windows.list()?) {
                    true => {
                        " Another window covers part of it, which is left blank; the step `focus` brings it forward."
                    }
                    false => "",
                };
                (self.capture_app(app, area, call)?, note)
            }
            None => (self.capture(area, call)?, ""),
        };
        if let Some(path) = args.path.filter(|path| !path.is_empty()) {
            let mut picture = Picture { area, pixels };
            picture.mark(&marks);
            let path = call.save(&path, deskhand_vision::to_png(&picture.pixels)?).await?;
            return Ok(format!("Saved {} ({area}).{note}", call.workspace().show(&path)).into());
        }
        let kept = self.save_copy(&pixels)?;
        let mut picture = Picture::of(area, pixels)?;
        picture.mark(&marks);
        self.last_picture.take_if(|_| args.again);
        let unchanged = || {
            "Nothing has changed since the last picture, so it is not sent twice.".to_owned().into()
        };
        let mut output = self.report_picture(picture)?.unwrap_or_else(unchanged);
        output.text.extend([note, &kept]);
        Ok(output)
    }

    /// The place and ref of each element that can be acted on now.
    async fn marks(&mut self, args: &Args, call: &Call<'_>) -> Result<Vec<(Rect, Ref)>> {
        let app = self.named_or_current(args.app.as_deref().filter(|&app| app != "*"), call)?;
        let permitted =
            self.select_app(app.map_or_else(|| self.desktops.active_app(), Ok)?, call).await?;
        let view = self.read_when_ready(&permitted).await?;
        let panes = view
            .panes
            .iter()
            .filter(|pane| !pane.blocked && pane.window.placed && !pane.window.minimized);
        let nodes = panes
            .flat_map(|pane| descendants(&pane.root).skip(1))
            .filter(|node| takes_ref(node) && node.children.is_empty());
        Ok(nodes
            .filter_map(|node| Some((node.bounds?, self.refs.of(node, permitted.app.pid))))
            .collect())
    }

    /// The part of the screen to capture, and the app that it is to show, if one is meant.
    async fn area(&mut self, args: &Args, call: &Call<'_>) -> Result<(Rect, Option<App>)> {
        let app = match args.app.as_deref() == Some("*") || args.monitor.is_some() {
            true => None,
            false => self.named_or_current(args.app.as_deref(), call)?,
        };
        self.desktop =
            app.as_ref().map_or(&self.desktops.main, |app| self.desktops.of(app)).clone();
        let screen = self.desktop.platform.screen.bounds()?;
        if let Some(number) = args.monitor {
            let monitors = self.desktop.platform.screen.monitors()?;
            return match number
                .checked_sub(1)
                .and_then(|index| monitors.get(index)?.intersect(screen))
            {
                Some(monitor) => Ok((monitor, None)),
                None => {
                    fail(Code::InvalidArgs, format!("`monitor` must be 1 to {}.", monitors.len()))
                }
            };
        }
        if let Some(region) = region(args.region.as_deref(), screen)? {
            return Ok((region, None));
        }

        let Some(app) = app else { return Ok((screen, None)) };
        let app = self.select_app(app, call).await?.app;
        let mut windows = self.desktop.windows_of(&app)?;
        // An icon in the tray would stretch the picture across the screen.
        if windows.iter().any(apps::is_listed) {
            windows.retain(|window| window.kind != WindowKind::Tray);
        }
        let is_shown =
            |window: &Window| !window.minimized && app.window.is_none_or(|id| id == window.id);
        let area = windows
            .iter()
            .filter(|window| is_shown(window))
            .map(|window| if window.placed { window.bounds } else { screen })
            .reduce(Rect::union);
        let Some(area) = area.and_then(|area| area.intersect(screen)) else {
            return fail(
                Code::WindowNotFound,
                format!(
                    "{} is minimized, on another workspace or off the screen. Use the step `focus` first.",
                    app.names[0]
                ),
            );
        };
        Ok((area, Some(app)))
    }
}

fn is_covered(app: &App, front_first: &[Window]) -> bool {
    front_first
        .iter()
        .filter(|window| app.owns(window) && apps::is_listed(window) && !window.minimized)
        .any(|window| apps::is_covered(window, front_first))
}
