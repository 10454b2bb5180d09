//! Parses a script's file into its front matter, its prose and its steps.

mod block;
pub(crate) mod command;
mod front;
mod hint;
mod markdown;
mod param;
mod part;
mod syntax;
pub(crate) mod template;
mod tool_call;

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub(crate) use block::{Block, Condition, Operator, Source, is_table_file};
use deskhand_toolbox::text::Text;
use deskhand_toolbox::{files, one_line};
use front::FrontMatter;
pub(crate) use front::{Layout, Params};
pub(crate) use hint::{Commit, Hint, Snapshot};
pub(crate) use markdown::preview_link;
use markdown::{BlockKind, Line};
pub use param::{BadValue, Kind, Spelling};
pub(crate) use param::{DATE_FORMATS, Param, Type, date_formats_of};
pub(crate) use template::Values;
pub(crate) use tool_call::ToolCall;

use crate::{Result, file_name, invalid};

/// The size limit of a script.
pub const MAX_SCRIPT_BYTES: usize = 1 << 20;
const MAX_LINE_BYTES: usize = 64 << 10;
/// A list is under a step from this many columns on. One column only aligns `9.` with `10.`.
const MIN_INDENT: usize = 2;

/// A parsed script.
#[derive(Debug, Default)]
pub(crate) struct Script {
    pub path: PathBuf,
    /// The whole source, which a repair edits in place.
    pub text: String,
    pub front_matter: FrontMatter,
    pub prerequisites: String,
    pub notes: String,
    pub steps: Vec<ScriptStep>,
    pub faults: Vec<Fault>,
    /// Whether a step gives a value that may have fields. Otherwise `{{a.b}}` is ordinary text.
    pub has_records: bool,
}

/// One numbered step, which may hold several hints.
#[derive(Debug, Default)]
pub(crate) struct ScriptStep {
    pub line: usize,
    pub phase: Phase,
    /// How many steps govern it. Those that it governs itself follow it directly.
    pub depth: usize,
    /// Its prose, on one line and without the hints.
    pub words: String,
    /// Its hints, each with its span in the source. It is empty for a step that a model must do.
    pub hints: Vec<(Range<usize>, Hint)>,
    /// The spans of hints that are ignored, because one hint of the step was left blank.
    pub ignored_hints: Vec<Range<usize>>,
    /// The offset in the source at which its last line ends, before any picture.
    pub end: usize,
    /// Its lines in the source, the first with its marker. A code block has none.
    pub lines: Vec<Range<usize>>,
    /// The span of the words between its marker and its first hint, on its first line.
    pub title: Range<usize>,
    /// The path of the picture that shows people what it acts on.
    pub preview: Option<String>,
}

/// Something that keeps a script from running.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fault {
    pub line: usize,
    pub message: String,
}

/// When a step runs. A script's steps are kept in this order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub(crate) enum Phase {
    /// Once, before the first row.
    Before,
    /// For each row.
    #[default]
    Steps,
    /// After a row that went wrong.
    #[strum(serialize = "On failure")]
    OnFailure,
    /// Once, after the last row.
    After,
    /// For each row that an earlier run was killed in, to find out whether the app holds it.
    #[strum(serialize = "If interrupted")]
    IfInterrupted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Section {
    Steps(Phase),
    Prerequisites,
    Code,
    Notes,
}

/// The text of a script's file.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = files::open(path)
        .and_then(|file| file.take(MAX_SCRIPT_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.or_else(|error| {
        invalid(format!("Cannot read {}: {error}. Check the path.", path.display()))
    })?;
    decode(bytes, &path.display().to_string())
}

/// Decodes a script. `source` names its origin in errors.
pub(crate) fn decode(bytes: Vec<u8>, source: &str) -> Result<String> {
    if bytes.len() > MAX_SCRIPT_BYTES {
        let limit = MAX_SCRIPT_BYTES >> 20;
        return invalid(format!(
            "{source} is over {limit} MiB. Split it, and join the parts with [run:NAME]."
        ));
    }
    match Text::decode(&bytes, None).filter(|text| !text.content.contains(['\u{fffd}', '\0'])) {
        Some(text) if !text.content.contains('\n') => Ok(text.content.replace('\r', "\n")),
        Some(text) => Ok(text.content.into()),
        None => invalid(format!(
            "{source} is not text. In Notepad, use Save As and pick the encoding UTF-8."
        )),
    }
}

impl Script {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Ok(Self::parse(path, read_text(path)?))
    }

    /// Parses as much of `text` as it can, and lists the rest under `faults`.
    pub(crate) fn parse(path: &Path, text: String) -> Self {
        let mut script = Self { path: path.into(), ..Self::default() };
        let lines = markdown::lines(&text);
        if let Some(long) = lines.iter().find(|line| line.text.len() > MAX_LINE_BYTES) {
            script.fault(
                long.number,
                format!("the line is over {} KiB; split the step", MAX_LINE_BYTES >> 10),
            );
        } else {
            let body;
            (script.front_matter, body) = FrontMatter::parse(&lines, &mut script.faults);
            script.read_body(&markdown::blocks(body));
        }
        Self { text, ..script }
    }

    pub(crate) fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The folder for its pictures.
    pub(crate) fn pictures(&self) -> PathBuf {
        file_name::pictures_folder(&self.path)
    }

    /// Whether `name` is a parameter that holds a secret.
    pub(crate) fn is_secret(&self, name: &str) -> bool {
        self.front_matter.params.get(name).is_some_and(|param| param.secret)
    }

    /// Whether `name` is a parameter that holds no secret.
    pub(crate) fn is_public(&self, name: &str) -> bool {
        self.front_matter.params.get(name).is_some_and(|param| !param.secret)
    }

    /// The parameters that a table can have a column for.
    pub(crate) fn columns(&self) -> Vec<String> {
        self.front_matter.params.keys().filter(|name| self.is_public(name)).cloned().collect()
    }

    /// Resolves a path that the script names, relative to the script's folder.
    pub(crate) fn beside(&self, path: &str) -> PathBuf {
        self.path.with_file_name(path)
    }

    fn fault(&mut self, line: usize, message: impl Into<String>) {
        self.faults.push(Fault { line, message: message.into() });
    }

    fn read_body(&mut self, blocks: &[markdown::Block<'_>]) {
        let (mut section, mut code, mut has_steps) = (Section::Notes, Vec::new(), false);
        // The indent of the last step under the current heading.
        let mut step_indent = None;
        // The columns of the steps that govern the next one, and then of the last step if that governs too.
        let (mut governing, mut step_column) = (Vec::<usize>::new(), 0);
        for (index, block) in blocks.iter().enumerate() {
            let line = block.lines[0].number;
            match (&block.kind, section) {
                (BlockKind::Code { content: None, .. }, _) => {
                    return self.fault(line, "the code block lacks its closing ```");
                }
                (BlockKind::Code { language, content: Some(content) }, Section::Code) => {
                    code.extend(self.code_step(line, language, content));
                }
                (BlockKind::Code { .. }, _) => {}
                (&BlockKind::Heading { level, title }, _) => {
                    let is_subheading = level > 2;
                    // The names of the other phases are also ordinary titles for prose.
                    let is_prose = |section: &Section| {
                        matches!(section, Section::Steps(phase) if *phase != Phase::Steps)
                            && (is_subheading || !has_hints(&blocks[index + 1..]))
                    };
                    section = (section_called(title).filter(|section| !is_prose(section)))
                        .unwrap_or(if is_subheading { section } else { Section::Notes });
                    has_steps |= section == Section::Steps(Phase::Steps);
                    (step_indent, governing) = (None, Vec::new());
                }
                (&BlockKind::Item { is_numbered, indent, first }, Section::Steps(phase)) => {
                    // A bullet that is indented under a step is part of that step, unless that governs a list.
                    let is_under_last = step_indent.is_some_and(|outer| indent > outer);
                    if !is_numbered
                        && is_under_last
                        && !self.steps.last().is_some_and(ScriptStep::governs)
                    {
                        self.extend_step(block.lines);
                    } else {
                        (step_indent, step_column) = (Some(indent), block.lines[0].column());
                        governing.retain(|outer| outer + MIN_INDENT <= step_column);
                        self.steps.push(ScriptStep {
                            line,
                            phase,
                            depth: governing.len(),
                            end: first.end(),
                            lines: Vec::from_iter([block.lines[0].span()]),
                            title: title_of(first),
                            ..ScriptStep::default()
                        });
                        self.extend_step(&[first]);
                        self.extend_step(&block.lines[1..]);
                    }
                }
                (BlockKind::Text, Section::Steps(_)) => {
                    // From its first indented line on, a paragraph continues the last step.
                    let continues = |line: &Line<'_>| step_indent.is_some() && line.indent() > 0;
                    let prose = block.lines.iter().take_while(|line| !continues(line)).count();
                    self.add_notes_among_steps(&block.lines[..prose]);
                    self.extend_step(&block.lines[prose..]);
                }
                (_, Section::Prerequisites) => append(&mut self.prerequisites, block.lines),
                (_, Section::Code | Section::Notes) => append(&mut self.notes, block.lines),
            }
            let last = self.steps.last().filter(|_| step_indent.is_some());
            if last.is_some_and(|step| step.governs() && step.depth == governing.len()) {
                governing.push(step_column);
            }
        }
        let blank =
            self.steps.iter().filter(|step| step.governs() && !step.ignored_hints.is_empty());
        for line in blank.map(|step| step.line).collect::<Vec<_>>() {
            self.fault(line, "a hint is left blank, so a model would have to decide; fill it in");
        }
        self.has_records = self.steps.iter().flat_map(|step| &step.hints).any(|(_, hint)| {
            matches!(hint, Hint::Call(_) | Hint::Output(..) | Hint::Block(Block::ForEach(..)))
        });
        self.steps.iter_mut().for_each(ScriptStep::finish);
        self.steps.extend(code);
        self.steps.sort_by_key(|step| step.phase);
        if self.steps.iter().all(|step| step.phase != Phase::Steps) {
            let lack = if has_steps {
                "no numbered line follows ## Steps"
            } else {
                "there is no heading ## Steps or ## 步骤"
            };
            self.fault(1, format!("{lack}; a step looks like `1. Save. [key:ctrl+s]`"));
        }
    }

    /// Adds the words and hints of `lines` to the last step.
    fn extend_step(&mut self, lines: &[Line<'_>]) {
        for whole in lines.iter().filter(|line| !line.is_blank()) {
            let (line, preview) = whole.split_preview();
            let scan = hint::scan(line.text, line.start);
            scan.faults.into_iter().for_each(|message| self.fault(line.number, message));
            if let Some(step) = self.steps.last_mut() {
                step.words.extend([" ", &scan.words]);
                step.hints.extend(scan.hints);
                step.ignored_hints.extend(scan.unfilled);
                step.end = line.end();
                step.preview = preview.map(String::from).or(step.preview.take());
                step.lines.extend((line.number > step.line).then(|| whole.span()));
            }
        }
    }

    /// Adds prose that stands between steps to the notes. A hint in it would never run, so that is a fault.
    fn add_notes_among_steps(&mut self, lines: &[Line<'_>]) {
        for line in lines.iter().filter(|line| !line.is_blank()) {
            let scan = hint::scan(line.text, line.start);
            if !scan.hints.is_empty() || !scan.faults.is_empty() {
                self.fault(
                    line.number,
                    "this hint is in no step; start the line with a number, as in `1.`",
                );
            }
            append(&mut self.notes, &[*line]);
        }
    }

    fn code_step(&mut self, line: usize, language: &str, block: &[Line<'_>]) -> Option<ScriptStep> {
        let code = block.iter().map(|line| line.text).collect::<Vec<_>>().join("\n");
        if code.trim().is_empty() {
            return None;
        }
        let Some(command) = command::for_code(&language.to_lowercase(), &code) else {
            self.fault(line, format!("a code block is python, sh or powershell, not {language}"));
            return None;
        };
        let hint = Hint::Shell(template::escape(&command));
        Some(ScriptStep {
            line,
            words: "Run the code block.".into(),
            hints: vec![(0..0, hint)],
            ..ScriptStep::default()
        })
    }
}

impl ScriptStep {
    /// Its hints that decide or repeat, the outermost first.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.hints.iter().filter_map(|(_, hint)| match hint {
            Hint::Block(block) => Some(block),
            _ => None,
        })
    }

    fn governs(&self) -> bool {
        self.blocks().next().is_some()
    }

    /// Normalises the words. If a hint was left blank, the other hints become words too, for a model to follow.
    fn finish(&mut self) {
        if !self.ignored_hints.is_empty() {
            for (span, hint) in self.hints.drain(..) {
                self.words.extend([" ", &hint.to_string()]);
                self.ignored_hints.push(span);
            }
        }
        self.words = one_line(&self.words);
    }
}

/// The span of the words that open a step, given its first line without the marker.
fn title_of(first: Line<'_>) -> Range<usize> {
    let (line, _) = first.split_preview();
    let before_hints = &line.text[..hint::scan(line.text, 0).first_hint.unwrap_or(line.text.len())];
    let words = match before_hints.len() < line.text.len() {
        true => before_hints.trim_end_matches('`'),
        false => before_hints,
    };
    line.start..line.start + words.trim_end().len()
}

fn append(prose: &mut String, lines: &[Line<'_>]) {
    prose.extend(lines.iter().flat_map(|line| [line.text, "\n"]));
}

/// Whether the section that `blocks` start with has a hint.
fn has_hints(blocks: &[markdown::Block<'_>]) -> bool {
    let is_inside = |block: &&markdown::Block<'_>| {
        !matches!(block.kind, BlockKind::Heading { level: ..=2, .. })
    };
    let mut lines = blocks.iter().take_while(is_inside).flat_map(|block| block.lines);
    lines.any(|line| !hint::scan(line.text, 0).hints.is_empty())
}

fn section_called(title: &str) -> Option<Section> {
    let title = title.trim_end_matches(|c: char| c.is_whitespace() || ":：#".contains(c));
    Some(match title.trim_matches('*').to_lowercase().as_str() {
        "steps" | "步骤" | "操作步骤" | "执行步骤" | "步驟" => {
            Section::Steps(Phase::Steps)
        }
        "before" | "开始前" => Section::Steps(Phase::Before),
        "on failure" | "出错时" => Section::Steps(Phase::OnFailure),
        "after" | "结束后" => Section::Steps(Phase::After),
        "if interrupted" | "中断后" => Section::Steps(Phase::IfInterrupted),
        "prerequisites" | "前置条件" | "前提条件" | "前提" | "前置條件" => {
            Section::Prerequisites
        }
        "code" | "代码" | "代碼" => Section::Code,
        "notes" | "note" | "备注" | "注意" | "注意事项" | "说明" => Section::Notes,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str) -> Script {
        Script::parse(Path::new("a.md"), text.into())
    }

    fn summary(script: &Script) -> Vec<String> {
        let line = |step: &ScriptStep| {
            let hints = step.hints.iter().map(|(_, hint)| hint.to_string());
            format!("{}|{}", step.words, hints.collect::<String>())
        };
        script.steps.iter().map(line).collect()
    }

    #[test]
    fn a_script_from_notepad_reads_as_it_was_meant() {
        let text = "\u{feff}---\nname: 周报\ndescription: 写: 周报\n---\n# 周报\n## 前置条件\n1. 已登录 [key:f1]\n##步骤：\n\
            1、打开 `[Click：保存]`\n2.滚动[scroll_down]\n   - 再按 [key:ctrl+s]\n\n3. 点它 [click:coord= (…)] [key:enter]\n\
            ### 然后\n- 看 [说明](http://a) [wait:]\n### 注意\n1. 不是步骤\n";
        let script = parse(&text.replace('\n', "\r\n"));
        assert_eq!(script.faults, []);
        assert_eq!(script.front_matter.description, "写: 周报");
        assert_eq!(script.prerequisites, "1. 已登录 [key:f1]\n");
        assert_eq!(
            summary(&script),
            [
                "打开|[click:\"保存\"]",
                "滚动 - 再按|[scroll_down][key:ctrl+s]",
                "点它 [key:enter]|",
                "看 [说明](http://a)|[wait:1]"
            ]
        );
    }

    #[test]
    fn only_headings_items_and_fences_are_markdown() {
        let script = parse(
            "## Steps\n      7) a *b* [type:*x* _y_ \\* <i>]\n---\n> c\n\n d\n  1.e\n  - f\n\
            \x20   ```\n1. no step\n    ```\n\t- g\n\nA note\n<!--\n１２．# h\n",
        );
        assert_eq!((&script.faults, script.notes.as_str()), (&Vec::new(), "A note\n<!--\n"));
        assert_eq!(
            summary(&script),
            ["a *b* --- > c d|[type:*x* _y_ \\* <i>]", "e|", "f|", "g|", "# h|"]
        );
    }

    #[test]
    fn only_a_step_that_decides_or_repeats_has_steps_under_it() {
        let script = parse(
            "## Steps\n1. a\n   1. b\n2. c\n   [if:x]\n\t- d [while:y]\n\n\t\t1. e\n\t\t   - f\n\t- g\n 3. h\n## After\n   1. i [key:a]",
        );
        let steps = script.steps.iter().map(|step| format!("{}{}", step.depth, step.words));
        assert_eq!(steps.collect::<Vec<_>>(), ["0a", "0b", "0c", "1d", "2e - f", "1g", "0h", "0i"]);
    }

    #[test]
    fn a_comment_in_fenced_code_does_not_end_a_section() {
        let script = parse("## Steps\n1. a\n## After\n```sh\n# x\n```\n1. b [key:f1]\n");
        assert_eq!(summary(&script), ["a|", "b|[key:f1]"]);
    }

    #[test]
    fn every_fault_has_its_line() {
        let script = parse(
            "---\nparams: 3\n---\n## Steps\n1. [clik:a]\n2. [set:a]\n\n[key:a]\n3. [type:a\n",
        );
        assert_eq!(
            script.faults.iter().map(|fault| fault.line).collect::<Vec<_>>(),
            [2, 5, 6, 8, 9]
        );
        assert!(script.faults[1].message.contains("click"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_is_read_and_spans_lie_on_hints(
            text in "(---\n|## Steps\n|## Code\n|```\n|1\\. |- |\r?\n|\\[click:|\\[step:|\\[type:|\\[if:|\\[call:|\\[for_each:a=|\\]|\"|`|params:|  a: |\\{\\{|保|：| = ){0,24}"
        ) {
            let script = parse(&text);
            prop_assert!(!script.steps.is_empty() || !script.faults.is_empty());
            for (span, _) in script.steps.iter().flat_map(|step| &step.hints).filter(|(span, _)| !span.is_empty()) {
                prop_assert!(text[span.clone()].starts_with('[') && text[span.clone()].ends_with(']'));
            }
        }
    }
}
