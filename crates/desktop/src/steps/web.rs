//! `open web URL` and `eval`, the steps that only Deskhand's own browser has.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use deskhand_platform::{AddressFilter, WEB_APP};
use deskhand_step::{join_words, quote, split_words};
use deskhand_toolbox::{Code, Delivery, Rules, ToolError, Workspace, abridge, effect};
use url::{Host, Url};

use super::StepRunner;
use crate::apps::App;
use crate::attempt::StepNote;
use crate::error::{Result, fail};

/// The command that stands for `eval` in questions and in the user's rules.
const EVAL_COMMAND: &str = "web-eval";
const MAX_RESULT_CHARS: usize = 20_000;

/// The address in the value of an `open` step, if that is for Deskhand's own browser.
pub(super) fn address_in(value: &str) -> Option<String> {
    // A script quotes each word. An address with no quotes may hold spaces.
    let words = split_words(value).filter(|words| value.contains(['\'', '"']) && words.len() == 2);
    let line = words.map_or_else(|| value.trim().into(), |words| words.join(" "));
    let (app, address) = line.split_once(' ').unwrap_or((&line, "about:blank"));
    // "web browser" is an everyday name for the user's own.
    (app.eq_ignore_ascii_case(WEB_APP) && !address.eq_ignore_ascii_case("browser"))
        .then(|| address.trim().into())
}

/// Completes an address that has no scheme, as a browser's address bar does.
fn parse_address(text: &str) -> Option<Url> {
    if text.contains("://") || text == "about:blank" {
        let has_known_scheme =
            |url: &Url| matches!(url.scheme(), "http" | "https" | "file" | "about");
        return Url::parse(text).ok().filter(has_known_scheme);
    }
    let mut url = Url::parse(&format!("http://{text}")).ok()?;
    if matches!(url.host()?, Host::Domain(name) if name.contains('.')) && url.port().is_none() {
        url.set_scheme("https").ok()?;
    }
    Some(url)
}

/// The file that `url` names, if it names one. A browser also reads a local file from an address with a host.
fn file_of(url: &Url, workspace: &Workspace) -> Result<Option<PathBuf>, ToolError> {
    let on_other_host = || {
        ToolError::new(
            Code::InvalidArgs,
            format!("{url} names a host. Write a file's address as file:///PATH."),
        )
    };
    match url.scheme() {
        "file" if url.has_host() => Err(on_other_host()),
        "file" => workspace
            .resolve(&url.to_file_path().map_err(|()| on_other_host())?.to_string_lossy())
            .map(Some),
        _ => Ok(None),
    }
}

/// Whether `path` is beside the page `opened`, or in the folder that a browser saves with such a page.
fn belongs_to(path: &Path, opened: &Path) -> bool {
    let saved_with = opened
        .with_file_name(format!("{}_files", opened.file_stem().unwrap_or_default().display()));
    path.parent() == opened.parent() || path.starts_with(saved_with)
}

/// Allows the hosts that `rules` allow, and the files that are in the workspace or belong to the one that was `opened`.
fn filter(rules: Arc<Rules>, opened: Option<PathBuf>) -> AddressFilter {
    let check = move |url: &Url| match file_of(url, rules.workspace())? {
        Some(path)
            if rules.workspace().contains(&path)
                || opened.as_ref().is_some_and(|opened| belongs_to(&path, opened)) =>
        {
            rules.check_path(&path)
        }
        Some(path) => Err(ToolError::new(
            Code::PolicyDenied,
            format!("{} is outside the workspace", path.display()),
        )),
        None => url.host_str().map_or(Ok(()), |host| rules.check_hosts(&format!("http://{host}/"))),
    };
    Arc::new(move |url| {
        check(url).map_err(|error| {
            error.message.lines().next().unwrap_or_default().trim_end_matches('.').into()
        })
    })
}

/// What a secret's `sites` must list for a page at `address`: its host, or `http://` and that if anyone on the way could read it.
pub(super) fn site_of(address: Option<Url>) -> String {
    let Some((address, host)) =
        address.as_ref().and_then(|address| Some((address, address.host()?)))
    else {
        return "this page".into();
    };
    let is_local = matches!(host, Host::Domain("localhost"))
        || matches!(host, Host::Ipv4(ip) if ip.is_loopback());
    if address.scheme() == "https" || is_local {
        host.to_string()
    } else {
        format!("{}://{host}", address.scheme())
    }
}

impl StepRunner<'_, '_> {
    pub(super) async fn open_page(&mut self, address: &str) -> Result<StepNote> {
        let (call, web) = (self.app.call, self.app.session.desktops.web.clone());
        let Some((browser, web)) = web.and_then(|web| Some((web.browser.clone()?, web))) else {
            return fail(Code::PlatformNotSupported, "This command has no browser of its own.");
        };
        let file = call.workspace().resolve(address).ok().filter(|path| path.is_file());
        let Some(url) =
            file.and_then(|file| Url::from_file_path(file).ok()).or_else(|| parse_address(address))
        else {
            return fail(
                Code::InvalidArgs,
                format!("{} is no http or https address, and no file.", quote(address)),
            );
        };
        self.app.use_desktop(web);
        let _permit = self.gate().permit_in(vec![WEB_APP.into()]).await?;
        let file = match file_of(&url, call.workspace())? {
            Some(path) => Some(call.permit(effect::Read { path }).await?.path.clone()),
            None => None,
        };
        let filter = filter(call.toolbox().rules().clone(), file);
        filter(&url).or_else(|why| fail(Code::PolicyDenied, format!("{why}.")))?;
        self.app.session.toasts.begin_input();
        self.attempt.delivery = Delivery::DeliveredUnverified;
        let tab = browser.open(&url, filter).await?;
        self.app.enter(App::of(&tab)).await?;
        self.app.read_settled().await.map(|()| None)
    }

    pub(super) async fn evaluate(&mut self, source: &str) -> Result<StepNote> {
        self.app.prepare().await?;
        let Some(browser) = self.app.desktop.browser.clone() else {
            return fail(
                Code::ActionNotSupported,
                "`eval` is for a page that was opened as `web URL`.",
            );
        };
        let _permit = self.gate().permit(None).await?;
        let command = join_words(&[EVAL_COMMAND, source]);
        self.app
            .call
            .permit(effect::Run {
                command,
                confinement: effect::Confinement::Usual,
                is_background: false,
            })
            .await?;
        self.verifier().capture_before_input();
        self.attempt.delivery = Delivery::DeliveredUnverified;
        let result = browser.evaluate(source).await;
        self.app.read_settled().await?;
        Ok(Some(format!("it returned {}", abridge(&result?, MAX_RESULT_CHARS))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_without_encryption_must_be_listed_as_such() {
        let sites = ["https://a.test:8443/x", "http://a.test", "http://127.0.0.1:8", "about:blank"]
            .map(|address| site_of(address.parse().ok()));
        assert_eq!(sites, ["a.test", "http://a.test", "127.0.0.1", "this page"]);
    }

    #[test]
    fn an_address_is_completed_and_only_pages_are_opened() {
        let opened = |value| Some(parse_address(&address_in(value)?)?.to_string());
        assert_eq!(opened("web example.com/a b").unwrap(), "https://example.com/a%20b");
        assert_eq!(
            opened("'Web' 'localhost:3000/?q=a b'").unwrap(),
            "http://localhost:3000/?q=a%20b"
        );
        assert_eq!(opened("web 10.0.0.8").unwrap(), "http://10.0.0.8/");
        assert_eq!(opened("web").unwrap(), "about:blank");
        for value in ["web browser", "website", "web chrome://settings", "web javascript:alert(1)"]
        {
            assert_eq!(opened(value), None, "{value}");
        }
    }
}
