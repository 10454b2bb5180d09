//! Describes how a document's text is formatted, in the words that are used for LibreOffice's documents.

use std::time::{Duration, Instant};

use deskhand_step::quote;

use super::element::{Control, Run};
use super::text::normalise_breaks;
use crate::{Error, Result};

/// Each run takes over a dozen calls to the app.
const MAX_RUNS: usize = 100;
const TIME_LIMIT: Duration = Duration::from_secs(3);
const MAX_RUN_CHARS: usize = 40;
const NORMAL_WEIGHT: i32 = 400;
const WHITE: i32 = 0xff_ffff;

fn colour(usage: &str, bgr: i32) -> String {
    let [red, green, blue, _] = bgr.to_le_bytes();
    format!("{usage} #{red:02X}{green:02X}{blue:02X}")
}

/// The format of `run`, without what is usual.
fn words(run: &Run) -> String {
    let flags = [
        (run.weight > Some(NORMAL_WEIGHT), "bold"),
        (run.is_italic, "italic"),
        (run.is_underlined, "underlined"),
        (run.is_struck, "struck through"),
        (run.is_superscript, "superscript"),
        (run.is_subscript, "subscript"),
    ];
    let alignment = match run.alignment {
        Some(1) => Some("centred"),
        Some(2) => Some("right-aligned"),
        Some(3) => Some("justified"),
        _ => None,
    };
    let mut words = Vec::from_iter(run.font.clone());
    words.extend(run.size.map(|size| format!("{} pt", size as f32)));
    words.extend(flags.into_iter().filter(|&(is_set, _)| is_set).map(|(_, word)| word.into()));
    words.extend(run.colour.filter(|&bgr| bgr > 0).map(|bgr| colour("text", bgr)));
    // An app that knows no background gives 0.
    let background = run.background.filter(|bgr| (1..WHITE).contains(bgr));
    words.extend(background.map(|bgr| colour("highlight", bgr)));
    words.extend(alignment.map(String::from));
    words.extend(run.style.iter().map(|style| format!("style {}", quote(style))));
    words.join(", ")
}

/// The formats of the selected text, or of the whole text if none is selected. Each follows the start of its run.
pub(super) fn describe(control: &dyn Control) -> Result<Option<String>> {
    let selected = match control.selection() {
        Err(Error::Unsupported) => 0,
        selection => selection?.text.chars().count(),
    };
    let (deadline, mut runs) = (Instant::now() + TIME_LIMIT, Vec::<(String, String)>::new());
    let (mut left, mut is_cut) = (if selected > 0 { selected } else { usize::MAX }, false);
    control.runs(selected > 0, &mut |run| {
        is_cut = runs.len() == MAX_RUNS || Instant::now() > deadline;
        let (text, format): (String, _) = (run.text.chars().take(left).collect(), words(&run));
        left -= text.chars().count();
        match runs.last_mut() {
            _ if is_cut => {}
            Some((last, same)) if *same == format || text.trim().is_empty() => *last += &text,
            _ => runs.push((text, format)),
        }
        left > 0 && !is_cut
    })?;
    if runs.iter().all(|(_, format)| format.is_empty()) {
        return Ok(None);
    }
    let with_text = |(text, format): &(String, String)| {
        let text = normalise_breaks(text);
        let mut start: String = text.trim().chars().take(MAX_RUN_CHARS).collect();
        start.extend((start.len() < text.trim().len()).then_some('…'));
        format!("{} {format}", quote(&start))
    };
    let rest = is_cut.then(|| "the rest was not read: select a part for its formats".into());
    let parts: Vec<_> = runs.iter().map(with_text).chain(rest).collect();
    Ok(Some(format!("{}{}", if selected > 0 { "selected: " } else { "" }, parts.join("; "))))
}
