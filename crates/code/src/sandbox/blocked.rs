//! Guesses from a command's output whether the sandbox blocked it. The kernel reports a denial only to the command.

const DENIED: [&str; 5] =
    ["permission denied", "eacces", "no new privileges", "权限不够", "权限被拒绝"];
const READ_ONLY: [&str; 6] = [
    "read-only file system",
    "erofs",
    "device or resource busy",
    "只读文件系统",
    "设备或资源忙",
    "gpg failed to sign",
];
const NO_NETWORK: [&str; 17] = [
    "network is unreachable",
    "enetunreach",
    "could not resolve host",
    "couldn't resolve host",
    "unable to resolve host",
    "temporary failure in name resolution",
    "temporary failure resolving",
    "name or service not known",
    "eai_again",
    "getaddrinfo enotfound",
    "dns error",
    "dial tcp: lookup",
    "unknownhostexception",
    "no matching distribution found",
    "网络不可达",
    "域名解析",
    "无法解析主机",
];
const NO_SERVICE: [&str; 7] = [
    "open display",
    "connect to display",
    "no display name",
    "missing x server",
    "connect to bus",
    "autolaunch d-bus",
    "connect to the docker daemon",
];
const NO_SERVER: [&str; 5] = [
    "connection refused",
    "econnrefused",
    "couldn't connect to server",
    "could not connect to server",
    "拒绝连接",
];

/// What the sandbox seems to have kept from a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Blockage {
    /// A write, by a command that is not isolated.
    Write,
    /// A file, by an isolated command.
    File,
    /// The network, the display or another service.
    Connection,
}

fn shows(output: &str, signs: &[&[&str]]) -> bool {
    output.lines().map(str::to_lowercase).any(|line| {
        signs.iter().copied().flatten().any(|sign| line.contains(sign))
            && !line.contains("publickey")
    })
}

impl Blockage {
    pub(super) fn of_approved(output: &str) -> Option<Self> {
        shows(output, &[&DENIED]).then_some(Self::Write)
    }

    /// While the sandbox `has_jobs`, a server that does not answer is more likely one of those, which is not ready.
    pub(super) fn of_isolated(output: &str, has_jobs: bool) -> Option<Self> {
        if shows(output, &[&NO_NETWORK, &NO_SERVICE, if has_jobs { &[] } else { &NO_SERVER }]) {
            return Some(Self::Connection);
        }
        shows(output, &[&DENIED, &READ_ONLY]).then_some(Self::File)
    }

    /// A note for the model, to follow the command's output.
    pub(crate) fn explanation(self) -> &'static str {
        match self {
            Self::Write => {
                "[If it was refused a write: commands may write only in the workspace (unless that holds the home folder), temporary folders and build caches. \
                The user can add a folder to [safety] allow_paths, or set sandbox = false.]"
            }
            Self::File => {
                "[If it was refused a file: the sandbox allows the workspace, temporary folders and build caches, but no secrets, \
                Git hooks or Git settings. `unsandboxed` asks the user, who can also add a folder to [safety] allow_paths.]"
            }
            Self::Connection => {
                "[The sandbox has no network or display, and its localhost is its own. `unsandboxed` asks the user.]"
            }
        }
    }
}
