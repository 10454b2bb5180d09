//! The front matter.
//!
//! autoMate writes its values unquoted, which is often not YAML. So each top-level key is read by
//! itself, and only `params`, which has a structure, must be YAML.

use deskhand_toolbox::one_line;
use std::ops::Range;
use std::time::Duration;

use indexmap::IndexMap;

use super::markdown::Line;
use super::param::{Param, Type};
use super::{Fault, template};

const MAX_TIMEOUT_SECONDS: f64 = 600.0;

pub(crate) type Params = IndexMap<String, Param>;

#[derive(Debug, Default)]
pub(crate) struct FrontMatter {
    pub name: String,
    pub description: String,
    pub params: Params,
    /// The parameters or columns that name a row.
    pub key: Vec<String>,
    pub platforms: Vec<String>,
    pub app: Option<String>,
    pub resolution: Option<(i32, i32)>,
    /// The display scale: 1.5 for 150%.
    pub scale: Option<f64>,
    /// How long a step waits for its target.
    pub timeout: Option<Duration>,
    /// Where it lies in the source, if the script has one.
    pub layout: Option<Layout>,
}

/// The places in the source that an edit of the front matter needs.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// The start of the closing `---`.
    pub end: usize,
    /// Each top-level key, in lower case, with the spans of its lines.
    entries: Vec<(String, Vec<Range<usize>>)>,
}

impl Layout {
    /// The spans of the lines that give `key` its value.
    pub(crate) fn lines_of(&self, key: &str) -> Option<&[Range<usize>]> {
        self.entries.iter().rfind(|(own, _)| own == key).map(|(_, lines)| lines.as_slice())
    }
}

impl FrontMatter {
    /// Parses the front matter, if `lines` start with one, and returns it with the lines that follow.
    ///
    /// It is split off before the Markdown is parsed, since `pulldown-cmark` takes none that starts with a blank line.
    pub(super) fn parse<'a>(
        lines: &'a [Line<'a>],
        faults: &mut Vec<Fault>,
    ) -> (Self, &'a [Line<'a>]) {
        let mut front = Self::default();
        let is_rule = |line: &Line<'_>| line.text.trim() == "---";
        let blank = lines.iter().take_while(|line| line.is_blank()).count();
        let Some((opening, inside)) =
            lines[blank..].split_first().filter(|(first, _)| is_rule(first))
        else {
            return (front, lines);
        };
        let Some(length) = inside.iter().position(is_rule) else {
            faults.push(Fault {
                line: opening.number,
                message: "the front matter lacks its closing ---".into(),
            });
            return (front, inside);
        };
        let continues = |next: &Line<'_>| !next.text.starts_with(char::is_alphanumeric);
        let mut layout = Layout { end: inside[length].start, ..Layout::default() };
        for entry in inside[..length].chunk_by(|_, next| continues(next)) {
            let text = entry.iter().map(|line| line.text).collect::<Vec<_>>().join("\n");
            let Some((key, value)) = text.split_once([':', '：']) else { continue };
            let key = key.trim().to_lowercase();
            if let Err(message) = front.set(&key, value) {
                faults.push(Fault { line: entry[0].number, message });
            }
            layout.entries.push((key, entry.iter().map(Line::span).collect()));
        }
        front.layout = Some(layout);
        (front, &inside[length + 1..])
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        // Any other value may be prose with a # in it.
        let value = if key == "key" { value.split(" #").next().unwrap_or(value) } else { value };
        let text = scalar(value);
        let wrong = |form: &str| format!("{key} is written as {form}, not as `{text}`");
        match key {
            "params" => self.params = params(value)?,
            _ if text.is_empty() => {}
            "name" => self.name = text,
            "description" => self.description = text,
            "app" => self.app = Some(text),
            "key" => {
                let names = text.trim_matches(['[', ']']).split([',', '，']);
                self.key = names.map(|name| name.trim().trim_matches(['"', '\'']).into()).collect();
            }
            "platforms" => {
                let words =
                    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
                self.platforms = words.map(str::to_lowercase).collect();
            }
            "resolution" => {
                let side = |text: &str| text.trim().parse().ok();
                let size = text
                    .split_once(['x', 'X', '×', '*'])
                    .and_then(|(width, height)| side(width).zip(side(height)));
                self.resolution = Some(size.ok_or_else(|| wrong("1920x1080"))?);
            }
            "scale" => {
                let number = text
                    .trim_end_matches('%')
                    .trim()
                    .parse::<f64>()
                    .ok()
                    .filter(|number| (0.1..=1000.0).contains(number));
                let number = number.ok_or_else(|| wrong("150% or 1.5"))?;
                self.scale = Some(if number > 10.0 { number / 100.0 } else { number });
            }
            "timeout" => {
                let seconds = text
                    .parse()
                    .ok()
                    .filter(|seconds| (0.0..=MAX_TIMEOUT_SECONDS).contains(seconds));
                self.timeout = Some(Duration::from_secs_f64(
                    seconds.ok_or_else(|| wrong("0 to 600 seconds"))?,
                ));
            }
            _ => {}
        }
        Ok(())
    }
}

/// Returns `value` on one line. It is parsed as YAML only if it is quoted or a block.
fn scalar(value: &str) -> String {
    let value = value.trim();
    let yaml = value
        .starts_with(['"', '\'', '|', '>'])
        .then(|| serde_saphyr::from_str::<String>(value).ok());
    one_line(yaml.flatten().as_deref().unwrap_or(value))
}

fn params(value: &str) -> Result<Params, String> {
    let read = serde_saphyr::from_str::<Option<IndexMap<String, Option<Param>>>>(
        &value.replace("\n\t", "\n  "),
    );
    let declared = read.map_err(|error| {
        let cause = error.to_string();
        let cause = cause.lines().next().unwrap_or_default();
        format!("params takes lines such as `  path: {{ default: note.txt }}` ({cause})")
    })?;
    let check = |(name, param): (String, Option<Param>)| match param.unwrap_or_default() {
        _ if !template::is_name(&name) => {
            Err(format!("the parameter `{name}` may hold only letters, digits and _"))
        }
        Param { secret: true, default: Some(_), .. } => {
            Err(format!("the secret `{name}` cannot have a default"))
        }
        param => match Type::of(&param) {
            Ok(_) => Ok((name, param)),
            Err(why) => Err(format!("in the parameter `{name}`, {why}")),
        },
    };
    declared.unwrap_or_default().into_iter().map(check).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_default_is_text_whatever_it_looks_like() {
        let params = super::params(
            "\n  a: { default: 007 }\n  b: { default: no }\n  c: { default: 1.50 }\n  名字:\n",
        )
        .unwrap();
        let defaults: Vec<_> = params.values().map(|param| param.default.as_deref()).collect();
        assert_eq!(defaults, [Some("007"), Some("no"), Some("1.50"), None]);
    }
}
