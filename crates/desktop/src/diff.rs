//! What changed between the outline that the caller knows and the one that holds now.

use std::collections::HashMap;

use crate::outline::Line;

/// What has gone matters less than what is there, so a long list of it is counted.
const MAX_GONE: usize = 8;

/// The changed lines under the title of their window, and each new window whole.
pub(crate) fn diff(old: &[Line], new: &[Line]) -> Vec<String> {
    let windows = |lines| <[Line]>::chunk_by(lines, |_, next| next.depth > 0);
    let mut changes = Vec::new();
    for before in windows(old) {
        if windows(new).all(|now| now[0].handle != before[0].handle) {
            changes.push(format!("- {}", before[0].text));
        }
    }
    for now in windows(new) {
        match windows(old).find(|before| before[0].handle == now[0].handle) {
            Some(before) => changes.extend(within_window(before, now)),
            None => {
                changes.push(format!("+ {}", now[0].text));
                changes.extend(now[1..].iter().map(Line::indented));
            }
        }
    }
    changes
}

fn within_window(old: &[Line], new: &[Line]) -> Vec<String> {
    let by_handle = |lines| {
        <[Line]>::iter(lines).map(|line| (&line.handle, &line.text)).collect::<HashMap<_, _>>()
    };
    let (before, now) = (by_handle(old), by_handle(new));
    let mut changes = Vec::new();
    // The depth of the outermost new element that the current line is in.
    let mut added_at = None;
    for line in &new[1..] {
        added_at = added_at.filter(|&depth| line.depth > depth);
        match before.get(&line.handle) {
            Some(&text) if *text == line.text => {}
            Some(_) => changes.push(format!("  ~ {}", line.text)),
            None => {
                let indent = "  ".repeat(line.depth - *added_at.get_or_insert(line.depth));
                changes.push(format!("  + {indent}{}", line.text));
            }
        }
    }
    let mut gone = Vec::new();
    let mut gone_at = None;
    for line in &old[1..] {
        gone_at = gone_at.filter(|&depth| line.depth > depth);
        if gone_at.is_none() && !now.contains_key(&line.handle) {
            gone_at = Some(line.depth);
            gone.push(format!("  - {}", line.text));
        }
    }
    if gone.len() > MAX_GONE {
        let rest = gone.split_off(MAX_GONE - 1);
        gone.push(format!("  - and {} more", rest.len()));
    }
    changes.extend(gone);
    if old[0] != new[0] {
        changes.insert(0, format!("~ {}", new[0].text));
    } else if !changes.is_empty() {
        changes.insert(0, new[0].text.clone());
    }
    changes
}

#[cfg(test)]
mod tests {
    use deskhand_platform::Handle;

    use super::*;

    /// Each line's first word is its handle.
    fn lines(outline: &str) -> Vec<Line> {
        let line = |text: &str| Line {
            handle: Handle(text.split_whitespace().next().unwrap().into()),
            depth: text.len() - text.trim_start().len(),
            text: text.trim().into(),
        };
        outline.lines().map(line).collect()
    }

    #[test]
    fn only_changes_are_listed_and_a_new_window_is_whole() {
        let old = lines("closed\n inner\nmain\n same\n field = 1\n group\n  child\nquiet\n still");
        let new = lines("dialog\n ok\nmain\n same\n  list\n   item\n field = 2\nquiet\n still");
        insta::assert_snapshot!(diff(&old, &new).join("\n"), @r"
        - closed
        + dialog
          ok
        main
          + list
          +   item
          ~ field = 2
          - group
        ");
        assert!(diff(&new, &new).is_empty());
    }
}
