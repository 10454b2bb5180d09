//! Finds the user's desktop, and tells whether it can be operated.

#[cfg(target_os = "linux")]
mod screen_lock;
#[cfg(target_os = "linux")]
mod session;

use deskhand_toolbox::tr;
#[cfg(target_os = "linux")]
use screen_lock::is_locked;
#[cfg(target_os = "linux")]
pub(crate) use session::join_session;

/// Fails, with the reason for the user, if nobody is logged in or the screen is locked.
pub(crate) async fn check_available() -> Result<(), String> {
    #[cfg(target_os = "linux")]
    if !session::has_display() {
        return Err(tr!(
            "Nobody is logged in to a desktop. Stay logged in, or add the schedule with `-- --offscreen`."
        ));
    }
    match is_locked().await {
        true => Err(tr!("The screen is locked. Keep it unlocked while the schedule is to run.")),
        false => Ok(()),
    }
}

#[cfg(windows)]
async fn is_locked() -> bool {
    deskhand_platform::check_unlocked().is_err()
}

#[cfg(target_os = "macos")]
async fn is_locked() -> bool {
    let mut command = tokio::process::Command::new("/usr/sbin/ioreg");
    let registry = crate::command::output(command.args(["-n", "Root", "-d", "1"]), b"").await;
    String::from_utf8_lossy(&registry.unwrap_or_default())
        .contains("\"CGSSessionScreenIsLocked\"=Yes")
}
