//! The shape that `docs/architecture.md` describes holds between the crates, and within each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

use crate::support::*;

#[test]
fn a_crate_uses_only_those_below_it_in_the_architecture() {
    let chart = Page::read("docs/architecture.md").code("mermaid").concat();
    let arrows: BTreeMap<_, Vec<_>> = chart
        .lines()
        .filter_map(|line| {
            Some((
                line.trim().split('[').next()?,
                line.split_once(" --> ")?.1.split(" & ").collect(),
            ))
        })
        .collect();
    let listing = Ran::of(std::process::Command::new(env!("CARGO")).args([
        "metadata",
        "--no-deps",
        "--offline",
        "--format-version=1",
    ]));
    for package in listing.exits(0).events()[0]["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap().trim_start_matches("deskhand-");
        let (mut below, mut waiting) = (BTreeSet::new(), vec![name]);
        while let Some(next) = waiting.pop() {
            waiting
                .extend(arrows.get(next).into_iter().flatten().filter(|used| below.insert(**used)));
        }
        assert!(!below.contains(name), "{name} is on a circle");
        let shipped =
            package["dependencies"].as_array().unwrap().iter().filter(|used| used["kind"] != "dev");
        for used in shipped.filter_map(|used| used["name"].as_str()?.strip_prefix("deskhand-")) {
            assert!(below.contains(used), "{name} uses {used}");
        }
    }
}

/// A path such as `super::view::Found`, or a module's path from the root of its crate.
type Names = Vec<String>;

/// The files of each module in `folder`, which is the module `own`, less those of tests.
fn modules(folder: &Path, own: &[String]) -> BTreeMap<Names, PathBuf> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let inner = [own, std::slice::from_ref(&name)].concat();
        match name.as_str() {
            "tests" => {}
            _ if path.is_dir() => found.extend(modules(&path, &inner)),
            _ if path.extension().is_none_or(|extension| extension != "rs") => {}
            "mod" | "lib" | "main" => _ = found.insert(own.to_vec(), path),
            _ => _ = found.insert(inner, path),
        }
    }
    found
}

/// The paths that a file uses, and the names that it imports or re-exports.
#[derive(Default)]
struct Imports {
    used: Vec<Names>,
    names: BTreeMap<String, Names>,
}

impl Imports {
    fn add(&mut self, tree: &UseTree, mut path: Names, is_used: bool) {
        let name = match tree {
            UseTree::Path(inner) => {
                path.push(inner.ident.to_string());
                return self.add(&inner.tree, path, is_used);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add(item, path.clone(), is_used));
            }
            UseTree::Name(leaf) => Some((&leaf.ident, &leaf.ident)),
            UseTree::Rename(leaf) => Some((&leaf.ident, &leaf.rename)),
            UseTree::Glob(_) => None,
        };
        if let Some((own, alias)) = name {
            path.push(own.to_string());
            self.names.insert(alias.to_string(), path.clone());
        }
        self.used.extend(is_used.then_some(path));
    }
}

impl Visit<'_> for Imports {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add(&item.tree, Vec::new(), matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names = path.segments.iter().map(|segment| segment.ident.to_string());
        self.used.extend((path.segments.len() > 1).then(|| names.collect()));
        visit::visit_path(self, path);
    }

    /// A module within a file holds its tests.
    fn visit_item_mod(&mut self, _: &ItemMod) {}
}

/// The module that defines what `path` means in the module `from`. For another crate's item, that is `from`.
fn definer(all: &BTreeMap<Names, Imports>, from: &[String], path: &[String]) -> Names {
    let mut at = from.to_vec();
    for name in path {
        let inner = [&at, std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => at.clear(),
            "super" => _ = at.pop(),
            "self" => {}
            _ if all.contains_key(&inner) => at = inner,
            _ => match all[&at].names.get(name).filter(|_| at != from) {
                Some(origin) => return definer(all, &at, origin),
                None => break,
            },
        }
    }
    at
}

/// A module may use the items of the folder that it is in. Its siblings, each with all that is in it,
/// must use each other one way.
#[test]
fn no_imports_run_in_a_circle() {
    let mut uses = BTreeSet::new();
    for folder in fs::read_dir(repository().join("crates")).unwrap().map(Result::unwrap) {
        let read = |(module, file)| {
            let mut imports = Imports::default();
            imports.visit_file(&syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap());
            (module, imports)
        };
        let all: BTreeMap<_, _> =
            modules(&folder.path().join("src"), &[]).into_iter().map(read).collect();
        let name =
            |module: &[String]| format!("{}/{}", folder.file_name().display(), module.join("/"));
        for (user, imports) in &all {
            for used in imports.used.iter().map(|path| definer(&all, user, path)) {
                let fork = user.iter().zip(&used).position(|(one, other)| one != other);
                uses.extend(fork.map(|depth| (name(&user[..=depth]), name(&used[..=depth]))));
            }
        }
    }
    assert!(uses.contains(&("desktop/locate".into(), "desktop/input".into())));
    // What is left after taking away every module that has no user, or uses none, is on a circle.
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = uses.iter().cloned().unzip();
        let is_at_an_end =
            |(from, to): &(String, String)| !used.contains(from) || !users.contains(to);
        if uses.extract_if(.., is_at_an_end).count() == 0 {
            break;
        }
    }
    assert!(uses.is_empty(), "{uses:#?}");
}

#[test]
fn the_desktop_engine_names_no_toolkit_system_or_back_end() {
    const NAMES: [&str; 13] = [
        "GTK",
        "Qt",
        "Tk",
        "Swing",
        "Chromium",
        "Firefox",
        "LibreOffice",
        "X11",
        "Wayland",
        "Linux",
        "macOS",
        "target_os",
        "Accessibility",
    ];
    for (module, file) in modules(&repository().join("crates/desktop/src"), &[]) {
        if module.first().is_none_or(|folder| folder != "backend") {
            let text = fs::read_to_string(&file).unwrap();
            let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
            assert_eq!(words.find(|word| NAMES.contains(word)), None, "{}", file.display());
        }
    }
}
