//! The lists of commands, settings, hints and error codes, which are generated from the program's help and from doc
//! comments. With `UPDATE_MANUAL=1`, these tests rewrite the lists that are out of date.

use std::fs;

use syn::{Attribute, Expr, ExprLit, Field, GenericArgument, Item, Lit, Meta, PathArguments, Type};

use crate::support::*;

/// The files that define the sections of `config.toml`.
const SETTINGS_FILES: [&str; 5] = [
    "config/src/settings/mod.rs",
    "config/src/settings/servers.rs",
    "config/src/settings/web.rs",
    "code/src/hooks.rs",
    "toolbox/src/gate/safety.rs",
];

/// Compares `list` with what stands between the page's two comments for `name`.
#[track_caller]
fn assert_is_current(page: &str, name: &str, list: &str) {
    let page = Page::read(page);
    let start = format!("<!-- Generated: {name}. To change it, see CONTRIBUTING.md. -->\n");
    let (before, rest) = page.text.split_once(&start).expect("the comment before the list");
    let end = rest.find("<!-- End of the generated part. -->").expect("the comment after the list");
    let current = format!("{before}{start}\n{list}{}", &rest[end..]);
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        return fs::write(&page.path, current).unwrap();
    }
    assert!(
        current == page.text,
        "The list of {name} in {} is out of date. Run: UPDATE_MANUAL=1 scripts/test manual::reference",
        page.path.display()
    );
}

fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| {
        format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
    };
    let rows: String = rows.into_iter().map(line).collect();
    format!("{}{}|\n{rows}\n", line(header.map(String::from)), "|---".repeat(N))
}

/// The names and descriptions under a heading of the help.
fn entries<'a>(help: &'a str, heading: &str) -> Vec<(&'a str, &'a str)> {
    let lines = help.lines().skip_while(|line| *line != heading).skip(1);
    let entry = |line: &'a str| {
        let (name, about) =
            line.trim().split_once("  ").unwrap_or_else(|| panic!("{line} has no help"));
        (name, about.trim())
    };
    let entries = lines.take_while(|line| !line.is_empty()).map(entry);
    entries.filter(|(name, _)| !["help", "-h, --help"].contains(name)).collect()
}

/// The section for a command, followed by those for its subcommands.
fn command_sections(sandbox: &Sandbox, path: &[&str]) -> String {
    // `ui -h` lists agent-desktop's commands, which have their own guide.
    let words = if path == ["ui"] { vec!["help", "ui"] } else { [path, &["-h"]].concat() };
    let help = sandbox.run(&words).exits(0).stdout;
    let program = std::path::Path::new(DESKHAND).file_name().unwrap().to_str().unwrap();
    let usage = help.split_once("Usage: ").unwrap().1.split("\n\n").next().unwrap();
    let usage = usage.replace(program, "deskhand").replace("\n       ", "\n");
    let mut section = format!(
        "{} `{}`\n\n{}.\n\n```text\n{}\n```\n\n",
        "#".repeat(path.len().max(1) + 1),
        [&["deskhand"], path].concat().join(" "),
        help.lines().next().unwrap(),
        usage.trim_end(),
    );
    let arguments = [entries(&help, "Arguments:"), entries(&help, "Options:")].concat();
    if !arguments.is_empty() {
        let row = |(name, about): (&str, &str)| [format!("`{name}`"), about.replace('*', "\\*")];
        section += &table(["Argument", "Description"], arguments.into_iter().map(row));
    }
    for (name, _) in entries(&help, "Commands:") {
        section += &command_sections(sandbox, &[path, &[name]].concat());
    }
    section
}

#[test]
fn the_commands_are_current() {
    assert_is_current("docs/commands.md", "commands", &command_sections(&Sandbox::new(), &[]));
}

/// The items of a source file, whose path starts at `crates/`.
fn items(file: &str) -> Vec<Item> {
    let source = fs::read_to_string(repository().join("crates").join(file)).unwrap();
    syn::parse_file(&source).unwrap().items
}

/// The doc comment among these attributes, as one line.
fn comment(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    });
    lines.collect::<Vec<_>>().join(" ")
}

/// The field's key in the file, or `None` if it is not read from there.
fn key(field: &Field) -> Option<String> {
    let serde = field.attrs.iter().find(|attribute| attribute.path().is_ident("serde"));
    let options = serde.map(|serde| serde.meta.require_list().unwrap().tokens.to_string());
    match options.unwrap_or_default().as_str() {
        "skip" => None,
        options if options.starts_with("rename") => options.split('"').nth(1).map(String::from),
        _ => field.ident.as_ref().map(ToString::to_string),
    }
}

/// The names of a type and of the types within it, such as `Vec` and `String`. An `Option` is left out.
fn type_names(of: &Type) -> Vec<String> {
    let Type::Path(path) = of else { return Vec::new() };
    let last = path.path.segments.last().unwrap();
    let mut names = vec![last.ident.to_string()];
    if let PathArguments::AngleBracketed(inner) = &last.arguments
        && let Some(GenericArgument::Type(inner)) = inner.args.last()
    {
        names.extend(type_names(inner));
    }
    names.retain(|name| name != "Option");
    names
}

fn toml_type(field: &Field) -> &'static str {
    match type_names(&field.ty).first().map_or("", String::as_str) {
        "bool" => "boolean",
        "u16" | "u32" | "u64" | "usize" | "NonZeroU32" => "integer",
        "f64" => "number",
        "Vec" | "Patterns" => "list",
        "BTreeMap" | "Map" | "Price" => "table",
        _ => "string",
    }
}

fn fields_of<'a>(items: &'a [Item], name: &str) -> Option<&'a syn::Fields> {
    items.iter().find_map(|item| match item {
        Item::Struct(found) if found.ident == name => Some(&found.fields),
        _ => None,
    })
}

/// The table of the settings in `fields`, followed by the sections that are nested there.
fn settings_sections(items: &[Item], fields: &syn::Fields, prefix: &str) -> String {
    let (mut rows, mut sections) = (Vec::new(), String::new());
    for (key, field) in fields.iter().filter_map(|field| Some((key(field)?, field))) {
        let (about, types) = (comment(&field.attrs), type_names(&field.ty));
        assert!(!about.is_empty(), "The setting {prefix}{key} needs a doc comment.");
        let Some(inner) = types.last().and_then(|name| fields_of(items, name)) else {
            rows.push([format!("`{key}`"), toml_type(field).into(), about]);
            continue;
        };
        let heading = match types[0].as_str() {
            "Vec" => format!("[[{prefix}{key}]]"),
            "BTreeMap" | "IndexMap" => format!("[{prefix}{key}.NAME]"),
            _ => format!("[{prefix}{key}]"),
        };
        let inner = settings_sections(items, inner, &format!("{prefix}{key}."));
        sections += &format!("### `{heading}`\n\n{about}\n\n{inner}");
    }
    match rows.is_empty() {
        true => sections,
        false => table(["Setting", "Type", "Description"], rows) + &sections,
    }
}

#[test]
fn the_settings_are_current() {
    let items: Vec<_> = SETTINGS_FILES.into_iter().flat_map(items).collect();
    let list = settings_sections(&items, fields_of(&items, "Settings").unwrap(), "");
    assert_is_current("docs/settings.md", "settings", &list);
}

/// The name and the doc comment of each variant of an enum.
fn variants(file: &str, name: &str) -> Vec<(String, String)> {
    let found = items(file).into_iter().find_map(|item| match item {
        Item::Enum(found) if found.ident == name => Some(found),
        _ => None,
    });
    let variants = found.unwrap().variants.into_iter();
    variants.map(|variant| (variant.ident.to_string(), comment(&variant.attrs))).collect()
}

/// A table of hints. Each comment is a sentence whose subject is an example.
fn hint_table(variants: Vec<(String, String)>) -> String {
    let row = |(name, about): (String, String)| {
        let (example, effect) = about
            .split_once("]` ")
            .unwrap_or_else(|| panic!("The comment on {name} must start with an example."));
        [format!("{example}]`"), effect[..1].to_uppercase() + &effect[1..]]
    };
    table(["Example", "What it does"], variants.into_iter().map(row))
}

#[test]
fn the_hints_are_current() {
    let (page, hints) = ("docs/hints.md", "script/src/format/hint.rs");
    let mut others = variants(hints, "Hint");
    // These two only wrap the enums of their names.
    others.retain(|(name, _)| !["Block", "Commit"].contains(&name.as_str()));
    others.extend(variants(hints, "Commit"));
    assert_is_current(page, "desktop steps", &hint_table(variants("step/src/verb.rs", "Verb")));
    assert_is_current(page, "blocks", &hint_table(variants("script/src/format/block.rs", "Block")));
    assert_is_current(page, "other hints", &hint_table(others));
}

fn snake_case(name: &str) -> String {
    let words = name.chars().map(|c| if c.is_uppercase() { format!("_{c}") } else { c.into() });
    words.collect::<String>().trim_start_matches('_').to_lowercase()
}

#[test]
fn the_error_codes_are_current() {
    let (page, file) = ("docs/events.md", "toolbox/src/error.rs");
    let code = |(name, about): (String, String)| {
        [format!("`{}`", snake_case(&name).to_uppercase()), about]
    };
    let delivery = |(name, about): (String, String)| [format!("`{}`", snake_case(&name)), about];
    let codes = table(["`code`", "Meaning"], variants(file, "Code").into_iter().map(code));
    let deliveries =
        table(["`delivery`", "Meaning"], variants(file, "Delivery").into_iter().map(delivery));
    assert_is_current(page, "error codes", &codes);
    assert_is_current(page, "deliveries", &deliveries);
}
