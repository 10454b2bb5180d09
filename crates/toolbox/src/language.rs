//! Translates the messages that Deskhand shows to the user.
//!
//! The source holds the English text. Each other language is a gettext catalogue in `locales/`, which is
//! named after the language and built into the program. Text for models is never translated.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, LazyLock, Mutex};

use include_dir::{Dir, include_dir};
use polib::catalog::Catalog;

use crate::lock;

static LOCALES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/locales");

/// The catalogue of the user's language: by [`set_language`], else by `DESKHAND_LANG`, else by the system's locale.
static CATALOGUE: LazyLock<Mutex<Option<Arc<Catalog>>>> = LazyLock::new(|| {
    let locale = std::env::var("DESKHAND_LANG").ok().or_else(sys_locale::get_locale);
    Mutex::new(locale.as_deref().and_then(catalogue_for).map(Arc::new))
});

/// The catalogue for a locale such as `zh`, `zh-CN` or `zh_CN.UTF-8`.
fn catalogue_for(locale: &str) -> Option<Catalog> {
    let language = locale.split(['-', '_', '.']).next()?.to_lowercase();
    polib::po_file::parse_from_reader(LOCALES.get_file(language + ".po")?.contents()).ok()
}

/// The code of the language that messages are shown in, such as `en` or `zh`.
pub fn language() -> String {
    lock(&CATALOGUE).as_ref().map_or("en", |catalogue| &catalogue.metadata.language).into()
}

/// Shows this process's messages in the language of `locale` from now on.
pub fn set_language(locale: &str) {
    *lock(&CATALOGUE) = catalogue_for(locale).map(Arc::new);
}

/// The translation of `english` with its arguments filled in, if there is one. [`tr!`] calls this.
#[doc(hidden)]
pub fn translate(english: &str, arguments: &[(&str, &dyn Display)]) -> Option<String> {
    let catalogue = lock(&CATALOGUE).clone()?;
    let message = catalogue.find_message(None, english, None)?;
    let values: HashMap<_, _> =
        arguments.iter().map(|(name, value)| ((*name).to_owned(), value.to_string())).collect();
    strfmt::strfmt(message.msgstr().ok().filter(|text| !text.is_empty())?, &values).ok()
}

/// Formats a message in the user's language, as in `tr!("Row {row} of {total}", row, total = rows.len())`.
///
/// Every `{name}` must be listed after the text, and takes no format specifier.
#[macro_export]
macro_rules! tr {
    ($english:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        $($(let $name = &$value;)?)*
        // With `concat!`, the text cannot capture a variable that a translation would not be given.
        $crate::translate($english, &[$((stringify!($name), &$name)),*]).unwrap_or_else(|| {
            ::std::fmt::format(format_args!(concat!($english) $(, $name = $name)*))
        })
    }};
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use regex::Regex;

    use super::*;

    /// The English text of every `tr!` in the workspace.
    fn messages_in_source() -> BTreeSet<String> {
        let call = Regex::new(r#"\btr!\(\s*("(?:[^"\\]|\\.)*")"#).unwrap();
        let files = glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/../*/src/**/*.rs")).unwrap();
        let files = files.map(Result::unwrap).filter(|file| !file.ends_with("language.rs"));
        let in_file = |file| {
            let source = std::fs::read_to_string(file).unwrap();
            let texts = call.captures_iter(&source).map(|call| serde_json::from_str(&call[1]));
            texts.map(Result::unwrap).collect::<Vec<_>>()
        };
        files.flat_map(in_file).collect()
    }

    #[test]
    fn each_catalogue_has_every_message_with_its_arguments() {
        let (source, argument) = (messages_in_source(), Regex::new(r"\{[^}]*\}").unwrap());
        let arguments = |text| -> BTreeSet<_> {
            argument.find_iter(text).map(|name| name.as_str().to_owned()).collect()
        };
        let catalogues: Vec<_> = LOCALES
            .files()
            .map(|file| catalogue_for(file.path().to_str().unwrap()).expect("a valid catalogue"))
            .collect();
        for catalogue in &catalogues {
            let known: BTreeSet<_> =
                catalogue.messages().map(|entry| entry.msgid().to_owned()).collect();
            let unmatched: Vec<_> = known.symmetric_difference(&source).collect();
            assert!(
                unmatched.is_empty(),
                "{} and the source differ in {unmatched:#?}",
                catalogue.metadata.language
            );
            for entry in catalogue.messages() {
                assert_eq!(
                    arguments(entry.msgstr().unwrap()),
                    arguments(entry.msgid()),
                    "{}",
                    entry.msgid()
                );
            }
        }
    }

    #[test]
    fn a_locale_is_known_by_its_language() {
        for locale in ["zh", "zh-Hans-CN", "ZH_TW.UTF-8"] {
            assert_eq!(catalogue_for(locale).unwrap().metadata.language, "zh");
        }
        assert!(catalogue_for("en-US").is_none() && catalogue_for("").is_none());
    }
}
