//! Clicks with modifiers, and `select` on rows.

use deskhand_platform::States;

use super::*;

const LIST: &str = r#"
    window "People"
      list ""
        listitem "Ann"
        listitem "Bob"
      button "Save"
"#;

fn select_on_click(fixture: &Fixture, name: &'static str) {
    let select = move |world: &mut World| world.change(name, |row| row.states |= States::SELECTED);
    fixture.fake.world().on(&format!("click {name}"), select);
}

#[tokio::test(start_paused = true)]
async fn modifiers_are_down_only_for_their_click() {
    let fixture = Fixture::new(LIST);
    fixture.act(&["click Ann = ctrl+shift", "click Save"]).await.unwrap();
    assert_eq!(
        fixture.log(),
        ["ctrl down", "shift down", "click Ann", "shift up", "ctrl up", "click Save"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_click_releases_its_modifiers() {
    let fixture = Fixture::new(LIST);
    let (clicked, first_half) = tokio::sync::oneshot::channel();
    fixture.fake.world().on("click Ann", |_| clicked.send(()).unwrap());
    tokio::select! {
        _ = fixture.act(&["double_click Ann = ctrl"]) => panic!("the step was not cancelled"),
        _ = first_half => {}
    }
    assert_eq!(fixture.log(), ["ctrl down", "click Ann", "ctrl up"]);
}

#[tokio::test(start_paused = true)]
async fn select_extends_with_shift_and_fails_unless_both_ends_are_selected() {
    let fixture = Fixture::new(LIST);
    select_on_click(&fixture, "Ann");
    assert_holds(&fixture.act(&["select Ann = Bob"]).await.unwrap_err(), "\"Bob\" is not selected");
    assert_eq!(fixture.log(), ["click Ann", "shift down", "click Bob", "shift up"]);
    select_on_click(&fixture, "Bob");
    fixture.act(&["select Ann = Bob"]).await.unwrap();
    assert_holds(&fixture.act(&["select Save"]).await.unwrap_err(), "is no row");
}

const SHEET: &str = r#"
    window "Book"
      table "Grid" SHEET
        cell "A1" = "" SHEET
        cell "B1" = "" SHEET
"#;

#[tokio::test(start_paused = true)]
async fn a_range_with_no_request_is_selected_by_its_corners() {
    let fixture = Fixture::new(SHEET);
    ["A1", "B1"].into_iter().for_each(|name| select_on_click(&fixture, name));
    fixture.act(&[r#"select cell "A1:B1""#]).await.unwrap();
    assert_eq!(fixture.log(), ["click A1", "shift down", "click B1", "shift up"]);
}

#[tokio::test(start_paused = true)]
async fn a_range_with_no_request_is_typed_cell_by_cell() {
    let fixture = Fixture::new(SHEET);
    assert_holds(&fixture.act(&["set cell \"A1:B1\" = 1\t2\t3"]).await.unwrap_err(), "1 by 2");
    fixture.act(&["set cell \"A1:B1\" = Ann\tBob"]).await.unwrap();
    assert_eq!(
        fixture.log(),
        ["type Ann", "delete in A1", "enter in A1", "type Bob", "delete in B1", "enter in B1"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_formula_fills_a_selected_range_and_is_read_back_at_both_ends() {
    let fixture = Fixture::new(SHEET);
    ["A1", "B1"].into_iter().for_each(|name| select_on_click(&fixture, name));
    let enter = |name: &'static str, formula: &'static str| {
        let note = move |world: &mut World| world.change(name, |it| it.note = Some(formula.into()));
        fixture.fake.world().on("ctrl+enter in B1", note);
    };
    let step = [r#"set cell "A1:B1" = =a2"#];
    assert_holds(&fixture.act(&step).await.unwrap(), "unverified");
    assert_eq!(
        fixture.log(),
        ["click A1", "shift down", "click B1", "shift up", "type =a2", "ctrl+enter in B1"]
    );
    enter("A1", "=A2");
    assert_holds(&fixture.act(&step).await.unwrap_err(), "not at both ends");
    enter("B1", "=B2");
    assert!(!fixture.act(&step).await.unwrap().contains("unverified"));
}

#[tokio::test(start_paused = true)]
async fn a_cell_of_another_sheet_is_reached_by_that_sheets_tab() {
    let fixture = Fixture::new(&format!("{}\n      tab \"Rates\"\n", SHEET.trim_end()));
    select_on_click(&fixture, "Rates");
    fixture.act(&[r#"click cell "rates!B1""#]).await.unwrap();
    assert_eq!(fixture.log(), ["click Rates", "click B1"]);
    assert_holds(&fixture.act(&[r#"click cell "Costs!B1""#]).await.unwrap_err(), "in front");
}
