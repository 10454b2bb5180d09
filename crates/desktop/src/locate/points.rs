//! Resolves a target to a point on the screen.

use deskhand_platform::{Cover, Point, Rect};
use deskhand_step::{Coordinate, Target};
use deskhand_toolbox::effect::{Operate, Trigger, TriggerKind};
use deskhand_toolbox::{Code, Permit};

use super::{Locator, TargetUse};
use crate::apps::App;
use crate::error::{Result, fail};
use crate::input::AimPoint;
use crate::trigger;

impl Locator<'_, '_> {
    /// The point at which the pointer reaches `target`, and the permit to use it.
    pub(crate) async fn point_at(
        &mut self,
        target: &Target,
        usage: TargetUse,
    ) -> Result<(AimPoint, Permit<Operate>)> {
        self.input().acquire_real_input().await?;
        if let Target::Element(query) = target {
            let (found, permit) = self.locate_with_permit(query, usage).await?;
            let aim = match usage {
                TargetUse::Activate => self.input().aim_to_press(&permit, &found).await?,
                TargetUse::Reach => self.input().aim(&permit, &found).await?,
            };
            return Ok((aim, permit));
        }
        let point = self.resolve_point(target).await?;
        self.enter_app_at(point).await?;
        self.app.open_canvas_at(point).await?;
        self.app.keep_start_view();
        self.record_point(target, point).await;
        let window = self.app.view()?.pane_at(point).map(|pane| pane.window.clone());
        self.attempt.highlight_target(self.app, Some(Rect::from(point).grow(8, 8))).await;
        let permit = self
            .gate()
            .permit_hitting(|view| {
                trigger::at(view, point).filter(|_| usage == TargetUse::Activate)
            })
            .await?;
        // The tree's order does not always tell what is on top.
        if let Some(hit) = self.app.view()?.named_at(point).filter(|_| usage == TargetUse::Activate)
            && let Ok(Cover::Certain(name)) =
                self.app.desktop.backend_of(&hit).cover(&hit, point).await
        {
            self.gate().permit(Some(Trigger::new(&name, TriggerKind::Button))).await?;
        }
        Ok((self.input().aim_at_point(&permit, window, point).await?, permit))
    }

    /// Returns the position of `target`. For a point this touches no window, so it is safe during a drag.
    pub(crate) async fn resolve_point(&mut self, target: &Target) -> Result<Point> {
        self.input().acquire_real_input().await?;
        let Target::Point(coordinate) = target else {
            return Ok(Box::pin(self.point_at(target, TargetUse::Reach)).await?.0.point);
        };
        let (point, screen) =
            (self.place_of(*coordinate).await?, self.app.desktop.platform.screen.bounds()?);
        match screen.contains(point) {
            true => Ok(point),
            false => fail(
                Code::InvalidArgs,
                format!("The point {point} is off the screen, which is {screen}."),
            ),
        }
    }

    async fn place_of(&mut self, coordinate: Coordinate) -> Result<Point> {
        match (coordinate, &self.app.session.last_picture) {
            (Coordinate::Screen(x, y), _) => Ok(Point { x, y }),
            (Coordinate::Percent(x, y), _) => {
                self.app.prepare().await?;
                let window = self.app.front_window()?;
                crate::error::require_position(&window).map(|()| window.bounds.at_percent(x, y))
            }
            (Coordinate::Picture(x, y), Some(picture)) => picture.on_screen(x, y).map_or_else(
                || {
                    let (width, height) = picture.pixels.dimensions();
                    fail(
                        Code::InvalidArgs,
                        format!(
                            "That point is outside the last screenshot, which is {width}x{height}."
                        ),
                    )
                },
                Ok,
            ),
            (Coordinate::Picture(..), None) => {
                fail(Code::InvalidArgs, "pixel= is a point in a screenshot. Take one first.")
            }
        }
    }

    /// Selects the app at `point`: the app in use if it has a window there, else the app that is on top.
    async fn enter_app_at(&mut self, point: Point) -> Result<()> {
        let windows = self.app.desktop.platform.windows.list()?;
        let top = self.app.desktop.platform.windows.at(point, &windows)?;
        let is_there = |app: &App| {
            windows.iter().any(|window| {
                app.owns(window)
                    && !window.minimized
                    && window.placed
                    && window.bounds.contains(point)
            })
        };
        let in_use =
            self.app.session.named_or_current(self.app.named_app.as_deref(), self.app.call)?;
        let is_named = self.app.named_app.is_some();
        match (in_use, top) {
            (Some(app), _) if is_there(&app) => self.app.prepare().await,
            (Some(app), top) if is_named && top.is_none_or(|top| !app.owns(top)) => fail(
                Code::InvalidArgs,
                format!(
                    "{} has no window at {point}. Take a screenshot to see where it is.",
                    app.names[0]
                ),
            ),
            (_, Some(top)) => self.app.enter(App::clicked_at(top)).await,
            (_, None) => fail(
                Code::WindowNotFound,
                format!("No window is at {point}. Take a screenshot to see where they are."),
            ),
        }
    }
}
