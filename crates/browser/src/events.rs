//! Applies the browser's events to the state. This runs on the thread that receives them, and never waits.

use std::time::Instant;

use deskhand_platform::{Point, Rect, WindowId};
use deskhand_toolbox::lock;
use serde_json::{Value, json};
use url::Url;

use crate::client::Client;
use crate::connection::{BROWSER, Message};
use crate::problems::{describe_console_error, describe_exception};
use crate::state::{Dialog, DialogKind, Document, Load, Request, State, Tab};
use crate::{downloads, listener, script, text};

/// The kinds of request whose answers change what a page shows.
const AWAITED_REQUESTS: [&str; 5] = ["Document", "XHR", "Fetch", "Script", "Stylesheet"];

/// The first tab's viewport, until its page has told the real one.
const FIRST_VIEWPORT: Rect = Rect { x: 0, y: 0, width: 1280, height: 720 };

/// Has each new tab or frame wait until it has been prepared.
pub(crate) fn auto_attach() -> Value {
    json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true})
}

pub(crate) fn apply(client: &Client, Message { session_id: session, method, params, .. }: Message) {
    let (session, params) = (session.as_str(), &params);
    tracing::trace!(session, method, "event");
    match method.split_once('.').unwrap_or_default() {
        ("Target", "attachedToTarget") => attach(client, session, params),
        ("Target", "detachedFromTarget") => detach(client, text(&params["sessionId"])),
        ("Inspector", "targetCrashed") => {
            client.update(|state| set_load(state, session, None, Load::Crashed));
            client.connection.abandon(session);
        }
        ("Fetch", "requestPaused") => judge_request(client, params),
        ("Browser", event) => apply_download(client, event, params),
        ("Input", "dragIntercepted") => {
            client.update(|state| state.input.dragged = Some(params["data"].clone()))
        }
        ("Page", event) => apply_page(client, session, event, params),
        ("Runtime", event) => apply_runtime(client, session, event, params),
        ("Network", event) => apply_network(client, session, event, params),
        // The network's own entries repeat the failed requests.
        ("Log", "entryAdded")
            if params["entry"]["level"] == "error" && params["entry"]["source"] != "network" =>
        {
            lock(&client.problems).add(text(&params["entry"]["text"]));
        }
        _ => {}
    }
}

/// Whether `target` is a tab. The browser also calls some parts of its own window pages, and Edge is reported to list
/// those before the first tab.
fn is_tab(target: &Value) -> bool {
    const OWN_PARTS: [&str; 3] =
        ["devtools:", "edge://downloads-hub", "edge://sync-confirmation-dialog"];
    target["type"] == "page" && !OWN_PARTS.iter().any(|part| text(&target["url"]).starts_with(part))
}

fn attach(client: &Client, parent: &str, params: &Value) {
    let (session, target) = (text(&params["sessionId"]), &params["targetInfo"]);
    let send = |method, params| client.connection.send(session, method, params);
    let is_tab = parent == BROWSER && is_tab(target);
    if !is_tab && target["type"] != "iframe" {
        send("Runtime.runIfWaitingForDebugger", json!({}));
        return client.connection.send(
            parent,
            "Target.detachFromTarget",
            json!({"sessionId": session}),
        );
    }
    let is_claimed = client.update(|state| {
        let id =
            state.sessions.get(parent).copied().unwrap_or_else(|| WindowId(state.next_number()));
        state.sessions.insert(session.into(), id);
        state.addresses.insert(text(&target["targetId"]).into(), text(&target["url"]).into());
        if is_tab {
            add_tab(state, id, params);
        }
        state.input.is_claimed
    });
    for method in ["Page.enable", "Runtime.enable", "Log.enable"] {
        send(method, json!({}));
    }
    send(
        "Network.enable",
        json!({"maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 0}),
    );
    send(
        "Runtime.addBinding",
        json!({"name": script::BINDING, "executionContextName": script::WORLD}),
    );
    send(
        "Page.addScriptToEvaluateOnNewDocument",
        json!({"source": script::source(), "worldName": script::WORLD, "runImmediately": true}),
    );
    send("Page.setInterceptFileChooserDialog", json!({"enabled": is_claimed}));
    send("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
    send("Target.setAutoAttach", auto_attach());
    send("Runtime.runIfWaitingForDebugger", json!({}));
}

/// Adds the tab that `params` says has been attached. A popup comes to the front, but a tab that the user opens does
/// not take the steps.
fn add_tab(state: &mut State, id: WindowId, params: &Value) {
    let target = &params["targetInfo"];
    let is_popup = target["openerId"].is_string();
    let is_loading =
        is_popup && params["waitingForDebugger"] == true && target["url"] != "about:blank";
    let tab = Tab {
        id,
        target: text(&target["targetId"]).into(),
        session: text(&params["sessionId"]).into(),
        title: String::new(),
        viewport: state.front().map_or(FIRST_VIEWPORT, |front| front.viewport),
        load: if is_loading { Load::Requested } else { Load::Complete },
        unhandled: 0,
        dialog: None,
        last_read: None,
    };
    state.tabs.insert(if is_popup { 0 } else { state.tabs.len() }, tab);
    state.changes += 1;
}

fn detach(client: &Client, session: &str) {
    client.update(|state| {
        state.tabs.retain(|tab| tab.session != session);
        state.sessions.remove(session);
        forget_documents(state, |document| document.session == session);
        state.requests.retain(|_, request| request.session != session);
        state.changes += 1;
    });
    client.connection.abandon(session);
}

fn forget_documents(state: &mut State, has_gone: impl Fn(&Document) -> bool) {
    state.documents.retain(|_, document| !has_gone(document));
    state.frames.retain(|_, frame| state.documents.contains_key(frame));
}

/// Lets a page or a frame load only from an address that the filter allows. A redirection comes here again.
fn judge_request(client: &Client, params: &Value) {
    let (address, filter) = (text(&params["request"]["url"]), client.state().filter.clone());
    let verdict = Url::parse(address)
        .map_err(|error| error.to_string())
        .and_then(|url| filter.map_or(Ok(()), |allows| allows(&url)));
    match verdict {
        Ok(()) => client.connection.send(
            BROWSER,
            "Fetch.continueRequest",
            json!({"requestId": params["requestId"]}),
        ),
        Err(why) => {
            client.update(|state| state.notify(format!("Not loaded: {why}")));
            // An aborted navigation leaves the page as it is.
            client.connection.send(
                BROWSER,
                "Fetch.failRequest",
                json!({"requestId": params["requestId"], "errorReason": "Aborted"}),
            );
        }
    }
}

fn apply_download(client: &Client, event: &str, params: &Value) {
    let download = text(&params["guid"]);
    client.update(|state| match (event, text(&params["state"])) {
        ("downloadWillBegin", _) => {
            _ = state.downloads.insert(download.into(), text(&params["suggestedFilename"]).into())
        }
        ("downloadProgress", end @ ("completed" | "canceled"))
            if let Some(name) = state.downloads.remove(download) =>
        {
            let saved =
                (end == "completed").then(|| downloads::finish(&client.downloads, download, &name));
            state.notify(match saved {
                Some(Ok(path)) => format!("Downloaded {}", path.display()),
                Some(Err(error)) => {
                    format!("The download of {name} could not be given its name: {error}")
                }
                None => format!("The download of {name} failed"),
            });
        }
        _ => {}
    });
}

/// Sets how far the tab of `session` has got, unless `frame` is given and is not its main one.
fn set_load(state: &mut State, session: &str, frame: Option<&str>, load: Load) {
    if let Some(tab) = state
        .tab_of(session)
        .filter(|tab| tab.session == session && frame.is_none_or(|frame| frame == tab.target))
    {
        tab.load = load;
    }
    state.changes += 1;
}

fn open_dialog(state: &mut State, session: &str, kind: DialogKind, params: &Value) {
    let id = WindowId(state.next_number());
    let [message, answer] = ["message", "defaultPrompt"].map(|key| text(&params[key]).into());
    if let Some(tab) = state.tab_of(session) {
        tab.dialog = Some(Dialog { id, session: session.into(), kind, message, answer });
    }
    state.changes += 1;
}

fn apply_page(client: &Client, session: &str, event: &str, params: &Value) {
    let frame = params["frameId"].as_str().unwrap_or(text(&params["frame"]["id"]));
    client.update(|state| match event {
        "frameStartedLoading" => set_load(state, session, Some(frame), Load::Requested),
        "frameNavigated" => {
            state.addresses.insert(frame.into(), text(&params["frame"]["url"]).into());
            // The old document's requests end with no event.
            state.requests.retain(|id, request| {
                request.frame != frame || params["frame"]["loaderId"] == **id
            });
            set_load(state, session, Some(frame), Load::Parsing);
        }
        "navigatedWithinDocument" => {
            state.addresses.insert(frame.into(), text(&params["url"]).into());
            state.changes += 1;
        }
        "domContentEventFired"
            if state.tab_of(session).is_some_and(|tab| tab.load == Load::Parsing) =>
        {
            set_load(state, session, None, Load::Parsed)
        }
        "frameStoppedLoading" => set_load(state, session, Some(frame), Load::Complete),
        "frameDetached" => {
            state.requests.retain(|_, request| request.frame != frame);
            if params["reason"] == "remove" {
                state.addresses.remove(frame);
            }
        }
        "javascriptDialogOpening" => {
            let kind = match text(&params["type"]) {
                "alert" => DialogKind::Alert,
                "prompt" => DialogKind::Prompt,
                "beforeunload" => DialogKind::BeforeUnload,
                _ => DialogKind::Confirm,
            };
            open_dialog(state, session, kind, params);
        }
        "fileChooserOpened" => {
            let input = params["backendNodeId"].clone();
            let takes_several = params["mode"] == "selectMultiple";
            open_dialog(state, session, DialogKind::Files { input, takes_several }, params);
        }
        "javascriptDialogClosed" => {
            listener::report_answer(state, client.pid, session, params["result"] == true);
            if let Some(tab) = state.tab_of(session) {
                tab.dialog = None;
            }
            state.changes += 1;
        }
        _ => {}
    });
    // A login is followed by another page, or another view of the same one.
    if matches!(event, "frameStoppedLoading" | "navigatedWithinDocument")
        && client.state().filter.is_some()
    {
        client.save_logins();
    }
}

fn apply_runtime(client: &Client, session: &str, event: &str, params: &Value) {
    match event {
        "executionContextCreated" if params["context"]["name"] == script::WORLD => {
            client.update(|state| add_document(client, state, session, &params["context"]))
        }
        "executionContextDestroyed" | "executionContextsCleared" => client.update(|state| {
            let context = params["executionContextId"].as_i64();
            forget_documents(state, |document| {
                document.session == session && context.is_none_or(|id| id == document.context)
            });
        }),
        "bindingCalled" if params["name"] == script::BINDING => {
            client.update(|state| apply_script_message(state, client.pid, session, params))
        }
        "exceptionThrown" => lock(&client.problems)
            .add(&format!("Uncaught {}", describe_exception(&params["exceptionDetails"]))),
        "consoleAPICalled" if params["type"] == "error" => {
            lock(&client.problems).add(&describe_console_error(params))
        }
        _ => {}
    }
}

/// Adds the document in which `context`, a world of ours, has been made.
fn add_document(client: &Client, state: &mut State, session: &str, context: &Value) {
    let document = Document {
        number: state.next_number(),
        session: session.into(),
        context: context["id"].as_i64().unwrap_or_default(),
        owner: None,
        corner: Point::default(),
    };
    if state.listener.is_some() {
        script::send(client, &document, "listen");
    }
    state.documents.insert(text(&context["auxData"]["frameId"]).into(), document);
}

/// Applies a message from the page's script, which tells of the user's input or of a change in the page.
fn apply_script_message(state: &mut State, pid: u32, session: &str, params: &Value) {
    let message: Value = serde_json::from_str(text(&params["payload"])).unwrap_or_default();
    let is_sender = |(_, document): &(&String, &Document)| {
        document.session == session && params["executionContextId"] == document.context
    };
    let Some((frame, document)) = state.documents.iter().find(is_sender) else { return };
    if message["input"].is_object() {
        let document = document.clone();
        return listener::report(state, pid, &document, &message["input"]);
    }
    if let Some(tab) = state.tabs.iter_mut().find(|tab| tab.target == *frame) {
        let page = &message["page"];
        let [width, height] =
            ["width", "height"].map(|side| page[side].as_i64().unwrap_or_default() as i32);
        tab.title = text(&page["title"]).into();
        if width > 0 && height > 0 {
            tab.viewport = Rect { x: 0, y: 0, width, height };
        }
    }
    state.changes += 1;
}

fn apply_network(client: &Client, session: &str, event: &str, params: &Value) {
    let id = text(&params["requestId"]);
    let report = |request: Option<&Request>, what: &str| {
        // The browser asks for an icon by itself.
        if let Some(Request { method, address, .. }) =
            request.filter(|request| !request.address.ends_with("/favicon.ico"))
        {
            lock(&client.problems).add(&format!("{what}: {method} {address}"));
        }
    };
    match event {
        "requestWillBeSent" => client.update(|state| {
            let [method, address] =
                ["method", "url"].map(|key| text(&params["request"][key]).into());
            let awaited_since =
                AWAITED_REQUESTS.contains(&text(&params["type"])).then(Instant::now);
            state.requests.insert(
                id.into(),
                Request {
                    session: session.into(),
                    frame: text(&params["frameId"]).into(),
                    method,
                    address,
                    awaited_since,
                    is_overdue: false,
                },
            );
        }),
        "responseReceived" => {
            let (state, status) = (&mut *client.state(), &params["response"]["status"]);
            let request = state.requests.get(id);
            report(request.filter(|_| status.as_u64() >= Some(400)), &format!("HTTP {status}"));
            let is_data = params["type"] == "XHR" || params["type"] == "Fetch";
            if let Some(request) = request.filter(|request| {
                is_data && !request.is_overdue && request.awaited_since > state.input.last_at
            }) {
                state.input.answered.get_or_insert_with(|| {
                    format!("{}, answered with {status}", request.summary())
                });
            }
        }
        "loadingFinished" | "loadingFailed" => {
            let request = client.update(|state| state.requests.remove(id));
            // An answer may have set a login's cookie.
            if request.as_ref().is_some_and(|request| request.method != "GET") {
                client.save_logins();
            }
            if event == "loadingFailed" && params["canceled"] != true {
                report(request.as_ref(), text(&params["errorText"]));
            }
        }
        _ => {}
    }
}
