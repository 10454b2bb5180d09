//! `deskhand schedule add`: asks for the approval and the secrets.

use std::collections::BTreeMap;

use deskhand_schedule::{Grant, NeededSecret, Proposal, Store, Terms};
use deskhand_toolbox::{Answer, Question, tr};

use super::{flags, list};
use crate::args::AddScheduleArgs;
use crate::terminal::{self, Prompt};
use crate::{Exit, Fatal};

pub async fn add(args: AddScheduleArgs, store: &Store) -> Result<Exit, Fatal> {
    let assume_yes = args.yes;
    let mut proposal = Proposal::new(terms_of(args, store).await?, store).await?;
    let grants = proposal.grants().into_iter().flat_map(|Grant { heading, items }| {
        let items = items.into_iter().map(|item| format!("  {}", item.replace('\n', "\n    ")));
        [heading].into_iter().chain(items)
    });
    let detail: Vec<_> = grants.chain(proposal.remarks()).collect();
    ask_approval(&Question::new(proposal.title(), detail.join("\n")), assume_yes).await?;
    let secrets = ask_secrets(&proposal).await;
    if let Some(warning) = proposal.approve(secrets).await? {
        terminal::hint(&warning);
    }
    terminal::report(&list::summary(&proposal.folder, &proposal.schedule).join("\n  "));
    Ok(Exit::Done)
}

/// With no trigger, `args` name a stored schedule, whose terms are approved again.
async fn terms_of(args: AddScheduleArgs, store: &Store) -> Result<Terms, Fatal> {
    if let Some(trigger) = args.trigger() {
        let workspace = crate::commands::config_for_task().await?.project().root().to_owned();
        let AddScheduleArgs { name, script, flags, env: kept_variables, scheduler, .. } = args;
        let request = flags::parse(&script, &flags, &trigger)?;
        return Ok(Terms { name, request, flags, workspace, trigger, kept_variables, scheduler });
    }
    let folder = store.find(&args.script).ok();
    let Some((old, folder)) = folder.as_ref().map_or(Ok(None), |folder| folder.load())?.zip(folder)
    else {
        let advice =
            "Say when it is to run, with --at 08:30, --every 15m or --when-file 'inbox/*.xlsx'.";
        return Err(Fatal(Exit::Misconfigured, advice.into()));
    };
    let terms = Terms::of(&folder, old);
    Ok(Terms {
        request: flags::parse(&terms.request.script, &terms.flags, &terms.trigger)?,
        scheduler: args.scheduler.or(terms.scheduler),
        ..terms
    })
}

async fn ask_approval(question: &Question, assume_yes: bool) -> Result<(), Fatal> {
    if let Some(asker) = Prompt::if_user_is_present().filter(|_| !assume_yes) {
        return match asker.ask(question).await {
            Answer::No => Err(Fatal(Exit::Failed, tr!("Nothing was scheduled."))),
            _ => Ok(()),
        };
    }
    terminal::result(&format!("{}\n{}", question.title, question.detail));
    match assume_yes {
        true => Ok(()),
        false => Err(Fatal(
            Exit::Failed,
            "Nothing was scheduled, since nobody is there to ask. Read this, then add --yes."
                .into(),
        )),
    }
}

/// The secrets that the user types, by their variables.
async fn ask_secrets(proposal: &Proposal) -> BTreeMap<String, String> {
    let mut typed = BTreeMap::new();
    let Some(asker) = Prompt::if_user_is_present() else { return typed };
    for NeededSecret { name, variable, is_stored } in proposal.needed_secrets().await {
        let prompt =
            if is_stored { tr!("{name}, or Enter to keep the stored one", name) } else { name };
        typed.extend(asker.ask_text(&prompt, true).await.map(|value| (variable, value)));
    }
    typed
}
