//! The monitors, and their pixels.

use std::ptr::{null, null_mut};

use image::RgbImage;
use windows_sys::Win32::Foundation::{LPARAM, POINT, RECT};
use windows_sys::Win32::Graphics::Gdi::*;
use windows_sys::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE, GetDpiForMonitor, GetDpiForWindow, MDT_EFFECTIVE_DPI,
    SetThreadDpiAwarenessContext,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    GetSystemMetrics, SM_CXVIRTUALSCREEN, SM_CYVIRTUALSCREEN, SM_XVIRTUALSCREEN, SM_YVIRTUALSCREEN,
};

use super::hwnd::{Hwnd, rect};
use super::{failed, process};
use crate::{Error, Point, Rect, Result, Screen};

pub(super) const SCALED: &str = "Windows scales this program's coordinates, so it cannot click or take pictures while a display is scaled. Clear the high-DPI override in the program's compatibility settings, or set every display to 100%.";

pub(super) struct Monitors;

/// A pixel buffer shared with GDI, as top-down rows of blue, green, red and alpha.
pub(super) struct Bitmap {
    pub context: HDC,
    bitmap: HBITMAP,
    pixels: *mut [u8; 4],
    count: usize,
}

impl Bitmap {
    pub(super) fn new(width: i32, height: i32) -> Result<Self> {
        let header = BITMAPINFOHEADER {
            biSize: size_of::<BITMAPINFOHEADER>() as u32,
            biWidth: width,
            biHeight: -height,
            biPlanes: 1,
            biBitCount: 32,
            ..Default::default()
        };
        let mut pixels = null_mut();
        // SAFETY: the pointers are to locals. `drop` frees the context and the bitmap.
        let made = unsafe {
            let context = CreateCompatibleDC(null_mut());
            let bitmap = CreateDIBSection(
                context,
                &BITMAPINFO { bmiHeader: header, ..Default::default() },
                DIB_RGB_COLORS,
                &mut pixels,
                null_mut(),
                0,
            );
            SelectObject(context, bitmap);
            Self {
                context,
                bitmap,
                pixels: pixels.cast(),
                count: width.unsigned_abs() as usize * height.unsigned_abs() as usize,
            }
        };
        if made.pixels.is_null() { Err(failed("making a picture")) } else { Ok(made) }
    }

    pub(super) fn pixels(&mut self) -> &mut [[u8; 4]] {
        // SAFETY: the section holds `count` pixels and lives as long as `self`, and GDI has finished with it.
        unsafe {
            GdiFlush();
            std::slice::from_raw_parts_mut(self.pixels, self.count)
        }
    }
}

impl Drop for Bitmap {
    fn drop(&mut self) {
        // SAFETY: `self` owns both handles.
        unsafe {
            DeleteDC(self.context);
            DeleteObject(self.bitmap);
        }
    }
}

impl Screen for Monitors {
    fn bounds(&self) -> Result<Rect> {
        // SAFETY: the call dereferences none of its arguments.
        let [x, y, width, height] =
            [SM_XVIRTUALSCREEN, SM_YVIRTUALSCREEN, SM_CXVIRTUALSCREEN, SM_CYVIRTUALSCREEN]
                .map(|which| unsafe { GetSystemMetrics(which) });
        Ok(Rect { x, y, width, height })
    }

    fn monitors(&self) -> Result<Vec<Rect>> {
        unsafe extern "system" fn add(_: HMONITOR, _: HDC, area: *mut RECT, all: LPARAM) -> i32 {
            // SAFETY: the system passes an area, and `all` is the vector below.
            unsafe { (*(all as *mut Vec<Rect>)).push(rect(*area)) };
            1
        }
        let mut all = Vec::<Rect>::new();
        // SAFETY: see `add`.
        unsafe { EnumDisplayMonitors(null_mut(), null(), Some(add), (&raw mut all) as LPARAM) };
        // The primary monitor contains the origin, and the others may lie left of it or above.
        all.sort_by_key(|monitor| !monitor.contains(Point::default()));
        Ok(all)
    }

    /// Each monitor has its own scale. This returns the scale of the monitor with the foreground window.
    fn scale(&self) -> Result<f64> {
        let middle = Hwnd::foreground().map(|window| window.area().centre()).unwrap_or_default();
        Ok(f64::from(dpi_at(middle)) / 96.0)
    }

    fn capture(&self, area: Rect) -> Result<RgbImage> {
        process::check_unlocked().and_then(|()| check_unscaled())?;
        let mut bitmap = Bitmap::new(area.width, area.height)?;
        // SAFETY: both contexts are valid, and the screen's is given back.
        let is_copied = unsafe {
            let screen = GetDC(null_mut());
            let is_copied = BitBlt(
                bitmap.context,
                0,
                0,
                area.width,
                area.height,
                screen,
                area.x,
                area.y,
                SRCCOPY | CAPTUREBLT,
            );
            ReleaseDC(null_mut(), screen);
            is_copied != 0
        };
        let pixels =
            bitmap.pixels().iter().flat_map(|&[blue, green, red, _]| [red, green, blue]).collect();
        RgbImage::from_raw(area.width.unsigned_abs(), area.height.unsigned_abs(), pixels)
            .filter(|_| is_copied)
            .ok_or_else(|| failed("copying the screen"))
    }
}

/// Fails if Windows scales the coordinates of this thread. UI Automation's are never scaled, so a click would miss.
pub(super) fn check_unscaled() -> Result<()> {
    // SAFETY: the arguments are a constant and the system's own value.
    let real = unsafe {
        let own = SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE);
        let real = Monitors.monitors();
        SetThreadDpiAwarenessContext(own);
        real
    };
    match real == Monitors.monitors() {
        true => Ok(()),
        false => Err(Error::Unavailable(SCALED.trim_end_matches('.').into())),
    }
}

pub(super) fn dpi_at(point: Point) -> u32 {
    let mut dpi = 96;
    // SAFETY: the pointers are to locals.
    unsafe {
        let monitor = MonitorFromPoint(POINT { x: point.x, y: point.y }, MONITOR_DEFAULTTOPRIMARY);
        GetDpiForMonitor(monitor, MDT_EFFECTIVE_DPI, &mut dpi, &mut 0)
    };
    dpi
}

/// Physical pixels per pixel of the window. Windows stretches an app that is not DPI-aware.
pub(super) fn dpi_stretch(window: Hwnd) -> f64 {
    // SAFETY: the call dereferences none of its arguments.
    let own = unsafe { GetDpiForWindow(window.raw()) };
    f64::from(dpi_at(window.area().centre())) / f64::from(own.max(96))
}
