//! The edits that touch the front matter: where a value comes from, and the description.

use std::ops::Range;

use deskhand_step::{Action, quote};
use deskhand_toolbox::{one_line, tr};
use serde::{Deserialize, Serialize};

use super::splice::{Splice, apply, line_ending, meanings, too_unusual, with_ending};
use super::steps::desktop_step;
use crate::format::{Hint, Kind, Layout, Param, Script, Values, template};
use crate::{Result, invalid, prose};

/// Where the text that a step enters comes from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "snake_case")]
pub enum Value {
    /// It is always `text`.
    Fixed { text: String },
    /// It is a parameter, which a table's column gives. A run with no table uses the `sample`.
    Column {
        name: String,
        sample: Option<String>,
        kind: Kind,
        format: Option<String>,
        #[serde(default)]
        negate: bool,
    },
    /// It is a password, which is asked for.
    Secret,
    /// It is put together from other values, or names a file. Only the script's text can change it.
    Template { text: String },
}

impl Value {
    /// The source of the text that `action` enters, or of the name of the file that it exports to.
    pub(super) fn of(action: &Action, script: &Script) -> Option<Self> {
        if let Action::Export(_, file) = action {
            return Some(Self::Template { text: file.clone() });
        }
        let (Action::Set(_, text) | Action::Type(_, text)) = action else { return None };
        let text = text.trim_end_matches('\n');
        let params = &script.front_matter.params;
        Some(match template::only_name(text).and_then(|name| params.get_key_value(name)) {
            Some((_, param)) if param.secret => Self::Secret,
            Some((name, param)) => Self::Column {
                name: name.clone(),
                sample: param.default.clone(),
                kind: param.kind.unwrap_or(Kind::Text),
                format: param.format.clone(),
                negate: param.negate,
            },
            None if prose::is_switch(text) => return None,
            None if template::names(text).next().is_some() => Self::Template { text: text.into() },
            None => Self::Fixed { text: template::fill(text, &Values::new()) },
        })
    }
}

pub(super) fn set_value(script: &Script, line: usize, hint: usize, value: Value) -> Result<String> {
    let (index, span, mut step) = desktop_step(script, line, hint)?;
    let (Action::Set(_, text) | Action::Type(_, text)) = &mut step.action else {
        return too_unusual();
    };
    let entered = ..text.trim_end_matches('\n').len();
    let former = template::only_name(&text[entered]).map(String::from);
    let (mut splices, mut declared) = (Vec::new(), None);
    match value {
        Value::Fixed { text: fixed } => text.replace_range(entered, &template::escape(&fixed)),
        Value::Column { name, sample, kind, format, negate } => {
            let name = parameter_name(&name)?;
            let known = script.front_matter.params.get(&name);
            let param = match known {
                // Another step's column stays as that step needs it.
                Some(known) if former.as_ref() != Some(&name) => known.clone(),
                _ => Param {
                    default: sample,
                    kind: Some(kind).filter(|&kind| kind != Kind::Text),
                    format,
                    negate,
                    ..known.cloned().unwrap_or_default()
                },
            };
            if known != Some(&param) {
                splices.push(declare(script, &name, &param, former.as_deref())?);
            }
            text.replace_range(entered, &template::placeholder(&name));
            declared = Some((name, param));
        }
        Value::Secret | Value::Template { .. } => return too_unusual(),
    }
    let (mut meant, new_hint) = (meanings(script), Hint::Step(step));
    if meant[index].hints[hint] != new_hint {
        splices.push((span, new_hint.to_string()));
    }
    meant[index].hints[hint] = new_hint;
    let new = apply(script, splices, &meant)?;
    match declared.is_none_or(|(name, param)| new.front_matter.params.get(&name) == Some(&param)) {
        true => without_newly_unused(script, new),
        false => too_unusual(),
    }
}

/// The parameter for a column with this `heading`.
fn parameter_name(heading: &str) -> Result<String> {
    let words = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = if template::is_name(heading) {
        heading.into()
    } else {
        words.collect::<Vec<_>>().join("_")
    };
    match template::is_name(&name) {
        true => Ok(name),
        false => invalid(tr!("A column needs a name of letters or digits, such as Amount.")),
    }
}

/// Returns the text of `new` without the declarations that only `old` needed. One with words of the user's stays.
pub(super) fn without_newly_unused(old: &Script, new: Script) -> Result<String> {
    let front = &new.front_matter;
    let unused = front.params.iter().filter(|&(name, param)| {
        old.uses(name)
            && !new.uses(name)
            && !front.key.contains(name)
            && param.description.is_none()
    });
    let lines = unused.filter_map(|(name, _)| declaration(&new, name));
    let lines = lines.filter(|line| after_value(&new.text[line.clone()]).trim().is_empty());
    let removals = lines.map(|line| (with_ending(&new.text, &line), String::new()));
    Ok(apply(&new, removals.collect(), &meanings(&new))?.text)
}

pub(super) fn describe(script: &Script, description: &str) -> Result<String> {
    let words = one_line(description);
    let entry = format!("description: {}", quote(&words));
    let splice = match lines_of(script, "description") {
        [] => add_entry(script, &entry),
        [first, more @ ..] => {
            let is_value =
                |line: &&Range<usize>| script.text[line.start..].starts_with([' ', '\t']);
            (first.start..more.iter().take_while(is_value).last().unwrap_or(first).end, entry)
        }
    };
    let new = apply(script, vec![splice], &meanings(script))?;
    if new.front_matter.description == words { Ok(new.text) } else { too_unusual() }
}

fn lines_of<'a>(script: &'a Script, key: &str) -> &'a [Range<usize>] {
    script.front_matter.layout.as_ref().and_then(|layout| layout.lines_of(key)).unwrap_or_default()
}

/// Adds `entry` to the front matter, or adds a front matter with it.
fn add_entry(script: &Script, entry: &str) -> Splice {
    let (at, text) = match script.front_matter.layout {
        Some(Layout { end, .. }) => (end, format!("{entry}\n")),
        None => (0, format!("---\n{entry}\n---\n")),
    };
    (at..at, text.replace('\n', line_ending(&script.text)))
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// The lines under `params:` that are no comments.
fn parameter_lines(script: &Script) -> impl Iterator<Item = (Range<usize>, &str)> {
    let lines = lines_of(script, "params").iter().skip(1);
    let lines = lines.map(|line| (line.clone(), &script.text[line.clone()]));
    lines.filter(|(_, text)| !text.trim().is_empty() && !text.trim_start().starts_with('#'))
}

/// The line that declares `name`, if one line holds all of that.
fn declaration(script: &Script, name: &str) -> Option<Range<usize>> {
    let indent = indent_of(parameter_lines(script).next()?.1);
    let key = format!("{indent}{name}:");
    let mut lines = parameter_lines(script).skip_while(|(_, text)| !text.starts_with(&key));
    let (line, _) = lines.next()?;
    let ends_it = |next: &str| indent_of(next) == indent && !next.trim_start().starts_with('}');
    lines.next().is_none_or(|(_, next)| ends_it(next)).then_some(line)
}

/// What follows the value in a declaration's `line`, which is a comment or nothing.
fn after_value(line: &str) -> &str {
    let (mut is_quoted, mut previous) = (false, ' ');
    let comment = line.find(|c| {
        is_quoted ^= c == '"' && previous != '\\';
        std::mem::replace(&mut previous, c).is_whitespace() && c == '#' && !is_quoted
    });
    &line[line[..comment.unwrap_or(line.len())].trim_end().len()..]
}

/// Declares `name` as `param`. A new parameter follows the one that it replaces, so that the columns keep their order.
fn declare(script: &Script, name: &str, param: &Param, former: Option<&str>) -> Result<Splice> {
    let text = |key, value: &Option<String>| {
        value.as_ref().map(|value| format!("{key}: {}", quote(value)))
    };
    let fields = [
        text("default", &param.default),
        param.kind.map(|kind| format!("type: {kind}")),
        text("format", &param.format),
        param.negate.then(|| "negate: true".into()),
        text("description", &param.description),
    ];
    let fields = fields.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let entry =
        if fields.is_empty() { format!("{name}: {{}}") } else { format!("{name}: {{ {fields} }}") };
    let indent = parameter_lines(script).next().map_or("  ", |(_, text)| indent_of(text));
    if script.front_matter.params.contains_key(name) {
        let Some(line) = declaration(script, name) else { return too_unusual() };
        let comment = after_value(&script.text[line.clone()]);
        return Ok((line.start + indent.len()..line.end - comment.len(), entry));
    }
    let last = parameter_lines(script).last().map(|(line, _)| line);
    let last = last.or_else(|| lines_of(script, "params").first().cloned());
    Ok(match former.and_then(|former| declaration(script, former)).or(last) {
        Some(Range { end, .. }) => {
            (end..end, format!("{}{indent}{entry}", line_ending(&script.text)))
        }
        None => add_entry(script, &format!("params:\n{indent}{entry}")),
    })
}
