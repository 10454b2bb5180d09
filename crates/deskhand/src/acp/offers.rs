//! What an editor can choose from: the commands, the modes and the conversations.

use agent_client_protocol::Error;
use agent_client_protocol::v1::schema as acp;
use deskhand_config::Config;
use deskhand_session::{SkillCommand, history, slash};
use deskhand_toolbox::{Mode, abridge, tr};

const CONVERSATIONS_PER_PAGE: usize = 50;
const TITLE_CHARS: usize = 100;

pub fn commands(skills: &[SkillCommand]) -> acp::AvailableCommandsUpdate {
    let offer = |name: &str, help: &str, arguments: &str| {
        let input =
            acp::AvailableCommandInput::Unstructured(acp::UnstructuredCommandInput::new(arguments));
        acp::AvailableCommand::new(name, help).input((!arguments.is_empty()).then_some(input))
    };
    let own = slash::commands().into_iter().filter(|command| command.suits_editors);
    let own = own.map(|command| offer(command.name, &command.help, command.arguments));
    let skills = skills.iter().map(|skill| offer(&skill.name, &skill.help, "[TASK]"));
    acp::AvailableCommandsUpdate::new(own.chain(skills).collect())
}

pub fn modes(current: Mode) -> acp::SessionModeState {
    let offer = |mode: Mode| {
        let (name, description) = match mode {
            Mode::Ask => (tr!("ask mode"), tr!("Edits and commands ask first")),
            Mode::Auto => (
                tr!("auto mode"),
                tr!("Edits in the workspace, and commands that the sandbox holds, run unasked"),
            ),
            Mode::Plan => (tr!("plan mode"), tr!("Only reading and looking are allowed")),
        };
        acp::SessionMode::new(mode.to_string(), name).description(description)
    };
    acp::SessionModeState::new(current.to_string(), Mode::ALL.map(offer).into())
}

/// One page of the conversations in the request's folder, or in all folders. The cursor counts those on earlier pages.
pub fn conversations(
    request: &acp::ListSessionsRequest,
) -> Result<acp::ListSessionsResponse, Error> {
    let invalid = |why: String| Error::new(acp::ErrorCode::InvalidParams, why);
    let skipped: usize = match &request.cursor {
        Some(cursor) => cursor
            .parse()
            .map_err(|_| invalid(format!("`{cursor}` is no cursor of this list. Leave it out.")))?,
        None => 0,
    };
    let config = request
        .cwd
        .as_deref()
        .map_or_else(Config::load, Config::load_in)
        .map_err(|error| invalid(error.0))?;
    let mut listed = history::conversations(&config, "", request.cwd.is_none()).skip(skipped);
    let page = listed.by_ref().take(CONVERSATIONS_PER_PAGE).map(|listing| {
        acp::SessionInfo::new(listing.id.clone(), &listing.workspace)
            .title(abridge(listing.words.trim(), TITLE_CHARS))
            .updated_at(history::modified_at(&listing).to_string())
    });
    let page = acp::ListSessionsResponse::new(page.collect());
    Ok(page.next_cursor(listed.next().map(|_| (skipped + CONVERSATIONS_PER_PAGE).to_string())))
}
