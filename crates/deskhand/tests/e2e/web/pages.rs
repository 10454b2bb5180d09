//! Reading and operating pages as they are really built.

use super::*;

#[test]
fn the_forms_of_both_libraries_are_filled_in_one_call() {
    let (_sandbox, site, mut web) = open("element-form.html", "");
    fill_employee_form(&mut web, &site.posts);
    web.act(&[&format!("open = web {}", site.url("antd-form.html")), "click 提交"])
        .holds("alert \"姓名不能为空\"");
    fill_employee_form(&mut web, &site.posts);

    web.fail(&["set 部门 = 财务"]).holds("The nearest:\n  option \"财务部\"");
    web.act(&["set 技能 = Rust, Go", "set 通知方式 = 邮件", "click 提交"]);
    let changed = site.next_post();
    assert_eq!(
        (&changed["skills"], &changed["channels"]),
        (&json!(["Rust", "Go"]), &json!(["邮件"]))
    );
}

#[test]
fn an_admin_page_is_read_and_its_dialog_blocks_the_rest() {
    let (_sandbox, site, mut web) = open("element-admin.html", "");
    web.look(json!({}))
        .holds("collapsed (holds: 在线用户 | 定时任务 | 操作日志)")
        .holds("| 4 | 刘洋 | 人事部 |")
        .holds("(/element-admin.html)");
    let outline = web.look(json!({}));
    let delete_of = |name| {
        outline
            .lines()
            .find(|line| line.contains(name))
            .unwrap()
            .rsplit(' ')
            .nth(2)
            .unwrap()
            .trim_end_matches(',')
            .to_owned()
    };
    web.act(&["click row \"刘洋\" > button @2"]).holds("dialog \"系统提示\" modal");
    web.fail(&["click 新增"]).holds("is behind dialog");
    web.act(&["click 确定", "expect_gone 删除成功"]).holds("alert \"删除成功\"").holds("(gone)");
    assert_eq!(site.next_post(), json!({"action": "delete", "ids": [4]}));
    // The table has reused each row's elements for the next record.
    web.fail(&[&format!("click {}", delete_of("刘洋"))]).holds("STALE_REF");
    web.act(&[&format!("click {}", delete_of("陈静"))]).holds("编号为\\\"5\\\"");
    web.act(&["click 取消"]);
    web.act(&["click 系统监控 > 在线用户", "expect 在线用户暂无数据"]);
}

#[test]
fn frames_shadow_roots_tabs_and_dialogs_are_reached() {
    let (_sandbox, site, mut web) = open("parts.html", "");
    let mut posts = |steps: &[&str], expected: Value| {
        web.act(steps);
        assert_eq!(site.next_post(), expected);
    };
    posts(&["set \"Same site\" > Code = a", "click \"Same site\" > Send"], json!({"same": "a"}));
    posts(&["set \"Other site\" > Code = b", "click \"Other site\" > Send"], json!({"other": "b"}));
    posts(&["set Nickname = 小明 😀"], json!({"shadow": "小明 😀"}));
    posts(&["click Ask", "expect Go on?", "click Cancel"], json!({"confirmed": false}));
    posts(&["click Name it", "set Answer = new", "key = enter"], json!({"named": "new"}));
    posts(&["click New tab", "set Code = c", "click Send", "close"], json!({"tab": "c"}));
    posts(&["set Day = 2026/3/5"], json!({"day": "2026-03-05"}));
    posts(&["set Size = Large"], json!({"size": "Large"}));
    posts(&["set Payee = Atlas"], json!({"payee": "Atlas"}));
    posts(&["hover More", "click Archive"], json!({"archived": true}));
    posts(&["drag Card = Bin"], json!({"dropped": "card"}));
    posts(&["click Post 40"], json!({"opened": "Post 40"}));
    posts(&["click Return"], json!({"drawn": "return"}));
    web.fail(&["set Day = tomorrow"]).holds("a value such as 2026-12-31");
}

#[test]
fn files_go_up_and_down_and_problems_are_reported() {
    let (sandbox, site, mut web) = open("parts.html", "downloads = '../work/got'");
    sandbox.write("a.txt", "first");
    sandbox.write(".env", "KEY=1");
    web.act(&["set Photo = a.txt", "click Attach", "set File = a.txt"]);
    assert_eq!(
        [site.next_post(), site.next_post()],
        [json!({"a.txt": "first"}), json!({"a.txt": "first"})]
    );
    web.fail(&["set Photo = a.txt\na.txt"]).holds("takes one file");
    web.fail(&["set Photo = .env"]).holds("is protected");
    web.fail(&["set Photo = none.txt"]).holds("none.txt");

    web.act(&["click Get report", "expect Downloaded *report.txt"]);
    sandbox.read("got/report.txt").holds("shadow-form");

    web.act(&["click Flash"]).holds("alert \"Flashed\"");
    let report = web.fail(&["click Break", "set Bin = 1"]);
    report.holds("console.error: no stock for {item: 7}").holds("Uncaught Error: broken handler");
    (report + &web.look(json!({"errors": true})))
        .holds(&format!("HTTP 404: GET {}", site.url("missing.json")));
    web.act(&[
        "eval = fetch('/submit', {method: 'POST', body: '7'}).then(answer => [answer.status])",
    ])
    .holds("it returned [200]");
    assert_eq!(site.next_post(), 7);
}

#[test]
fn a_long_table_is_paged_and_its_last_row_is_reached() {
    let (_sandbox, site, mut web) = open("table.html?rows=1000", "");
    web.look(json!({})).holds("(970 more offscreen)").lacks("SO001000");
    web.look(json!({"root": "table"})).holds("[Page 1 of ");
    web.look(json!({"find": "SO000999"})).holds("row: SO000999 | ");
    web.act(&["click row \"SO001000\" > button"]);
    assert_eq!(site.next_post(), json!({"row": 1000}));
}

#[test]
fn a_ref_lasts_through_a_redraw_and_never_passes_to_another_row() {
    let sandbox = Sandbox::new();
    sandbox.configure(&settings(""));
    let draw = "names = [...'abcdefghij']; draw = () => list.innerHTML = names.map(name =>
        `<li>Mail ${name} <button onclick=\"names = names.filter(other => other != '${name}'); draw()\">Drop</button>`).join(''); draw()";
    sandbox.write("list.html", format!("<ul id=list></ul><script>{draw}</script>"));
    let mut web = open_in(&sandbox, "list.html");
    web.look(json!({})).holds("listitem \"Mail b\" e4: button \"Drop\" e5\n    listitem \"Mail c\" e6: button \"Drop\" e7");
    web.act(&["click e5"]).lacks("+ ");
    web.fail(&["click e5"]).holds("STALE_REF");
    web.act(&["click e7", "eval = names.join('')"]).holds("\"adefghij\"");
}

#[test]
fn a_local_page_runs_its_newest_script_whatever_its_headers_say() {
    let version = std::sync::atomic::AtomicUsize::new(1);
    let address = serve(move |path| match path {
        "/app.js" => {
            let version = version.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            (
                "200 OK\r\ncache-control: max-age=600",
                format!("document.write('Version {version}')").into(),
            )
        }
        _ => ("200 OK\r\ncontent-type: text/html", b"<body><script src=app.js></script>".into()),
    });
    let (_sandbox, _site, mut web) = open("parts.html", "");
    let open = format!("open = web {address}");
    web.act(&[
        &open,
        "expect Version 1",
        &open,
        "expect Version 2",
        "key = ctrl+shift+r",
        "expect Version 3",
    ]);
}
