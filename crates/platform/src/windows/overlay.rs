//! Overlays: layered windows that clicks go through. Each has a thread, since a window must take messages.

use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::thread::JoinHandle;

use image::RgbImage;
use windows_sys::Win32::Foundation::{POINT, SIZE};
use windows_sys::Win32::Graphics::Gdi::{AC_SRC_ALPHA, BLENDFUNCTION};
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::*;

use super::screen::Bitmap;
use super::wide;
use crate::overlay::{CLASS, OUTLINE_PIXELS, OUTLINE_RGB};
use crate::{Overlay, OverlayGuard, Point, Rect, Result};

pub(super) struct OverlayLayer;

/// Keeps an overlay's thread running. The `Option` lets `drop` take the token and join the thread.
struct OverlayWindow(Option<(Arc<()>, JoinHandle<Result<()>>)>);

impl Drop for OverlayWindow {
    fn drop(&mut self) {
        if let Some((wanted, thread)) = self.0.take() {
            drop(wanted);
            let _ = thread.join();
        }
    }
}

/// Shows `area` with the colour that `paint` gives each of its points, if any.
fn show(
    area: Rect,
    paint: impl Fn(i32, i32) -> Option<[u8; 3]> + Send + 'static,
) -> Result<OverlayGuard> {
    let wanted = Arc::new(());
    let is_wanted = Arc::downgrade(&wanted);
    let thread = std::thread::spawn(move || {
        let (mut bitmap, class) = (Bitmap::new(area.width, area.height)?, wide(CLASS));
        for (pixel, at) in bitmap.pixels().iter_mut().zip(0..) {
            *pixel = paint(at % area.width, at / area.width)
                .map_or([0; 4], |[red, green, blue]| [blue, green, red, 255]);
        }
        let style =
            WS_EX_LAYERED | WS_EX_TRANSPARENT | WS_EX_TOPMOST | WS_EX_TOOLWINDOW | WS_EX_NOACTIVATE;
        let blend = BLENDFUNCTION {
            SourceConstantAlpha: 255,
            AlphaFormat: AC_SRC_ALPHA as u8,
            ..Default::default()
        };
        // SAFETY: the pointers are to locals, and the window is used and destroyed by this thread alone.
        unsafe {
            let program = GetModuleHandleW(null());
            RegisterClassW(&WNDCLASSW {
                lpfnWndProc: Some(DefWindowProcW),
                hInstance: program,
                lpszClassName: class.as_ptr(),
                ..Default::default()
            });
            let window = CreateWindowExW(
                style,
                class.as_ptr(),
                null(),
                WS_POPUP,
                area.x,
                area.y,
                area.width,
                area.height,
                null_mut(),
                null_mut(),
                program,
                null(),
            );
            let (corner, size) =
                (POINT { x: area.x, y: area.y }, SIZE { cx: area.width, cy: area.height });
            UpdateLayeredWindow(
                window,
                null_mut(),
                &corner,
                &size,
                bitmap.context,
                &POINT::default(),
                0,
                &blend,
                ULW_ALPHA,
            );
            ShowWindow(window, SW_SHOWNOACTIVATE);
            while is_wanted.strong_count() > 0 {
                super::hwnd::pump(10);
            }
            DestroyWindow(window);
        }
        Ok(())
    });
    Ok(Box::new(OverlayWindow(Some((wanted, thread)))))
}

impl Overlay for OverlayLayer {
    fn outline(&self, area: Rect) -> Result<OverlayGuard> {
        let hole = Rect { x: OUTLINE_PIXELS, y: OUTLINE_PIXELS, ..area };
        show(area.grow(OUTLINE_PIXELS, OUTLINE_PIXELS), move |x, y| {
            (!hole.contains(Point { x, y })).then_some(OUTLINE_RGB)
        })
    }

    fn picture(&self, corner: Point, picture: &RgbImage) -> Result<OverlayGuard> {
        let (area, picture) = (
            Rect {
                x: corner.x,
                y: corner.y,
                width: picture.width().cast_signed(),
                height: picture.height().cast_signed(),
            },
            picture.clone(),
        );
        show(area, move |x, y| Some(picture[(x.cast_unsigned(), y.cast_unsigned())].0))
    }
}
