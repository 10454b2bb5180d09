//! Plans how to revert a record's changes, given the current state of the workspace.

use std::collections::{HashMap, HashSet};

use super::moves;
use super::objects::ObjectStore;
use super::scan::{MAX_FILE_BYTES, Scanner};
use super::state::{Changes, Content, PathKey, State, folders_above, split};

/// Why a step needs the user's consent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Conflict {
    /// The file has been changed since the record was made.
    ChangedSince,
    /// Something other than the task may have changed the file.
    NotAttributed,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    /// Only the mode and the time differ.
    Attributes,
    /// The wanted file replaces the current file in a single rename.
    Overwrite,
    /// The current entry is removed first, and the wanted entry is created later.
    Replace,
}

/// Restores one path to its earlier state.
pub(super) struct Step {
    pub name: PathKey,
    pub now: Option<State>,
    pub wanted: Option<State>,
    pub strategy: Strategy,
    pub conflict: Option<Conflict>,
}

/// Moves one file or folder back, with its contents.
pub(super) struct Move {
    pub from: PathKey,
    pub to: PathKey,
    pub state: State,
    /// The mode that it had at its old path, if the task changed the mode too.
    pub mode: Option<u32>,
    pub conflict: Option<Conflict>,
}

/// The operations that revert a record. Each list is sorted by path.
#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    pub moves: Vec<Move>,
    /// Paths that cannot be restored, because no copy exists.
    pub unrecoverable: Vec<PathKey>,
    /// New paths that are left in place, because they cannot be copied before removal.
    pub unremovable: Vec<PathKey>,
}

/// Returns the temporary path that a moved entry has between its two renames. The path depends only on `from`, so that
/// the entry is found again after an undo is killed.
pub(super) fn staging_path(from: &[u8], scanner: &Scanner) -> PathKey {
    let own = format!(".deskhand-moving-{}", deskhand_toolbox::fingerprint(from));
    let path = scanner.path_of(from);
    let folder = if path.starts_with(scanner.root()) {
        scanner.root()
    } else {
        path.parent().unwrap_or(&path)
    };
    scanner.name_of(&folder.join(own))
}

impl Plan {
    pub(super) fn new(changes: &Changes, scanner: &Scanner, objects: &ObjectStore) -> Self {
        let (mut plan, mut rest) = (Self::default(), changes.clone());
        let vacated = plan.take_moves(&mut rest, scanner, objects);
        let leaving: HashSet<_> = plan.moves.iter().map(|one| one.from.clone()).collect();
        let moved: HashSet<_> =
            plan.moves.iter().flat_map(|one| [one.from.clone(), one.to.clone()]).collect();
        for (name, change) in rest {
            let is_below = |folders: &HashSet<PathKey>| {
                folders_above(&name).any(|folder| folders.contains(folder))
            };
            let is_carried_off =
                vacated.contains(&name) || (change.after.is_none() && is_below(&leaving));
            let now = (!is_carried_off)
                .then(|| scanner.scan_path(&name, objects, MAX_FILE_BYTES))
                .flatten();
            let strategy = match change.before.zip(now) {
                None if change.before == now => continue,
                Some(_) if is_below(&moved) => Strategy::Replace,
                Some((wanted, now)) if wanted.is_equivalent_to(&now) => continue,
                Some((wanted, now)) if wanted.has_same_content(&now) => Strategy::Attributes,
                Some((State { content: Content::File(_), .. }, now)) if !now.is_folder() => {
                    Strategy::Overwrite
                }
                _ => Strategy::Replace,
            };
            if strategy != Strategy::Attributes
                && change.before.is_some_and(|before| !before.is_restorable())
            {
                plan.unrecoverable.push(name);
            } else if strategy != Strategy::Attributes
                && now.is_some_and(|now| now.content == Content::Uncopyable)
            {
                plan.unremovable.push(name);
            } else {
                let is_changed_since = now.is_some_and(|now| {
                    change.after.is_none_or(|after| !after.has_same_content_and_mode(&now))
                });
                let conflict = match change.is_own {
                    // Only the time differs, which is not worth a question.
                    false
                        if change
                            .before
                            .zip(now)
                            .is_some_and(|(old, now)| old.has_same_content_and_mode(&now)) =>
                    {
                        continue;
                    }
                    false => Some(Conflict::NotAttributed),
                    true => is_changed_since.then_some(Conflict::ChangedSince),
                };
                plan.steps.push(Step { name, now, wanted: change.before, strategy, conflict });
            }
        }
        plan
    }

    /// Removes the moves from `changes` and adds them to the plan. Returns the paths that the moves will vacate.
    fn take_moves(
        &mut self,
        changes: &mut Changes,
        scanner: &Scanner,
        objects: &ObjectStore,
    ) -> HashSet<PathKey> {
        let mut pairs: Vec<_> = moves::find(changes).into_iter().collect();
        pairs.sort();
        let (mut taken, mut unscanned) = (HashMap::<PathKey, PathKey>::new(), HashSet::new());
        for (place, origin) in pairs {
            let (Some(old), Some(new)) = (changes[&origin].before, changes[&place].after) else {
                continue;
            };
            // A file that was both moved and changed is restored from its copy.
            if old.digest().is_some() && !old.is_equivalent_to(&new) {
                continue;
            }
            let ((folder, own), (old_folder, old_own)) = (split(&place), split(&origin));
            let mode = Some(old.mode).filter(|&mode| mode != new.mode);
            let is_carried = mode.is_none()
                && own == old_own
                && taken.get(folder).is_some_and(|origin| origin == old_folder);
            let is_it = |now: &State| is_carried || now.identity == new.identity;
            let now = [place.clone(), staging_path(&place, scanner)]
                .iter()
                .find_map(|at| scanner.scan_path(at, objects, 0).filter(is_it));
            let Some(now) = now else { continue };
            // The entry is moved back, but its earlier content may be lost.
            if !old.has_same_content(&new) || (old.is_folder() && old.has_different_identity(&new))
            {
                self.unrecoverable.push(origin.clone());
            }
            if !is_carried {
                let conflict = (!changes[&origin].is_own).then_some(Conflict::NotAttributed);
                let state = State { content: new.content, ..now };
                self.moves.push(Move {
                    from: place.clone(),
                    to: origin.clone(),
                    state,
                    mode,
                    conflict,
                });
            }
            unscanned.extend((old.content == Content::UnscannedFolder).then(|| place.clone()));
            taken.insert(place, origin);
        }
        for (place, origin) in &taken {
            changes.entry(origin.clone()).and_modify(|change| change.before = None);
            changes.entry(place.clone()).and_modify(|change| change.after = None);
        }
        // The contents of these folders seem new only because the folders were not scanned at their old paths.
        changes.retain(|name, _| !folders_above(name).any(|folder| unscanned.contains(folder)));
        self.moves.sort_by(|one, other| one.to.cmp(&other.to));
        taken.into_keys().collect()
    }

    /// Returns the paths that need the user's consent for this reason.
    pub(super) fn conflicts(&self, why: Conflict) -> Vec<PathKey> {
        let steps = self.steps.iter().map(|step| (&step.name, step.conflict));
        let all = steps.chain(self.moves.iter().map(|one| (&one.from, one.conflict)));
        all.filter(|&(_, conflict)| conflict == Some(why)).map(|(name, _)| name.clone()).collect()
    }
}
