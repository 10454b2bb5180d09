//! The setup wizard, in which the user chooses a model that is then tested and saved.

use deskhand_config::{Config, ModelChoice, Provider};
use deskhand_model::ollama;
use deskhand_net::web_address;
use deskhand_toolbox::{Answer, Asker, Event, Question, tr};

use crate::terminal::{self, Prompt};
use crate::{Exit, Fatal};

/// The Ollama model to offer, and its size. It calls tools well, and fits a machine with 8 GB of memory.
const RECOMMENDED_MODEL: (&str, &str) = ("qwen3:8b", "5.2 GB");
const MAX_LISTED: usize = 40;

pub async fn wizard(config: &Config) -> Result<(), Fatal> {
    terminal::result(&tr!("Welcome to Deskhand. It needs a model to work with."));
    loop {
        match choose(config).await? {
            Ok(choice) => {
                config.save_model_choice(&choice)?;
                terminal::result(&tr!(
                    "It works. Saved in {file}.",
                    file = config.folders().config_file().display().to_string()
                ));
                deskhand_platform::ask_for_permissions()
                    .iter()
                    .for_each(|advice| terminal::hint(advice));
                return Ok(());
            }
            Err(why) => terminal::error(&tr!("That did not work: {why}.", why)),
        }
    }
}

async fn choose(config: &Config) -> Result<Result<ModelChoice, String>, Fatal> {
    let providers = Provider::all();
    let name = pick(&tr!("Provider"), &providers.clone().map(|provider| provider.title)).await?;
    let is_named =
        |provider: &&Provider| provider.title.to_lowercase().starts_with(&name.to_lowercase());
    let Some(provider) = providers.iter().find(is_named) else {
        return Ok(Err(tr!("type a number from the list")));
    };
    let (section, base_url) = (provider.section.into(), ask_base_url(&provider.base_url).await?);
    let mut choice = ModelChoice { section, base_url, ..ModelChoice::default() };
    if !choice.is_ollama() {
        let key = Prompt.ask_text(&tr!("API key, or Enter for none"), true).await;
        choice.api_key = key.ok_or_else(cancelled)?.trim().into();
    }
    let offered = match config.models_offered(&choice).await {
        Ok(models) if models.is_empty() && choice.is_ollama() => {
            offer_to_pull(&choice.base_url).await
        }
        offered => offered,
    };
    let offered = match offered {
        Ok(offered) => offered,
        Err(why) => return Ok(Err(why)),
    };
    if offered.is_empty() {
        terminal::hint(&tr!("It lists no models. Type a model's name."));
    }
    choice.model = pick(&tr!("Model"), &offered).await?;
    terminal::hint(&tr!("Trying {model}…", model = choice.model));
    if let Err(why) = config.test_model_choice(&choice).await {
        return Ok(Err(why));
    }
    if !choice.is_known_to_see() {
        let question = Question::new(
            tr!("Can {model} see pictures?", model = choice.model),
            tr!("It then gets screenshots. If you are unsure, answer no."),
        );
        choice.has_vision = Prompt.ask(&question).await == Answer::Once;
    }
    Ok(Ok(choice))
}

async fn ask_base_url(usual: &str) -> Result<String, Fatal> {
    let example = tr!("An address looks like http://localhost:8080/v1 or https://example.com/v1.");
    if usual.is_empty() {
        terminal::hint(&example);
    }
    loop {
        let typed = ask_with_default(&tr!("Address"), usual).await?;
        if web_address(&typed).is_some() {
            return Ok(typed);
        }
        terminal::error(&example);
    }
}

/// Offers to pull the recommended model into the Ollama at `address`, and returns the models that it then has.
async fn offer_to_pull(address: &str) -> Result<Vec<String>, String> {
    let (name, size) = RECOMMENDED_MODEL;
    let question =
        Question::new(tr!("Ollama has no model yet. Pull {name} ({size})?", name, size), "");
    match web_address(address) {
        Some(server) if Prompt.ask(&question).await == Answer::Once => {
            ollama::pull(&server, name, |bytes, total| {
                terminal::print_download(&Event::Download { name: name.into(), bytes, total })
            })
            .await?;
            Ok(vec![name.into()])
        }
        _ => Ok(Vec::new()),
    }
}

/// Lists `choices`, and returns the one whose number is typed, or else the typed text.
async fn pick(what: &str, choices: &[String]) -> Result<String, Fatal> {
    choices
        .iter()
        .take(MAX_LISTED)
        .zip(1..)
        .for_each(|(choice, number)| terminal::result(&format!("{number}. {choice}")));
    let typed = ask_with_default(what, if choices.is_empty() { "" } else { "1" }).await?;
    Ok(typed
        .parse::<usize>()
        .ok()
        .and_then(|number| choices.get(number.wrapping_sub(1)))
        .cloned()
        .unwrap_or(typed))
}

async fn ask_with_default(what: &str, default: &str) -> Result<String, Fatal> {
    let prompt = if default.is_empty() { what.into() } else { format!("{what} [{default}]") };
    loop {
        let typed = Prompt.ask_text(&prompt, false).await.ok_or_else(cancelled)?;
        if let Some(given) = [typed.trim(), default].into_iter().find(|text| !text.is_empty()) {
            return Ok(given.into());
        }
    }
}

fn cancelled() -> Fatal {
    Fatal(Exit::Stopped, tr!("Nothing was saved."))
}
