//! The selection in a plain edit control. A rich one counts its line breaks differently, and takes pointers.

use windows_sys::Win32::UI::Controls::{EM_GETSEL, EM_POSFROMCHAR, EM_SCROLLCARET, EM_SETSEL};
use windows_sys::Win32::UI::WindowsAndMessaging::ES_PASSWORD;

use super::hwnd::Hwnd;
use super::screen::dpi_stretch;
use crate::uia::{normalise_breaks, utf16_offset};
use crate::{Error, Rect, Result, Selection};

/// The control answers with positions of 16 bits.
const MAX_POSITION: usize = 0xfffe;
/// The width and height of the part of a character that is pointed at. The control tells only its corner.
const CHARACTER: (i32, i32) = (4, 12);

fn text(control: Hwnd) -> Result<String> {
    let is_plain = control.base_class().eq_ignore_ascii_case("edit");
    match is_plain && !control.has_style(ES_PASSWORD.cast_unsigned()) {
        true => control.text(MAX_POSITION),
        false => Err(Error::Unsupported),
    }
}

pub(super) fn select(control: Hwnd, start: usize, end: usize) -> Result<()> {
    let raw = text(control)?;
    control.send(EM_SETSEL, utf16_offset(&raw, start), utf16_offset(&raw, end).cast_signed())?;
    control.send(EM_SCROLLCARET, 0, 0).map(drop)
}

pub(super) fn selection(control: Hwnd) -> Result<Selection> {
    let units: Vec<_> = text(control)?.encode_utf16().collect();
    let halves = |answer: isize| (answer as u16, (answer >> 16) as u16);
    let (start, end) = halves(control.send(EM_GETSEL, 0, 0)?);
    let (start, end) = (usize::from(start), usize::from(end));
    let part = |range| units.get(range).map(|it| normalise_breaks(&String::from_utf16_lossy(it)));
    let (before, text) = part(0..start).zip(part(start..end)).ok_or(Error::Unsupported)?;
    let (x, y) = halves(control.send(EM_POSFROMCHAR, start, 0)?);
    let stretched = |length: u16| (f64::from(length.cast_signed()) * dpi_stretch(control)) as i32;
    let (area, (width, height)) = (control.client_area(), CHARACTER);
    let bounds = Rect { x: area.x + stretched(x), y: area.y + stretched(y), width, height };
    Ok(Selection { start: before.chars().count(), text, bounds: bounds.intersect(area) })
}
