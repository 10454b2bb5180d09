//! A value that the pages get whenever it changes.

use std::sync::{Arc, Mutex};

use deskhand_toolbox::lock;
use serde::Serialize;

use crate::app::App;

/// The value of a topic. Clones share it.
pub(crate) struct Published<T> {
    app: App,
    topic: &'static str,
    value: Arc<Mutex<T>>,
}

impl<T> Clone for Published<T> {
    fn clone(&self) -> Self {
        Self { app: self.app.clone(), topic: self.topic, value: self.value.clone() }
    }
}

impl<T: Serialize> Published<T> {
    /// Publishes nothing yet, so that work which cannot start leaves the topic as it was.
    pub(crate) fn new(app: &App, topic: &'static str, value: T) -> Self {
        Self { app: app.clone(), topic, value: Arc::new(value.into()) }
    }

    pub(crate) fn change(&self, change: impl FnOnce(&mut T)) {
        let mut value = lock(&self.value);
        change(&mut value);
        self.app.publish(self.topic, &*value);
    }
}
