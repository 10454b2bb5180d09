//! Tests that steps respect dialogs, overlays, incomplete views and the gate.

use deskhand_platform::Cover;

use super::*;

#[tokio::test(start_paused = true)]
async fn a_modal_dialog_in_a_page_takes_the_names_and_the_input() {
    let fixture = Fixture::new(
        r#"
        window "Browser"
          button "Reload"
          webarea "Staff"
            textfield "Name" = ""
            button "Archive"
            dialog "Add" MODAL
              textfield "* Name" = ""
              button "Save"
        "#,
    );
    fixture.act(&["set Name = Ann", "click Reload"]).await.unwrap();
    assert_holds(&fixture.act(&["click Archive"]).await.unwrap_err(), "is behind dialog \"Add\"");
    assert_eq!(fixture.log(), ["type Ann", "commit * Name Ann", "click Reload"]);
}

#[tokio::test(start_paused = true)]
async fn what_is_under_an_overlay_gets_neither_input_nor_requests() {
    for real_input in [RealInput::WhenNeeded, RealInput::Never] {
        let fixture = Fixture::with(
            real_input,
            "window \"App\"\n textfield \"Name\" = \"\"\n button \"Save\"",
        );
        fixture.fake.world().cover = Cover::Certain("Loading".into());
        for step in ["click Save", "set Name = Ann"] {
            assert_holds(&fixture.act(&[step]).await.unwrap_err(), "is under \"Loading\"");
        }
        assert!(fixture.log().is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_is_gone_from_a_view_that_is_not_complete() {
    let fixture = Fixture::new("window \"App\"\n button \"Save\"");
    fixture.act(&["expect_gone Ann"]).await.unwrap();
    fixture.fake.world().is_cut = true;
    assert_holds(&fixture.act(&["expect_gone Ann"]).await.unwrap_err(), "may still be there");

    let fixture = Fixture::new("window \"App\"\n button \"Save\"\n webarea \"\"");
    assert_holds(&fixture.act(&["expect_gone Ann"]).await.unwrap_err(), "does not describe itself");

    let fixture = Fixture::new("window \"App\"\n list \"Orders\" VIRTUAL\n  listitem \"Bob\"");
    assert_holds(&fixture.act(&["expect_gone Ann"]).await.unwrap_err(), "may be among them");
}

#[tokio::test(start_paused = true)]
async fn a_key_is_judged_by_the_focus_and_an_answer_by_its_question() {
    let fixture = Fixture::new(
        r#"
        window "Files"
          textfield "Find" = "a"
          textfield "With" = "b"
          button "Replace"
          list "Files"
            listitem "contract.pdf"
          dialog "Question"
            statictext "Permanently delete 3 files?"
            button "No"
            button "Yes"
        "#,
    );
    fixture
        .act(&["key Find = delete", "click Replace", "click No", "click contract.pdf"])
        .await
        .unwrap();
    for step in ["key = delete", "click Yes", "key Yes = enter"] {
        assert_holds(&fixture.act(&[step]).await.unwrap_err(), "involve \"delete\"");
    }
    assert_eq!(fixture.log().last().unwrap(), "click contract.pdf");
}

#[tokio::test(start_paused = true)]
async fn words_are_not_gone_while_a_longer_text_has_them() {
    let fixture =
        Fixture::new("window \"App\"\n statictext \"Update failed: no name\"\n button \"Update\"");
    let error = fixture.act(&["expect_gone Update failed"]).await.unwrap_err();
    assert_holds(&error, "part of statictext \"Update failed: no name\"");
    fixture.act(&["expect_gone button \"failed\"", "expect_gone fail"]).await.unwrap();
    fixture.fake.world().on("click Update", |world| world.remove("Update"));
    fixture.act(&["click Update", "expect_gone Update"]).await.unwrap();
}
