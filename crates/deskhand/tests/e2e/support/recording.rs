//! A user at the mouse and keyboard, played by xdotool, while `script record` or the window watches.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::{Client, DESKHAND, Ran, Stage, eventually, script_file};

pub struct Recording<'a> {
    stage: &'a Stage,
    name: &'a str,
    /// The command that records, unless the window does.
    recorder: Option<Child>,
    /// Finds elements for the user, and moves the pointer to them.
    finder: &'a mut Client,
}

impl<'a> Recording<'a> {
    pub fn start(stage: &'a Stage, finder: &'a mut Client, name: &'a str) -> Self {
        Self::start_with(stage, finder, name, &[])
    }

    pub fn start_with(
        stage: &'a Stage,
        finder: &'a mut Client,
        name: &'a str,
        flags: &[&str],
    ) -> Self {
        let mut command = stage.on_desktop(DESKHAND);
        // The finder reads a browser that the recorder starts through its tree.
        command
            .args(["script", "record", name])
            .args(flags)
            .env("DESKHAND_LOG", "debug")
            .env("ACCESSIBILITY_ENABLED", "1");
        let mut recorder = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let said = BufReader::new(recorder.stderr.as_mut().unwrap()).lines().next();
        let advice =
            if flags.is_empty() { " Start its app now, and the script will too." } else { "" };
        assert_eq!(
            said.unwrap().unwrap(),
            format!("Recording. Do the task, then press ctrl+shift+q.{advice}")
        );
        Self { stage, name, recorder: Some(recorder), finder }
    }

    /// Joins a recording that the window has started. That must run with `DESKHAND_LOG=debug`.
    pub fn in_window(stage: &'a Stage, finder: &'a mut Client, name: &'a str) -> Self {
        Self { stage, name, recorder: None, finder }
    }

    /// A person takes longer over each move than the recorder over a reading, even on a busy machine.
    fn xdotool(&mut self, words: &[&str]) -> &mut Self {
        let readings = || self.stage.log().matches(" read app=").count();
        let so_far = readings();
        assert!(eventually(|| readings() >= so_far + 3), "the recorder reads nothing");
        Ran::of(self.stage.on_desktop("xdotool").args(words)).exits(0);
        self
    }

    pub fn point(&mut self, target: &str) -> &mut Self {
        self.finder.act(&[&format!("hover {target}")]);
        self
    }

    pub fn click(&mut self, target: &str) -> &mut Self {
        self.point(target).xdotool(&["click", "1"])
    }

    pub fn click_holding(&mut self, key: &str, target: &str) -> &mut Self {
        self.point(target).xdotool(&["keydown", key, "click", "1", "keyup", key])
    }

    /// Clicks at this many pixels to the left of the target's middle.
    pub fn click_before(&mut self, target: &str, pixels: u16) -> &mut Self {
        self.point(target).xdotool(&["mousemove_relative", "--", &format!("-{pixels}"), "0"]);
        self.xdotool(&["click", "1"])
    }

    pub fn double_click(&mut self, target: &str) -> &mut Self {
        self.point(target).xdotool(&["click", "--repeat", "2", "--delay", "80", "1"])
    }

    pub fn scroll_up(&mut self, target: &str, notches: u8) -> &mut Self {
        self.point(target).xdotool(&[
            "click",
            "--repeat",
            &notches.to_string(),
            "--delay",
            "80",
            "4",
        ])
    }

    pub fn write(&mut self, text: &str) -> &mut Self {
        self.xdotool(&["type", "--delay", "40", "--", text])
    }

    pub fn press(&mut self, key: &str) -> &mut Self {
        self.xdotool(&["key", key])
    }

    /// Waits for what these steps expect.
    pub fn see(&mut self, steps: &[&str]) -> &mut Self {
        self.finder.act(steps);
        self
    }

    /// Presses the stop key, and returns the script. That stops the finder too, so it is replaced.
    pub fn stop(mut self) -> String {
        self.press("ctrl+shift+q");
        if let Some(recorder) = self.recorder {
            Ran::from(recorder.wait_with_output().unwrap()).exits(0);
        }
        *self.finder = self.stage.client();
        self.stage.await_file(&script_file(self.name), |text| !text.is_empty())
    }
}
