//! Turns steps into instructions, and notes each fault on the way.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use deskhand_step::Action;
use deskhand_toolbox::Call;

use super::instruction::{Instruction, InstructionKind};
use crate::clock;
use crate::format::{Block, Fault, Hint, Phase, Script, template};
use crate::{Library, Result, invalid};

/// How deep scripts may run each other, and how deep blocks may lie within one script.
const MAX_DEPTH: usize = 16;
const MAX_INSTRUCTIONS: usize = 10_000;

pub(super) struct Planner<'a> {
    library: &'a Library,
    call: &'a Call<'a>,
    wants_pictures: bool,
    /// The called scripts, by the caller's path and the name that it uses.
    loaded: HashMap<(PathBuf, String), Result<Arc<Script>>>,
    callers: Vec<Arc<Script>>,
    instructions: Vec<Instruction>,
    faults: BTreeSet<(String, Fault)>,
}

/// The place in a script that instructions are added for.
#[derive(Clone, Copy)]
struct Place<'s> {
    script: &'s Arc<Script>,
    step: usize,
    phase: Phase,
    /// How many of the script's blocks lie around it.
    depth: usize,
}

/// The names that certainly have a value at some place.
#[derive(Clone)]
struct Known {
    names: BTreeSet<String>,
    /// Whether no run gets here, since a `skip`, a `fail` or a `verdict` came before.
    is_unreached: bool,
}

/// An `if` with the `else` branches that have followed it so far.
#[derive(Default)]
struct Branches {
    /// The indexes of their ends, which are to lead past the last branch.
    ends: Vec<usize>,
    /// What is known after each.
    known: Vec<Known>,
    /// Whether an `else` may follow, because it may be that no branch is taken.
    is_open: bool,
}

impl Place<'_> {
    fn instruction(self, label: String, kind: InstructionKind) -> Instruction {
        let Self { script, step, phase, .. } = self;
        Instruction { label, phase, script: script.clone(), step_index: step, kind }
    }

    fn line(self) -> usize {
        self.script.steps[self.step].line
    }

    /// The indexes of the steps that its step governs directly.
    fn children(self) -> Vec<usize> {
        let (steps, depth) = (&self.script.steps, self.script.steps[self.step].depth);
        let under = (self.step + 1..steps.len()).take_while(|&index| steps[index].depth > depth);
        under.filter(|&index| steps[index].depth == depth + 1).collect()
    }
}

impl<'a> Planner<'a> {
    /// Returns the instructions of `script`, or fails with every fault in it and in the scripts that it runs.
    pub(super) fn plan(
        script: &Arc<Script>,
        library: &'a Library,
        call: &'a Call<'a>,
        wants_pictures: bool,
    ) -> Result<Vec<Instruction>> {
        let mut planner = Self {
            library,
            call,
            wants_pictures,
            loaded: HashMap::new(),
            callers: Vec::new(),
            instructions: Vec::new(),
            faults: BTreeSet::new(),
        };
        planner.add_script(script, "", None);
        if planner.instructions.len() > MAX_INSTRUCTIONS {
            planner.fault(script, 1, format!("with the scripts that it runs it has over {MAX_INSTRUCTIONS} steps; use --data or `for_each` to repeat"));
        }
        let lines = planner
            .faults
            .iter()
            .map(|(file, Fault { line, message })| format!("{file}:{line}: {message}."));
        match lines.collect::<Vec<_>>().join("\n") {
            faults if faults.is_empty() => Ok(planner.instructions),
            faults => invalid(faults),
        }
    }

    fn fault(&mut self, script: &Script, line: usize, message: impl Into<String>) {
        self.faults.insert((
            self.call.workspace().show(&script.path),
            Fault { line, message: message.into() },
        ));
    }

    /// Adds a script's steps. A called script runs in the phase `within`, without its On failure and If interrupted.
    fn add_script(&mut self, script: &Arc<Script>, prefix: &str, within: Option<Phase>) {
        script.faults.iter().for_each(|fault| self.fault(script, fault.line, &fault.message));
        self.callers.push(script.clone());
        let params = script.front_matter.params.keys().cloned();
        let names = params.chain(clock::NAMES.map(String::from)).collect();
        let mut known = Known { names, is_unreached: false };
        let mut known_at_row = known.clone();
        let outermost: Vec<_> =
            (0..script.steps.len()).filter(|&index| script.steps[index].depth == 0).collect();
        let phase_of = |index: usize| script.steps[index].phase;
        for steps in outermost.chunk_by(|&one, &next| phase_of(one) == phase_of(next)) {
            let prefix = match phase_of(steps[0]) {
                Phase::OnFailure | Phase::IfInterrupted if within.is_some() => continue,
                Phase::Steps => prefix.into(),
                own => format!("{prefix}{own} "),
            };
            let phase = within.unwrap_or(phase_of(steps[0]));
            match phase_of(steps[0]) {
                Phase::Steps => known_at_row.clone_from(&known),
                Phase::IfInterrupted => known.clone_from(&known_at_row),
                _ => {}
            }
            self.add_list(Place { script, step: 0, phase, depth: 0 }, steps, &prefix, &mut known);
            known.is_unreached = false;
        }
        self.callers.pop();
    }

    /// Adds the steps of one list.
    fn add_list(&mut self, place: Place<'_>, steps: &[usize], prefix: &str, known: &mut Known) {
        let mut branches = Branches::default();
        for (&step, number) in steps.iter().zip(1..) {
            let (place, number) = (Place { step, ..place }, format!("{prefix}{number}"));
            let own = &place.script.steps[step];
            let is_else = matches!(own.hints.first(), Some((_, Hint::Block(Block::Else))));
            if !is_else {
                self.join(std::mem::take(&mut branches), known);
            }
            let blocks: Vec<_> = own.blocks().skip(usize::from(is_else)).collect();
            if (is_else && !branches.is_open) || blocks.contains(&&Block::Else) {
                let why =
                    "`else` must start a step that follows one with an `if`, at the same indent";
                self.fault(place.script, own.line, why);
            }
            if own.hints.is_empty() {
                self.push(place.instruction(number.clone(), InstructionKind::Unhinted), known);
            }
            let start = self.instructions.len();
            let inner = self.add_hints(place, 0, &number, known);
            // The step's conditions decide between branches, unless they lie within a loop.
            let conditions = blocks.iter().take_while(|block| block.is_if()).count();
            if is_else || conditions > 0 {
                let begins = self.instructions[start..]
                    .iter()
                    .filter(|one| one.step_index == step && Arc::ptr_eq(&one.script, place.script));
                let mut ends = begins.filter_map(|begin| Some(begin.block()?.1));
                branches.ends.extend(ends.nth(usize::from(is_else) + conditions - 1));
                branches.known.extend(inner);
                branches.is_open = conditions > 0;
            }
        }
        self.join(branches, known);
    }

    /// Leads each branch past the others, and makes known what all of them give.
    fn join(&mut self, Branches { ends, known: all, is_open }: Branches, known: &mut Known) {
        let past = self.instructions.len();
        for end in ends {
            if let InstructionKind::End { next, .. } = &mut self.instructions[end].kind {
                *next = past;
            }
        }
        let reached =
            all.into_iter().filter(|branch| !branch.is_unreached).map(|branch| branch.names);
        let common = reached.reduce(|common, names| &common & &names);
        known.names.extend(common.filter(|_| !is_open).into_iter().flatten());
    }

    /// Adds a step's hints from the position `from` on. If it has a block, returns what is known at that block's end.
    fn add_hints(
        &mut self,
        place: Place<'_>,
        from: usize,
        number: &str,
        known: &mut Known,
    ) -> Option<Known> {
        let hints = &place.script.steps[place.step].hints;
        for (position, (_, hint)) in hints.iter().enumerate().skip(from) {
            if self.instructions.len() > MAX_INSTRUCTIONS {
                return None;
            }
            let label = match hints.len() {
                1 => number.to_owned(),
                _ => format!("{number}.{}", position + 1),
            };
            match hint {
                Hint::Block(block) => {
                    let begin =
                        InstructionKind::Begin { hint: position, end: self.instructions.len() };
                    self.push(place.instruction(label, begin), known);
                    return Some(self.add_block(place, block, position, number, known));
                }
                Hint::Run(name, values) => {
                    match self.callee(place.script, name, values, &known.names) {
                        Ok(callee) => {
                            let enter = InstructionKind::Enter(position, callee.clone());
                            self.push(place.instruction(label.clone(), enter), known);
                            self.add_script(&callee, &format!("{label}/"), Some(place.phase));
                            self.instructions
                                .push(place.instruction(String::new(), InstructionKind::Leave));
                        }
                        Err(message) => {
                            self.fault(place.script, place.line(), message.trim_end_matches('.'))
                        }
                    }
                }
                Hint::Verdict { .. } if place.phase != Phase::IfInterrupted => self.fault(
                    place.script,
                    place.line(),
                    "`verdict` belongs under ## If interrupted",
                ),
                _ => self.push(place.instruction(label, InstructionKind::Hint(position)), known),
            }
            known.names.extend(hint.result().cloned());
            known.is_unreached |= hint.ends_pass();
        }
        self.add_list(place, &place.children(), &format!("{number}/"), known);
        None
    }

    /// Adds what `block` governs, and its end. Its start is the last instruction so far. Returns what is known at its end.
    fn add_block(
        &mut self,
        place: Place<'_>,
        block: &Block,
        position: usize,
        number: &str,
        known: &mut Known,
    ) -> Known {
        let (begin, script, mut inner) = (self.instructions.len() - 1, place.script, known.clone());
        if position + 1 == script.steps[place.step].hints.len() && place.children().is_empty() {
            self.fault(
                script,
                place.line(),
                format!("{block} governs nothing; indent its steps under it"),
            );
        }
        if let Block::ForEach(name, _) = block
            && !inner.names.insert(name.clone())
        {
            self.fault(
                script,
                place.line(),
                format!("`{name}` is in use; give the item another name"),
            );
        }
        let mut innermost = None;
        if place.depth < MAX_DEPTH {
            let inside = Place { depth: place.depth + 1, ..place };
            innermost = self.add_hints(inside, position + 1, number, &mut inner);
        } else {
            self.fault(script, place.line(), format!("conditions and loops lie more than {MAX_DEPTH} deep; move the inner ones to another script"));
        }
        let end = self.instructions.len();
        self.instructions[begin].kind = InstructionKind::Begin { hint: position, end };
        self.instructions
            .push(place.instruction(String::new(), InstructionKind::End { begin, next: end + 1 }));
        if matches!(block, Block::Retry(_)) {
            known.clone_from(&inner);
        }
        // In `[else] [if:…]`, the branch is what the `if` governs.
        let is_branch = self.instructions[begin + 1].block().is_some_and(|(next, _)| next.is_if());
        innermost.filter(|_| is_branch).unwrap_or(inner)
    }

    fn push(&mut self, instruction: Instruction, known: &Known) {
        self.check_values(&instruction, known);
        self.check_files(&instruction);
        self.instructions.push(instruction);
    }

    /// Notes a fault for each value that `instruction` uses and may not have, or must not show to a model.
    fn check_values(&mut self, instruction: &Instruction, known: &Known) {
        let (script, line) = (&instruction.script, instruction.script_step().line);
        for name in instruction.parameters() {
            let gives_it = |hint: &Hint| {
                hint.result() == Some(&name)
                    || matches!(hint, Hint::Block(Block::ForEach(item, _)) if *item == name)
            };
            if !known.names.contains(&name) {
                let mut hints = script.steps.iter().flat_map(|step| &step.hints);
                let why = match hints.any(|(_, hint)| gives_it(hint)) {
                    true => "may have no value here, since the step that gives it may not have run; give it in every branch, or a default under params".into(),
                    false => format!("is no parameter; declare it under params, as `{name}: {{}}`"),
                };
                self.fault(script, line, format!("`{name}` {why}"));
            } else if script.is_secret(&name) && instruction.is_unhinted() {
                self.fault(script, line, format!("a step without a hint goes to a model, which must not see the secret `{name}`"));
            }
        }
    }

    /// Notes a fault if `instruction` exports to an unknown format, or searches for a picture that is missing.
    fn check_files(&mut self, instruction: &Instruction) {
        let Some(step) = instruction.desktop_step() else { return };
        let (script, line) = (&instruction.script, instruction.script_step().line);
        if let Action::Export(_, file) = &step.action
            && !file.ends_with("}}")
            && let Err(why) = deskhand_table::Format::of(file)
        {
            self.fault(script, line, why.trim_end_matches('.'));
        }
        for file in step.action.images() {
            let path = script.beside(&file);
            if self.wants_pictures && template::names(&file).next().is_none() && !path.is_file() {
                self.fault(script, line, format!("there is no picture {}", path.display()));
            }
        }
    }

    /// Loads the script that a `run` hint names, and checks that it can be called with these `values`.
    fn callee(
        &mut self,
        caller: &Script,
        name: &str,
        values: &[(String, String)],
        known: &BTreeSet<String>,
    ) -> Result<Arc<Script>, String> {
        let load = || {
            let path = self.library.find(name, caller.path.parent())?;
            let path = self.call.workspace().resolve(&path.to_string_lossy())?;
            self.call.rules().check_path(&path)?;
            Script::read(&path).map(Arc::new)
        };
        let callee = self.loaded.entry((caller.path.clone(), name.into())).or_insert_with(load);
        let callee = callee.clone().map_err(|error| error.message)?;
        if let Some(first) = self.callers.iter().position(|outer| outer.path == callee.path) {
            let ring = self.callers[first..].iter().chain([&callee]).map(|script| script.name());
            return Err(format!(
                "scripts run each other in a cycle: {}",
                ring.collect::<Vec<_>>().join(" → ")
            ));
        }
        if self.callers.len() >= MAX_DEPTH {
            return Err(format!("scripts run each other more than {MAX_DEPTH} deep"));
        }
        let params = &callee.front_matter.params;
        if let Some((key, _)) = values.iter().find(|(key, _)| !params.contains_key(key)) {
            return Err(format!("{name} has no parameter `{key}`"));
        }
        let is_given =
            |key: &String| known.contains(key) || values.iter().any(|(given, _)| given == key);
        match params
            .iter()
            .find(|(key, param)| param.default.is_none() && !param.secret && !is_given(key))
        {
            Some((key, _)) => Err(format!("{name} needs `{key}`, as in [run:{name} {key}=…]")),
            None => Ok(callee),
        }
    }
}
