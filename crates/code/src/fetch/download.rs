//! Gets the bytes at an address. Each redirect is a new effect for the gate to judge.

use std::time::Duration;

use deskhand_net::{body_up_to, http_client, is_local, root_cause, web_address};
use deskhand_toolbox::{Call, Code, Permit, ToolError, effect};
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Response, StatusCode};
use url::{Host, Url};

pub(super) const MAX_BODY_BYTES: usize = 5 << 20;
const MAX_REDIRECTS: usize = 10;
/// The limit for one request, with its body.
const TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Download {
    /// The address after any redirects.
    pub url: Url,
    pub status: StatusCode,
    pub content_type: String,
    pub body: Vec<u8>,
    /// Whether the body was longer than [`MAX_BODY_BYTES`].
    pub is_cut: bool,
}

pub(super) async fn get(mut url: Url, call: &Call<'_>) -> Result<Download, ToolError> {
    let mut redirected_from = None;
    for _ in 0..=MAX_REDIRECTS {
        let permit = call.permit(effect::Fetch { url, redirected_from }).await?;
        let failed = |error: reqwest::Error| match error.is_timeout() {
            true => {
                ToolError::new(Code::Timeout, format!("{} took too long to answer.", permit.url))
            }
            false if error.is_connect() && is_local(&permit.url) && call.rules().isolates() => {
                let why = format!(
                    "Nothing answers at {}. A job's server is on the sandbox's own localhost, which only a command such as curl reaches.",
                    permit.url
                );
                ToolError::new(Code::ActionFailed, why)
            }
            false => cannot_fetch(&permit.url, &root_cause(&error)),
        };
        let response = send(&permit).await.map_err(failed)?;
        let header = |name| {
            response
                .headers()
                .get(name)
                .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        let (status, content_type) = (response.status(), header(CONTENT_TYPE).unwrap_or_default());
        let Some(location) = header(LOCATION).filter(|_| status.is_redirection()) else {
            let mut body = body_up_to(response, MAX_BODY_BYTES).await.map_err(failed)?;
            let is_cut = body.len() > MAX_BODY_BYTES;
            body.truncate(MAX_BODY_BYTES);
            return Ok(Download { url: permit.url.clone(), status, content_type, body, is_cut });
        };
        url = redirected(&permit.url, &location).map_err(|why| cannot_fetch(&permit.url, why))?;
        redirected_from = Some(permit.url.clone());
    }
    Err(cannot_fetch(&url, "it redirects again and again"))
}

async fn send(permit: &Permit<effect::Fetch>) -> reqwest::Result<Response> {
    let request = http_client(&permit.url).timeout(TIMEOUT).build()?.get(permit.url.clone());
    request.header(ACCEPT, "text/markdown, text/html;q=0.9, */*;q=0.8").send().await
}

fn cannot_fetch(url: &Url, why: &str) -> ToolError {
    ToolError::new(Code::ActionFailed, format!("Cannot fetch {url}: {why}. Check the address."))
}

/// Where `from` redirects to. This holds also when every question is answered with yes.
fn redirected(from: &Url, location: &str) -> Result<Url, &'static str> {
    let to = from.join(location).ok().and_then(|to| web_address(to.as_str()));
    let to = to.ok_or("it redirects to something that is no web address")?;
    match is_nearby(&to) && !is_nearby(from) {
        true => Err("it redirects from the network to this machine"),
        false => Ok(to),
    }
}

/// Whether `url` names this machine, or a service that only its own link reaches.
fn is_nearby(url: &Url) -> bool {
    let is_near = |address: std::net::Ipv4Addr| {
        address.is_loopback() || address.is_link_local() || address.is_unspecified()
    };
    is_local(url)
        || match url.host() {
            Some(Host::Ipv4(address)) => is_near(address),
            Some(Host::Ipv6(address)) => {
                address.is_unicast_link_local() || address.to_ipv4().is_some_and(is_near)
            }
            Some(Host::Domain(name)) => {
                name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
            }
            None => false,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_stays_on_the_web_and_does_not_lead_from_outside_to_this_machine() {
        let follow = |from: &str, to| redirected(&from.parse().unwrap(), to).map(String::from);
        assert_eq!(follow("https://a.example/x/y", "../z").unwrap(), "https://a.example/z");
        assert!(follow("http://localhost:1", "http://127.0.0.1:2").is_ok());
        for to in [
            "file:///a",
            "//localhost.",
            "//0x7f.1",
            "//0.0.0.0",
            "//[::ffff:127.0.0.1]",
            "//[::1]",
        ] {
            assert!(follow("https://a.example", to).is_err(), "{to}");
        }
    }
}
