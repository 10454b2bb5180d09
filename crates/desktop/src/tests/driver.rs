//! What the driver offers besides steps, and what its errors tell a front end.

use deskhand_platform::{Fidelity, Handle, Point, Scope};
use deskhand_toolbox::EffectKind;

use super::*;
use crate::{StoredElement, uniqueness};

const FORM: &str = r#"
    window "Form"
      textfield "" = "text"
      button "Save"
      button "Add"
      button "Add"
      combobox "Size" EXPANDED
"#;

fn desktop(fixture: &Fixture) -> Desktop {
    desktop_on(&fixture.fake, RealInput::WhenNeeded)
}

fn line(number: i32) -> Point {
    Point { x: 5, y: number * 20 + 5 }
}

#[tokio::test(start_paused = true)]
async fn a_stored_element_is_found_by_its_handle_or_by_a_name_that_was_unique() {
    let fixture = Fixture::new(FORM);
    let (desktop, call) = (desktop(&fixture), fixture.toolbox.begin("1", &[EffectKind::Look]));
    let mut driver = desktop.drive(&call).await;
    let mut stored = Vec::new();
    for number in 1..=3 {
        let (root, found) = driver.element_at(line(number)).await.unwrap();
        stored.push(StoredElement::new(&found.window, &found.node, uniqueness(&root)(&found.node)));
    }
    let mut counts = async || {
        let mut counts = Vec::new();
        for element in &stored {
            counts.push(driver.find_again(element, Scope::default()).await.unwrap().len());
        }
        counts
    };
    assert_eq!(counts().await, [1, 1, 1]);

    for node in &mut fixture.fake.world().windows[0].1.children {
        node.handle = Handle(format!("{} rebuilt", node.handle.0).into());
    }
    assert_eq!(counts().await, [0, 1, 2]);

    fixture.fake.world().windows[0].1.children.remove(2);
    assert_eq!(counts().await, [0, 1, 0]);
}

#[tokio::test(start_paused = true)]
async fn a_dropdown_that_says_it_is_expanded_needs_no_items_to_be_so() {
    let fixture = Fixture::new(FORM);
    let (desktop, call) = (desktop(&fixture), fixture.toolbox.begin("1", &[EffectKind::Look]));
    let mut driver = desktop.drive(&call).await;
    assert_eq!(driver.element_at(line(5)).await.unwrap().1.node.is_expanded(), Some(true));
    assert_eq!(driver.element_at(line(2)).await.unwrap().1.node.is_expanded(), None);
}

#[tokio::test(start_paused = true)]
async fn a_refusal_says_whether_real_input_would_lift_it() {
    let fixture = Fixture::with(RealInput::Never, &format!("{FORM}      button \"Delete\""));
    fixture.fake.world().fidelity = Fidelity::Differs("no");
    for (verb, on, expected) in
        [("hover", "Save", true), ("click", "Save", true), ("click", "Delete", false)]
    {
        let arguments = json!({"intent": "Test", "steps": [{"do": verb, "on": on}]});
        let error = fixture.toolbox.call("1", "act", &arguments.to_string()).await.unwrap_err();
        assert_eq!(error.needs_real_input, expected, "{error}");
    }
}
