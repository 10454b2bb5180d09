//! Copies an element's cached properties into a record. None of these calls reaches the app.

use windows::Win32::System::Com::SAFEARRAY;
use windows::Win32::System::Variant::{VARENUM, VARIANT, VT_ARRAY, VT_BOOL, VT_BSTR, VT_I4, VT_R8};
use windows::Win32::UI::Accessibility::*;
use windows_sys::Win32::UI::WindowsAndMessaging::{ES_MULTILINE, GA_ROOT};

use crate::Rect;
use crate::uia::{ControlType, Element, NativeWindow, Toggle};
use crate::windows::hwnd::Hwnd;
use crate::windows::screen::dpi_at;

/// Every property that [`read`] takes from the cache.
pub(super) const PROPERTIES: [UIA_PROPERTY_ID; 36] = [
    UIA_AriaRolePropertyId,
    UIA_AutomationIdPropertyId,
    UIA_BoundingRectanglePropertyId,
    UIA_ClassNamePropertyId,
    UIA_ControlTypePropertyId,
    UIA_ExpandCollapseExpandCollapseStatePropertyId,
    UIA_FrameworkIdPropertyId,
    UIA_GridItemColumnPropertyId,
    UIA_GridItemRowPropertyId,
    UIA_HasKeyboardFocusPropertyId,
    UIA_HelpTextPropertyId,
    UIA_IsEnabledPropertyId,
    UIA_IsExpandCollapsePatternAvailablePropertyId,
    UIA_IsGridItemPatternAvailablePropertyId,
    UIA_IsInvokePatternAvailablePropertyId,
    UIA_IsItemContainerPatternAvailablePropertyId,
    UIA_IsKeyboardFocusablePropertyId,
    UIA_IsOffscreenPropertyId,
    UIA_IsPasswordPropertyId,
    UIA_IsRangeValuePatternAvailablePropertyId,
    UIA_IsRequiredForFormPropertyId,
    UIA_IsSelectionItemPatternAvailablePropertyId,
    UIA_IsTextPatternAvailablePropertyId,
    UIA_IsTogglePatternAvailablePropertyId,
    UIA_IsValuePatternAvailablePropertyId,
    UIA_NamePropertyId,
    UIA_NativeWindowHandlePropertyId,
    UIA_RangeValueValuePropertyId,
    UIA_RuntimeIdPropertyId,
    UIA_ScrollVerticalScrollPercentPropertyId,
    UIA_ScrollVerticallyScrollablePropertyId,
    UIA_SelectionItemIsSelectedPropertyId,
    UIA_ToggleToggleStatePropertyId,
    UIA_ValueIsReadOnlyPropertyId,
    UIA_ValueValuePropertyId,
    UIA_WindowIsModalPropertyId,
];

/// Copies the items of a one-dimensional array, which may be null.
///
/// # Safety
/// `array` must be null, or a valid array whose items are of type `T`.
pub(super) unsafe fn items<T: Copy>(array: *const SAFEARRAY) -> Vec<T> {
    // SAFETY: the caller vouches for the array, which states its own length.
    unsafe {
        let array = array.as_ref().filter(|array| array.cDims == 1 && !array.pvData.is_null());
        array.map_or_else(Vec::new, |array| {
            let count = array.rgsabound[0].cElements as usize;
            std::slice::from_raw_parts(array.pvData.cast(), count).to_vec()
        })
    }
}

/// The first rectangle of `numbers`, in which each is its left, top, width and height.
pub(super) fn first_rect(numbers: &[f64]) -> Option<Rect> {
    // An element with no area may give infinities.
    let pixels = |number: f64| if number.abs() < 1e8 { number.round() as i32 } else { 0 };
    let [x, y, width, height] = numbers.first_chunk()?.map(pixels);
    Some(Rect { x, y, width, height })
}

/// An element's cache. A property that is missing or of another type reads as `None`.
struct Cache<'a>(&'a IUIAutomationElement);

impl Cache<'_> {
    fn get(&self, id: UIA_PROPERTY_ID, kind: VARENUM) -> Option<VARIANT> {
        // SAFETY: this is a COM call on a live object.
        unsafe { self.0.GetCachedPropertyValue(id) }.ok().filter(|value| value.vt() == kind)
    }

    fn flag(&self, id: UIA_PROPERTY_ID) -> Option<bool> {
        // SAFETY: `get` has checked which member the value has.
        Some(unsafe { self.get(id, VT_BOOL)?.Anonymous.Anonymous.Anonymous.boolVal }.0 != 0)
    }

    fn is(&self, id: UIA_PROPERTY_ID) -> bool {
        self.flag(id) == Some(true)
    }

    fn integer(&self, id: UIA_PROPERTY_ID) -> Option<i32> {
        // SAFETY: `get` has checked which member the value has.
        Some(unsafe { self.get(id, VT_I4)?.Anonymous.Anonymous.Anonymous.lVal })
    }

    fn number(&self, id: UIA_PROPERTY_ID) -> Option<f64> {
        // SAFETY: `get` has checked which member the value has.
        Some(unsafe { self.get(id, VT_R8)?.Anonymous.Anonymous.Anonymous.dblVal })
            .filter(|number| number.is_finite())
    }

    fn text(&self, id: UIA_PROPERTY_ID) -> String {
        // SAFETY: `get` has checked which member the value has.
        let read = |value: VARIANT| unsafe {
            String::from_utf16_lossy(&value.Anonymous.Anonymous.Anonymous.bstrVal)
        };
        self.get(id, VT_BSTR).map(read).unwrap_or_default()
    }

    /// `kind` must be the variant type of `T`.
    fn array<T: Copy>(&self, id: UIA_PROPERTY_ID, kind: VARENUM) -> Vec<T> {
        // SAFETY: `get` has checked that the value is an array of that type.
        let read = |value: VARIANT| unsafe { items(value.Anonymous.Anonymous.Anonymous.parray) };
        self.get(id, VARENUM(VT_ARRAY.0 | kind.0)).map(read).unwrap_or_default()
    }

    /// A pattern's property has a default value where the pattern is missing, so it is read only if `pattern` holds.
    fn of<T>(&self, pattern: UIA_PROPERTY_ID, read: impl FnOnce() -> Option<T>) -> Option<T> {
        self.is(pattern).then(read)?
    }
}

fn native_window(window: Hwnd) -> NativeWindow {
    let is_top_level = window.ancestor(GA_ROOT) == Some(window);
    NativeWindow {
        base_class: window.base_class().to_lowercase(),
        is_top_level,
        has_menu: is_top_level && window.menu().is_some(),
        dpi: dpi_at(window.area().centre()),
    }
}

/// The record of `element` without its children, and its window if it is one.
pub(super) fn read(element: &IUIAutomationElement) -> (Element, Option<Hwnd>) {
    let cache = Cache(element);
    let is_password = cache.is(UIA_IsPasswordPropertyId);
    let has_value = cache.is(UIA_IsValuePatternAvailablePropertyId);
    // A window's handle has 32 bits that count, and is extended by its sign.
    let window = cache.integer(UIA_NativeWindowHandlePropertyId);
    let window = window.and_then(|handle| Hwnd::of(handle as isize as _));
    let record = Element {
        control_type: (cache.integer(UIA_ControlTypePropertyId).and_then(ControlType::from_repr))
            .unwrap_or_default(),
        name: cache.text(UIA_NamePropertyId),
        help: cache.text(UIA_HelpTextPropertyId),
        class: cache.text(UIA_ClassNamePropertyId),
        framework: cache.text(UIA_FrameworkIdPropertyId),
        automation_id: cache.text(UIA_AutomationIdPropertyId),
        aria_role: cache.text(UIA_AriaRolePropertyId),
        runtime_id: cache.array(UIA_RuntimeIdPropertyId, VT_I4),
        bounds: first_rect(&cache.array(UIA_BoundingRectanglePropertyId, VT_R8))
            .unwrap_or_default(),
        is_disabled: cache.flag(UIA_IsEnabledPropertyId) == Some(false),
        is_offscreen: cache.is(UIA_IsOffscreenPropertyId),
        is_focusable: cache.is(UIA_IsKeyboardFocusablePropertyId),
        has_focus: cache.is(UIA_HasKeyboardFocusPropertyId),
        is_password,
        is_required: cache.is(UIA_IsRequiredForFormPropertyId),
        is_modal: cache.is(UIA_WindowIsModalPropertyId),
        can_invoke: cache.is(UIA_IsInvokePatternAvailablePropertyId),
        can_set_value: has_value && !cache.is(UIA_ValueIsReadOnlyPropertyId),
        has_text: cache.is(UIA_IsTextPatternAvailablePropertyId),
        is_item_container: cache.is(UIA_IsItemContainerPatternAvailablePropertyId),
        // An app should withhold a password. Where it does not, the value still never leaves the cache.
        value: (has_value && !is_password).then(|| cache.text(UIA_ValueValuePropertyId)),
        number: cache.of(UIA_IsRangeValuePatternAvailablePropertyId, || {
            cache.number(UIA_RangeValueValuePropertyId)
        }),
        toggle: cache.of(UIA_IsTogglePatternAvailablePropertyId, || {
            let state = cache.integer(UIA_ToggleToggleStatePropertyId)?;
            [Toggle::Off, Toggle::On, Toggle::Mixed].get(state as usize).copied()
        }),
        is_expanded: cache.of(UIA_IsExpandCollapsePatternAvailablePropertyId, || {
            let state = cache.integer(UIA_ExpandCollapseExpandCollapseStatePropertyId)?;
            (state != ExpandCollapseState_LeafNode.0)
                .then_some(state != ExpandCollapseState_Collapsed.0)
        }),
        is_selected: cache.of(UIA_IsSelectionItemPatternAvailablePropertyId, || {
            cache.flag(UIA_SelectionItemIsSelectedPropertyId)
        }),
        grid_position: cache.of(UIA_IsGridItemPatternAvailablePropertyId, || {
            cache
                .integer(UIA_GridItemRowPropertyId)
                .zip(cache.integer(UIA_GridItemColumnPropertyId))
        }),
        scrolled: cache.of(UIA_ScrollVerticallyScrollablePropertyId, || {
            cache.number(UIA_ScrollVerticalScrollPercentPropertyId)
        }),
        is_multiline: window
            .filter(|window| window.base_class().eq_ignore_ascii_case("edit"))
            .map(|edit| edit.has_style(ES_MULTILINE.cast_unsigned())),
        window: window.map(native_window),
        ..Element::default()
    };
    (record, window)
}
