//! Edits `config.toml`, and preserves the user's comments, layout and line endings.

use std::ops::Range;

use deskhand_toolbox::{files, tr};
use toml_edit::{Document, DocumentMut, Item, Key, Table};

use super::{ServerSettings, parse, read_text};
use crate::{ConfigError, Folders};

/// The text of the settings, with `\n` for line ends and no byte order mark.
pub struct ConfigText(String);

impl Folders {
    /// Lets `change` rewrite the settings. They are saved only if they are still valid.
    pub fn edit<T>(
        &self,
        change: impl FnOnce(&mut ConfigText) -> Result<T, String>,
    ) -> Result<T, ConfigError> {
        self.init()?;
        // Writing to the target preserves a symbolic link, such as one into a dotfiles folder.
        let file = self.config_file().canonicalize().unwrap_or_else(|_| self.config_file());
        let old = read_text(&file).map_err(ConfigError)?;
        let (mark, text) = old.split_at(old.len() - old.trim_start_matches('\u{feff}').len());
        let is_crlf = text.contains("\r\n") && !text.replace("\r\n", "").contains('\n');
        let mut draft = ConfigText(if is_crlf { text.replace("\r\n", "\n") } else { text.into() });
        let made = change(&mut draft).map_err(ConfigError)?;
        let new = mark.to_owned() + &if is_crlf { draft.0.replace('\n', "\r\n") } else { draft.0 };
        parse::parse(&new, &file, &|_| Some(String::new())).map_err(|fault| {
            ConfigError(format!("Nothing was changed, since the result would be invalid: {fault}"))
        })?;
        files::write_own(&file, new.as_bytes()).map_err(|error| ConfigError(error.message))?;
        Ok(made)
    }
}

fn end_of(table: &Table) -> usize {
    let end = |item: &Item| {
        item.as_table().map_or_else(|| item.span().map_or(0, |span| span.end), end_of)
    };
    table
        .iter()
        .map(|(_, item)| end(item))
        .chain(table.span().map(|span| span.end))
        .max()
        .unwrap_or_default()
}

impl ConfigText {
    /// The byte range of the lines that define the server called `name`.
    fn server(&self, name: &str) -> Option<Range<usize>> {
        let document = Document::parse(self.0.as_str()).ok()?;
        let servers = document.get("mcp")?.get("servers")?.as_array_of_tables()?;
        let table =
            servers.iter().find(|table| table.get("name").and_then(Item::as_str) == Some(name))?;
        self.lines_of(table)
    }

    /// The byte range of the whole lines that define `table`.
    fn lines_of(&self, table: &Table) -> Option<Range<usize>> {
        let (start, end) = (table.span()?.start, end_of(table));
        let start = self.0[..start].rfind('\n').map_or(0, |at| at + 1);
        Some(start..self.0[end..].find('\n').map_or(self.0.len(), |at| end + at + 1))
    }

    /// Adds `server` at the end, and says whether its name was free.
    pub fn add_server(&mut self, server: &ServerSettings) -> bool {
        let is_free = self.server(&server.name).is_none();
        if is_free {
            // The final newline, or its absence, is kept, so that removing the server restores every byte.
            let end = if self.0.ends_with('\n') { "\n" } else { "" };
            self.0 += &format!("\n[[mcp.servers]]\n{}{end}", server.to_toml().trim_end());
        }
        is_free
    }

    /// Undoes [`Self::add_server`], and says whether there was such a server.
    pub(crate) fn remove_server(&mut self, name: &str) -> bool {
        self.server(name).map(|lines| self.remove(lines)).is_some()
    }

    /// Removes the section `[group.name]`, and keeps the comments around it.
    pub(crate) fn remove_section(&mut self, group: &str, name: &str) -> Result<(), String> {
        let find = || {
            let document = Document::parse(self.0.as_str()).ok()?;
            let table = document.get(group)?.get(name)?.as_table();
            self.lines_of(table.filter(|table| !table.is_dotted())?)
        };
        let section = format!("[{group}.{name}]");
        let missing = || {
            tr!("Your config.toml has no section {section}. Remove it where it is set.", section)
        };
        find().map(|lines| self.remove(lines)).ok_or_else(missing)
    }

    fn remove(&mut self, Range { start, end }: Range<usize>) {
        let parts_lines = self.0[..start].ends_with("\n\n") || !self.0[..end].ends_with('\n');
        self.0.replace_range(start.saturating_sub(parts_lines.into())..end, "");
    }

    /// Appends the section at `path` if it is missing. Inserted elsewhere, it could separate another section
    /// from that section's commented examples.
    pub fn ensure_section(&mut self, path: &[&str]) {
        let has_it = |all: Document<&str>| {
            path.iter().try_fold(all.as_item(), |item, key| item.get(key)).is_some()
        };
        if !Document::parse(self.0.as_str()).is_ok_and(has_it) {
            let keys: Vec<_> = path.iter().map(|key| Key::new(*key).to_string()).collect();
            self.0 += &format!("\n[{}]\n", keys.join("."));
        }
    }

    /// Lets `change` edit the settings as a TOML document.
    pub fn set(&mut self, change: impl FnOnce(&mut DocumentMut)) -> Result<(), String> {
        let mut document =
            self.0.parse::<DocumentMut>().map_err(|error| error.message().to_owned())?;
        change(&mut document);
        self.0 = document.to_string();
        Ok(())
    }
}
