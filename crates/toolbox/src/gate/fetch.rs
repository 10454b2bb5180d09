//! Judges a request to a web address.

use url::Url;

use super::Rules;
use crate::ToolError;
use crate::effect::Fetch;

fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_end_matches('.')
}

/// What one approval covers. Two ports of a host may be quite different services.
pub(super) fn site_of(url: &Url) -> String {
    url.port().map_or_else(|| host_of(url).into(), |port| format!("{}:{port}", host_of(url)))
}

impl Rules {
    pub(super) fn check_fetch(&self, fetch: &Fetch) -> Result<(), ToolError> {
        let host = [host_of(&fetch.url).to_owned()];
        self.limits.iter().try_for_each(|limits| limits.hosts.check("hosts", &host))
    }

    /// The site that the user has to approve, if any.
    pub(super) fn site_to_approve(&self, fetch: &Fetch) -> Option<String> {
        let site = site_of(&fetch.url);
        let is_allowed = fetch.redirected_from.as_ref().is_some_and(|from| site_of(from) == site)
            || [host_of(&fetch.url), &site].iter().any(|name| self.allow_hosts.matches(name));
        (!is_allowed).then_some(site)
    }
}
