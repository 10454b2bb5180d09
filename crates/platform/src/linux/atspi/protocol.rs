//! The names and constants of the AT-SPI protocol.

use zbus::zvariant::OwnedObjectPath;

pub(crate) const ROOT: &str = "/org/a11y/atspi/accessible/root";
pub(super) const NULL_PATH: &str = "/org/a11y/atspi/null";

pub(super) const PROPERTIES: &str = "org.freedesktop.DBus.Properties";
pub(super) const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
pub(super) const ACTION: &str = "org.a11y.atspi.Action";
pub(super) const APPLICATION: &str = "org.a11y.atspi.Application";
pub(super) const COLLECTION: &str = "org.a11y.atspi.Collection";
pub(super) const COMPONENT: &str = "org.a11y.atspi.Component";
pub(super) const DOCUMENT: &str = "org.a11y.atspi.Document";
pub(super) const EDITABLE_TEXT: &str = "org.a11y.atspi.EditableText";
pub(super) const HYPERLINK: &str = "org.a11y.atspi.Hyperlink";
pub(super) const HYPERTEXT: &str = "org.a11y.atspi.Hypertext";
pub(super) const SELECTION: &str = "org.a11y.atspi.Selection";
pub(super) const TABLE: &str = "org.a11y.atspi.Table";
pub(super) const TEXT: &str = "org.a11y.atspi.Text";
pub(super) const VALUE: &str = "org.a11y.atspi.Value";

/// The placeholder that browsers put in a text for each embedded object.
pub(super) const EMBEDDED: char = '\u{fffc}';

/// Asks for coordinates from the screen's origin.
pub(super) const ON_SCREEN: u32 = 0;

/// How AT-SPI names an object: its app's name on the bus, and its path.
pub(super) type Address = (String, OwnedObjectPath);
