//! The manual is true: its samples work, its links lead somewhere, and its lists match the code.

mod reference;
mod tutorials;

use std::collections::{BTreeMap, BTreeSet};

use pulldown_cmark::{Event, Parser, Tag};

use crate::support::*;

#[test]
fn its_settings_load() {
    let sandbox = Sandbox::new();
    let samples: Vec<_> = Page::all().iter().flat_map(|page| page.code("toml")).collect();
    assert!(samples.len() >= 4);
    for sample in samples {
        sandbox.configure(&sample);
        let variables = sample.split("${").skip(1).filter_map(|rest| rest.split(['}', ':']).next());
        let ran = Ran::of(
            sandbox.command(&["doctor", "settings"]).envs(variables.map(|name| (name, "a value"))),
        );
        assert_eq!(ran.status, Some(0), "{sample}\n{}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn its_commands_and_flags_exist() {
    let (sandbox, mut lines) = (Sandbox::new(), BTreeSet::new());
    for page in Page::all() {
        lines.extend(page.code("sh").iter().flat_map(|block| block.lines().map(String::from)));
        lines.extend(Parser::new(&page.text).filter_map(|event| match event {
            Event::Code(code) => Some(code.to_string()),
            _ => None,
        }));
    }
    let commands: Vec<_> = lines
        .iter()
        .filter_map(|line| line.strip_prefix("deskhand ")?.split(" #").next())
        .collect();
    assert!(commands.len() >= 30);
    let mut helps = BTreeMap::new();
    let mut help_of = |path: &[&str]| {
        let ask = || sandbox.run(&[path, &["--help"]].concat()).exits(0).stdout;
        helps.entry(path.join(" ")).or_insert_with(ask).clone()
    };
    for command in commands {
        let words = command.split(" -- ").next().unwrap().split([' ', '[', ']']);
        let flags = words.clone().filter(|word| word.starts_with("--"));
        // This one flag comes before a subcommand.
        let mut words = words.filter(|&word| word != "--headed").peekable();
        let (mut path, mut help) = (Vec::new(), help_of(&[]));
        while let Some(word) =
            words.next_if(|word| help.contains("Commands:") && word.starts_with(char::is_lowercase))
        {
            path.push(word.split(['|', '\\']).next().unwrap());
            help = help_of(&path);
        }
        for flag in flags {
            assert!(help.contains(flag), "`deskhand {command}` has no {flag}");
        }
    }
}

#[test]
fn its_links_lead_somewhere() {
    for page in Page::all() {
        for event in Parser::new(&page.text) {
            let Event::Start(Tag::Link { dest_url: link, .. } | Tag::Image { dest_url: link, .. }) =
                event
            else {
                continue;
            };
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let leads_on = link.starts_with("http")
                || target.exists() && (anchor.is_empty() || Page::read(&target).has_anchor(anchor));
            assert!(leads_on, "{}: {link}", page.path.display());
        }
    }
}

#[test]
fn its_index_lists_every_page() {
    let (index, folder) = (Page::read("docs/README.md"), repository().join("docs"));
    for page in Page::all().iter().filter(|page| page.path != index.path) {
        if let Ok(name) = page.path.strip_prefix(&folder) {
            index.text.holds(&format!("]({})", name.display()));
        }
    }
}

/// A translation may change the words of a script's steps, and nothing else that a reader types or sees.
#[test]
fn its_chinese_pages_have_the_same_code_as_the_english_ones() {
    let code = |page: &Page| -> Vec<String> {
        let blocks = page.blocks();
        let lines =
            blocks.iter().flat_map(|block| block.text.lines().map(move |line| (block, line)));
        let without_words = lines.map(|(block, line)| match line.trim_start() {
            step if block.language == "markdown" && step.starts_with(char::is_numeric) => {
                step.find('[').map_or("", |hints| &step[hints..])
            }
            _ => line,
        });
        without_words.map(String::from).collect()
    };
    let (pages, folder) = (Page::all(), repository().join("docs/zh-CN"));
    let chinese: Vec<_> = pages.iter().filter(|page| page.path.starts_with(&folder)).collect();
    assert!(chinese.len() >= 6);
    for page in chinese {
        let name = page.path.strip_prefix(&folder).unwrap();
        let english = Page::read(repository().join("docs").join(name));
        assert_eq!(code(page), code(&english), "{}", name.display());
    }
}
