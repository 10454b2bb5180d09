//! The calls on one element, each of which reaches its app.

use std::sync::Arc;

use windows::Win32::Foundation::{
    CO_E_OBJNOTCONNECTED, E_ACCESSDENIED, E_NOINTERFACE, E_NOTIMPL, RPC_E_DISCONNECTED,
    RPC_E_SERVER_DIED, RPC_E_SERVER_DIED_DNE, S_OK,
};
use windows::Win32::System::Ole::SafeArrayDestroy;
use windows::Win32::UI::Accessibility::*;
use windows::core::{BSTR, Interface};
use windows_sys::Win32::UI::WindowsAndMessaging::BM_CLICK;

use super::record;
use crate::uia::{Action, Control, Depth, Element, MAX_TEXT, Run, TextSelection};
use crate::windows::hwnd::Hwnd;
use crate::{Error, Result};

/// Deeper than any real tree. The limit keeps a faulty one from overflowing the stack.
const MAX_DEPTH: usize = 150;
/// `RPC_S_SERVER_UNAVAILABLE` as an `HRESULT`.
const SERVER_UNAVAILABLE: u32 = 0x8007_06ba;
const START: TextPatternRangeEndpoint = TextPatternRangeEndpoint_Start;
const END: TextPatternRangeEndpoint = TextPatternRangeEndpoint_End;

type ComResult<T> = windows::core::Result<T>;

pub(super) fn translate(error: windows::core::Error) -> Error {
    match (error.code(), error.code().0.cast_unsigned()) {
        (_, UIA_E_ELEMENTNOTAVAILABLE | SERVER_UNAVAILABLE)
        | (RPC_E_DISCONNECTED | RPC_E_SERVER_DIED | RPC_E_SERVER_DIED_DNE, _)
        | (CO_E_OBJNOTCONNECTED, _) => Error::Gone,
        (_, UIA_E_TIMEOUT) => Error::Unresponsive,
        (_, UIA_E_ELEMENTNOTENABLED) => Error::Refused("the element is disabled".into()),
        // A call that succeeds and gives no object, as for a missing pattern, is an error whose code is `S_OK`.
        (S_OK | E_NOINTERFACE | E_NOTIMPL, _) | (_, UIA_E_NOTSUPPORTED | UIA_E_INVALIDOPERATION) => {
            Error::Unsupported
        }
        (E_ACCESSDENIED, _) => Error::Unavailable(
            "Windows denies access to its controls. If it runs as administrator or as another user, start Deskhand the same way".into(),
        ),
        _ => Error::Failed(format!("UI Automation failed: {error}")),
    }
}

/// The cache requests of one client. Their filter is the default one, which is the control view.
#[derive(Debug)]
pub(super) struct Connection {
    children: IUIAutomationCacheRequest,
    subtree: IUIAutomationCacheRequest,
}

// SAFETY: the objects are of the multithreaded apartment, and the requests are not changed once they are made.
unsafe impl Send for Connection {}
// SAFETY: as above.
unsafe impl Sync for Connection {}

impl Connection {
    pub(super) fn new(client: &IUIAutomation) -> ComResult<Arc<Self>> {
        // SAFETY: these are COM calls with plain arguments, on live objects.
        let request = |scope| unsafe {
            let request = client.CreateCacheRequest()?;
            record::PROPERTIES.into_iter().try_for_each(|id| request.AddProperty(id))?;
            // A window must stay readable where these are refused.
            record::EXCEL_PROPERTIES.iter().flatten().for_each(|&id| _ = request.AddProperty(id));
            request.SetTreeScope(scope).map(|()| request)
        };
        let children = request(TreeScope(TreeScope_Element.0 | TreeScope_Children.0))?;
        Ok(Arc::new(Self { children, subtree: request(TreeScope_Subtree)? }))
    }

    pub(super) fn request(&self, depth: Depth) -> &IUIAutomationCacheRequest {
        if depth == Depth::Children { &self.children } else { &self.subtree }
    }

    /// The record of an element that was fetched with the request for `depth`.
    pub(super) fn record(
        self: &Arc<Self>,
        element: &IUIAutomationElement,
        depth: Depth,
    ) -> Element {
        self.record_levels(element, if depth == Depth::Children { 1 } else { MAX_DEPTH })
    }

    fn record_levels(self: &Arc<Self>, element: &IUIAutomationElement, levels: usize) -> Element {
        let (mut record, window) = record::read(element);
        let live = ComControl { element: element.clone(), connection: self.clone(), window };
        record.live = Some(Arc::new(live));
        // SAFETY: these are COM calls on live objects. An element with no children gives no array, which is an error here.
        unsafe {
            if let Ok(children) = element.GetCachedChildren() {
                let count = children.Length().unwrap_or(0);
                let all = (0..count).filter_map(|index| children.GetElement(index).ok());
                match levels.checked_sub(1) {
                    Some(rest) => {
                        record.children.extend(all.map(|it| self.record_levels(&it, rest)))
                    }
                    None => record.is_partial = count > 0,
                }
            }
        }
        record
    }
}

#[derive(Debug)]
struct ComControl {
    element: IUIAutomationElement,
    connection: Arc<Connection>,
    window: Option<Hwnd>,
}

// SAFETY: the element is of the multithreaded apartment.
unsafe impl Send for ComControl {}
// SAFETY: as above.
unsafe impl Sync for ComControl {}

impl ComControl {
    /// `T` must be the interface of the pattern `id`, or the call fails.
    fn pattern<T: Interface>(&self, id: UIA_PATTERN_ID) -> ComResult<T> {
        // SAFETY: this is a COM call on a live object.
        unsafe { self.element.GetCurrentPatternAs(id) }
    }

    fn fetch_other(&self, element: &IUIAutomationElement, depth: Depth) -> ComResult<Element> {
        // SAFETY: this is a COM call on live objects.
        let fresh = unsafe { element.BuildUpdatedCache(self.connection.request(depth)) }?;
        Ok(self.connection.record(&fresh, depth))
    }

    fn text_pattern(&self) -> ComResult<IUIAutomationTextPattern> {
        self.pattern(UIA_TextPatternId)
    }

    /// The range from one character of the text up to another, as the app counts them.
    fn text_range(&self, start: usize, end: usize) -> ComResult<IUIAutomationTextRange> {
        // SAFETY: these are COM calls on live objects.
        unsafe {
            let range = self.text_pattern()?.DocumentRange()?;
            range.MoveEndpointByRange(END, &range, START)?;
            range.MoveEndpointByUnit(END, TextUnit_Character, end as i32)?;
            range.MoveEndpointByUnit(START, TextUnit_Character, start as i32)?;
            Ok(range)
        }
    }

    fn call(&self, action: &Action) -> ComResult<()> {
        let turning =
            || self.pattern::<IUIAutomationExpandCollapsePattern>(UIA_ExpandCollapsePatternId);
        let scrolling = || self.pattern::<IUIAutomationScrollPattern>(UIA_ScrollPatternId);
        // SAFETY: these are COM calls with plain arguments, on live objects.
        unsafe {
            match action {
                Action::Invoke | Action::PostClick => {
                    self.pattern::<IUIAutomationInvokePattern>(UIA_InvokePatternId)?.Invoke()
                }
                Action::Toggle => {
                    self.pattern::<IUIAutomationTogglePattern>(UIA_TogglePatternId)?.Toggle()
                }
                Action::Select => self
                    .pattern::<IUIAutomationSelectionItemPattern>(UIA_SelectionItemPatternId)?
                    .Select(),
                Action::Expand => turning()?.Expand(),
                Action::Collapse => turning()?.Collapse(),
                Action::SetFocus => self.element.SetFocus(),
                Action::SetValue(text) => self
                    .pattern::<IUIAutomationValuePattern>(UIA_ValuePatternId)?
                    .SetValue(&BSTR::from(text)),
                Action::SetNumber(number) => self
                    .pattern::<IUIAutomationRangeValuePattern>(UIA_RangeValuePatternId)?
                    .SetValue(*number),
                Action::ScrollIntoView => self
                    .pattern::<IUIAutomationScrollItemPattern>(UIA_ScrollItemPatternId)?
                    .ScrollIntoView(),
                Action::ScrollToTop => {
                    scrolling()?.SetScrollPercent(UIA_ScrollPatternNoScroll, 0.0)
                }
                Action::ScrollPageDown => {
                    scrolling()?.Scroll(ScrollAmount_NoAmount, ScrollAmount_LargeIncrement)
                }
                Action::SelectText(units) => {
                    let range = self.text_range(units.start, units.end)?;
                    // A text that cannot scroll shows all of itself.
                    range.Select().inspect(|()| _ = range.ScrollIntoView(true))
                }
            }
        }
    }

    fn read_selection(&self) -> ComResult<TextSelection> {
        // SAFETY: these are COM calls on live objects. The array holds doubles, and is ours to destroy.
        unsafe {
            let pattern = self.text_pattern()?;
            let ranges = pattern.GetSelection()?;
            if ranges.Length()? == 0 {
                return Ok(TextSelection::default());
            }
            let (selected, before) = (ranges.GetElement(0)?, pattern.DocumentRange()?);
            before.MoveEndpointByRange(END, &selected, START)?;
            let lines = selected.GetBoundingRectangles()?;
            let bounds = record::first_rect(&record::items(lines));
            let _ = SafeArrayDestroy(lines);
            let text = |range: &IUIAutomationTextRange| range.GetText(-1).map(lossy);
            Ok(TextSelection { before: text(&before)?, text: text(&selected)?, bounds })
        }
    }

    fn read_runs(&self, from_selection: bool, take: &mut dyn FnMut(Run) -> bool) -> ComResult<()> {
        // SAFETY: these are COM calls on live objects.
        unsafe {
            let range = match from_selection {
                true => self.text_pattern()?.GetSelection()?.GetElement(0)?,
                false => self.text_pattern()?.DocumentRange()?,
            };
            range.MoveEndpointByRange(END, &range, START)?;
            while range.MoveEndpointByUnit(END, TextUnit_Format, 1)? > 0 {
                if !take(record::read_run(&range, lossy(range.GetText(MAX_TEXT as i32)?))) {
                    break;
                }
                range.MoveEndpointByRange(START, &range, END)?;
            }
            Ok(())
        }
    }
}

fn lossy(text: BSTR) -> String {
    String::from_utf16_lossy(&text)
}

impl Control for ComControl {
    fn fetch(&self, depth: Depth) -> Result<Element> {
        self.fetch_other(&self.element, depth).map_err(translate)
    }

    fn perform(&self, action: &Action) -> Result<()> {
        match (action, self.window) {
            (Action::PostClick, Some(button)) => button.post(BM_CLICK, 0, 0),
            _ => self.call(action).map_err(translate),
        }
    }

    fn grid_item(&self, (row, column): (i32, i32)) -> Result<Element> {
        let grid = self.pattern::<IUIAutomationGridPattern>(UIA_GridPatternId);
        // SAFETY: this is a COM call on a live object.
        let cell = grid.and_then(|grid| unsafe { grid.GetItem(row, column) });
        cell.and_then(|cell| self.fetch_other(&cell, Depth::Children)).map_err(translate)
    }

    fn selected_item(&self) -> Result<Option<Element>> {
        // SAFETY: these are COM calls on live objects.
        let first = || unsafe {
            let list = self.pattern::<IUIAutomationSelectionPattern>(UIA_SelectionPatternId)?;
            let items = list.GetCurrentSelection()?;
            let item = (items.Length()? > 0).then(|| items.GetElement(0)).transpose()?;
            item.map(|item| self.fetch_other(&item, Depth::Children)).transpose()
        };
        first().map_err(translate)
    }

    fn text(&self, limit: usize) -> Result<String> {
        // SAFETY: these are COM calls on live objects.
        let read = || unsafe { self.text_pattern()?.DocumentRange()?.GetText(limit as i32) };
        read().map(lossy).map_err(translate)
    }

    fn text_before(&self, units: usize) -> Result<String> {
        // SAFETY: this is a COM call on a live object.
        let text = self.text_range(0, units).and_then(|range| unsafe { range.GetText(-1) });
        text.map(lossy).map_err(translate)
    }

    fn selection(&self) -> Result<TextSelection> {
        self.read_selection().map_err(translate)
    }

    fn runs(&self, from_selection: bool, take: &mut dyn FnMut(Run) -> bool) -> Result<()> {
        self.read_runs(from_selection, take).map_err(translate)
    }
}
