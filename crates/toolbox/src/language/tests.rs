use std::collections::BTreeSet;
use std::path::Path;

use proptest::prelude::*;
use regex::Regex;

use super::*;

static CHINESE: LazyLock<Language> = LazyLock::new(|| Language::of("zh").unwrap());
/// An argument of a message, or a doubled brace.
static ARGUMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{|\}\}|\{(\w*)(:[^{}]*)?\}").unwrap());

/// Each of the workspace's source files without its tests, by its path below `crates`.
fn sources() -> Vec<(String, String)> {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let tests = Regex::new(r"#\[cfg\((all\()?test.*\s+(pub\(\w+\) )?mod \w+ \{").unwrap();
    let read = |file: std::path::PathBuf| {
        let source = std::fs::read_to_string(&file).unwrap().replace('\r', "");
        let path = file.strip_prefix(crates).unwrap().to_str().unwrap().replace('\\', "/");
        (path, tests.split(&source).next().unwrap().to_owned())
    };
    let files = glob::glob(crates.join("*/src/**/*.rs").to_str().unwrap()).unwrap();
    files.map(Result::unwrap).map(read).filter(|(path, _)| !path.contains("/tests")).collect()
}

fn catalogues() -> impl Iterator<Item = (Language, Catalog)> {
    LOCALES.files().map(|file| {
        let language = Language::of(file.path().to_str().unwrap()).expect("a valid catalogue");
        let reports = catalogue(&format!("reports/{}.po", language.code));
        (language, reports.expect("a valid catalogue of reports"))
    })
}

/// Replaces each argument of `message`, by its name.
fn fill(message: &str, value: impl Fn(&str) -> String) -> String {
    let replace = |found: &regex::Captures<'_>| match found.get(1) {
        Some(name) => value(name.as_str()),
        None => found[0][1..].into(),
    };
    ARGUMENT.replace_all(message, replace).into()
}

fn arguments(message: &str) -> BTreeSet<&str> {
    ARGUMENT.captures_iter(message).filter_map(|found| Some(found.get(1)?.as_str())).collect()
}

/// The form in which texts of the source are compared with those of a catalogue.
fn without_arguments(text: &str) -> String {
    static BRACES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{+\w*(:[^{}]*)?\}+|[{}]").unwrap());
    BRACES
        .replace_all(text.trim(), "_")
        .split('_')
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

/// Each line of the texts in `source` that [`tr!`] does not get, and that are not only for developers.
fn texts_in(path: &str, source: &str) -> Vec<String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let skipped = r##"//.*|\br#+"(?s:.*?)"#|\br"[^"]*"|'(?:[^'\\]|\\.[^']*)'"##;
        let call = r"(?<call>\b(?:tr!|expect|debug!|warn!|info!|trace!|unreachable!)\(\s*|reason = |ignore = )?";
        Regex::new(&format!(r#"/// (?<help>.*)|{skipped}|{call}"(?<text>(?s:[^"\\]|\\.)*)""#))
            .unwrap()
    });
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\(\n\s*|.)").unwrap());
    let unescape = |found: &regex::Captures<'_>| match &found[1] {
        "n" | "r" => "\n".to_owned(),
        other => other.trim().to_owned(),
    };
    let mut texts = Vec::new();
    for token in TOKEN.captures_iter(source).filter(|token| token.name("call").is_none()) {
        // The comments of the commands and flags are their help, which has no full stop.
        let help = token.name("help").map(|help| help.as_str());
        let help =
            help.filter(|help| path.starts_with("deskhand/src/args/") && !help.ends_with('.'));
        let text = token.name("text").map(|text| ESCAPE.replace_all(text.as_str(), unescape));
        let lines = help.or(text.as_deref()).into_iter().flat_map(str::lines);
        texts.extend(lines.map(|line| line.trim().to_owned()));
    }
    texts
}

#[test]
fn each_catalogue_has_every_message_with_its_arguments() {
    let call = Regex::new(r#"\btr!\(\s*("(?:[^"\\]|\\.)*")"#).unwrap();
    let mut source = BTreeSet::<String>::new();
    for (_, text) in sources().iter().filter(|(path, _)| !path.contains("/language/")) {
        source.extend(
            call.captures_iter(text).map(|call| serde_json::from_str::<String>(&call[1]).unwrap()),
        );
    }
    for (Language { code, messages, .. }, reports) in catalogues() {
        let known: BTreeSet<_> =
            messages.messages().map(|entry| entry.msgid().to_owned()).collect();
        let unmatched: Vec<_> = known.symmetric_difference(&source).collect();
        assert!(unmatched.is_empty(), "{code}.po and the source differ in {unmatched:#?}");
        for entry in messages.messages().chain(reports.messages()) {
            let english = entry.msgid();
            assert_eq!(arguments(entry.msgstr().unwrap()), arguments(english), "{english}");
        }
    }
}

#[test]
fn each_catalogue_has_every_sentence_of_the_source_that_a_user_can_meet() {
    let exceptions = include_str!("english_only.txt").lines();
    let exceptions: Vec<_> =
        exceptions.filter(|line| !line.is_empty() && !line.starts_with("# ")).collect();
    let is_word = |word: &&str| {
        word.trim_end_matches(['.', ',', ':', ';', '?'])
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic())
    };
    let (mut texts, mut sentences) = (BTreeSet::new(), Vec::new());
    for (path, source) in sources() {
        for text in texts_in(&path, &source) {
            texts.insert(without_arguments(&text));
            let is_excepted = |start: &&str| path.starts_with(*start) || text.starts_with(*start);
            if text.split_whitespace().filter(is_word).count() >= 5
                && !exceptions.iter().any(is_excepted)
            {
                sentences.push(text);
            }
        }
    }
    for (Language { code, .. }, reports) in catalogues() {
        let known: BTreeSet<_> =
            reports.messages().map(|entry| without_arguments(entry.msgid())).collect();
        let missing: Vec<_> =
            sentences.iter().filter(|text| !known.contains(&without_arguments(text))).collect();
        let whole = reports.messages().filter(|entry| !entry.flags().contains("composed"));
        let stale: Vec<_> = whole
            .map(|entry| entry.msgid())
            .filter(|english| !texts.contains(&without_arguments(english)))
            .collect();
        assert!(
            missing.is_empty() && stale.is_empty(),
            "reports/{code}.po, or else english_only.txt, lacks {missing:#?}\nThe source no longer has {stale:#?}"
        );
    }
}

#[test]
fn each_report_of_a_catalogue_is_found_and_given_its_arguments() {
    let value = |name: &str| name.bytes().map(u32::from).sum::<u32>().to_string();
    for (language, reports) in catalogues() {
        let wrong = reports.messages().filter(|entry| entry.msgid() != ".").filter_map(|entry| {
            let got = language.reports().translate(&fill(entry.msgid(), value));
            (got != fill(entry.msgstr().unwrap(), value)).then(|| (entry.msgid(), got))
        });
        let wrong: Vec<_> = wrong.collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

#[test]
fn messages_are_translated_within_each_other_and_side_by_side() {
    let cases = [
        (
            "textfield \"Amount\" holds \"1.2\", not \"1.25\". The app refused or changed the value.",
            "textfield \"Amount\" 的内容是 \"1.2\"，而不是 \"1.25\"。应用拒绝或改写了这个值。",
        ),
        (
            "It cannot be done: two open files have this name, and cannot be told apart. Close one. This step's input was not sent, so it is safe to retry.",
            "无法完成：有两个同名文件处于打开状态，无法区分。请关闭其中一个。这一步的输入没有发送，可以放心重试。",
        ),
        (
            "a.md:3: `clik` is no verb; the nearest are click\n  field \"Name\" is read-only.\n",
            "a.md:3: `clik` 不是可用的操作；最接近的有 click\n  field \"Name\" 是只读的。\n",
        ),
        ("Failed: rows 4, 7.", "失败：第 4, 7 行。"),
        (
            "没有成功：it ended with exit status: 3. Check its command, args and env。",
            "没有成功：它已退出（退出状态 3）。请检查它的命令、参数和环境变量。",
        ),
    ];
    for (english, chinese) in cases {
        assert_eq!(CHINESE.reports().translate(english), chinese);
    }
}

#[test]
fn the_text_of_apps_and_users_stays_as_it_is() {
    for text in ["Add a note.", "row \"Ann\"", "label \"it already was.\"", "`Nothing was saved.`"]
    {
        assert_eq!(CHINESE.reports().translate(text), text);
    }
    let long = "Saved a. It failed: b. ".repeat(80);
    assert!(CHINESE.reports().translate(&long).matches('a').count() >= 80);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_quoted_value_is_kept_whole(value in r"(Saved a|it already was|, not |The app says|[a .:;(){}\[\]`“”。张]){0,12}") {
        let report = format!("field holds \"{value}\", not \"1\". The app refused or changed the value.");
        let wanted = format!("field 的内容是 \"{value}\"，而不是 \"1\"。应用拒绝或改写了这个值。");
        prop_assert_eq!(CHINESE.reports().translate(&report), wanted);
    }
}

#[test]
fn a_locale_is_known_by_its_language() {
    for locale in ["zh", "zh-Hans-CN", "ZH_TW.UTF-8"] {
        assert_eq!(Language::of(locale).unwrap().code, "zh");
    }
    assert!(Language::of("en-US").is_none() && Language::of("").is_none());
}
