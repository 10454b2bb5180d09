//! What `open` takes.

use crate::support::*;

/// Installs an app for the sandbox's user. It notes what it was given, and shows an editor.
fn install(sandbox: &Sandbox, entry: &str) {
    sandbox.write(
        "../home/app.sh",
        "echo \"given $*\" >> \"$HOME/given\"; exec mousepad --disable-server",
    );
    let script = sandbox.path("../home/app.sh");
    let entry =
        format!("[Desktop Entry]\nType=Application\nExec=sh {} %u\n{entry}", script.display());
    sandbox.write("../home/.local/share/applications/ledger.desktop", entry);
    let defaults = "[Default Applications]\nx-scheme-handler/https=ledger.desktop\ntext/plain=org.xfce.mousepad.desktop";
    sandbox.write("../home/.config/mimeapps.list", defaults);
}

#[test]
fn an_app_opens_by_any_of_its_names_and_a_url_in_the_user_s_browser() {
    let sandbox = Sandbox::new();
    install(
        &sandbox,
        "Name=Old Ledger\nName[zh_CN]=老账本\nGenericName=Bookkeeping\nCategories=WebBrowser;\nMimeType=x-scheme-handler/https;",
    );
    let mut desktop = Client::desktop(&sandbox);
    for name in ["old ledger", "老账本", "Bookkeeping", "browser", "https://shop.test/a"] {
        desktop.act(&[&format!("open = {name}"), "close"]);
    }
    assert_eq!(
        sandbox.read("../home/given"),
        format!("{}given https://shop.test/a\n", "given \n".repeat(4))
    );
    desktop
        .fail(&["open = Old Leger"])
        .holds("APP_NOT_FOUND")
        .holds("The nearest installed apps: Old Ledger, ");
}

#[test]
fn a_file_opens_in_the_user_s_app_for_it() {
    let sandbox = Sandbox::new();
    install(&sandbox, "Name=Ledger");
    sandbox.write("笔记 1.txt", "内容\n");
    let mut desktop = Client::desktop(&sandbox);
    desktop.act(&["open = 笔记 1.txt"]).holds("笔记 1.txt - Mousepad").holds("= \"内容\\n\"");
    desktop.act(&["open = 笔记 1.txt"]).holds("opened no new window");
}

#[test]
fn a_program_that_fails_and_a_refused_app_are_reported() {
    let sandbox = Sandbox::new();
    sandbox.configure("[safety]\ndeny_apps = ['mousepad']");
    let mut desktop = Client::desktop(&sandbox);
    desktop.fail(&["open = false"]).holds("false ended with exit status: 1");
    desktop.fail(&["open = 记事本"]).holds("deny_apps");
    assert!(sandbox.processes().iter().all(|(_, line)| !line.contains("mousepad")));
}

#[test]
fn a_command_that_hands_over_to_a_running_app_gets_the_new_window() {
    let stage = Stage::new();
    let mut desktop = stage.client();
    open_sheet(&stage, &mut desktop);
    desktop.act(&["open = soffice --calc"]).holds("window \"Untitled 1 - LibreOffice Calc\"");
}
