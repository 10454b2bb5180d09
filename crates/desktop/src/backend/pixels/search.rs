//! Finds targets that are no element: words within a text, an icon by its picture, and anything else by a vision model.

use std::path::Path;
use std::sync::Arc;

use deskhand_platform::{Error, Handle, Node, Rect, States};
use deskhand_step::{Role, Selector};
use deskhand_toolbox::Code;
use deskhand_vision::{Icon, changes, crop};

use super::elements::RECOGNISED;
use super::{NAME, Pixels, words};
use crate::error::{Result, fail};
use crate::picture::Picture;
use crate::view::{Found, Pane, Surface, View, descendants};
use crate::vision::run_blocking;

impl Pixels {
    /// The places in the front-most window that has any, where the name of `selector` is part of a text.
    pub(super) fn find_words(&self, view: &View, selector: &Selector) -> Vec<Found> {
        let Some(wanted) = selector.name.as_ref().map(|name| name.text()) else {
            return Vec::new();
        };
        let in_pane = |pane: &Pane| {
            let own = view.surfaces.iter().filter(|surface| {
                descendants(&pane.root).any(|node| node.handle == surface.handle)
            });
            let places = own.filter_map(|surface| self.earlier(&surface.handle)).flat_map(
                |(surface, page)| {
                    let places =
                        words::find(&page.labels, &wanted, selector.role == Some(Role::Text));
                    places.into_iter().map(move |place| place.shift(surface.area.x, surface.area.y))
                },
            );
            places
                .map(|place| transient(pane, Role::StaticText, &wanted, place))
                .collect::<Vec<_>>()
        };
        view.panes.iter().map(in_pane).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// Every place in the app's windows that shows the picture in `bytes`.
    pub(super) async fn find_icon(
        &self,
        view: &View,
        file: &str,
        bytes: &[u8],
    ) -> Result<Vec<Found>> {
        let icon = Arc::new(Icon::decode(bytes).or_else(|error| {
            fail(Code::InvalidArgs, format!("{file} cannot be searched for: {error}."))
        })?);
        let name = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        let mut matches = Vec::new();
        for pane in view.panes.iter().filter(|pane| !pane.blocked && !pane.window.minimized) {
            let Some(Surface { area, picture, .. }) = self.capture_window(pane)? else { continue };
            let icon = icon.clone();
            let places = run_blocking(move || icon.find_in(&picture)).await?.into_iter();
            matches
                .extend(places.map(|place| spot(view, pane, place.shift(area.x, area.y), &name)));
        }
        Ok(matches)
    }

    /// The point in the front window where the vision model sees what `selector` says.
    pub(super) async fn find_described(
        &self,
        view: &View,
        selector: &Selector,
    ) -> Result<Option<Found>> {
        let Some((pane, name)) =
            view.panes.first().zip(selector.name.as_ref()).filter(|_| self.vision.can_point())
        else {
            return Ok(None);
        };
        let surface = self.capture_window(pane)?.ok_or(Error::Gone)?;
        let picture = Picture::of(surface.area, (*surface.picture).clone())?;
        let description =
            selector.role.map_or_else(|| name.text(), |role| format!("the {role} {}", name.text()));
        let fitted = deskhand_vision::fit(&picture.pixels)?;
        let answer = self.vision.point_out(&description, fitted, picture.pixels.dimensions()).await;
        let answer = answer.or_else(|why| {
            let message = format!("Nothing is called {selector}, and vision_model failed: {why}.");
            fail(Code::ActionFailed, message)
        })?;
        let Some(point) = answer.and_then(|(x, y)| picture.on_screen(x, y)) else {
            return Ok(None);
        };

        let place = Rect::from(point);
        let around = place.shift(-surface.area.x, -surface.area.y).grow(16, 16);
        let now = self.capture_window(pane)?.ok_or(Error::Gone)?;
        if !changes(&crop(&surface.picture, around), &crop(&now.picture, around)).is_empty() {
            return fail(
                Code::ActionFailed,
                "The window changed while vision_model looked at it. Try again.",
            );
        }
        Ok(Some(spot(view, pane, place, &name.text())))
    }

    fn capture_window(&self, pane: &Pane) -> Result<Option<Surface>> {
        let captured = self.capture(&pane.root.handle, pane.window.bounds, &pane.window)?;
        Ok(captured.map(|(surface, _)| surface))
    }
}

/// Wraps an area as an element. It takes the name of what a click there would hit, for the gate to judge.
fn spot(view: &View, pane: &Pane, place: Rect, name: &str) -> Found {
    transient(pane, Role::Image, &view.name_at(place.centre()).unwrap_or(name.into()), place)
}

fn transient(pane: &Pane, role: Role, name: &str, place: Rect) -> Found {
    let node = Node::new(Handle(format!("{NAME}:spot {place}").into()), role, name.into());
    Found::root_of(pane).child(Node {
        states: RECOGNISED | States::TRANSIENT,
        bounds: Some(place),
        ..node
    })
}
