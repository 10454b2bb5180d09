//! Splits a command's words into flags and operands, as `getopt` does.

use super::programs::{Operands, Program};

#[derive(Default)]
pub(super) struct Arguments {
    /// Each flag without its dashes, and its value.
    flags: Vec<(String, Option<String>)>,
    pub operands: Vec<String>,
    pub flags_come_first: bool,
}

impl Arguments {
    pub(super) fn of_operands(operands: &[String]) -> Self {
        Self { operands: operands.into(), ..Self::default() }
    }

    /// Returns `None` if a flag is not one of the harmless ones of `program`.
    pub(super) fn parse(words: &[String], program: &Program) -> Option<Self> {
        if program.name == "echo" {
            return Some(Self::of_operands(words));
        }
        let mut parsed = Self { flags_come_first: true, ..Self::default() };
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if word == "-" || !word.starts_with('-') {
                parsed.operands.push(word.clone());
                continue;
            }
            parsed.flags_come_first &= parsed.operands.is_empty();
            if word == "--" {
                parsed.operands.extend(words.cloned());
                break;
            }
            // A version of the program in which the flag takes no value would take the word as a flag.
            let mut next_value = || {
                let is_number = |word: &str| word[1..].bytes().all(|byte| byte.is_ascii_digit());
                words.next().filter(|word| !word.starts_with('-') || is_number(word)).cloned()
            };
            match word.strip_prefix("--") {
                Some(flag) => parsed.add_long(flag, program, &mut next_value)?,
                None => parsed.add_short(&word[1..], program, &mut next_value)?,
            }
        }
        let is_numeric = |(name, _): &(String, _)| name.starts_with(|c: char| c.is_ascii_digit());
        // To `uniq` and its like, a number as a flag may change what the operands are.
        let takes_numbers =
            !matches!(program.operands, Operands::AtMost(1..) | Operands::ScriptFirst);
        (takes_numbers || !parsed.flags.iter().any(is_numeric)).then_some(parsed)
    }

    fn add_long(
        &mut self,
        flag: &str,
        program: &Program,
        next_value: &mut impl FnMut() -> Option<String>,
    ) -> Option<()> {
        let (name, value) = flag
            .split_once('=')
            .map_or((flag, None), |(name, value)| (name, Some(value.to_owned())));
        let value = match program.takes_value(name).filter(|_| name.len() > 1)? {
            true => Some(value.or_else(next_value)?),
            false => value,
        };
        self.flags.push((name.into(), value));
        Some(())
    }

    fn add_short(
        &mut self,
        letters: &str,
        program: &Program,
        next_value: &mut impl FnMut() -> Option<String>,
    ) -> Option<()> {
        for (at, letter) in letters.char_indices() {
            let (name, rest) = letters[at..].split_at(letter.len_utf8());
            if !letter.is_ascii_digit() && program.takes_value(name)? {
                let value = if rest.is_empty() { next_value()? } else { rest.into() };
                self.flags.push((name.into(), Some(value)));
                break;
            }
            self.flags.push((name.into(), None));
        }
        Some(())
    }

    pub(super) fn count(&self, names: &[&str]) -> usize {
        self.flags.iter().filter(|(name, _)| names.contains(&name.as_str())).count()
    }

    pub(super) fn has(&self, names: &[&str]) -> bool {
        self.count(names) > 0
    }

    pub(super) fn values(&self, names: &[&str]) -> impl Iterator<Item = &str> {
        let named = self.flags.iter().filter(|(name, _)| names.contains(&name.as_str()));
        named.filter_map(|(_, value)| value.as_deref())
    }
}
