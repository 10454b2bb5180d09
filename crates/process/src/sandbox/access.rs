//! Limits which files a command may read and write, with Landlock.

use std::ffi::CStr;
use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError, path_beneath_rules,
};
use rustix::fs::{Mode, OFlags};
use tokio::process::Command;

/// The devices of an isolated command. `/dev/pts` is here for the terminal that it may have been given.
const DEVICES: [&str; 8] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
];

fn writing() -> BitFlags<AccessFs> {
    AccessFs::from_write(ABI::V3)
}

/// What an isolated command is denied by default. It may list any folder, as tools do on their way up to a project's root.
fn everything() -> BitFlags<AccessFs> {
    writing() | AccessFs::ReadFile | AccessFs::ResolveUnix
}

fn ruleset(denied: BitFlags<AccessFs>) -> Result<RulesetCreated, RulesetError> {
    // Landlock's ABI 1 forbids every move between folders, which breaks builds, so ABI 2 is required.
    let needed = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V2))?;
    needed.set_compatibility(CompatLevel::BestEffort).handle_access(denied)?.create()
}

/// Whether this system can confine where a command writes.
pub fn is_available() -> bool {
    ruleset(writing()).is_ok()
}

/// Lets `command` and its descendants write only in `places`. Does nothing if Landlock is not available.
#[expect(unsafe_code, reason = "the child must confine itself, between fork and exec")]
pub fn confine(command: &mut Command, places: &[PathBuf]) -> io::Result<()> {
    let Ok(ruleset) = ruleset(writing()) else { return Ok(()) };
    let rules = ruleset.add_rules(path_beneath_rules(places, writing()));
    let mut access = Access(Some(rules.map_err(io::Error::other)?));
    // SAFETY: `enforce` only makes system calls. It takes no lock, and allocates nothing.
    unsafe { command.pre_exec(move || access.enforce()) };
    Ok(())
}

/// Rules that are ready to be enforced once.
pub(super) struct Access(Option<RulesetCreated>);

impl Access {
    /// Allows nothing but the harmless devices, reading in `readable`, and anything in `writable`.
    pub(super) fn only(readable: &[&Path], writable: &[&Path]) -> io::Result<Self> {
        // A rule follows links, and an earlier command may have put one at any path that it could write.
        let readable =
            readable.iter().filter(|path| !writable.iter().any(|place| path.starts_with(place)));
        let rules = || {
            ruleset(everything())?
                .add_rules(path_beneath_rules(readable, AccessFs::ReadFile))?
                .add_rules(path_beneath_rules(writable, everything()))?
                .add_rules(path_beneath_rules(DEVICES, everything()))
        };
        Ok(Self(Some(rules().map_err(io::Error::other)?)))
    }

    /// Allows anything in a file system that was mounted after the rules were made.
    pub(super) fn allow_mount(&mut self, folder: &CStr) -> io::Result<()> {
        let folder = rustix::fs::open(folder, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let rule = PathBeneath::new(folder, everything());
        self.0 = self.0.take().and_then(|rules| rules.add_rule(rule).ok());
        Ok(())
    }

    pub(super) fn enforce(&mut self) -> io::Result<()> {
        match self.0.take().map(RulesetCreated::restrict_self) {
            Some(Ok(_)) => Ok(()),
            _ => Err(io::ErrorKind::PermissionDenied.into()),
        }
    }
}
