//! A stand-in for the system's UI Automation, which Wine lacks. It is registered under the same class id, so the code
//! under test reaches it through COM as it would the real one.
//!
//! It follows Microsoft's documentation: only what a request names is cached, an element with no children gives no
//! array, and a missing pattern's properties have default values. It counts each call that would reach the app.

use std::collections::HashMap;
use std::mem::{ManuallyDrop, MaybeUninit, offset_of};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, RwLock};

use windows::Win32::Foundation::{E_INVALIDARG, E_NOINTERFACE, E_NOTIMPL, S_OK};
use windows::Win32::System::Com::{
    CLSCTX_INPROC_SERVER, CoIncrementMTAUsage, CoRegisterClassObject, IClassFactory,
    IClassFactory_Vtbl, REGCLS_MULTIPLEUSE, SAFEARRAY,
};
use windows::Win32::System::Ole::SafeArrayCreateVector;
use windows::Win32::System::Variant::{VARENUM, VARIANT, VT_ARRAY, VT_I4, VT_R8};
use windows::Win32::UI::Accessibility::*;
use windows::core::{BSTR, GUID, HRESULT, IUnknown, Interface, Result};

use crate::uia::Element;
use crate::{Rect, WindowId, lock};

/// An app whose window the stand-in serves.
#[derive(Default)]
pub(in crate::windows) struct App {
    root: Element,
    /// How many calls would have crossed to the app's process.
    pub calls: AtomicUsize,
    /// The error with which those calls fail.
    pub fault: Mutex<Option<u32>>,
    /// Those calls block while a test holds this for writing.
    pub gate: RwLock<()>,
    pub log: Mutex<Vec<String>>,
    selected: Mutex<(usize, usize)>,
}

static APPS: LazyLock<Mutex<HashMap<usize, &'static App>>> = LazyLock::new(|| {
    // SAFETY: the factory is a valid COM object, and stays registered until the process ends.
    unsafe {
        CoIncrementMTAUsage().unwrap();
        let classes =
            [(CUIAutomation8, factory(client)), (CUIAutomationRegistrar, factory(registrar))];
        for (class, factory) in classes {
            CoRegisterClassObject(&class, &factory, CLSCTX_INPROC_SERVER, REGCLS_MULTIPLEUSE)
                .unwrap();
        }
    }
    Mutex::default()
});

impl App {
    /// Serves `root` as the element of `window`. An element's `text` is what its Text or Selection pattern gives, and
    /// the `dpi` of its `window` stands for that window's handle.
    pub(in crate::windows) fn serve(window: WindowId, root: Element) -> &'static Self {
        let app = Box::leak(Box::new(Self { root: root.laid_out(), ..Self::default() }));
        lock(&APPS).insert(window.0 as usize, app);
        app
    }

    fn cross(&self) -> Result<()> {
        self.calls.fetch_add(1, SeqCst);
        drop(self.gate.read());
        lock(&self.fault).map_or(Ok(()), |code| Err(HRESULT(code.cast_signed()).into()))
    }
}

/// A COM object whose methods all give `E_NOTIMPL`, but for those that `object!` names.
#[repr(C)]
struct Object<T> {
    vtable: *const usize,
    slots: Vec<usize>,
    references: AtomicU32,
    interface: GUID,
    data: T,
}

type Out<'a, T> = &'a mut MaybeUninit<T>;
type OutObject<'a> = Out<'a, Option<IUnknown>>;

fn give<T>(out: Out<'_, T>, value: T) -> Result<()> {
    out.write(value);
    Ok(())
}

fn new_object<T>(interface: GUID, data: T, methods: &[(usize, *const ())]) -> IUnknown {
    extern "system" fn missing() -> HRESULT {
        E_NOTIMPL
    }
    extern "system" fn query<T>(this: &Object<T>, id: &GUID, out: Out<'_, usize>) -> HRESULT {
        let is_known = [IUnknown::IID, this.interface].contains(id);
        out.write(if is_known { std::ptr::from_ref(this) as usize } else { 0 });
        this.references.fetch_add(is_known.into(), SeqCst);
        if is_known { S_OK } else { E_NOINTERFACE }
    }
    extern "system" fn add_reference<T>(this: &Object<T>) -> u32 {
        this.references.fetch_add(1, SeqCst) + 1
    }
    extern "system" fn release<T>(this: *mut Object<T>) -> u32 {
        // SAFETY: the object came from a box, which is freed with its last reference.
        unsafe {
            let left = (*this).references.fetch_sub(1, SeqCst) - 1;
            (left == 0).then(|| drop(Box::from_raw(this)));
            left
        }
    }
    let mut slots = vec![missing as *const () as usize; 100];
    let own = [query::<T> as *const (), add_reference::<T> as _, release::<T> as _];
    slots[..3].copy_from_slice(&own.map(|method| method as usize));
    for &(offset, method) in methods {
        slots[offset / size_of::<usize>()] = method as usize;
    }
    let object = Object { vtable: slots.as_ptr(), slots, references: 1.into(), interface, data };
    // SAFETY: the object starts with a table of methods, of which the first three are those of `IUnknown`.
    unsafe { IUnknown::from_raw(Box::into_raw(Box::new(object)).cast()) }
}

/// Makes an object of an interface with some data, and the methods that are named after their table.
macro_rules! object {
    ($interface:ty, $data:expr, $type:ty;
     $($table:ident.$method:ident($this:pat $(, $name:ident: $kind:ty)*) $body:block)*) => {
        new_object::<$type>(<$interface>::IID, $data, &[$({
            extern "system" fn method(object: &Object<$type> $(, $name: $kind)*) -> HRESULT {
                fn run($this: &$type $(, $name: $kind)*) -> Result<()> $body
                run(&object.data $(, $name)*).map_or_else(|error| error.code(), |()| S_OK)
            }
            (offset_of!($table, $method), method as *const ())
        }),*])
    };
}

fn factory(make: fn() -> IUnknown) -> IUnknown {
    object! { IClassFactory, make, fn() -> IUnknown;
        IClassFactory_Vtbl.CreateInstance(make, _outer: usize, _id: &GUID, out: OutObject<'_>) {
            give(out, Some(make()))
        }
    }
}

/// The ids that the stand-in gives to Excel's own properties.
const FORMULA: UIA_PROPERTY_ID = UIA_PROPERTY_ID(1);
const NUMBER_FORMAT: UIA_PROPERTY_ID = UIA_PROPERTY_ID(2);

fn registrar() -> IUnknown {
    object! { IUIAutomationRegistrar, (), ();
        IUIAutomationRegistrar_Vtbl.RegisterProperty(
            _, property: &UIAutomationPropertyInfo, out: Out<'_, UIA_PROPERTY_ID>
        ) {
            match (&*format!("{:?}", property.guid), property.r#type == UIAutomationType_String) {
                ("E244641A-2785-41E9-A4A7-5BE5FE531507", true) => give(out, FORMULA),
                ("626CF4A0-A5AE-448B-A157-5EA4D1D057D7", true) => give(out, NUMBER_FORMAT),
                _ => Err(E_INVALIDARG.into()),
            }
        }
    }
}

fn client() -> IUnknown {
    object! { IUIAutomation2, (), ();
        IUIAutomation2_Vtbl.SetConnectionTimeout(_) { Ok(()) }
        IUIAutomation2_Vtbl.SetTransactionTimeout(_) { Ok(()) }
        IUIAutomation2_Vtbl.SetAutoSetFocus(_) { Ok(()) }
        IUIAutomation_Vtbl.CreateCacheRequest(_, out: OutObject<'_>) { give(out, Some(request())) }
        IUIAutomation_Vtbl.ElementFromHandleBuildCache(
            _, window: usize, request: &Object<Request>, out: OutObject<'_>
        ) {
            let gone = HRESULT(UIA_E_ELEMENTNOTAVAILABLE.cast_signed());
            let app = lock(&APPS).get(&window).copied().ok_or(gone)?;
            Part { app, element: &app.root, cache: Cache::default() }.fetch(&request.data, out)
        }
    }
}

/// The properties that are cached, and of how many levels of children.
#[derive(Clone, Default)]
struct Cache {
    properties: Arc<Vec<UIA_PROPERTY_ID>>,
    levels: usize,
}

type Request = Mutex<Cache>;

fn request() -> IUnknown {
    object! { IUIAutomationCacheRequest, Request::default(), Request;
        IUIAutomationCacheRequest_Vtbl.AddProperty(this, id: UIA_PROPERTY_ID) {
            Arc::make_mut(&mut lock(this).properties).push(id);
            Ok(())
        }
        IUIAutomationCacheRequest_Vtbl.SetTreeScope(this, scope: TreeScope) {
            let has = |part: TreeScope| scope.0 & part.0 != 0;
            assert!(has(TreeScope_Element));
            lock(this).levels =
                if has(TreeScope_Descendants) { usize::MAX } else { has(TreeScope_Children).into() };
            Ok(())
        }
    }
}

#[derive(Clone)]
struct Part {
    app: &'static App,
    element: &'static Element,
    cache: Cache,
}

impl Part {
    fn fetch(&self, request: &Request, out: OutObject<'_>) -> Result<()> {
        self.app.cross()?;
        give(out, Some(element(Self { cache: lock(request).clone(), ..self.clone() })))
    }

    /// Another element of the app, as a pattern gives it: with nothing cached.
    fn other(&self, other: &'static Element) -> IUnknown {
        element(Self { app: self.app, element: other, cache: Cache::default() })
    }

    fn note(&self, what: &str) -> Result<()> {
        self.app.cross()?;
        lock(&self.app.log).push(format!("{what} {}", self.element.name));
        Ok(())
    }

    fn characters(&self) -> Vec<char> {
        self.element.text.iter().flat_map(|text| text.chars()).collect()
    }
}

fn element(part: Part) -> IUnknown {
    object! { IUIAutomationElement, part, Part;
        IUIAutomationElement_Vtbl.SetFocus(this) { this.note("SetFocus") }
        IUIAutomationElement_Vtbl.BuildUpdatedCache(
            this, request: &Object<Request>, out: OutObject<'_>
        ) {
            this.fetch(&request.data, out)
        }
        IUIAutomationElement_Vtbl.GetCachedPropertyValue(
            this, id: UIA_PROPERTY_ID, out: Out<'_, VARIANT>
        ) {
            let is_secret = this.element.is_password && id == UIA_ValueValuePropertyId;
            if is_secret || !this.cache.properties.contains(&id) {
                lock(&this.app.log).push(format!("wrongly asked for {id:?}"));
                return Err(E_INVALIDARG.into());
            }
            give(out, property(this.element, id))
        }
        IUIAutomationElement_Vtbl.GetCachedChildren(this, out: OutObject<'_>) {
            let levels = this.cache.levels.checked_sub(1).ok_or(E_INVALIDARG)?;
            let cache = Cache { levels, ..this.cache.clone() };
            let child = |child| element(Part { app: this.app, element: child, cache: cache.clone() });
            let children: Vec<_> = this.element.children.iter().map(child).collect();
            give(out, (!children.is_empty()).then(|| array(children)))
        }
        IUIAutomationElement_Vtbl.GetCurrentPatternAs(
            this, id: UIA_PATTERN_ID, interface: &GUID, out: OutObject<'_>
        ) {
            this.app.cross()?;
            let Some(pattern) = pattern(this.clone(), id) else { return give(out, None) };
            // SAFETY: `out` has room for an interface's pointer.
            unsafe { pattern.query(interface, out.as_mut_ptr().cast()) }.ok()
        }
    }
}

/// An array of elements or of text ranges, whose interfaces have the same methods.
fn array(items: Vec<IUnknown>) -> IUnknown {
    object! { IUIAutomationElementArray, items.into(), Arc<[IUnknown]>;
        IUIAutomationElementArray_Vtbl.Length(this, out: Out<'_, i32>) {
            give(out, this.len() as i32)
        }
        IUIAutomationElementArray_Vtbl.GetElement(this, index: i32, out: OutObject<'_>) {
            give(out, Some(this.get(index as usize).ok_or(E_INVALIDARG)?.clone()))
        }
    }
}

fn safe_array<T: Copy>(kind: VARENUM, items: &[T]) -> *mut SAFEARRAY {
    // SAFETY: the new array has room for the items, whose type `kind` names.
    unsafe {
        let array = SafeArrayCreateVector(kind, 0, items.len() as u32);
        items
            .iter()
            .enumerate()
            .for_each(|(at, &it)| (*array).pvData.cast::<T>().add(at).write(it));
        array
    }
}

fn array_variant<T: Copy>(kind: VARENUM, items: &[T]) -> VARIANT {
    let mut variant = VARIANT::default();
    // SAFETY: the variant is empty, and takes over the array.
    let inner: &mut ManuallyDrop<_> = unsafe { &mut variant.Anonymous.Anonymous };
    (inner.vt, inner.Anonymous.parray) = (VARENUM(VT_ARRAY.0 | kind.0), safe_array(kind, items));
    variant
}

fn numbers(Rect { x, y, width, height }: Rect) -> [f64; 4] {
    [x, y, width, height].map(f64::from)
}

#[expect(non_upper_case_globals, reason = "the bindings name the constants")]
fn property(it: &Element, id: UIA_PROPERTY_ID) -> VARIANT {
    match id {
        UIA_AriaRolePropertyId => it.aria_role.as_str().into(),
        UIA_AutomationIdPropertyId => it.automation_id.as_str().into(),
        UIA_BoundingRectanglePropertyId => array_variant(VT_R8, &numbers(it.bounds)),
        UIA_ClassNamePropertyId => it.class.as_str().into(),
        UIA_ControlTypePropertyId => (it.control_type as i32).into(),
        UIA_ExpandCollapseExpandCollapseStatePropertyId => {
            it.is_expanded.map_or(3, i32::from).into()
        }
        UIA_FrameworkIdPropertyId => it.framework.as_str().into(),
        UIA_GridItemColumnPropertyId => it.grid_position.unwrap_or_default().1.into(),
        UIA_GridItemRowPropertyId => it.grid_position.unwrap_or_default().0.into(),
        UIA_HasKeyboardFocusPropertyId => it.has_focus.into(),
        UIA_HelpTextPropertyId => it.help.as_str().into(),
        UIA_IsEnabledPropertyId => (!it.is_disabled).into(),
        // Every element here has this pattern, and most are leaves.
        UIA_IsExpandCollapsePatternAvailablePropertyId => true.into(),
        UIA_IsGridItemPatternAvailablePropertyId => it.grid_position.is_some().into(),
        UIA_IsInvokePatternAvailablePropertyId => it.can_invoke.into(),
        UIA_IsItemContainerPatternAvailablePropertyId => it.is_item_container.into(),
        UIA_IsKeyboardFocusablePropertyId => it.is_focusable.into(),
        UIA_IsOffscreenPropertyId => it.is_offscreen.into(),
        UIA_IsPasswordPropertyId => it.is_password.into(),
        UIA_IsRangeValuePatternAvailablePropertyId => it.number.is_some().into(),
        UIA_IsRequiredForFormPropertyId => it.is_required.into(),
        UIA_IsSelectionItemPatternAvailablePropertyId => it.is_selected.is_some().into(),
        UIA_IsTextPatternAvailablePropertyId => it.has_text.into(),
        UIA_IsTogglePatternAvailablePropertyId => it.toggle.is_some().into(),
        UIA_IsValuePatternAvailablePropertyId => it.value.is_some().into(),
        UIA_NamePropertyId => it.name.as_str().into(),
        UIA_NativeWindowHandlePropertyId => it.window.as_ref().map_or(0, |it| it.dpi as i32).into(),
        UIA_RangeValueValuePropertyId => it.number.unwrap_or_default().into(),
        UIA_RuntimeIdPropertyId => array_variant(VT_I4, &it.runtime_id),
        UIA_ScrollVerticalScrollPercentPropertyId => it.scrolled.unwrap_or(-1.0).into(),
        UIA_ScrollVerticallyScrollablePropertyId => it.scrolled.is_some().into(),
        UIA_SelectionItemIsSelectedPropertyId => it.is_selected.unwrap_or_default().into(),
        UIA_ToggleToggleStatePropertyId => it.toggle.map_or(2, |state| state as i32).into(),
        UIA_ValueIsReadOnlyPropertyId => (!it.can_set_value).into(),
        UIA_ValueValuePropertyId => it.value.as_deref().unwrap_or_default().into(),
        UIA_WindowIsModalPropertyId => it.is_modal.into(),
        FORMULA => it.formula.as_deref().map(VARIANT::from).unwrap_or_default(),
        NUMBER_FORMAT => it.number_format.as_deref().map(VARIANT::from).unwrap_or_default(),
        _ => VARIANT::default(),
    }
}

/// A word in capitals has every format, and any other text has only a font.
#[expect(non_upper_case_globals, reason = "the bindings name the constants")]
fn attribute(is_capital: bool, id: UIA_TEXTATTRIBUTE_ID) -> VARIANT {
    match id {
        UIA_FontNameAttributeId => "Arial".into(),
        _ if !is_capital => VARIANT::default(),
        UIA_FontSizeAttributeId => 10.5.into(),
        UIA_FontWeightAttributeId => 700.into(),
        UIA_IsItalicAttributeId | UIA_IsSuperscriptAttributeId | UIA_IsSubscriptAttributeId => {
            true.into()
        }
        UIA_UnderlineStyleAttributeId | UIA_StrikethroughStyleAttributeId => {
            TextDecorationLineStyle_Single.0.into()
        }
        UIA_ForegroundColorAttributeId => 0x0000ff.into(),
        UIA_BackgroundColorAttributeId => 0x00ffff.into(),
        UIA_HorizontalTextAlignmentAttributeId => HorizontalTextAlignment_Centered.0.into(),
        UIA_StyleNameAttributeId => "Title".into(),
        _ => VARIANT::default(),
    }
}

#[expect(non_upper_case_globals, reason = "the bindings name the constants")]
fn pattern(part: Part, id: UIA_PATTERN_ID) -> Option<IUnknown> {
    Some(match id {
        UIA_InvokePatternId if part.element.can_invoke => {
            object! { IUIAutomationInvokePattern, part, Part;
                IUIAutomationInvokePattern_Vtbl.Invoke(this) { this.note("Invoke") }
            }
        }
        UIA_TogglePatternId => object! { IUIAutomationTogglePattern, part, Part;
            IUIAutomationTogglePattern_Vtbl.Toggle(this) { this.note("Toggle") }
        },
        UIA_SelectionItemPatternId => object! { IUIAutomationSelectionItemPattern, part, Part;
            IUIAutomationSelectionItemPattern_Vtbl.Select(this) { this.note("Select") }
        },
        UIA_ExpandCollapsePatternId => object! { IUIAutomationExpandCollapsePattern, part, Part;
            IUIAutomationExpandCollapsePattern_Vtbl.Expand(this) { this.note("Expand") }
            IUIAutomationExpandCollapsePattern_Vtbl.Collapse(this) { this.note("Collapse") }
        },
        UIA_ValuePatternId => object! { IUIAutomationValuePattern, part, Part;
            IUIAutomationValuePattern_Vtbl.SetValue(this, text: *const u16) {
                // SAFETY: the caller passes a `BSTR`, which stays its own.
                let text = ManuallyDrop::new(unsafe { BSTR::from_raw(text) });
                this.note(&format!("SetValue({})", *text))
            }
        },
        UIA_RangeValuePatternId => object! { IUIAutomationRangeValuePattern, part, Part;
            IUIAutomationRangeValuePattern_Vtbl.SetValue(this, number: f64) {
                this.note(&format!("SetValue({number})"))
            }
        },
        UIA_ScrollItemPatternId => object! { IUIAutomationScrollItemPattern, part, Part;
            IUIAutomationScrollItemPattern_Vtbl.ScrollIntoView(this) { this.note("ScrollIntoView") }
        },
        UIA_ScrollPatternId => object! { IUIAutomationScrollPattern, part, Part;
            IUIAutomationScrollPattern_Vtbl.Scroll(this, across: i32, down: i32) {
                this.note(&format!("Scroll({across}, {down})"))
            }
            IUIAutomationScrollPattern_Vtbl.SetScrollPercent(this, across: f64, down: f64) {
                this.note(&format!("SetScrollPercent({across}, {down})"))
            }
        },
        UIA_GridPatternId => object! { IUIAutomationGridPattern, part, Part;
            IUIAutomationGridPattern_Vtbl.GetItem(this, row: i32, column: i32, out: OutObject<'_>) {
                this.app.cross()?;
                let mut cells = this.element.descendants();
                let cell = cells.find(|cell| cell.grid_position == Some((row, column)));
                give(out, Some(this.other(cell.ok_or(E_INVALIDARG)?)))
            }
        },
        UIA_SelectionPatternId => object! { IUIAutomationSelectionPattern, part, Part;
            IUIAutomationSelectionPattern_Vtbl.GetCurrentSelection(this, out: OutObject<'_>) {
                this.app.cross()?;
                let item = |name: &String| Element { name: name.clone(), ..Element::default() };
                let items = this.element.text.iter().map(item);
                give(out, Some(array(items.map(|it| this.other(Box::leak(it.into()))).collect())))
            }
        },
        UIA_TextPatternId => object! { IUIAutomationTextPattern, part, Part;
            IUIAutomationTextPattern_Vtbl.DocumentRange(this, out: OutObject<'_>) {
                this.app.cross()?;
                give(out, Some(text_range(this, (0, this.characters().len()))))
            }
            IUIAutomationTextPattern_Vtbl.GetSelection(this, out: OutObject<'_>) {
                this.app.cross()?;
                give(out, Some(array(vec![text_range(this, *lock(&this.app.selected))])))
            }
        },
        _ => return None,
    })
}

struct TextRange {
    part: Part,
    ends: Mutex<(usize, usize)>,
}

impl TextRange {
    fn end(&self, which: i32) -> usize {
        let (start, end) = *lock(&self.ends);
        if which == TextPatternRangeEndpoint_Start.0 { start } else { end }
    }

    /// An end that passes the other takes it along.
    fn move_end(&self, which: i32, to: usize) -> Result<()> {
        let (mut ends, to) = (lock(&self.ends), to.min(self.part.characters().len()));
        let is_start = which == TextPatternRangeEndpoint_Start.0;
        *ends = if is_start { (to, ends.1.max(to)) } else { (ends.0.min(to), to) };
        self.part.app.cross()
    }
}

/// Each character is ten pixels wide, and all are on one line.
fn text_range(part: &Part, ends: (usize, usize)) -> IUnknown {
    object! { IUIAutomationTextRange, TextRange { part: part.clone(), ends: ends.into() }, TextRange;
        IUIAutomationTextRange_Vtbl.GetText(this, limit: i32, out: Out<'_, BSTR>) {
            this.part.app.cross()?;
            let (start, end) = *lock(&this.ends);
            let characters = this.part.characters();
            let text: String = characters[start..end].iter().take(limit as usize).collect();
            give(out, text.into())
        }
        IUIAutomationTextRange_Vtbl.MoveEndpointByRange(
            this, which: i32, other: &Object<TextRange>, others: i32
        ) {
            this.move_end(which, other.data.end(others))
        }
        IUIAutomationTextRange_Vtbl.MoveEndpointByUnit(
            this, which: i32, unit: TextUnit, count: i32, out: Out<'_, i32>
        ) {
            let (from, characters) = (this.end(which), this.part.characters());
            if unit == TextUnit_Format {
                assert_eq!(count, 1);
                let mut runs = characters[from..].chunk_by(|a, b| a.is_uppercase() == b.is_uppercase());
                let length = runs.next().map_or(0, <[char]>::len);
                this.move_end(which, from + length)?;
                return give(out, (length > 0).into());
            }
            assert_eq!(unit, TextUnit_Character);
            this.move_end(which, from.saturating_add_signed(count as isize))?;
            give(out, count)
        }
        IUIAutomationTextRange_Vtbl.GetAttributeValue(
            this, id: UIA_TEXTATTRIBUTE_ID, out: Out<'_, VARIANT>
        ) {
            this.part.app.cross()?;
            give(out, attribute(this.part.characters()[lock(&this.ends).0].is_uppercase(), id))
        }
        IUIAutomationTextRange_Vtbl.Select(this) {
            *lock(&this.part.app.selected) = *lock(&this.ends);
            this.part.app.cross()
        }
        IUIAutomationTextRange_Vtbl.GetBoundingRectangles(this, out: Out<'_, *mut SAFEARRAY>) {
            let (start, end) = *lock(&this.ends);
            let (x, width) = (start as i32 * 10, (end - start) as i32 * 10);
            give(out, safe_array(VT_R8, &numbers(Rect { x, y: 0, width, height: 20 })))
        }
    }
}
