//! A search of a long list reads little of each row, and still misses nothing.

use crate::support::*;

/// A client whose log tells how many calls apps have answered.
fn logging_client(stage: &Stage) -> Client {
    let mut command = stage.on_desktop(DESKHAND);
    command.args(["mcp", "serve", "--yes"]).env("DESKHAND_LOG", "debug");
    Client::start(command)
}

/// Returns the result of `work`, and the number of calls in the largest two reads that it made.
fn with_calls(stage: &Stage, work: impl FnOnce() -> String) -> (String, [usize; 2]) {
    let reads = || {
        let log = stage.sh("cat ../deskhand/logs/*");
        let counts =
            log.lines().filter_map(|line| line.split_once("answered calls=")?.1.parse().ok());
        counts.collect::<Vec<usize>>()
    };
    let (earlier, result) = (reads().len(), work());
    let mut calls = reads().split_off(earlier);
    calls.sort_unstable_by(|one, other| other.cmp(one));
    (result, [calls[0], calls[1]])
}

/// The ref on the last line of `outline` that holds `text`.
fn ref_beside(outline: &str, text: &str) -> String {
    let line = outline.lines().rfind(|line| line.contains(text)).unwrap();
    let is_ref =
        |word: &&str| word.strip_prefix('e').is_some_and(|rest| rest.parse::<u32>().is_ok());
    line.split(' ').find(is_ref).unwrap().into()
}

#[test]
fn a_far_row_of_a_table_is_found_with_one_call_for_a_cell() {
    const CELLS: usize = 4000;
    for toolkit in ["gtk3", "qt"] {
        let stage = Stage::new();
        let mut desktop = logging_client(&stage);
        open_orders(&stage, &mut desktop, toolkit, "2000");
        let (_, [search, next]) =
            with_calls(&stage, || desktop.act(&["click cell \"Order 2000\""]));
        stage.await_file("clicked.txt", |text| text == "Order 2000");
        assert!((CELLS..CELLS * 5 / 4).contains(&search) && next < CELLS / 4, "{search}, {next}");

        desktop.fail(&["click cell \"Customer 700\""]).holds("matches 2 elements");
        let found = desktop.look(json!({"find": "order 777"}));
        found.holds("cell \"Customer 777\"").lacks("Order 778").lacks("more offscreen");
        desktop.act(&[&format!("click {}", ref_beside(&found, "Order 777"))]);
        stage.await_file("clicked.txt", |text| text == "Order 777");
    }
}

#[test]
fn a_text_beside_an_icon_is_found_in_a_far_row() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    open_orders(&stage, &mut desktop, "gtk3", "300 icons");
    desktop.look(json!({"find": "Customer 123"})).holds("Order 123").holds("Order 273");
    desktop.act(&["click table > row \"Customer 123\" @2"]);
    stage.await_file("clicked.txt", |text| text == "Order 273");
}

#[test]
fn a_page_s_far_rows_are_searched_by_all_that_a_full_read_would_show() {
    const ROWS: usize = 1500;
    let item = |number| match number {
        300 => "<li>Ref<b>und</b> due".into(),
        400 => "<li><input aria-label=Amount value=123.45>".into(),
        410 => "<li><input aria-label=Note placeholder=Optional>".into(),
        420 => "<li>Old <button class=icon-trash></button>".into(),
        430 => "<li><select aria-label=Way><option>Air<option>Rail</select>".into(),
        440 | 540 => "<li><a href=#>Twin</a>".into(),
        _ => format!("<li>Note {number}"),
    };
    let stage = Stage::new();
    let mut desktop = logging_client(&stage);
    let queries = open_page(&stage, &mut desktop, &format!("{}<p>End", orders(ROWS)));
    desktop.act(&["expect End"]);
    let (found, [search, _]) = with_calls(&stage, || desktop.look(json!({"find": "Order 1234"})));
    assert!((ROWS..ROWS * 5).contains(&search), "{search}");
    let click = format!("click {}", ref_beside(&found, "Order 1234"));
    let (_, [most, _]) = with_calls(&stage, || desktop.act(&[&click]));
    assert!(most < ROWS * 5, "{most}");
    assert_eq!(queries.recv_timeout(PATIENCE).unwrap(), "row=1234");

    open_page(
        &stage,
        &mut desktop,
        &format!("<ul>{}</ul>", (1..=600).map(item).collect::<String>()),
    );
    desktop.act(&["expect Note 600", "expect Optional"]);
    for text in ["Refund due", "123.45", "trash", "Rail"] {
        desktop.look(json!({"find": text})).holds(text).lacks("No name or value");
    }
    desktop.fail(&["click link \"Twin\""]).holds("matches 2 elements");
}
