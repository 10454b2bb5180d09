//! A real Swing app, on the Java that `JAVA_HOME` names. `scripts/contract java` runs this under Wine.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::blocking_tree::TreeSource;
use crate::uia::tests::outline;
use crate::windows::list::TopLevel;
use crate::windows::tree::WindowsSource;
use crate::{Button, Node, PointerEvent, Request, Scope, States, Window, Windows};

/// The app ends when its input closes. Under Wine, a Java that is killed leaves threads behind.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

fn until<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match find() {
            Some(found) => return found,
            None => assert!(start.elapsed() < Duration::from_secs(120), "never seen: {what}"),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn start(title: &str, options: &[&str]) -> (Running, Window) {
    let java = Path::new(&std::env::var_os("JAVA_HOME").unwrap()).join(r"bin\java.exe");
    let mut command = Command::new(java);
    command.args(options).args(["src/windows/java/Bills.java", title]).stdin(Stdio::piped());
    let app = Running(command.spawn().unwrap());
    let find = || TopLevel.list().unwrap().into_iter().find(|window| window.title == title);
    (app, until("the window", find))
}

fn named<'a>(node: &'a Node, name: &str) -> Option<&'a Node> {
    let inner = || node.children.iter().find_map(|child| named(child, name));
    (node.name == name).then_some(node).or_else(inner)
}

#[test]
#[ignore = "it needs Java, and takes over the desktop"]
fn a_real_java_app_is_read_and_clicked_or_says_how_to_switch_its_bridge_on() {
    let source = WindowsSource::new();
    let bridge =
        "-Djavax.accessibility.assistive_technologies=com.sun.java.accessibility.AccessBridge";
    let (_app, window) = start("Bridge on", &[bridge, "-Dsun.java2d.uiScale=1.5"]);
    let read = |scope| source.read(&window, scope).ok()?.roots.pop().map(|(_, root)| root);
    let showing = |text: &str| {
        until(text, || read(Scope::default()).filter(|root| outline(root).contains(text)))
    };
    let root = showing("button Save");
    assert_eq!(
        outline(&root).replace(" FOCUSED", ""),
        "statictext Customer, textfield Customer = \"张三\", textfield SECURE, \
         checkbox Paid CHECKED CHECKABLE, combobox = \"Wuhan\" +2, \
         scrollarea [table [columnheader Item, columnheader Amount, \
         row [cell Rent, cell 900], row [cell Tax, cell 40]]], \
         scrollarea [list [listitem Ann, listitem Bob]], scrollarea [tree [treeitem Costs]], \
         button Save, menu File +1"
    );

    TopLevel.activate(&window).unwrap();
    let input = crate::connect().unwrap().input;
    let click = |name| {
        let events = [PointerEvent::Down(Button::Left), PointerEvent::Up(Button::Left)];
        input.point(None, named(&root, name).unwrap().bounds.unwrap().centre(), &events).unwrap();
    };
    click("40");
    click("Save");
    showing(r#"Customer = "saved 1,1""#);
    let field = &root.children[1].handle;
    source.perform(&window, field, Request::Focus).unwrap();
    until("the focus", || {
        let now = source.read_part(&window, field, Scope::default()).unwrap();
        now.filter(|field| field.states.contains(States::FOCUSED))
    });
    click("File");
    assert_eq!(outline(&showing("[menuitem Print]")).matches("Print").count(), 1);

    let (_other, without) = start("Bridge off", &[]);
    let cause = source.read(&without, Scope::default()).unwrap().cause.unwrap();
    assert!(cause.contains("jabswitch -enable"), "{cause}");
}
