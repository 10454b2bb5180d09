//! Copies an element's cached properties, and a text's attributes, into records. Only the latter calls reach the app.

use std::sync::LazyLock;

use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance, SAFEARRAY};
use windows::Win32::System::Variant::{VARENUM, VARIANT, VT_ARRAY, VT_BOOL, VT_BSTR, VT_I4, VT_R8};
use windows::Win32::UI::Accessibility::*;
use windows::core::{GUID, w};
use windows_sys::Win32::UI::WindowsAndMessaging::{ES_MULTILINE, GA_ROOT};

use crate::Rect;
use crate::uia::{ControlType, Element, NativeWindow, Run, Toggle};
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

/// The ids of a cell's formula and number format. Excel defines these properties, and each process registers them.
pub(super) static EXCEL_PROPERTIES: LazyLock<[Option<UIA_PROPERTY_ID>; 2]> = LazyLock::new(|| {
    let properties = [
        (0xe244641a_2785_41e9_a4a7_5be5fe531507, w!("CellFormula")),
        (0x626cf4a0_a5ae_448b_a157_5ea4d1d057d7, w!("CellNumberFormat")),
    ];
    // SAFETY: these are COM calls with plain arguments, on a live object.
    properties.map(|(id, name)| unsafe {
        let registrar: IUIAutomationRegistrar =
            CoCreateInstance(&CUIAutomationRegistrar, None, CLSCTX_INPROC_SERVER).ok()?;
        let property = UIAutomationPropertyInfo {
            guid: GUID::from_u128(id),
            pProgrammaticName: name,
            r#type: UIAutomationType_String,
        };
        registrar.RegisterProperty(&property).ok().map(UIA_PROPERTY_ID)
    })
});

/// Reads values by their ids: an element's cached properties, or a text's attributes. One that is missing or of another
/// type reads as `None`.
struct Values<'a, Id>(&'a dyn Fn(Id) -> windows::core::Result<VARIANT>);

impl<Id> Values<'_, Id> {
    fn get(&self, id: Id, kind: VARENUM) -> Option<VARIANT> {
        self.0(id).ok().filter(|value| value.vt() == kind)
    }

    fn flag(&self, id: Id) -> Option<bool> {
        // SAFETY: `get` has checked which member the value has.
        Some(unsafe { self.get(id, VT_BOOL)?.Anonymous.Anonymous.Anonymous.boolVal }.0 != 0)
    }

    fn is(&self, id: Id) -> bool {
        self.flag(id) == Some(true)
    }

    fn integer(&self, id: Id) -> Option<i32> {
        // SAFETY: `get` has checked which member the value has.
        Some(unsafe { self.get(id, VT_I4)?.Anonymous.Anonymous.Anonymous.lVal })
    }

    fn number(&self, id: Id) -> Option<f64> {
        // SAFETY: `get` has checked which member the value has.
        Some(unsafe { self.get(id, VT_R8)?.Anonymous.Anonymous.Anonymous.dblVal })
            .filter(|number| number.is_finite())
    }

    fn text(&self, id: Id) -> String {
        // SAFETY: `get` has checked which member the value has.
        let read = |value: VARIANT| unsafe {
            String::from_utf16_lossy(&value.Anonymous.Anonymous.Anonymous.bstrVal)
        };
        self.get(id, VT_BSTR).map(read).unwrap_or_default()
    }

    /// `kind` must be the variant type of `T`.
    fn array<T: Copy>(&self, id: Id, kind: VARENUM) -> Vec<T> {
        // SAFETY: `get` has checked that the value is an array of that type.
        let read = |value: VARIANT| unsafe { items(value.Anonymous.Anonymous.Anonymous.parray) };
        self.get(id, VARENUM(VT_ARRAY.0 | kind.0)).map(read).unwrap_or_default()
    }

    /// A pattern's property has a default value where the pattern is missing, so it is read only if `pattern` holds.
    fn of<T>(&self, pattern: Id, read: impl FnOnce() -> Option<T>) -> Option<T> {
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
    // SAFETY: this is a COM call on a live object.
    let cache = Values(&|id| unsafe { element.GetCachedPropertyValue(id) });
    let [formula, number_format] =
        EXCEL_PROPERTIES.map(|id| Some(cache.text(id?)).filter(|text| !text.is_empty()));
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
        formula,
        number_format,
        window: window.map(native_window),
        ..Element::default()
    };
    (record, window)
}

/// The record of `range`, whose text is `text`.
pub(super) fn read_run(range: &IUIAutomationTextRange, text: String) -> Run {
    // SAFETY: this is a COM call on a live object.
    let format = Values(&|id| unsafe { range.GetAttributeValue(id) });
    let name = |id| Some(format.text(id)).filter(|name| !name.is_empty());
    let has_line =
        |id| format.integer(id).is_some_and(|style| style != TextDecorationLineStyle_None.0);
    Run {
        text,
        font: name(UIA_FontNameAttributeId),
        size: format.number(UIA_FontSizeAttributeId),
        weight: format.integer(UIA_FontWeightAttributeId),
        is_italic: format.is(UIA_IsItalicAttributeId),
        is_underlined: has_line(UIA_UnderlineStyleAttributeId),
        is_struck: has_line(UIA_StrikethroughStyleAttributeId),
        is_superscript: format.is(UIA_IsSuperscriptAttributeId),
        is_subscript: format.is(UIA_IsSubscriptAttributeId),
        colour: format.integer(UIA_ForegroundColorAttributeId),
        background: format.integer(UIA_BackgroundColorAttributeId),
        alignment: format.integer(UIA_HorizontalTextAlignmentAttributeId),
        style: name(UIA_StyleNameAttributeId),
    }
}
