//! The real pointer and keyboard.

use std::time::Duration;

use clap::{Args, Subcommand};
use deskhand_desktop::{Driver, Gesture, Receipt};
use deskhand_platform::{Point, Scope};
use deskhand_step::{Action, Chord, Direction, Modifier, Target};
use deskhand_toolbox::Code;
use serde_json::{Value, json};

use super::args::{Which, milliseconds, pixels, point};
use super::envelope::{Fields, Outcome, failure, invalid, report};
use super::{Ui, shapes};
use crate::pointer::{MouseButton, at};

/// Shortcuts that quit an app or leave the session.
const DANGEROUS: [&str; 6] =
    ["alt+f4", "ctrl+q", "super+q", "super+l", "ctrl+alt+delete", "ctrl+alt+backspace"];

#[derive(Subcommand)]
pub(super) enum Command {
    /// Press a key or shortcut
    Press {
        #[command(flatten)]
        keys: Keys,
        #[command(flatten)]
        which: Which,
    },
    /// Hold keys down, inside a batch (--headed)
    KeyDown(Keys),
    /// Release held keys, inside a batch (--headed)
    KeyUp(Keys),
    /// Rest the pointer on an element or a point (--headed)
    Hover {
        #[arg(required_unless_present = "xy")]
        ref_id: Option<String>,
        #[arg(long, value_parser = point, allow_hyphen_values = true)]
        xy: Option<Point>,
        #[arg(long, default_value_t = 5000, value_parser = milliseconds)]
        timeout_ms: u64,
    },
    /// Drag from an element or a point to another (--headed)
    Drag(Drag),
    /// Move the pointer (--headed)
    MouseMove {
        #[arg(long, value_parser = point, allow_hyphen_values = true)]
        xy: Point,
    },
    /// Click at a point (--headed)
    MouseClick {
        #[command(flatten)]
        press: Press,
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=100))]
        count: u8,
    },
    /// Hold a button down, inside a batch (--headed)
    MouseDown(Press),
    /// Release a held button, inside a batch (--headed)
    MouseUp(Press),
    /// Turn the wheel at a point (--headed)
    MouseWheel {
        #[arg(long, value_parser = pixels, allow_hyphen_values = true)]
        x: i32,
        #[arg(long, value_parser = pixels, allow_hyphen_values = true)]
        y: i32,
        /// Notches to the right
        #[arg(long, default_value = "0", value_parser = pixels, allow_hyphen_values = true)]
        dx: i32,
        /// Notches up [default: -3 without --dx]
        #[arg(long, value_parser = pixels, allow_hyphen_values = true)]
        dy: Option<i32>,
        #[arg(long)]
        modifiers: Vec<Modifier>,
    },
}

#[derive(Args)]
pub(super) struct Keys {
    /// Such as ctrl+s
    combo: String,
    /// Allow a shortcut that quits an app or locks the screen
    #[arg(long)]
    force: bool,
}

#[derive(Args)]
pub(super) struct Press {
    #[arg(long, value_parser = point, allow_hyphen_values = true)]
    xy: Point,
    #[arg(long, default_value = "left")]
    button: MouseButton,
    /// A key to hold meanwhile: shift, ctrl, alt or meta
    #[arg(long)]
    modifiers: Vec<Modifier>,
}

#[derive(Args)]
pub(super) struct Drag {
    #[arg(long, required_unless_present = "from_xy")]
    from: Option<String>,
    #[arg(long, value_parser = point, allow_hyphen_values = true)]
    from_xy: Option<Point>,
    #[arg(long, required_unless_present = "to_xy")]
    to: Option<String>,
    #[arg(long, value_parser = point, allow_hyphen_values = true)]
    to_xy: Option<Point>,
    /// Milliseconds on the way
    #[arg(long, default_value_t = 240, value_parser = clap::value_parser!(u64).range(..=60_000))]
    duration: u64,
    /// Milliseconds of rest before the drop
    #[arg(long, default_value_t = 150, value_parser = clap::value_parser!(u64).range(..=10_000))]
    drop_delay: u64,
    #[arg(long, default_value_t = 5000, value_parser = milliseconds)]
    timeout_ms: u64,
}

impl Keys {
    fn chord(&self) -> Outcome<Chord> {
        let combo = self.combo.replace(' ', "").replace("command+", "cmd+");
        let is_capital = combo.len() == 1 && combo.bytes().all(|byte| byte.is_ascii_uppercase());
        let chord = format!("{}{combo}", if is_capital { "shift+" } else { "" }).parse::<Chord>();
        let chord = chord.map_err(|error| invalid(format!("{error}.")))?;
        let is_same = |other: Chord| {
            other.key == chord.key
                && other.modifiers.iter().all(|held| chord.modifiers.contains(held))
        };
        if !self.force && DANGEROUS.iter().filter_map(|combo| combo.parse().ok()).any(is_same) {
            let why = format!("{chord} may quit an app or leave the session. It needs --force.");
            return Err(failure(Code::PolicyDenied, why));
        }
        Ok(chord)
    }
}

fn pointer_report(action: &str, receipt: &Receipt, point: Point) -> Value {
    let point = shapes::point(point);
    let target = json!({"target": {"kind": "pointer", "point": point}});
    report(action, receipt, false).and(target).and(point)
}

/// Turns the wheel by `up` notches, and then by `right`.
async fn wheel(driver: &mut Driver<'_>, point: Point, right: i32, up: i32) -> Outcome<Receipt> {
    let vertical = if up > 0 { Direction::Up } else { Direction::Down };
    let horizontal = if right > 0 { Direction::Right } else { Direction::Left };
    let turns = [(vertical, up.unsigned_abs()), (horizontal, right.unsigned_abs())];
    let out_of_range = || invalid("Give --dx or --dy, from -1000 to 1000 and not 0.");
    if turns.iter().any(|&(_, notches)| notches > 1000) {
        return Err(out_of_range());
    }
    let mut receipt = None;
    for (direction, notches) in turns.into_iter().filter(|&(_, notches)| notches > 0) {
        receipt = Some(driver.act(Action::Scroll(Some(at(point)), direction, notches)).await?);
    }
    receipt.ok_or_else(out_of_range)
}

impl Ui<'_> {
    pub(super) async fn on_input(&mut self, name: &str, command: &Command) -> Outcome {
        use Command::{
            Hover, KeyDown, KeyUp, MouseClick, MouseDown, MouseMove, MouseUp, MouseWheel,
        };
        match command {
            Command::Press { .. } => {}
            KeyDown(_) | KeyUp(_) | MouseDown(_) | MouseUp(_) if !self.in_batch => {
                let why = "Input can be held only inside a batch, which releases it at its end.";
                return Err(failure(Code::ActionNotSupported, why));
            }
            _ => self.require_headed("This command")?,
        }
        match command {
            Command::Press { keys, which } => self.press(keys.chord()?, which).await,
            Command::Drag(drag) => self.drag(drag).await,
            KeyDown(keys) | KeyUp(keys) => {
                let keys = Gesture::Keys(keys.chord()?, matches!(command, KeyDown(_)));
                Ok(report(name, &self.driver()?.gesture(keys).await?, false))
            }
            Hover { ref_id, xy, timeout_ms } => {
                let target = self.ref_or_point(ref_id.as_deref(), *xy, *timeout_ms).await?;
                let receipt = self.driver()?.act(Action::Hover(target)).await?;
                Ok(pointer_report("mouse-move", &receipt, self.driver()?.pointer()?))
            }
            MouseMove { xy } => {
                let receipt = self.driver()?.gesture(Gesture::Move(at(*xy))).await?;
                Ok(pointer_report(name, &receipt, *xy))
            }
            MouseClick { press: Press { xy, button, modifiers }, count } => {
                let driver = self.driver()?;
                driver.hold(modifiers, true).await?;
                let receipt =
                    driver.gesture(Gesture::Clicks(at(*xy), (*button).into(), *count)).await;
                driver.hold(modifiers, false).await?;
                Ok(pointer_report(name, &receipt?, *xy).and(json!({"count": count})))
            }
            MouseDown(Press { xy, button, modifiers }) => {
                let driver = self.driver()?;
                driver.hold(modifiers, true).await?;
                let receipt =
                    driver.gesture(Gesture::Button(at(*xy), (*button).into(), true)).await?;
                Ok(pointer_report(name, &receipt, *xy))
            }
            MouseUp(Press { xy, button, modifiers }) => {
                let driver = self.driver()?;
                let receipt =
                    driver.gesture(Gesture::Button(at(*xy), (*button).into(), false)).await?;
                driver.hold(modifiers, false).await?;
                Ok(pointer_report(name, &receipt, *xy))
            }
            &MouseWheel { x, y, dx, dy, ref modifiers } => {
                let (point, dy) = (Point { x, y }, dy.unwrap_or(if dx == 0 { -3 } else { 0 }));
                let driver = self.driver()?;
                driver.hold(modifiers, true).await?;
                let receipt = wheel(driver, point, dx, dy).await;
                driver.hold(modifiers, false).await?;
                let notches = json!({"dx": f64::from(dx), "dy": f64::from(dy)});
                Ok(pointer_report(name, &receipt?, point).and(notches))
            }
        }
    }

    async fn press(&mut self, chord: Chord, which: &Which) -> Outcome {
        if !which.is_given() {
            self.require_headed("A press without --app")?;
        }
        let window = self.window(which)?;
        if !window.active && !self.globals.headed {
            let why = "The window is not active, and only --headed may bring it forward.";
            let details = json!({"cause": "frame_not_active"});
            return Err(failure(Code::ActionFailed, why).with_details(details));
        }
        let driver = self.driver_in(&window).await?;
        driver.forbid_real_input(false);
        Ok(report("press", &driver.act(Action::Key(None, vec![chord])).await?, true))
    }

    async fn drag(&mut self, drag: &Drag) -> Outcome {
        let from = self.ref_or_point(drag.from.as_deref(), drag.from_xy, drag.timeout_ms).await?;
        let to = self.ref_or_point(drag.to.as_deref(), drag.to_xy, drag.timeout_ms).await?;
        let [time, rest] = [drag.duration, drag.drop_delay].map(Duration::from_millis);
        let driver = self.driver()?;
        let receipt = driver.gesture(Gesture::Drag(from, to, time, rest)).await?;
        let (from, to) = (drag.from_xy.map(shapes::point), shapes::point(driver.pointer()?));
        let target = json!({"kind": "drag", "from": from, "to": to});
        Ok(report("drag", &receipt, false).and(json!({"target": target, "from": from, "to": to})))
    }

    async fn ref_or_point(
        &mut self,
        reference: Option<&str>,
        point: Option<Point>,
        timeout_ms: u64,
    ) -> Outcome<Target> {
        self.driver()?.set_ready_timeout(Duration::from_millis(timeout_ms));
        let Some(reference) = reference else {
            return point.map(at).ok_or_else(|| invalid("Give a ref or a point."));
        };
        let found = self.resolve_ref(reference, Scope::default()).await?;
        Ok(Target::Element(self.driver()?.refer_to(found.window.pid, &found.node)))
    }
}
