//! Apps that need something to open.

use std::sync::mpsc::{Receiver, channel};

use super::{Client, Stage, serve};

/// Opens a form with this body in Chromium. Returns each query that the form submits.
pub fn open_page(stage: &Stage, desktop: &mut Client, body: &str) -> Receiver<String> {
    open_page_with(stage, desktop, "", body)
}

pub fn open_page_with(
    stage: &Stage,
    desktop: &mut Client,
    flags: &str,
    body: &str,
) -> Receiver<String> {
    let (report, queries) = channel();
    let url = serve(move |path| {
        let _ = path.strip_prefix("/?").map(|query| report.send(query.to_owned()));
        ("204 No Content", Vec::new())
    });
    stage.write("page.html", format!("<!doctype html><meta charset=utf-8><title>Form</title><form action='{url}/'>{body}</form>"));
    desktop.act(&[&format!("open = {} {flags} page.html", chromium()), "expect webarea \"Form\""]);
    queries
}

/// The command for a Chromium that reaches nothing but this machine.
pub fn chromium() -> String {
    // Chromium does not start as root with its sandbox on.
    let sandbox = if rustix::process::geteuid().is_root() { "--no-sandbox" } else { "" };
    let quiet = "--no-first-run --disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync";
    let offline =
        "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --password-store=basic";
    format!("chromium {sandbox} {quiet} {offline}")
}

/// A table whose every row has a button that submits the row's number.
pub fn orders(rows: usize) -> String {
    let row = |row| format!("<tr><td>Order {row}<td><button name=row value={row}>Open</button>");
    format!("<table><tr><th>Order<th>Action{}</table>", (1..=rows).map(row).collect::<String>())
}

/// Opens a table of orders in `gtk3` or `qt`, in which each customer has two. It writes the order that is clicked to
/// `clicked.txt`. The `arguments` start with the number of rows.
pub fn open_orders(stage: &Stage, desktop: &mut Client, toolkit: &str, arguments: &str) {
    let source = match toolkit {
        "gtk3" => include_str!("../programs/orders_gtk3.py"),
        _ => include_str!("../programs/orders_qt.py"),
    };
    stage.write("orders.py", source);
    desktop.act(&[&format!("open = /usr/bin/python3 orders.py {arguments}")]);
}

/// A goods-in form in Tk, which has no accessibility tree. 确定 writes its values to `entry.txt`.
pub const TK_FORM: &str = r#"
wm title . 入库单
option add *font {{Noto Sans CJK SC} 10}
proc note {text} { set f [open entry.txt a]; fconfigure $f -encoding utf-8; puts $f $text; close $f }
. configure -menu [menu .bar]
foreach {title items} {文件 {导出 打印} 编辑 {撤销 重做} Help {About}} {
    .bar add cascade -label $title -menu [set m [menu .bar.m[incr n] -tearoff 0]]
    foreach item $items { $m add command -label $item -command [list note $item] }
}
foreach {text field} [list 品名： [entry .name -textvariable name] 数量 [entry .count -textvariable count -justify right] \
        密码： [entry .secret -textvariable secret -show *] 仓库： [ttk::combobox .store -textvariable store -values {北京 上海 广州} -state readonly]] {
    grid [label .l[incr n] -text $text] $field -padx 8 -pady 5 -sticky w
}
set count 1; set store 北京; set way air
grid [checkbutton .rush -text 加急 -variable rush] -sticky w
grid [radiobutton .air -text 空运 -variable way -value air] [radiobutton .sea -text 海运 -variable way -value sea] -sticky w
grid [frame .row] - -pady 8
pack [button .row.ok -text 确定 -command {
    if {[tk_messageBox -type yesno -title 确认 -message 是否入库？] eq "yes"} {
        note "$name,$count,$secret,$store,$rush,$way"; .said configure -text 入库完成
    }
}] [button .row.save -text 保存 -command {note 保存}] [button .row.as -text 保存为 -command {note 保存为}] \
   [button .row.drop -text 删除 -command {note 删除}] [button .row.idle -text Idle] \
   [button .row.lamp -text Lamp -command {.lamp configure -background green}] -side left
grid [label .said] [frame .lamp -width 60 -height 14 -background red] -pady 4
"#;

/// Opens a Tk script, and returns the report.
pub fn open_tk(stage: &Stage, desktop: &mut Client, script: &str) -> String {
    stage.write("app.tcl", script);
    desktop.act(&["open = wish app.tcl"])
}

/// Opens cmake-gui on `build`, which has the options GREET and TITLE.
pub fn open_cmake(stage: &Stage, desktop: &mut Client) {
    configure_cmake(stage, "option(GREET \"\" OFF)\nset(TITLE old CACHE STRING \"\")");
    desktop.act(&["open = cmake-gui build", "expect cell \"GREET\""]);
}

/// Makes `build`, for a project with these options.
pub fn configure_cmake(stage: &Stage, options: &str) {
    let project = "cmake_minimum_required(VERSION 3.10)\nproject(demo NONE)";
    stage.write("CMakeLists.txt", format!("{project}\n{options}"));
    stage.sh("cmake -B build");
}

/// The command that opens a form which can go wrong in many ways.
pub fn ledger(stage: &Stage) -> String {
    let source = include_str!("../programs/ledger_gtk3.py");
    stage.write("ledger", format!("#!/usr/bin/python3\n{source}"));
    stage.sh("chmod +x ledger");
    stage.path("ledger").display().to_string()
}

/// A file of HomeBank with one account.
pub const EMPTY_HOMEBANK_FILE: &str = r#"<?xml version="1.0"?>
<homebank v="1.4" d="050602">
<properties title="Books" curr="1"/>
<cur key="1" iso="USD" name="US Dollar" symb="$" syprf="1" dchar="." gchar="," frac="2"/>
<account key="1" pos="1" type="1" curr="1" name="Checking"/>
</homebank>
"#;

/// Opens a tree of accounts in `gtk3`, `gtk4` or `qt`, which writes what the user does to `events.txt`.
pub fn open_accounts(stage: &Stage, desktop: &mut Client, toolkit: &str) -> String {
    let (source, version) = match toolkit.strip_prefix("gtk") {
        Some(version) => (include_str!("../programs/accounts_gtk.py"), version),
        None => (include_str!("../programs/accounts_qt.py"), ""),
    };
    stage.write("accounts.py", source);
    desktop.act(&[&format!("open = /usr/bin/python3 accounts.py {version}")])
}
