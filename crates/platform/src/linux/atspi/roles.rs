//! Maps AT-SPI's roles and states to Deskhand's, and cleans up names.

use std::sync::LazyLock;

use atspi_common::{Role as Native, State, StateSet};
use deskhand_step::Role;
use regex::{Captures, Regex};

use super::app::Toolkit;
use crate::States;

/// How an object appears in the tree of nodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Treatment {
    /// The object is an element.
    Keep(Role),
    /// The object is an element if it has a name, and otherwise a wrapper.
    KeepIfNamed(Role),
    /// The object is a wrapper: its children take its place.
    Unwrap,
    /// The object and its descendants are left out.
    Drop,
}

pub(super) fn treatment(native: Native, states: StateSet, toolkit: Toolkit) -> Treatment {
    use Native::*;
    Treatment::Keep(match native {
        ScrollBar | Separator | Ruler | Arrow | Animation | TearoffMenuItem => {
            return Treatment::Drop;
        }
        Panel | Grouping | Form | Landmark | Section | Frame | InternalFrame | ColorChooser
        | FontChooser | DateEditor => {
            return Treatment::KeepIfNamed(Role::Group);
        }
        ToolBar => return Treatment::KeepIfNamed(Role::Toolbar),
        // A page's label may hold the field that it names.
        // A page may put a whole list of options in a tooltip.
        Label | Caption | ToolTip if toolkit.is_browser() => return Treatment::Unwrap,
        // Firefox gives this role to inline markup, which may hold anything.
        Static if toolkit == Toolkit::Gecko => return Treatment::Unwrap,
        Dialog => Role::Dialog,
        Alert | Notification | InfoBar => Role::Alert,
        DocumentWeb => Role::WebArea,
        DocumentText | DocumentPresentation | DocumentEmail | DocumentFrame => Role::Document,
        Canvas | DrawingArea => Role::Canvas,
        Terminal => Role::Terminal,
        Heading => Role::Heading,
        Label | Static | Caption | AcceleratorLabel | ToolTip => Role::StaticText,
        Image | Icon | ImageMap | CHART => Role::Image,
        StatusBar => Role::Status,
        ProgressBar | LevelBar => Role::ProgressBar,
        Button | ToggleButton | PushButtonMenu => Role::Button,
        Link => Role::Link,
        Text | Entry | PasswordText | Editbar => Role::TextField,
        Paragraph if states.contains(State::Editable) => Role::TextField,
        CheckBox => Role::Checkbox,
        RadioButton => Role::RadioButton,
        ComboBox => Role::Combobox,
        Slider | Dial => Role::Slider,
        SpinButton => Role::Incrementor,
        Menu | PopupMenu => Role::Menu,
        MenuItem | CheckMenuItem | RadioMenuItem => Role::MenuItem,
        PageTabList => Role::TabList,
        PageTab => Role::Tab,
        List | ListBox => Role::List,
        ListItem => Role::ListItem,
        Tree | TreeTable => Role::Tree,
        TreeItem => Role::TreeItem,
        Table => Role::Table,
        TableRow => Role::Row,
        ColumnHeader | TableColumnHeader => Role::ColumnHeader,
        TableCell | RowHeader | TableRowHeader => Role::Cell,
        _ => return Treatment::Unwrap,
    })
}

/// Whether a child that is not showing may merely be scrolled out of view.
pub(super) fn scrolls(native: Native) -> bool {
    use Native::*;
    matches!(
        native,
        ScrollPane
            | Viewport
            | DocumentWeb
            | DocumentText
            | List
            | ListBox
            | Table
            | Tree
            | TreeTable
    )
}

/// Whether an element's children only repeat its name or value.
pub(super) fn is_leaf(role: Role) -> bool {
    use Role::*;
    matches!(
        role,
        Button
            | Checkbox
            | RadioButton
            | TextField
            | Slider
            | Incrementor
            | ProgressBar
            | Image
            | StaticText
            | Terminal
    )
}

pub(super) fn is_showing(states: StateSet, toolkit: Toolkit) -> bool {
    // GTK 4 sets Showing on windows alone.
    states.contains(if toolkit == Toolkit::Gtk4 { State::Visible } else { State::Showing })
}

pub(super) fn states(set: StateSet, native: Native, role: Role) -> States {
    let has = |state| set.contains(state);
    let always_checkable = [
        Native::CheckBox,
        Native::RadioButton,
        Native::ToggleButton,
        Native::CheckMenuItem,
        Native::RadioMenuItem,
    ];
    let checkable =
        always_checkable.contains(&native) || has(State::Checkable) || has(State::Checked);
    let takes_input = !matches!(
        role,
        Role::StaticText | Role::Image | Role::Group | Role::Status | Role::ProgressBar
    );
    let mut states = States::empty();
    // GTK 4 sets Sensitive without Enabled, and so does GTK 3 for a mixed checkbox.
    states.set(States::DISABLED, takes_input && !has(State::Enabled) && !has(State::Sensitive));
    states.set(States::FOCUSED, has(State::Focused));
    states.set(States::CHECKABLE, checkable);
    states.set(
        States::CHECKED,
        has(State::Checked) || (native == Native::ToggleButton && has(State::Pressed)),
    );
    states.set(States::MIXED, checkable && has(State::Indeterminate));
    states.set(States::SELECTED, has(State::Selected) && role != Role::Menu);
    states.set(States::EXPANDED, has(State::Expanded));
    states.set(
        States::COLLAPSED,
        has(State::Expandable) && !has(State::Expanded) && role != Role::Combobox,
    );
    states.set(States::READONLY, role == Role::TextField && !has(State::Editable));
    states.set(States::SECURE, native == Native::PasswordText);
    states.set(
        States::PRESSED,
        native == Native::Button && (has(State::Armed) || has(State::Pressed)),
    );
    states.set(States::LOADING, role == Role::WebArea && has(State::Busy));
    states.set(States::DEFAULT, has(State::IsDefault));
    states.set(States::MODAL, has(State::Modal));
    states.set(States::MULTILINE, role == Role::TextField && has(State::MultiLine));
    states.set(States::PARAGRAPH, native == Native::Paragraph);
    states.set(States::EDITABLE, role == Role::Combobox && has(State::Editable));
    states.set(States::FOCUSABLE, has(State::Focusable));
    states
}

/// GTK 4.8 names a widget after its class when it has no name, often says a name twice, and may leave
/// the underscore of a mnemonic in it.
pub(super) fn gtk4_name(name: &str) -> String {
    let is_class = ["Gtk", "Adw"]
        .iter()
        .filter_map(|prefix| name.strip_prefix(prefix))
        .any(|rest| rest.starts_with(char::is_uppercase) && !rest.contains(' '));
    let is_mnemonic = |word: &&str| word.starts_with(char::is_uppercase) && !word.contains('_');
    let words =
        name.split(' ').map(|word| word.strip_prefix('_').filter(is_mnemonic).unwrap_or(word));
    let name = words.collect::<Vec<_>>().join(" ");
    match name.split_at_checked(name.len() / 2) {
        _ if is_class => String::new(),
        Some((first, second)) if second.strip_prefix(' ') == Some(first) => first.into(),
        _ => name,
    }
}

/// Chromium adds ` - Memory usage - 23 MB` to a tab's name, in the user's language, and keeps changing it.
pub(super) fn tab_name(name: &str) -> &str {
    let is_size = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_digit())
            && ["KB", "MB", "GB"].iter().any(|unit| text.ends_with(unit))
    };
    match name.rsplitn(3, " - ").collect::<Vec<_>>()[..] {
        [size, _, title] if is_size(size) => title,
        _ => name,
    }
}

/// The plain text of a rich-text label, which Qt and Swing may report with its markup.
pub(super) fn without_markup(label: &str) -> Option<String> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        let inline = "html|body|qt|font|span|strong|em|small|big|sub|sup|img|code|tt|nobr|[abisu]";
        let block = "br|p|div|center|h[1-6r]|[ou]l|li|table|t[rdh]";
        Regex::new(&format!(r"(?is)<!doctype[^>]*>|<head\s*/>|<head>.*?</head>|</?(?:{inline}|({block}))(?:[\s/][^<>]*)?>")).expect("a valid pattern")
    });
    let is_rich = label.contains("</")
        || label.to_lowercase().contains("<br")
        || label.to_lowercase().starts_with("<html");
    let gap = |tag: &Captures<'_>| if tag.get(1).is_some() { " " } else { "" };
    let text = (is_rich && TAG.is_match(label)).then(|| TAG.replace_all(label, gap))?;
    Some(html_escape::decode_html_entities(&text).split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Whether `character` is one for private use, as the glyphs of an icon font are.
pub(super) fn is_icon_glyph(character: char) -> bool {
    ('\u{e000}'..='\u{f8ff}').contains(&character)
}

/// The first paragraph of a tooltip names its control.
pub(super) fn tooltip_name(tooltip: &str) -> String {
    let mut paragraphs = tooltip.split_inclusive("</p>").filter_map(without_markup);
    paragraphs.find(|text| !text.is_empty()).unwrap_or(tooltip.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tooltip_loses_its_markup() {
        let tooltips = ["<html><head/><body><p>Save <b>all</b></p><p>More</p>", "a <b>", "<<"];
        assert_eq!(tooltips.map(super::tooltip_name), ["Save all", "a <b>", "<<"]);
    }

    #[test]
    fn a_rich_label_is_its_words() {
        let labels = ["<b>Total:</b>&nbsp;1<i>2</i><br>A &amp; B", "<html>a <x> b", "<none>"];
        assert_eq!(
            labels.map(super::without_markup),
            [Some("Total: 12 A & B".into()), Some("a <x> b".into()), None]
        );
    }

    #[test]
    fn a_tab_loses_its_memory_figure() {
        let names =
            ["A - B - Memory usage - 23.8 MB", "订单 - 内存用量 - 1.1 GB", "A - B - 3 items"];
        assert_eq!(names.map(super::tab_name), ["A - B", "订单", "A - B - 3 items"]);
    }

    #[test]
    fn gtk4_names_are_tidied() {
        let names = ["7 7", "÷ ÷", "Save As Save As", "GtkSourceView", "Adwaita", "a b", ""];
        assert_eq!(names.map(super::gtk4_name), ["7", "÷", "Save As", "", "Adwaita", "a b", ""]);
        let names = ["_Case sensitive", "Replace _All Replace All", "_config.yml"];
        assert_eq!(names.map(super::gtk4_name), ["Case sensitive", "Replace All", "_config.yml"]);
    }
}
