//! Calls the script that reads pages, which is in `page/`.

use std::sync::LazyLock;

use deskhand_platform::{Error, Result};
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::client::{ANSWER_LIMIT, Client};
use crate::problems::describe_exception;
use crate::state::Document;
use crate::text;

/// The name of the world that the script runs in, apart from the page's own scripts.
pub(crate) const WORLD: &str = "deskhand";
/// The function by which the script sends us a message.
pub(crate) const BINDING: &str = "tellDeskhand";

const MODULES: [&str; 21] = [
    include_str!("page/dom.js"),
    include_str!("page/names.js"),
    include_str!("page/editor.js"),
    include_str!("page/fields.js"),
    include_str!("page/roles.js"),
    include_str!("page/drawings.js"),
    include_str!("page/watch.js"),
    include_str!("page/identity.js"),
    include_str!("page/boxes.js"),
    include_str!("page/items.js"),
    include_str!("page/controls.js"),
    include_str!("page/containers.js"),
    include_str!("page/rows.js"),
    include_str!("page/read.js"),
    include_str!("page/cells.js"),
    include_str!("page/tables.js"),
    include_str!("page/scrolling.js"),
    include_str!("page/selection.js"),
    include_str!("page/requests.js"),
    include_str!("page/listen.js"),
    include_str!("page/main.js"),
];

/// The modules as one script. They share a scope, so no two may define the same name.
pub(crate) fn source() -> &'static str {
    static SOURCE: LazyLock<String> = LazyLock::new(|| {
        let linking = Regex::new(r"(?m)^import [^;]*;|^export ").expect("a valid pattern");
        format!(
            "if (!globalThis.callDeskhand) (() => {{\n{}\n}})();",
            linking.replace_all(&MODULES.concat(), "")
        )
    });
    &SOURCE
}

fn evaluation(document: &Document, expression: &str) -> Value {
    json!({"expression": expression, "contextId": document.context, "awaitPromise": true})
}

fn invocation(function: &str, arguments: &Value) -> String {
    format!("globalThis.callDeskhand?.({function:?}, {arguments})")
}

/// Calls a function of the script that takes nothing, and does not wait for it.
pub(crate) fn send(client: &Client, document: &Document, function: &str) {
    client.connection.send(
        &document.session,
        "Runtime.evaluate",
        evaluation(document, &invocation(function, &json!([]))),
    );
}

impl Client {
    /// The document in `frame`. A frame that has loaded none has no world of ours until it is asked for.
    pub(crate) async fn document_in(&self, session: &str, frame: &str) -> Result<Document> {
        let known = || self.state().documents.get(frame).cloned();
        if known().is_none() {
            self.call(
                session,
                "Page.createIsolatedWorld",
                json!({"frameId": frame, "worldName": WORLD}),
            )
            .await?;
        }
        known().ok_or(Error::Gone)
    }

    /// Calls a function of `page/main.js` in `document`.
    pub(crate) async fn run<T: DeserializeOwned>(
        &self,
        document: &Document,
        function: &str,
        arguments: Value,
    ) -> Result<T> {
        self.run_by(Instant::now() + ANSWER_LIMIT, document, function, arguments).await
    }

    pub(crate) async fn run_by<T: DeserializeOwned>(
        &self,
        deadline: Instant,
        document: &Document,
        function: &str,
        arguments: Value,
    ) -> Result<T> {
        let (start, expression) = (Instant::now(), invocation(function, &arguments));
        let mut result = self.evaluate_in(deadline, document, &expression).await?;
        if result["type"] == "undefined" {
            result = self
                .evaluate_in(deadline, document, &format!("{}\n{expression}", source()))
                .await?;
        }
        tracing::debug!(function, elapsed = ?start.elapsed(), "script");
        serde_json::from_str(text(&result["value"]))
            .map_err(|error| Error::Failed(format!("the page could not be read: {error}")))
    }

    /// The protocol's id for the element `key` of `document`.
    pub(crate) async fn object_of(&self, document: &Document, key: &str) -> Result<Value> {
        let expression = format!("elementOf({})", json!(key));
        Ok(self.evaluate_in(Instant::now() + ANSWER_LIMIT, document, &expression).await?["objectId"].take())
    }

    async fn evaluate_in(
        &self,
        deadline: Instant,
        document: &Document,
        expression: &str,
    ) -> Result<Value> {
        let mut reply = self
            .call_by(
                deadline,
                &document.session,
                "Runtime.evaluate",
                evaluation(document, expression),
            )
            .await?;
        let Some(thrown) = reply.get("exceptionDetails").map(describe_exception) else {
            return Ok(reply["result"].take());
        };
        Err(match thrown.lines().next().and_then(|line| line.strip_prefix("Error: ")) {
            Some("gone") => Error::Gone,
            Some(message) if let Some(why) = message.strip_prefix("refused: ") => {
                Error::Refused(why.into())
            }
            _ => Error::Failed(format!("the page could not be read: {thrown}")),
        })
    }
}
