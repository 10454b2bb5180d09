//! `screenshot`: pixels, for a model or into a file.

use deskhand_platform::{Rect, Window};
use deskhand_toolbox::{Call, Code, EffectKind, Image, Output, Tool, ToolError, effect, files};
use deskhand_vision::RgbImage;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Shared;
use crate::apps::{self, App};
use crate::engine::{Engine, Picture};
use crate::error::{Result, fail};

pub(crate) struct Screenshot(pub Shared);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Args {
    /// App name or window title; default: the last one used. `*` is the whole screen
    app: Option<String>,
    /// x, y, width, height on the screen
    region: Option<Vec<i32>>,
    /// Save it to this PNG file
    path: Option<String>,
}

impl Tool for Screenshot {
    type Args = Args;
    const NAME: &str = "screenshot";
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
        let mut engine = self.0.lock().await;
        let (area, note) = engine.area(&args, call).await?;
        let pixels = engine.capture(area, call)?;
        if let Some(path) = args.path.filter(|path| !path.is_empty()) {
            let path = call.workspace().resolve(&path)?;
            let new = deskhand_vision::to_png(&pixels).map_err(picture_failure)?;
            let permit =
                call.permit(effect::Write { old: files::current(&path)?, path, new }).await?;
            files::commit(&permit)?;
            return Ok(
                format!("Saved {} ({area}).{note}", call.workspace().show(&permit.path)).into()
            );
        }
        let fitted = deskhand_vision::fit(&pixels).map_err(picture_failure)?;
        engine.last_picture = Some(Picture { area, size: fitted.size });
        let (width, height) = fitted.size;
        Ok(Output {
            text: format!(
                "A {width}x{height} picture of the screen's {area}. Target a point in it as pixel=X,Y.{note}"
            ),
            images: vec![Image { media_type: fitted.media_type.into(), bytes: fitted.bytes }],
        })
    }
}

fn picture_failure(error: impl std::fmt::Display) -> ToolError {
    ToolError::new(Code::ActionFailed, format!("The picture could not be made: {error}."))
}

impl Engine {
    /// The part of the screen to capture, and a note if it does not show all that was meant.
    async fn area(&mut self, args: &Args, call: &Call<'_>) -> Result<(Rect, &'static str)> {
        let screen = self.platform.screen.bounds()?;
        match args.region.as_deref() {
            None | Some([]) => {}
            Some(&[x, y, width, height]) => {
                let region = Rect { x, y, width, height };
                return match region.intersect(screen) == Some(region) {
                    true => Ok((region, "")),
                    false => fail(
                        Code::InvalidArgs,
                        format!("The region {region} is not within the screen, {screen}."),
                    ),
                };
            }
            Some(_) => {
                return fail(
                    Code::InvalidArgs,
                    "`region` takes four numbers: x, y, width and height.",
                );
            }
        }
        let app = if args.app.as_deref() == Some("*") {
            None
        } else {
            self.named_or_current(args.app.as_deref(), call)?
        };
        let Some(app) = app else { return Ok((screen, "")) };
        let app = self.turn_to(app, call).await?.app;
        let windows = self.platform.windows.list()?;
        let is_shown = |window: &Window| {
            app.owns(window) && !window.minimized && app.window.is_none_or(|id| id == window.id)
        };
        let area = windows
            .iter()
            .filter(|window| is_shown(window))
            .map(|window| window.bounds)
            .reduce(Rect::union);
        let Some(area) = area.and_then(|area| area.intersect(screen)) else {
            return fail(
                Code::WindowNotFound,
                format!(
                    "{} is minimized or off the screen. Use the step `focus` first.",
                    app.names[0]
                ),
            );
        };
        let note = if is_covered(&app, &windows) {
            " Another window covers part of it; the step `focus` brings it forward."
        } else {
            ""
        };
        Ok((area, note))
    }

    /// The pixels of `area`, with refused apps painted over.
    pub(crate) fn capture(&self, area: Rect, call: &Call<'_>) -> Result<RgbImage> {
        let mut pixels = self.platform.screen.capture(area)?;
        let windows = self.platform.windows.list()?;
        let refused = windows
            .iter()
            .filter(|window| !window.minimized && call.rules().check_app(&window.app).is_err());
        for part in refused.filter_map(|window| window.bounds.intersect(area)) {
            let corner = (part.x.abs_diff(area.x), part.y.abs_diff(area.y));
            let size = (part.width.unsigned_abs(), part.height.unsigned_abs());
            deskhand_vision::blank(&mut pixels, corner, size).map_err(picture_failure)?;
        }
        Ok(pixels)
    }
}

fn is_covered(app: &App, front_first: &[Window]) -> bool {
    let shown: Vec<_> =
        front_first.iter().filter(|window| apps::is_listed(window) && !window.minimized).collect();
    shown.iter().enumerate().filter(|(_, window)| app.owns(window)).any(|(index, own)| {
        shown[..index]
            .iter()
            .any(|other| !app.owns(other) && other.bounds.intersect(own.bounds).is_some())
    })
}
