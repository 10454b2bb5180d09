//! Apps that need something to open.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use super::{Client, Stage};

/// Opens a form with this body in Chromium. Returns each query that the form submits.
pub fn open_page(stage: &Stage, desktop: &mut Client, body: &str) -> Receiver<String> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let (report, queries) = channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let _ = stream.write_all(b"HTTP/1.1 204 No Content\r\nconnection: close\r\n\r\n");
            if let Some(query) =
                head.first().and_then(|line| line.split(' ').nth(1)?.strip_prefix("/?"))
            {
                let _ = report.send(query.to_owned());
            }
        }
    });
    stage.write("page.html", format!("<!doctype html><meta charset=utf-8><title>Form</title><form action='http://{address}/'>{body}</form>"));
    // Chromium does not start as root with its sandbox on.
    let sandbox = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
    let quiet = "--no-first-run --disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync";
    let offline =
        "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --password-store=basic";
    desktop.act(&[
        &format!("open = chromium {sandbox} {quiet} {offline} page.html"),
        "expect webarea \"Form\"",
    ]);
    queries
}

/// A table whose every row has a button that submits the row's number.
pub fn orders(rows: usize) -> String {
    let row = |row| format!("<tr><td>Order {row}<td><button name=row value={row}>Open</button>");
    format!("<table><tr><th>Order<th>Action{}</table>", (1..=rows).map(row).collect::<String>())
}

/// Opens cmake-gui on `build`, which has the options GREET and TITLE.
pub fn open_cmake(stage: &Stage, desktop: &mut Client) {
    let options = "option(GREET \"\" OFF)\nset(TITLE old CACHE STRING \"\")";
    stage.write(
        "CMakeLists.txt",
        format!("cmake_minimum_required(VERSION 3.10)\nproject(demo NONE)\n{options}"),
    );
    stage.sh("cmake -B build");
    desktop.act(&["open = cmake-gui build", "expect cell \"GREET\""]);
}

/// Opens `sheet.fods` in Calc, with "item" in A1. Returns the report.
pub fn open_sheet(stage: &Stage, desktop: &mut Client) -> String {
    let cell =
        "<table:table-cell office:value-type='string'><text:p>item</text:p></table:table-cell>";
    let table = format!(
        "<table:table table:name='S'><table:table-row>{cell}</table:table-row></table:table>"
    );
    let spaces = ["office", "table", "text"]
        .map(|name| format!("xmlns:{name}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0'"))
        .join(" ");
    let kind = "office:mimetype='application/vnd.oasis.opendocument.spreadsheet'";
    let body =
        format!("<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>");
    let document =
        format!("<?xml version='1.0'?><office:document {spaces} {kind}>{body}</office:document>");
    stage.write("sheet.fods", document.replace('\'', "\""));
    let no_tips = "<item oor:path='/org.openoffice.Office.Common/Misc'><prop oor:name='ShowTipOfTheDay'><value>false</value></prop></item>";
    let settings =
        format!("<oor:items xmlns:oor='http://openoffice.org/2001/registry'>{no_tips}</oor:items>");
    stage.write("../home/.config/libreoffice/4/user/registrymodifications.xcu", settings);
    desktop.act(&["open = calc sheet.fods", "expect cell \"A1\" = item"])
}
