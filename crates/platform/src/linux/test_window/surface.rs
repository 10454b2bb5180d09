//! Shows the form in X11 windows, and passes their input on to it.

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xkb::{ConnectionExt as _, MapPart, VMod};
use x11rb::protocol::xproto::{
    AtomEnum, ConnectionExt, CreateGCAux, CreateWindowAux, EventMask, Gcontext, KeyButMask,
    KeyPressEvent, PropMode, Rectangle, Window as Xid, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use xkeysym::Keysym;

use super::form::{Element, Form};
use crate::{Error, Point, Rect, Result};

const CORE_KEYBOARD: u16 = 0x100;
/// Where a key event's state has the number of the layout.
const LAYOUT_SHIFT: u16 = 13;

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        WM_PROTOCOLS,
        _NET_WM_PID,
        _NET_WM_PING,
        _NET_WM_STATE,
        _NET_WM_STATE_MODAL,
    }
}

pub(super) struct Surface {
    x: RustConnection,
    root: Xid,
    atoms: Atoms,
    pen: Gcontext,
    background: u32,
    main: Xid,
    dialog: Xid,
}

impl Surface {
    pub(super) fn open() -> Result<Self> {
        let (x, screen) = x11rb::connect(None).map_err(|error| {
            Error::Unavailable(format!("the test window needs X11 or XWayland ({error})"))
        })?;
        x.xkb_use_extension(1, 0)?.reply()?;
        let screen = x.setup().roots[screen].clone();
        let (atoms, pen) = (Atoms::new(&x)?.reply()?, x.generate_id()?);
        let colours =
            CreateGCAux::new().foreground(screen.black_pixel).background(screen.white_pixel);
        x.create_gc(pen, screen.root, &colours)?;
        let (main, dialog) = (x.generate_id()?, x.generate_id()?);
        let surface =
            Self { x, root: screen.root, atoms, pen, background: screen.white_pixel, main, dialog };
        surface.show(Element::Main)?;
        Ok(surface)
    }

    fn id(&self, element: Element) -> Xid {
        if element.window() == Element::Main { self.main } else { self.dialog }
    }

    fn show(&self, window: Element) -> Result<()> {
        let (Self { x, atoms, .. }, id, area) = (self, self.id(window), window.area());
        let events = EventMask::EXPOSURE | EventMask::KEY_PRESS | EventMask::BUTTON_RELEASE;
        let settings = CreateWindowAux::new()
            .background_pixel(self.background)
            .event_mask(events | EventMask::BUTTON_PRESS);
        let (width, height, class) =
            (area.width as u16, area.height as u16, WindowClass::INPUT_OUTPUT);
        x.create_window(0, id, self.root, 0, 0, width, height, 0, class, 0, &settings)?;
        for (name, text) in
            [(AtomEnum::WM_NAME, window.name()), (AtomEnum::WM_CLASS, "deskhand-test")]
        {
            x.change_property8(PropMode::REPLACE, id, name, AtomEnum::STRING, text.as_bytes())?;
        }
        let set = |name: u32, kind: AtomEnum, value: u32| {
            x.change_property32(PropMode::REPLACE, id, name, kind, &[value]).map(drop)
        };
        set(atoms.WM_PROTOCOLS, AtomEnum::ATOM, atoms._NET_WM_PING)?;
        set(atoms._NET_WM_PID, AtomEnum::CARDINAL, std::process::id())?;
        if window == Element::Dialog {
            set(AtomEnum::WM_TRANSIENT_FOR.into(), AtomEnum::WINDOW, self.main)?;
            set(atoms._NET_WM_STATE, AtomEnum::ATOM, atoms._NET_WM_STATE_MODAL)?;
        }
        Ok(x.map_window(id)?.check()?)
    }

    pub(super) fn on_screen(&self, element: Element) -> Result<Rect> {
        let corner = self.x.translate_coordinates(self.id(element), self.root, 0, 0)?.reply()?;
        Ok(element.area().shift(corner.dst_x.into(), corner.dst_y.into()))
    }

    /// Handles the events that have arrived, and returns whether any was input.
    pub(super) fn handle_events(&self, form: &mut Form) -> Result<bool> {
        let mut had_input = false;
        while let Some(event) = self.x.poll_for_event()? {
            match event {
                Event::Expose(_) => {}
                Event::ButtonRelease(click) => {
                    let had_dialog = form.has_dialog();
                    let window =
                        if click.event == self.main { Element::Main } else { Element::Dialog };
                    form.click(window, Point { x: click.event_x.into(), y: click.event_y.into() });
                    match (had_dialog, form.has_dialog()) {
                        (false, true) => self.show(Element::Dialog)?,
                        (true, false) => self.x.destroy_window(self.dialog)?.check()?,
                        _ => {}
                    }
                    had_input = true;
                }
                Event::KeyPress(key) => {
                    let holds = |modifier| key.state.contains(modifier);
                    form.press(
                        self.symbol(&key)?,
                        holds(KeyButMask::SHIFT),
                        holds(KeyButMask::CONTROL),
                    );
                    had_input = true;
                }
                // The answer to a ping tells a sender of keys that all those before it have been read.
                Event::ClientMessage(mut ping)
                    if ping.data.as_data32()[0] == self.atoms._NET_WM_PING =>
                {
                    ping.window = self.root;
                    let mask = EventMask::SUBSTRUCTURE_NOTIFY | EventMask::SUBSTRUCTURE_REDIRECT;
                    self.x.send_event(false, self.root, mask, ping)?.check()?;
                    continue;
                }
                _ => continue,
            }
            self.draw(form)?;
        }
        Ok(had_input)
    }

    /// The key is looked up at each press, since a sender may have just changed what it types.
    fn symbol(&self, key: &KeyPressEvent) -> Result<Keysym> {
        let (none, wanted, mods) = (MapPart::default(), MapPart::KEY_SYMS, VMod::default());
        let code = key.detail;
        let map = self
            .x
            .xkb_get_map(
                CORE_KEYBOARD,
                none,
                wanted,
                0,
                0,
                code,
                1,
                0,
                0,
                0,
                0,
                mods,
                0,
                0,
                0,
                0,
                0,
                0,
            )?
            .reply()?;
        let Some(known) = map.map.syms_rtrn.unwrap_or_default().pop() else {
            return Ok(Keysym::NoSymbol);
        };
        let layouts: Vec<_> = known.syms.chunks(usize::from(known.width).max(1)).collect();
        let layout = usize::from(u16::from(key.state) >> LAYOUT_SHIFT & 3) % layouts.len().max(1);
        let levels = layouts.get(layout).copied().unwrap_or_default();
        let shifted =
            levels.get(1).filter(|&&symbol| symbol != 0 && key.state.contains(KeyButMask::SHIFT));
        Ok(shifted.or(levels.first()).map_or(Keysym::NoSymbol, |&symbol| symbol.into()))
    }

    fn draw(&self, form: &Form) -> Result<()> {
        for &element in form.windows().iter().flat_map(|window| window.children()) {
            let (id, area) = (self.id(element), element.area());
            let (x, y, width, height) =
                (area.x as i16, area.y as i16, area.width as u16, area.height as u16);
            let text = if element == Element::Field { &form.text } else { element.name() };
            // The server's own font has only Latin letters.
            let latin: Vec<_> =
                text.chars().take(50).map(|c| u8::try_from(c).unwrap_or(b'?')).collect();
            self.x.clear_area(false, id, x, y, width, height)?;
            self.x.poly_rectangle(id, self.pen, &[Rectangle { x, y, width, height }])?;
            self.x.image_text8(id, self.pen, x + 10, y + 20, &latin)?;
        }
        Ok(self.x.flush()?)
    }
}
