//! Checks each part that a task needs.

use std::time::{Duration, Instant};

use deskhand_config::{Config, RuntimeOptions, ToolSet};
use deskhand_model::ToolCalls;
use deskhand_platform::Rect;
use deskhand_toolbox::{Event, Events};
use deskhand_vision_models::WeightsSource;

use super::check::Check;
use crate::args::Part;

/// The limit is generous because a local server may have to load the model first.
const MODEL_TIMEOUT: Duration = Duration::from_secs(120);

/// Runs the checks for one part.
pub(super) async fn check(config: &Config, part: Part) -> Vec<Check> {
    match part {
        Part::Settings => check_settings(config),
        Part::Desktop => check_desktop(config).await,
        Part::Ocr => vec![check_ocr(config).await],
        Part::Mcp => check_servers(config).await,
        Part::Model => check_model(config).await,
    }
}

async fn check_desktop(config: &Config) -> Vec<Check> {
    let missing_permissions = deskhand_platform::ask_for_permissions();
    if !missing_permissions.is_empty() {
        return missing_permissions
            .into_iter()
            .map(|advice| Check::new("desktop", Err(advice)))
            .collect();
    }
    let platform = match deskhand_platform::connect() {
        Ok(platform) => platform,
        Err(why) => return vec![Check::new("desktop", Err(why.to_string()))],
    };
    let stop_key_error = config
        .listen_for_stop_key(Default::default())
        .err()
        .filter(|_| platform.limitations.is_empty());
    let limitations = platform
        .limitations
        .iter()
        .map(|&what| what.into())
        .chain(stop_key_error)
        .map(|what| Check::warning("desktop", what));
    [Check::new("desktop", probe_desktop(&platform).await.map_err(|error| error.to_string()))]
        .into_iter()
        .chain(limitations)
        .collect()
}

fn check_settings(config: &Config) -> Vec<Check> {
    let file = config.folders().config_file();
    let place = match file.exists() {
        true => file.display().to_string(),
        false => format!("the defaults; `deskhand init` writes {}", file.display()),
    };
    let valid =
        Check::new("settings", config.rules().map(|_| place).map_err(|error| error.to_string()));
    let sandbox = check_sandbox(config.rules().ok().as_ref());
    [valid, sandbox]
        .into_iter()
        .chain(config.warnings().iter().map(|warning| Check::warning("settings", warning.clone())))
        .collect()
}

fn check_sandbox(rules: Option<&deskhand_toolbox::Rules>) -> Check {
    use deskhand_process::sandbox::{is_available, obstacle};
    let warning = match rules.and_then(|rules| rules.why_not_isolating()).or_else(obstacle) {
        None => return Check::new("sandbox", Ok("it isolates commands, so the chat can use the mode auto".into())),
        Some(_) if rules.is_some_and(|rules| rules.writable().is_none()) => {
            "switched off, so a command may write wherever you can".into()
        }
        Some(_) if !is_available() => {
            "this system has no Landlock (Linux 5.19 and later do), so a command may write wherever you can".into()
        }
        Some(why) => format!("it confines only where commands write, so they ask in every mode: {why}"),
    };
    Check::warning("sandbox", warning)
}

async fn check_ocr(config: &Config) -> Check {
    let source = config.weights();
    let place = match &source {
        WeightsSource::BuiltIn(_) => "the weights are built in".into(),
        WeightsSource::Hub { url, folder } if source.needs_download() => {
            let folder = folder.display();
            return Check::warning(
                "ocr",
                format!(
                    "the weights (31 MB) are downloaded when first needed, from {url} into {folder}"
                ),
            );
        }
        WeightsSource::Folder(folder) | WeightsSource::Hub { folder, .. } => {
            format!("the weights are in {}", folder.display())
        }
    };
    let loaded = source.load(None, &Events::default()).await.and_then(|_| source.icon_names());
    let without_names = ", without icon-names.bin, so icons are not named";
    Check::new("ocr", loaded.map(|names| place + names.map_or(without_names, |_| "")))
}

async fn check_servers(config: &Config) -> Vec<Check> {
    let runtime = match config
        .start_tools(RuntimeOptions { sets: &[ToolSet::Servers], ..RuntimeOptions::default() })
        .await
    {
        Ok(runtime) => runtime,
        Err(error) => return vec![Check::new("mcp", Err(error.to_string()))],
    };
    let (all, faults) = config.servers();
    let mut checks: Vec<_> =
        faults.into_iter().map(|fault| Check::new("mcp", Err(fault))).collect();
    for server in runtime.servers.all() {
        let (subject, settled) = (format!("mcp {}", server.name()), server.settled().await);
        let catalogue = server.catalogue();
        let tools = settled.map(|()| format!("{} tools", catalogue.tools.len()));
        checks.push(Check::new(&subject, tools.map_err(|failure| failure.why)));
        checks.extend(
            catalogue.warnings.iter().map(|warning| Check::warning(&subject, warning.clone())),
        );
    }
    runtime.close().await;
    let disabled = all.iter().filter_map(|server| {
        Some(Check::warning(
            &format!("mcp {}", server.settings.name),
            server.disabled_reason?.into(),
        ))
    });
    checks.into_iter().chain(disabled).collect()
}

async fn check_model(config: &Config) -> Vec<Check> {
    let (sender, notices) = std::sync::mpsc::channel();
    let events = Events::default().with(move |event| drop(sender.send(event.clone())));
    let check = Check::new("model", probe_model(config, &events).await);
    let warnings = notices.try_iter().filter_map(|event| match event {
        Event::Notice { text } => Some(Check::warning("model", text)),
        _ => None,
    });
    [check].into_iter().chain(warnings).collect()
}

/// Asks the model to call a tool, since a model that cannot call tools is of no use.
async fn probe_model(config: &Config, events: &Events) -> Result<String, String> {
    let model = config.model(None, events).await.map_err(|error| error.to_string())?;
    let endpoint = model.endpoint();
    let name = format!(
        "{} at {} ({})",
        endpoint.model,
        endpoint.base_url.origin().ascii_serialization(),
        endpoint.api
    );
    let start = Instant::now();
    let reply = tokio::time::timeout(MODEL_TIMEOUT, model.check()).await;
    let reply = reply.map_err(|_| {
        format!(
            "{name} gave no answer in {} s. Check the server's own log",
            MODEL_TIMEOUT.as_secs()
        )
    })?;
    let style = reply.map_err(|error| format!("{name}: {error}"))?;
    let how = if style == ToolCalls::Prompted { ", as JSON in its text" } else { "" };
    Ok(format!("{name} called a tool in {:.1} s{how}", start.elapsed().as_secs_f64()))
}

async fn probe_desktop(
    platform: &deskhand_platform::Platform,
) -> deskhand_platform::Result<String> {
    let (screen, windows) = (platform.screen.bounds()?, platform.windows.list()?);
    platform.screen.capture(Rect { width: 1, height: 1, ..screen })?;
    // Claiming input shows the desktop's consent dialog, if it has one. The wait is bounded, since another
    // Deskhand may hold the input.
    let start = Instant::now();
    while !platform.input.claim()? && start.elapsed() < Duration::from_secs(60) {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let pointer = platform.input.pointer()?;
    let moved =
        platform.input.move_to(if screen.contains(pointer) { pointer } else { screen.centre() });
    platform.input.release_all();
    moved?;
    platform.tree.check().await?;
    let (width, height, count) = (screen.width, screen.height, windows.len());
    Ok(format!("{width}x{height}, {count} windows; pictures, input and accessibility work"))
}
