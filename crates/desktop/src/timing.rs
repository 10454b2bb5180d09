//! Every wait and deadline of the engine, in one value.

use std::time::Duration;

/// The engine's timeouts and intervals.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Timing {
    /// Between two checks of something that sends no event.
    pub poll: Duration,
    /// For a target to appear and become enabled.
    pub ready: Duration,
    /// For `expect` and `expect_gone`.
    pub expect: Duration,
    /// For a search that scrolls through a list.
    pub search: Duration,
    /// For an app that has shown no reaction to show one. Web pages publish changes in batches.
    pub reaction: Duration,
    /// For an app that keeps working, before it is read anyway.
    pub settle: Duration,
    /// Between two reads of an app that announces nothing, since not every change is announced.
    pub reread: Duration,
    /// A view older than this, as after a question or a pause, is not acted on.
    pub fresh: Duration,
    /// An app that is slow to read is read less often, as if a read took no longer than this.
    pub slow_read: Duration,
    /// For a window or page that is still loading.
    pub pending: Duration,
    /// For the window system to act on a request, and an element to come to rest.
    pub window: Duration,
    /// For an app to read its input.
    pub reading: Duration,
    /// For the apps in a list of windows to answer a ping.
    pub ping: Duration,
    /// For an app to show its first window.
    pub start: Duration,
    /// For a running app to open a window, after a launcher has handed over to it and ended.
    pub handover: Duration,
    /// For another Deskhand process to finish with the pointer and keyboard.
    pub turn: Duration,
    /// The user has let go of the pointer and keyboard once they have been idle for this long.
    pub user_quiet: Duration,
    /// For the user to let go of the pointer and keyboard.
    pub user: Duration,
    /// For an app to react to the pointer's arrival. Toolkits hold a move back until their next frame.
    pub hover: Duration,
    /// For a tooltip to show. Toolkits wait between a half and three quarters of a second.
    pub tooltip: Duration,
    /// Two clicks at one point within this time would be taken for a double click.
    pub double_click: Duration,
    /// Between the halves of a double click. Toolkits may take two in one millisecond for one.
    pub between_clicks: Duration,
    /// An animated scroll may pause for this long on a busy machine.
    pub scroll_pause: Duration,
    /// A drag, from the press to the drop.
    pub drag: Duration,
    /// A picture that has not changed for this long has settled.
    pub still: Duration,
    /// Between two captures that are compared.
    pub frame: Duration,
    /// For an input box that is read from pixels to show its text as selected.
    pub selecting: Duration,
    /// How long a target's highlight stays. Most steps are over sooner than the eye follows.
    pub highlight: Duration,
    /// How long the highlight stays where pixels are read, since it must be gone before the step goes on.
    pub flash: Duration,
    /// For an app to paint what a highlight covered.
    pub repaint: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        let (ms, seconds) = (Duration::from_millis, Duration::from_secs);
        Self {
            poll: ms(10),
            ready: seconds(3),
            expect: seconds(10),
            search: seconds(60),
            reaction: ms(700),
            settle: ms(1500),
            reread: ms(100),
            fresh: ms(50),
            slow_read: ms(150),
            pending: seconds(3),
            window: seconds(3),
            reading: seconds(5),
            ping: ms(500),
            start: seconds(45),
            handover: ms(1500),
            turn: seconds(60),
            user_quiet: ms(250),
            user: seconds(3),
            hover: ms(40),
            tooltip: ms(1200),
            double_click: ms(520),
            between_clicks: ms(20),
            scroll_pause: ms(250),
            drag: ms(240),
            still: ms(60),
            frame: ms(20),
            selecting: ms(300),
            highlight: ms(500),
            flash: ms(120),
            repaint: ms(50),
        }
    }
}

impl Timing {
    /// A browser tells when it has handled each input, is told how many clicks a press makes, and scrolls at once.
    pub(crate) fn for_browser() -> Self {
        let none = Duration::ZERO;
        let (hover, double_click, between_clicks, scroll_pause) = (none, none, none, none);
        // A page's list may have no end.
        let search = Duration::from_secs(20);
        Self { hover, double_click, between_clicks, scroll_pause, search, ..Self::default() }
    }
}
