//! When a request stands in for real input, and what `set` does to commit a value.

use deskhand_platform::{Clip, Fidelity, WindowKind};

use super::*;

const FORM: &str = r#"
    window "Form"
      textfield "Date" = "today"
      textfield "Notes" = "" MULTILINE
      checkbox "Urgent" CHECKABLE
      button "Save"
"#;

#[tokio::test(start_paused = true)]
async fn only_a_proved_request_takes_the_place_of_a_click() {
    for (fidelity, sent) in [
        (Fidelity::Proved, "request Urgent"),
        (Fidelity::Unproved, "click Urgent"),
        (Fidelity::Differs("no"), "click Urgent"),
    ] {
        let fixture = Fixture::new(FORM);
        fixture.fake.world().fidelity = fidelity;
        assert!(!fixture.act(&["set Urgent = on"]).await.unwrap().contains("unverified"));
        assert_eq!(fixture.log(), [sent]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_proved_request_is_not_used_where_a_click_would_commit_a_field() {
    let fixture = Fixture::new(FORM);
    fixture.fake.world().fidelity = Fidelity::Proved;
    fixture.act(&["type Date = !", "click Save"]).await.unwrap();
    assert_eq!(fixture.log(), ["type !", "commit Date today!", "click Save"]);
}

#[tokio::test(start_paused = true)]
async fn with_no_real_input_a_request_is_unverified_or_refused() {
    let fixture = Fixture::with(RealInput::Never, FORM);
    assert_holds(&fixture.act(&["set Urgent = on"]).await.unwrap(), "unverified");
    assert_holds(&fixture.act(&["set Date = 1"]).await.unwrap(), "unverified");

    fixture.fake.world().fidelity = Fidelity::Differs("it would skip the handler");
    assert_holds(&fixture.act(&["click Save"]).await.unwrap_err(), "it would skip the handler");
    assert_eq!(fixture.log(), ["request Urgent"]);
}

#[tokio::test(start_paused = true)]
async fn a_field_that_keeps_its_text_only_on_tab_is_filled_twice_only_once() {
    let fixture = Fixture::new(FORM);
    let empty = |world: &mut World| world.change("Date", |field| field.value = Some(String::new()));
    fixture.fake.world().on("commit Date 3/4", empty);
    fixture.act(&["set Date = 3/4"]).await.unwrap();
    fixture.act(&["set Date = 5/6"]).await.unwrap();
    assert_eq!(
        fixture.log(),
        ["type 3/4", "commit Date 3/4", "type 3/4", "tab in Date", "type 5/6", "tab in Date"]
    );
}

#[tokio::test(start_paused = true)]
async fn set_leaves_its_field_and_a_later_key_returns_to_it() {
    let fixture = Fixture::new(FORM);
    fixture.act(&["set Date = 3/4"]).await.unwrap();
    fixture.act(&["key = f5"]).await.unwrap();
    fixture.act(&["set Date = 5/6", "key = enter"]).await.unwrap();
    assert_eq!(
        fixture.log(),
        ["type 3/4", "commit Date 3/4", "f5 in Date", "type 5/6", "enter in Date"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_field_that_drops_its_text_when_left_gets_it_once_more_with_tab() {
    let fixture = Fixture::new(FORM);
    let empty = |world: &mut World| world.change("Date", |node| node.value = Some(String::new()));
    fixture.fake.world().on("commit Date 3/4", empty);
    fixture.act(&["set Date = 3/4"]).await.unwrap();
    assert_eq!(fixture.log(), ["type 3/4", "commit Date 3/4", "type 3/4", "tab in Date"]);

    fixture.fake.world().on("commit Date never", empty);
    fixture.fake.world().on("tab in Date", empty);
    assert_holds(&fixture.act(&["set Date = never"]).await.unwrap_err(), "not \"never\"");
}

#[tokio::test(start_paused = true)]
async fn what_the_app_makes_of_a_value_is_reported() {
    let fixture = Fixture::new(FORM);
    for (typed, kept) in [("12", "12.00"), ("007", "7")] {
        let reshape =
            move |world: &mut World| world.change("Date", |node| node.value = Some(kept.into()));
        fixture.fake.world().on(&format!("commit Date {typed}"), reshape);
    }
    assert_holds(&fixture.act(&["set Date = 12"]).await.unwrap(), "shows it as \"12.00\"");
    assert_holds(&fixture.act(&["set Date = 007"]).await.unwrap_err(), "holds \"7\", not \"007\"");
}

#[tokio::test(start_paused = true)]
async fn lines_and_tabs_are_pasted_or_refused_and_never_pressed() {
    let (fixture, copied) = (Fixture::new(FORM), Some(Clip::Text("the user's".into())));
    fixture.fake.world().clipboard.clone_from(&copied);
    fixture.act(&["set Notes = a\n\tb\n"]).await.unwrap();
    assert_holds(&fixture.act(&["set Date = a\nb"]).await.unwrap_err(), "holds one line");
    assert_eq!(fixture.log(), ["commit Notes a\n\tb\n"]);
    assert_eq!(fixture.fake.world().clipboard, copied);
}

#[tokio::test(start_paused = true)]
async fn a_popup_that_its_app_does_not_describe_is_read_for_a_missing_name() {
    let fixture = Fixture::new(
        "window \"Form\"\n button \"Pick\"\nwindow \"List\"\n listitem \"City Power\"",
    );
    {
        let mut world = fixture.fake.world();
        world.undescribed.push("List".into());
        let owner = world.windows[0].0.clone();
        let popup = &mut world.windows[1].0;
        (popup.kind, popup.pid, popup.app) = (WindowKind::Popup, owner.pid, owner.app);
    }
    assert_holds(&fixture.call("look", json!({"app": "form"})).await.unwrap(), "menu e1\n  canvas");
    fixture.act(&["click City Power"]).await.unwrap();
    assert_eq!(fixture.log(), ["click City Power"]);
}

#[tokio::test(start_paused = true)]
async fn a_password_whose_length_is_unknown_is_entered_once_and_is_unverified() {
    let fixture = Fixture::new("window \"Bank\"\n  textfield \"PIN\" SECURE\n  button \"OK\"");
    for step in ["set PIN = 1234", "type PIN = 5678"] {
        assert_holds(&fixture.act(&[step]).await.unwrap(), "unverified");
    }
    assert_eq!(fixture.log(), ["type 1234", "commit PIN ", "type 5678"]);
}
