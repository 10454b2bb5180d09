//! The example that Deskhand's window offers to a new user.

use crate::support::*;

#[test]
fn the_example_enters_its_table_with_no_model_and_no_desktop() {
    let sandbox = Sandbox::new();
    sandbox.configure(OFFLINE_BROWSER);
    App::start(&sandbox).drive("begin.mjs", "runs_the_example", &[]);
}
