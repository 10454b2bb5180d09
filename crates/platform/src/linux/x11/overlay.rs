//! Overlays: windows that bypass the manager, and whose input shape is empty.

use std::sync::Arc;

use image::RgbImage;
use x11rb::connection::Connection;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    AtomEnum, ClipOrdering, ConnectionExt, CreateGCAux, CreateWindowAux, ImageFormat, PropMode,
    Rectangle, Window, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;

use super::Display;
use crate::overlay::{CLASS, OUTLINE_PIXELS, OUTLINE_RGB};
use crate::{Overlay, OverlayGuard, Point, Rect, Result};

pub(crate) struct OverlayLayer(pub Arc<Display>);

struct OverlayWindow(Arc<Display>, Window);

impl Drop for OverlayWindow {
    fn drop(&mut self) {
        // This fails only when the display has gone.
        let _ = (self.0.x.destroy_window(self.1), self.0.sync());
    }
}

fn rectangle(area: Rect) -> Rectangle {
    Rectangle {
        x: area.x as i16,
        y: area.y as i16,
        width: area.width.max(1) as u16,
        height: area.height.max(1) as u16,
    }
}

impl OverlayLayer {
    /// The server paints the window from its background, so nobody has to answer exposures.
    fn show(
        &self,
        area: Rect,
        background: CreateWindowAux,
        hole: Option<Rect>,
    ) -> Result<OverlayGuard> {
        let (Display { x, root, .. }, place) = (&*self.0, rectangle(area));
        let window = x.generate_id()?;
        let settings = background.override_redirect(1);
        x.create_window(
            0,
            window,
            *root,
            place.x,
            place.y,
            place.width,
            place.height,
            0,
            WindowClass::INPUT_OUTPUT,
            0,
            &settings,
        )?
        .check()?;
        let mapped = OverlayWindow(self.0.clone(), window);
        x.change_property8(
            PropMode::REPLACE,
            window,
            AtomEnum::WM_CLASS,
            AtomEnum::STRING,
            CLASS.as_bytes(),
        )?;
        x.shape_rectangles(SO::SET, SK::INPUT, ClipOrdering::UNSORTED, window, 0, 0, &[])?
            .check()?;
        if let Some(hole) = hole {
            x.shape_rectangles(
                SO::SUBTRACT,
                SK::BOUNDING,
                ClipOrdering::UNSORTED,
                window,
                0,
                0,
                &[rectangle(hole.shift(-area.x, -area.y))],
            )?;
        }
        x.map_window(window)?.check()?;
        Ok(Box::new(mapped))
    }
}

impl Overlay for OverlayLayer {
    fn outline(&self, area: Rect) -> Result<OverlayGuard> {
        let [red, green, blue] = OUTLINE_RGB;
        self.show(
            area.grow(OUTLINE_PIXELS, OUTLINE_PIXELS),
            CreateWindowAux::new().background_pixel(u32::from_be_bytes([0, red, green, blue])),
            Some(area),
        )
    }

    fn picture(&self, corner: Point, picture: &RgbImage) -> Result<OverlayGuard> {
        let (Display { x, root, .. }, width, height) =
            (&*self.0, picture.width() as u16, picture.height() as u16);
        let (pixmap, pen, depth) =
            (x.generate_id()?, x.generate_id()?, x.get_geometry(*root)?.reply()?.depth);
        let bgrx: Vec<_> = picture
            .pixels()
            .flat_map(|&image::Rgb([red, green, blue])| [blue, green, red, 0])
            .collect();
        x.create_pixmap(depth, pixmap, *root, width, height)?;
        x.create_gc(pen, pixmap, &CreateGCAux::new())?;
        x.put_image(ImageFormat::Z_PIXMAP, pixmap, pen, width, height, 0, 0, 0, depth, &bgrx)?
            .check()?;
        let area = Rect { x: corner.x, y: corner.y, width: width.into(), height: height.into() };
        let shown = self.show(area, CreateWindowAux::new().background_pixmap(pixmap), None);
        x.free_gc(pen)?;
        x.free_pixmap(pixmap)?;
        shown
    }
}
