//! When a condition is true, when it is false, and when that cannot be told.

use deskhand_step::Action;
use deskhand_toolbox::EffectKind;

use super::*;

const FORM: &str = r#"
    window "Form"
      statictext "Ready"
      button "Search"
      button "Add"
      button "Add"
      button "Next" DISABLED
      statictext "Invoice 2O48 paid" INEXACT
"#;

#[tokio::test(start_paused = true)]
async fn only_a_complete_view_after_the_reaction_time_says_no() {
    let fixture = Fixture::new(FORM);
    let call = fixture.toolbox.begin("1", &[EffectKind::Look, EffectKind::Operate]);
    let desktop = desktop_on(&fixture.fake, RealInput::WhenNeeded);
    let mut driver = desktop.drive(&call).await;
    fixture.fake.world().on("click Search", |world| {
        world.change("Ready", |text| text.name = "Searching".into());
        world.after(500, |world| world.change("Searching", |text| text.name = "Found".into()));
    });
    driver.act(Action::click("Search".parse().unwrap())).await.unwrap();
    let mut holds = async |target: &str, needs_enabled| {
        let found = driver.find_settled(&target.parse().unwrap(), None, needs_enabled).await;
        found.map(|element| element.is_some()).map_err(|error| error.message)
    };
    assert_eq!(holds("Found", false).await, Ok(true));
    assert_eq!(holds("Add", true).await, Ok(true));
    assert_eq!((holds("Next", false).await, holds("Next", true).await), (Ok(true), Ok(false)));
    assert_eq!(holds("Missing", false).await, Ok(false));
    assert_holds(&holds("Invoice 2043 paid", false).await.unwrap_err(), "may be a misreading");
    fixture.fake.world().is_cut = true;
    assert_holds(&holds("Missing", false).await.unwrap_err(), "more than one read takes");
}

#[tokio::test(start_paused = true)]
async fn a_text_that_may_be_misread_is_neither_taken_nor_compared() {
    let fixture = Fixture::new("window \"Form\"\n textfield \"Total\" = \"180\" INEXACT UNSURE");
    let call = fixture.toolbox.begin("1", &[EffectKind::Look, EffectKind::Operate]);
    let desktop = desktop_on(&fixture.fake, RealInput::WhenNeeded);
    let (mut driver, total) = (desktop.drive(&call).await, "Total".parse().unwrap());
    assert_holds(&driver.read_text(&total).await.unwrap_err().message, "not clear enough");
    for value in ["180", "7"] {
        let found = driver.find_settled(&total, Some(value.into()), false).await;
        assert_holds(&found.unwrap_err().message, "may be a misreading");
    }
}
