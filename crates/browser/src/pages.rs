//! Opens pages, and runs JavaScript in them.

use std::time::Duration;

use async_trait::async_trait;
use deskhand_platform::{AddressFilter, Browser, Error, Handle, PendingJpeg, Result, Window};
use deskhand_toolbox::lock;
use serde_json::json;
use tokio::time::Instant;
use url::{Host, Url};

use crate::Web;
use crate::client::{ANSWER_LIMIT, Client};
use crate::element::split_handle;
use crate::instance::Instance;
use crate::problems::{describe_exception, describe_value};
use crate::state::{Load, State};

/// How long a server is given to send a page.
const PAGE_LIMIT: Duration = Duration::from_secs(45);
/// How long a page is then given to load its pictures and frames, before it is read anyway.
const LOAD_LIMIT: Duration = Duration::from_secs(5);

/// Writes a value as JSON, and an element as its markup.
const SERIALIZE: &str = "function () { return JSON.stringify(this, (_, value) => value instanceof Element ? value.outerHTML : value instanceof NodeList || value instanceof Set || value instanceof Map ? [...value] : value) }";

/// Notes that the front tab is about to be acted on, and returns its session.
fn begin_in_front(client: &Client) -> Result<String> {
    client.update(|state| {
        state.begin_input(true);
        state.front().map(|tab| tab.session.clone())
    })
}

#[async_trait]
impl Browser for Web {
    fn process(&self) -> Option<u32> {
        self.client().ok().map(|client| client.pid)
    }

    async fn open(&self, address: &Url, filter: AddressFilter) -> Result<Window> {
        // A browser with no tab is closing, or stays only because it has no window to close.
        if !self.client().is_ok_and(|client| client.state().front().is_ok()) {
            drop(lock(&self.0.instance).take());
            let instance = Instance::start(&self.0.options, self.0.problems.clone()).await?;
            *lock(&self.0.instance) = Some(instance);
        }
        let (client, deadline) = (self.client()?, Instant::now() + PAGE_LIMIT);
        client.state().filter = Some(filter);
        let session = begin_in_front(&client)?;
        let was_paused = client.state().is_paused(&session);
        // A development server's files change all the time, whatever its headers say.
        let is_local = match address.host() {
            Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            Some(Host::Ipv4(ip)) => ip.is_loopback(),
            Some(Host::Ipv6(ip)) => ip.is_loopback(),
            None => false,
        };
        client.connection.send(
            &session,
            "Network.setCacheDisabled",
            json!({"cacheDisabled": is_local}),
        );
        let is_asking = |state: &State| !was_paused && state.is_paused(&session);
        match client.call_by(deadline, &session, "Page.navigate", json!({"url": address})).await {
            Err(_) if is_asking(&client.state()) => {}
            Err(Error::Unresponsive) => {
                client.connection.send(&session, "Page.stopLoading", json!({}));
                return Err(Error::Failed(format!(
                    "{address} did not answer in {} s",
                    PAGE_LIMIT.as_secs()
                )));
            }
            Err(error) => return Err(error),
            Ok(reply) if reply["isDownload"] == true => {}
            Ok(ref reply)
                if let Some(error) = reply["errorText"]
                    .as_str()
                    .filter(|error| !error.contains("HTTP_RESPONSE_CODE")) =>
            {
                let refusal =
                    client.update(|state| state.notices.pop_if(|_| error.contains("ABORTED")));
                return Err(refusal.map_or_else(
                    || Error::Failed(format!("{address} did not load: {error}")),
                    |notice| Error::Refused(notice.name),
                ));
            }
            // Only the part after the # differs, so the old page would stay as it was left.
            Ok(reply) if reply["loaderId"].is_null() => {
                client.call(&session, "Page.reload", json!({})).await?;
            }
            Ok(_) => {}
        }
        let has_reached = |loads: &'static [Load]| {
            move |state: &State| {
                is_asking(state) || state.front().is_ok_and(|tab| loads.contains(&tab.load))
            }
        };
        client.until(deadline, has_reached(&[Load::Parsed, Load::Complete, Load::Crashed])).await;
        client
            .until(Instant::now() + LOAD_LIMIT, has_reached(&[Load::Complete, Load::Crashed]))
            .await;
        let state = client.state();
        match state.front()? {
            tab if tab.load == Load::Crashed => {
                Err(Error::Failed(format!("the page at {address} crashed")))
            }
            tab => Ok(tab.window(&state, client.pid)),
        }
    }

    async fn evaluate(&self, source: &str) -> Result<String> {
        let client = self.client()?;
        let session = begin_in_front(&client)?;
        let timeout = ANSWER_LIMIT.as_millis() as u64;
        let evaluation = json!({"expression": source, "replMode": true, "awaitPromise": true, "timeout": timeout});
        let mut reply = client.call(&session, "Runtime.evaluate", evaluation).await?;
        if reply["result"]["subtype"] == "promise" {
            reply = client
                .call(
                    &session,
                    "Runtime.awaitPromise",
                    json!({"promiseObjectId": reply["result"]["objectId"]}),
                )
                .await?;
        }
        if let Some(details) = reply.get("exceptionDetails") {
            return Err(Error::Failed(format!("the script threw {}", describe_exception(details))));
        }
        let result = &reply["result"];
        if result["objectId"].is_string() {
            let call = json!({"objectId": result["objectId"], "functionDeclaration": SERIALIZE});
            let json = client.call(&session, "Runtime.callFunctionOn", call).await?;
            return Ok(json["result"]["value"]
                .as_str()
                .map_or_else(|| describe_value(result), String::from));
        }
        Ok(result.get("value").map_or_else(|| describe_value(result), ToString::to_string))
    }

    fn preview(&self) -> Result<PendingJpeg> {
        let picture = self
            .request_picture(json!({"format": "jpeg", "quality": 60, "optimizeForSpeed": true}))?;
        Ok(Box::new(|| picture().ok()))
    }

    fn address_of(&self, element: &Handle) -> Option<Url> {
        let client = self.client().ok()?;
        let state = client.state();
        let (frame, _) = state.document(split_handle(element).ok()?.0).ok()?;
        state.addresses.get(frame)?.parse().ok()
    }

    fn request_since_input(&self) -> Option<String> {
        self.client().ok()?.state().input.answered.clone()
    }

    fn problems_since(&self, known: usize) -> (Vec<String>, usize) {
        lock(&self.0.problems).since(known)
    }
}
