//! Edits `config.toml`, and preserves the user's comments, layout and line endings.

use std::ops::Range;

use deskhand_toolbox::{files, tr};
use toml_edit::{Document, DocumentMut, Item, Key, Table};

use super::variables::Lookup;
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
        self.edit_with(&|name| std::env::var(name).ok(), change)
    }

    fn edit_with<T>(
        &self,
        lookup: &Lookup<'_>,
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
        // A variable may be set only later, such as the key of a server that is being added.
        let or_empty = |name: &str| Some(lookup(name).unwrap_or_default());
        parse::parse(&new, &file, &or_empty).map_err(|fault| {
            ConfigError(format!("Nothing was changed, since the result would be invalid: {fault}"))
        })?;
        files::write_own(&file, new.as_bytes()).map_err(|error| ConfigError(error.message))?;
        Ok(made)
    }
}

/// Where the last value that stands under the header of `table` ends.
fn end_of_values(table: &Table) -> Option<usize> {
    let ends = table.iter().filter_map(|(_, item)| match item {
        Item::Value(value) => Some(value.span()?.end),
        Item::Table(inner) if inner.is_dotted() => end_of_values(inner),
        _ => None,
    });
    ends.max()
}

/// The byte ranges of `table` and of the tables within it that have headers. Other sections may stand between them.
fn spans_of(table: &Table) -> Vec<Range<usize>> {
    let header = table.span().filter(|_| !table.is_implicit() && !table.is_dotted());
    let own = header.map(|header| header.start..end_of_values(table).unwrap_or(header.end));
    let inner = table.iter().flat_map(|(_, item)| {
        item.as_table().into_iter().chain(item.as_array_of_tables().into_iter().flatten())
    });
    own.into_iter().chain(inner.flat_map(spans_of)).collect()
}

impl ConfigText {
    /// The byte ranges that define the server called `name`.
    fn server(&self, name: &str) -> Option<Vec<Range<usize>>> {
        let document = Document::parse(self.0.as_str()).ok()?;
        let servers = document.get("mcp")?.get("servers")?.as_array_of_tables()?;
        let is_it = |table: &&Table| table.get("name").and_then(Item::as_str) == Some(name);
        servers.iter().find(is_it).map(spans_of)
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
        self.server(name).map(|spans| self.remove(spans)).is_some()
    }

    /// Removes the section `[group.name]`, and keeps the comments around it.
    pub(crate) fn remove_section(&mut self, group: &str, name: &str) -> Result<(), String> {
        let find = || {
            let document = Document::parse(self.0.as_str()).ok()?;
            let table = document.get(group)?.get(name)?.as_table();
            table.filter(|table| !table.is_dotted()).map(spans_of)
        };
        let section = format!("[{group}.{name}]");
        let missing = || {
            tr!("Your config.toml has no section {section}. Remove it where it is set.", section)
        };
        find().map(|spans| self.remove(spans)).ok_or_else(missing)
    }

    /// Removes the whole lines of each span, with the empty line before them.
    fn remove(&mut self, mut spans: Vec<Range<usize>>) {
        spans.sort_by_key(|span| span.start);
        for span in spans.into_iter().rev() {
            let start = self.0[..span.start].rfind('\n').map_or(0, |at| at + 1);
            let end = self.0[span.end..].find('\n').map_or(self.0.len(), |at| span.end + at + 1);
            let takes_line_break =
                self.0[..start].ends_with("\n\n") || !self.0[..end].ends_with('\n');
            self.0.replace_range(start.saturating_sub(takes_line_break.into())..end, "");
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_goes_with_its_inner_tables_and_without_what_stands_between_them() {
        let mut text = ConfigText(
            "[model.a]\nbody.seed = 1\n[model.b]\nmodel = 'b'\n\n[model.a.headers]\nKey = 'a'\n"
                .into(),
        );
        text.remove_section("model", "a").unwrap();
        assert_eq!(text.0, "[model.b]\nmodel = 'b'\n");
    }

    #[test]
    fn settings_that_take_an_address_from_a_variable_can_be_edited() {
        let home = tempfile::tempdir().unwrap();
        let folders = Folders::at(home.path().into());
        let kept = "[mcp]\nregistry = '${REGISTRY}'\n";
        std::fs::write(folders.config_file(), format!("{kept}[model.a]\n")).unwrap();
        let lookup = |_: &str| Some("https://registry.example".to_owned());
        folders.edit_with(&lookup, |draft| draft.remove_section("model", "a")).unwrap();
        assert_eq!(std::fs::read_to_string(folders.config_file()).unwrap(), kept);
    }
}
