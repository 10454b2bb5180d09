//! `export` on real apps and pages, judged by the file that it writes.

use crate::support::*;

const SEARCH_PAGE: &str = "<table id=found><tr><td>old</table><button onclick=\"this.disabled = true; \
    fetch('rows').then(answer => answer.text()).then(rows => found.innerHTML = rows)\">Search</button>";

#[test]
fn lists_that_load_or_build_rows_as_they_scroll_give_every_row() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    for toolkit in ["gtk3", "qt"] {
        open_stock(&stage, &mut desktop, toolkit, "200 80");
        let report = desktop.act(&[&format!("export table = {toolkit}.csv"), "close"]);
        report.holds("wrote 200 rows").lacks("00040");
        assert_eq!(stage.read(&format!("{toolkit}.csv")), stock_csv(200));
    }
    open_stock(&stage, &mut desktop, "gtk4", "450");
    desktop.act(&["export list = codes.json"]);
    let codes: Vec<_> = (0..450).map(|index| format!("{:05}", index / 3)).collect();
    assert_eq!(serde_json::from_str::<Value>(&stage.read("codes.json")).unwrap(), json!(codes));
}

#[test]
fn pages_give_every_row_however_they_hold_them() {
    let (sandbox, site) = (Sandbox::new(), Site::start());
    sandbox.configure(OFFLINE_BROWSER);
    let mut web = Client::start(sandbox.command(&["mcp", "serve", "--yes"]));
    for kind in ["virtual", "growing"] {
        let open = format!("open = web {}", site.url(&format!("stock.html?rows=200&kind={kind}")));
        web.act(&[&open, "scroll table = down 5", &format!("export table = {kind}.csv")]);
        assert_eq!(sandbox.read(&format!("{kind}.csv")), stock_csv(200));
    }

    let open = format!("open = web {}", site.url("stock.html?rows=300&kind=fetching"));
    web.act(&[&open, "export table = fetching.csv"]);
    let rows_in = |csv: &str, header| {
        csv.trim_start_matches('\u{feff}')
            .lines()
            .skip(header)
            .map(String::from)
            .collect::<Vec<_>>()
    };
    assert_eq!(rows_in(&sandbox.read("fetching.csv"), 0), rows_in(&stock_csv(300), 1));

    // The answer comes later than a step waits for the page to settle.
    let slow = serve(|path| match path {
        "/rows" => {
            std::thread::sleep(std::time::Duration::from_millis(2500));
            ("200 OK", "<tr><td>new".into())
        }
        _ => ("200 OK\r\ncontent-type: text/html", SEARCH_PAGE.into()),
    });
    web.act(&[&format!("open = web {slow}"), "click Search", "export table = found.csv"]);
    assert_eq!(sandbox.read("found.csv"), "\u{feff}new\r\n");

    // Element Plus has one table for the header and another for the rows.
    let (open, export) =
        (format!("open = web {}", site.url("element-admin.html")), "export table = users.json");
    web.act(&[&open, export]).holds("That is not all");
    web.fail(&[export]).holds("Check that the page has turned");
    web.act(&["click 下一页", export]).holds("which now has 20");
    let users: Vec<Value> = serde_json::from_str(&sandbox.read("users.json")).unwrap();
    let ids: Vec<u32> =
        users.iter().map(|user| user["用户编号"].as_str().unwrap().parse().unwrap()).collect();
    assert_eq!(ids, Vec::from_iter(1..=20));
}

#[test]
fn an_export_passes_the_gate_and_can_be_undone() {
    let (sandbox, site) = (Sandbox::new(), Site::start());
    sandbox.write("stock.csv", "old");
    let open = format!("open = web {}", site.url("stock.html?rows=9&kind=plain"));
    let calls = [act("Keep the stock", &[&open, "export table = stock.csv"])];
    let settings = format!("{OFFLINE_BROWSER}[safety]\ndeny_paths = ['stock.csv']");
    sandbox.results(&["--yes"], &calls, &settings)[0]
        .holds("Step 2 (export")
        .holds("POLICY_DENIED");
    assert_eq!(sandbox.read("stock.csv"), "old");
    sandbox.results(&["--yes"], &calls, OFFLINE_BROWSER);
    assert_eq!(sandbox.read("stock.csv"), stock_csv(9));
    sandbox.run(&["undo"]).exits(0);
    assert_eq!(sandbox.read("stock.csv"), "old");
}
