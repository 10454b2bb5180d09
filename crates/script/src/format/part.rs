//! Finds a step in a script, and cuts the script down to it, so that the step can be tried by itself.

use deskhand_platform::WEB_APP;
use deskhand_step::{Action, Step};
use deskhand_toolbox::tr;

use super::{Hint, Phase, Script, ScriptStep, template};
use crate::{Result, invalid};

impl Script {
    /// Keeps only the step at `line`, with those that it governs, and the parameters that these use. With `earlier`,
    /// the steps that a run does before it stay too. Otherwise only a page that they open does.
    pub(crate) fn narrow_to(&mut self, line: usize, earlier: bool) -> Result<()> {
        let index = self.index_of(line)?;
        let (end, ScriptStep { phase, depth, .. }) = (self.end_of(index), &self.steps[index]);
        let (phase, depth) = (*phase, *depth);
        self.front_matter.app = self.app_at(index);
        let page = self.page_before(index).filter(|_| !earlier);
        self.steps.truncate(end);
        let mut own = self.steps.split_off(index);
        if earlier {
            self.steps.retain(|step| step.phase == phase || step.phase == Phase::Before);
        } else {
            own.iter_mut().for_each(|step| step.depth -= depth);
            let opening = |step| ScriptStep {
                hints: vec![(0..0, Hint::Step(step))],
                ..ScriptStep::default()
            };
            self.steps = page.map(opening).into_iter().collect();
        }
        self.steps.append(&mut own);
        self.steps.iter_mut().for_each(|step| step.phase = Phase::Steps);
        let unused = self.front_matter.params.keys().filter(|name| !self.uses(name));
        let unused: Vec<_> = unused.cloned().collect();
        self.front_matter.params.retain(|name, _| !unused.contains(name));
        Ok(())
    }

    /// The index of the step that starts at `line`.
    pub(crate) fn index_of(&self, line: usize) -> Result<usize> {
        match self.steps.iter().position(|step| step.line == line) {
            Some(index) => Ok(index),
            None => invalid(tr!("No step starts at line {line}. Open the script again.", line)),
        }
    }

    /// The index that follows the step at `index` and all that it governs.
    pub(crate) fn end_of(&self, index: usize) -> usize {
        let under = self.steps[index + 1..].iter();
        index + 1 + under.take_while(|step| step.depth > self.steps[index].depth).count()
    }

    /// Whether a step may need the parameter `name`. A script that is run gets every parameter.
    pub(crate) fn uses(&self, name: &str) -> bool {
        let is_it = |used: &str| template::root(used) == name;
        self.steps.iter().any(|step| {
            (step.hints.is_empty() && template::names(&step.words).any(is_it))
                || step.hints.iter().any(|(_, hint)| {
                    matches!(hint, Hint::Run(..))
                        || hint.placeholders().iter().any(|used| is_it(used))
                })
        })
    }

    /// The desktop steps before the step at `index`, the nearest first.
    fn steps_before(&self, index: usize) -> impl Iterator<Item = &Step> {
        let hints = self.steps[..index].iter().flat_map(|step| &step.hints).rev();
        hints.filter_map(|(_, hint)| match hint {
            Hint::Step(step) => Some(step),
            _ => None,
        })
    }

    /// The app that the step at `index` works in.
    pub(crate) fn app_at(&self, index: usize) -> Option<String> {
        let focused = self.steps_before(index).find_map(|step| match &step.action {
            Action::Focus(app) => Some(app.clone()),
            _ => None,
        });
        focused.or_else(|| self.front_matter.app.clone())
    }

    /// The step that opens the page which the step at `index` works in, if that is in Deskhand's own browser.
    pub(crate) fn page_before(&self, index: usize) -> Option<Step> {
        let arrives = |step: &&Step| matches!(step.action, Action::Open(_) | Action::Focus(_));
        let is_page = |step: &&Step| matches!(&step.action, Action::Open(what) if what.split(' ').next() == Some(WEB_APP));
        self.steps_before(index).find(arrives).filter(is_page).cloned()
    }
}
