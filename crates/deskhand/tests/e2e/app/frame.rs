//! The app's server and the frame of its page.

use crate::support::*;

#[test]
fn only_the_own_page_with_the_token_gets_in() {
    let sandbox = Sandbox::new();
    let app = App::start(&sandbox);
    let (origin, token) = app.address.split_once("/#").unwrap();
    let bearer = format!("Authorization: Bearer {token}");
    let get = |path: &str, headers: &[&str]| {
        let mut curl = sandbox.program("curl");
        curl.args(["--silent", "--include", "--path-as-is", &format!("{origin}{path}")]);
        Ran::of(curl.args(headers.iter().flat_map(|header| ["-H", header]))).exits(0).stdout
    };
    get("/", &[]).holds(" 200 ").holds("default-src 'none'").lacks("unsafe").lacks(token);
    get("/", &["Host: other.example"]).holds(" 403 ");
    get("/page/../Cargo.toml", &[]).holds(" 404 ");
    get("/api/start", &[&bearer]).holds(" 200 ");
    get("/api/start", &[]).holds(" 401 ");
    get("/api/start", &[&bearer, "Host: other.example"]).holds(" 403 ");
    get("/api/start", &[&bearer, "Origin: http://other.example"]).holds(" 403 ");
    get("/api/runs/..%2Fapp/pictures/address", &[&bearer]).holds(" 422 ").lacks(token);
}

#[test]
fn a_second_start_gives_the_address_of_the_first() {
    let sandbox = Sandbox::new();
    let mut app = App::start(&sandbox);
    assert_eq!(sandbox.run(&["app", "--no-open"]).exits(0).stdout.trim(), app.address);

    app.child.kill().unwrap();
    app.child.wait().unwrap();
    assert_ne!(App::start(&sandbox).address, app.address);
}

#[test]
fn choices_outlast_the_program_and_the_page_says_when_that_has_gone() {
    let sandbox = Sandbox::new();
    let app = App::start(&sandbox);
    app.drive("frame.mjs", "chooses_and_sees_the_end", &[&app.child.id().to_string()]);
    drop(app);
    App::start(&sandbox).drive("frame.mjs", "finds_the_choices", &[]);
}
