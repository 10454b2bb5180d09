//! Translates the messages that Deskhand shows to the user.
//!
//! The source holds the English text. Each other language has two gettext catalogues, which are named after it and
//! built into the program. The one in `locales/` is for [`tr!`], which formats what only a user reads. The one in
//! `locales/reports/` is for [`localize`]: an error or a report may also go to a model, a program or a stored file, so it
//! is written in English, and a front end translates it when it shows it.

mod pattern;
mod reports;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use flate2::bufread::DeflateDecoder;
use include_dir::{Dir, include_dir};
use polib::catalog::Catalog;
use reports::Reports;

use crate::lock;

/// The folder `locales`, with each file compressed.
static LOCALES: Dir<'_> = include_dir!("$OUT_DIR/locales");

/// The user's language, unless that is English: by [`set_language`], else by `DESKHAND_LANG`, else by the system's locale.
static LANGUAGE: LazyLock<Mutex<Option<Arc<Language>>>> = LazyLock::new(|| {
    let locale = std::env::var("DESKHAND_LANG").ok().or_else(sys_locale::get_locale);
    Mutex::new(locale.as_deref().and_then(Language::of).map(Arc::new))
});

struct Language {
    code: String,
    messages: Catalog,
    /// These are many, so they are read at their first use.
    reports: OnceLock<Reports>,
}

impl Language {
    /// The language of a locale such as `zh`, `zh-CN` or `zh_CN.UTF-8`, if it has a catalogue.
    fn of(locale: &str) -> Option<Self> {
        let code = locale.split(['-', '_', '.']).next()?.to_lowercase();
        Some(Self { messages: catalogue(&format!("{code}.po"))?, code, reports: OnceLock::new() })
    }

    fn reports(&self) -> &Reports {
        self.reports.get_or_init(|| {
            let catalogue = catalogue(&format!("reports/{}.po", self.code));
            catalogue.as_ref().map(Reports::new).unwrap_or_default()
        })
    }
}

fn catalogue(file: &str) -> Option<Catalog> {
    polib::po_file::parse_from_reader(DeflateDecoder::new(LOCALES.get_file(file)?.contents())).ok()
}

/// The code of the language that messages are shown in, such as `en` or `zh`.
pub fn language() -> String {
    lock(&LANGUAGE).as_ref().map_or("en", |language| &language.code).into()
}

/// Shows this process's messages in the language of `locale` from now on.
pub fn set_language(locale: &str) {
    *lock(&LANGUAGE) = Language::of(locale).map(Arc::new);
}

/// Puts Deskhand's own English messages within `text` into the user's language. All else stays as it is, and so does
/// whatever is in quotes.
pub fn localize(text: &str) -> String {
    let language = lock(&LANGUAGE).clone();
    language.map_or_else(|| text.into(), |language| language.reports().translate(text))
}

/// The translation of `english` with its arguments filled in, if there is one. [`tr!`] calls this.
#[doc(hidden)]
pub fn translate(english: &str, arguments: &[(&str, &dyn Display)]) -> Option<String> {
    let language = lock(&LANGUAGE).clone()?;
    let message = language.messages.find_message(None, english, None)?;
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
