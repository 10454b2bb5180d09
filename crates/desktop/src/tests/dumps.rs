//! Loads the files of `doctor app --save`. A file that is put into `dumps/` is checked with the others, and a test of
//! its own can start from [`World::of_dump`].

use deskhand_platform::{Handle, Node, Rect, States, Window};
use deskhand_step::quote;
use serde_json::json;

use super::world::World;
use super::{Fixture, assert_holds};
use crate::dump::{Dump, DumpedNode, DumpedWindow};
use crate::{RealInput, descendants};

fn rect([x, y, width, height]: [i32; 4]) -> Rect {
    Rect { x, y, width, height }
}

fn node(dumped: DumpedNode, handle: String) -> Node {
    let DumpedNode { role, name, value, placeholder, states, bounds, level, unread, children } =
        dumped;
    let children = children.into_iter().zip(0..);
    Node {
        children: children.map(|(child, index)| node(child, format!("{handle}/{index}"))).collect(),
        states: states.split_whitespace().map(|name| States::from_name(name).unwrap()).collect(),
        bounds: bounds.map(rect),
        value,
        placeholder,
        level,
        unread,
        ..Node::new(Handle(handle.into()), role.parse().unwrap(), name)
    }
}

impl World {
    pub(super) fn of_dump(json: &str) -> Self {
        let Dump { app, is_truncated, windows, .. } = serde_json::from_str(json).unwrap();
        let mut world = Self::new(&"window \"\"\n".repeat(windows.len()));
        world.is_cut = is_truncated;
        for (((window, blank), dumped), number) in world.windows.iter_mut().zip(windows).zip(1..) {
            let DumpedWindow { kind, bounds, is_modal, root } = dumped;
            let (title, bounds, kind) =
                (format!("Window {number}"), rect(bounds), kind.parse().unwrap());
            world.undescribed.extend(root.is_none().then(|| title.clone()));
            *window = Window {
                pid: u32::MAX,
                app: app.clone(),
                title,
                kind,
                bounds,
                frame: bounds,
                modal: is_modal,
                ..window.clone()
            };
            if let Some(root) = root {
                *blank = node(root, number.to_string());
            }
        }
        world
    }
}

async fn dump_of(fixture: &Fixture) -> String {
    let desktop = super::desktop_on(&fixture.fake, RealInput::WhenNeeded);
    let call = fixture.toolbox.begin("1", &[deskhand_toolbox::EffectKind::Look]);
    serde_json::to_string(&desktop.drive(&call).await.dump().await.unwrap()).unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_dump_keeps_which_texts_are_equal_and_none_of_them() {
    let dump = dump_of(&Fixture::new(
        r#"window "Ann's letter"
             textfield "Salary" = "9000"
             checkbox "Ann" CHECKED CHECKABLE
             button "Ann"
             button "Bob""#,
    ))
    .await;
    // The fake app is named after its title.
    let rest = dump.replace(r#"["ann's letter"]"#, "");
    assert!(["Ann", "Salary", "9000", "Bob"].iter().all(|text| !rest.contains(text)), "{dump}");
    let loaded = Fixture::of(World::of_dump(&dump), RealInput::WhenNeeded);
    loaded.act(&["click t5"]).await.unwrap();
    assert_eq!(loaded.log(), ["click t5"]);
    assert_holds(&loaded.act(&["click t4"]).await.unwrap_err(), "AMBIGUOUS");
}

#[tokio::test(start_paused = true)]
async fn each_named_control_of_a_saved_dump_is_found() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/tests/dumps");
    for file in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let world = World::of_dump(&std::fs::read_to_string(&file).unwrap());
        let is_control = |node: &&Node| {
            node.states.contains(States::FOCUSABLE)
                && node.bounds.is_some()
                && !node.name.is_empty()
        };
        let controls = world.windows.iter().flat_map(|(_, root)| descendants(root).skip(1));
        let names: Vec<_> = controls.filter(is_control).map(|node| node.name.clone()).collect();
        assert!(!names.is_empty(), "{}", file.display());
        let (app, fixture) =
            (world.windows[0].0.app[0].clone(), Fixture::of(world, RealInput::WhenNeeded));
        for name in names {
            let found = fixture.call("look", json!({"app": app, "find": name})).await.unwrap();
            assert_holds(&found, &quote(&name));
        }
    }
}
