//! How the pages that a script exports come together in a file.

use deskhand_step::Action;
use deskhand_toolbox::EffectKind;

use super::*;
use crate::Exports;

fn page(code: &str, next: &str) -> String {
    format!(
        r#"
        window "Stock"
          table "Parts"
            columnheader "Code"
            cell "{code}"
          button "Next page" {next}
        "#
    )
}

#[tokio::test(start_paused = true)]
async fn a_pass_writes_all_its_pages_or_none() {
    let (fixture, folder) = (Fixture::new(&page("001", "")), tempfile::tempdir().unwrap());
    let rules = Rules::new(&[], Workspace::new(folder.path()).unwrap(), RuleContext::default());
    let gate = Gate::new(rules.unwrap(), Arc::new(User::new([], Events::default())), true);
    let toolbox = Toolbox::new(gate, Events::default(), Arc::default(), Duration::ZERO);
    let call = toolbox.begin("1", &[EffectKind::Look, EffectKind::Operate, EffectKind::Write]);
    let (desktop, exports) = (desktop_on(&fixture.fake, RealInput::WhenNeeded), Exports::default());
    let mut driver = desktop.drive(&call).await;
    driver.collect_exports_in(exports.clone());
    let mut export = async |code, next| {
        fixture.fake.world().show(&page(code, next));
        driver.act(Action::Export("Parts".parse().unwrap(), "parts.csv".into())).await
    };
    let path = folder.path().join("parts.csv");
    let content = || std::fs::read_to_string(&path).unwrap().replace("\r\n", " ");
    std::fs::write(&path, "old").unwrap();

    export("001", "").await.unwrap();
    assert_holds(&export("001", "").await.unwrap_err().message, "Check that the page has turned");
    assert_holds(&exports.finish(&call).await.unwrap_err().message, "\"Next page\" leads to more");
    assert_eq!(content(), "old");

    export("lost", "").await.unwrap();
    exports.write(&call).await.unwrap();
    exports.keep_first(1);
    export("002", "DISABLED").await.unwrap();
    exports.finish(&call).await.unwrap();
    assert_eq!(content(), "\u{feff}Code 001 002 ");

    export("lost", "DISABLED").await.unwrap();
    exports.discard_unwritten();
    export("003", "DISABLED").await.unwrap();
    exports.finish(&call).await.unwrap();
    assert_eq!(content(), "\u{feff}Code 001 002 003 ");
    assert_eq!(exports.report(call.workspace()), ["Exported 3 rows to parts.csv."]);

    let (next_day, header) = (Exports::default(), vec!["Code".into()]);
    let grid = deskhand_table::Grid { header, rows: Vec::new() };
    next_day.add(&path, "parts.csv", crate::export::Page { grid, ..Default::default() }).unwrap();
    assert_holds(&next_day.finish(&call).await.unwrap_err().message, "The table is empty");
}

#[test]
fn a_drawn_cell_that_may_be_misread_is_marked() {
    let outline = r#"
        table "Parts"
          row ""
            columnheader "Code"
            columnheader "Count"
          row ""
            cell "A7"
            cell "18" UNSURE
    "#;
    let (_, table) = super::parse::parse(outline).remove(0);
    assert_eq!(crate::export::drawn_rows_of(&table), [["A7", "18 (?)"]]);
}
