//! Ollama's native API, for listing and pulling models and for setting their context size.

use std::time::Duration;

use deskhand_net::{http_client, root_cause};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::Endpoint;

/// Below this, a task's instructions and one long result leave no room.
const SMALL_CONTEXT: u64 = 16_000;
/// The context size that is assumed when Ollama does not report one.
const DEFAULT_CONTEXT: u64 = 4096;
/// Appears in the names of the model copies that Deskhand creates to get a larger context.
const COPY_MARKER: &str = "-deskhand-";
const QUERY_TIMEOUT: Duration = Duration::from_secs(2);
const LOAD_TIMEOUT: Duration = Duration::from_secs(300);
/// How long a download may go without progress. Ollama reports nothing while it verifies a large file.
const STALL_TIMEOUT: Duration = Duration::from_secs(300);

fn request(server: &Url, path: &str, body: Option<Value>) -> Option<reqwest::RequestBuilder> {
    let (client, url) = (http_client(server).build().ok()?, server.join(path).ok()?);
    Some(body.map_or_else(|| client.get(url.clone()), |body| client.post(url.clone()).json(&body)))
}

async fn ask(server: &Url, path: &str, body: Option<Value>) -> Option<Value> {
    let limit = if body.is_some() { LOAD_TIMEOUT } else { QUERY_TIMEOUT };
    let response = request(server, path, body)?.timeout(limit).send().await.ok()?;
    response.error_for_status().ok()?.json().await.ok()
}

async fn all_models(server: &Url) -> Option<Vec<String>> {
    let tags = ask(server, "/api/tags", None).await?;
    let models = tags["models"].as_array()?;
    Some(models.iter().filter_map(|model| Some(model["name"].as_str()?.into())).collect())
}

/// The chat models of the Ollama at `server`, newest first, or `None` if none runs there.
pub async fn models(server: &Url) -> Option<Vec<String>> {
    let mut names = all_models(server).await?;
    names.retain(|name| !name.contains("embed") && !name.contains(COPY_MARKER));
    Some(names)
}

/// Downloads `model`. `progress` gets the received and total bytes of the largest layer.
pub async fn pull(server: &Url, model: &str, progress: impl FnMut(u64, u64)) -> Result<(), String> {
    pull_until_stalled(server, model, STALL_TIMEOUT, progress).await
}

async fn pull_until_stalled(
    server: &Url,
    model: &str,
    limit: Duration,
    mut progress: impl FnMut(u64, u64),
) -> Result<(), String> {
    let post = request(server, "/api/pull", Some(json!({"model": model})))
        .ok_or("the address is wrong")?;
    let stalled = |_| {
        format!(
            "the download made no progress for {} s. Check the network, and try again",
            limit.as_secs()
        )
    };
    let mut deadline = Instant::now() + limit;
    let response = timeout_at(deadline, post.send()).await.map_err(stalled)?;
    let mut response = response.map_err(|error| root_cause(&error))?;
    let (mut unread, mut largest, mut last_line) = (Vec::new(), 1, Value::Null);
    loop {
        let chunk = timeout_at(deadline, response.chunk()).await.map_err(stalled)?;
        let chunk = chunk.map_err(|error| root_cause(&error))?.ok_or("the download broke off")?;
        unread.extend(chunk);
        let mut lines = serde_json::Deserializer::from_slice(&unread).into_iter::<Value>();
        while let Some(Ok(line)) = lines.next() {
            match (line["error"].as_str(), line["total"].as_u64()) {
                (Some(error), _) => return Err(error.into()),
                _ if line["status"] == "success" => return Ok(()),
                (_, Some(total)) if total >= largest => {
                    largest = total;
                    progress(line["completed"].as_u64().unwrap_or(0), total);
                }
                _ => {}
            }
            // A line that repeats the last one is no progress.
            if line != last_line {
                (deadline, last_line) = (Instant::now() + limit, line);
            }
        }
        unread.drain(..lines.byte_offset());
    }
}

/// The context size of `model`, if that is loaded. The outer `None` means that no Ollama answers.
async fn loaded_context(server: &Url, model: &str) -> Option<Option<u64>> {
    let running = ask(server, "/api/ps", None).await?;
    let is_it =
        |one: &&Value| one["name"].as_str().is_some_and(|name| name.eq_ignore_ascii_case(model));
    let loaded = running["models"].as_array()?.iter().find(is_it);
    Some(loaded.and_then(|one| one["context_length"].as_u64()))
}

/// The context size that a model was trained for, by what `/api/show` has `shown` of it.
fn trained_context(shown: &Value) -> Option<u64> {
    let facts = shown["model_info"].as_object()?.iter();
    facts
        .filter(|(key, _)| key.split('.').skip(1).eq(["context_length"]))
        .find_map(|(_, size)| size.as_u64())
}

/// The context size that a model's own parameters ask for.
fn own_context(shown: &Value) -> Option<u64> {
    let mut parameters = shown["parameters"].as_str()?.lines();
    parameters.find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok())
}

/// Sets `endpoint` to the real context size, or to a copy of the model with the size that the settings want. Ollama
/// silently drops the oldest messages past its context, and its chat API cannot ask for more. Returns a notice for the
/// user, if there is one.
pub async fn fit_context(endpoint: &mut Endpoint) -> Option<String> {
    let server = &endpoint.base_url.clone();
    let model = if endpoint.model.contains(':') {
        endpoint.model.clone()
    } else {
        format!("{}:latest", endpoint.model)
    };
    let loaded = loaded_context(server, &model).await?;
    let shown = ask(server, "/api/show", Some(json!({"model": model}))).await.unwrap_or_default();
    let trained = trained_context(&shown);
    // Ollama never gives a model more than it was trained for, whatever it is asked for or reports.
    let capped = |size: u64| size.min(trained.unwrap_or(u64::MAX));
    endpoint.context_tokens = endpoint.context_tokens.map(capped);
    let raised =
        endpoint.context_tokens.map(|wanted| (wanted, format!("{model}{COPY_MARKER}{wanted}")));
    if let Some((_, name)) = &raised
        && all_models(server).await?.iter().any(|known| known.eq_ignore_ascii_case(name))
    {
        endpoint.model.clone_from(name);
        return None;
    }
    let loaded = match loaded {
        Some(loaded) => Some(loaded),
        None => {
            ask(server, "/api/generate", Some(json!({"model": model}))).await;
            loaded_context(server, &model).await?
        }
    };
    let own = own_context(&shown);
    let in_cloud = trained.filter(|_| shown["remote_host"].is_string() || model.ends_with("cloud"));
    let actual = capped(loaded.or(own).or(in_cloud).or(trained.map(|_| DEFAULT_CONTEXT))?);
    if let Some((wanted, name)) = raised {
        if wanted <= actual {
            return None;
        }
        let copy = json!({"model": name, "from": model, "parameters": {"num_ctx": wanted}, "stream": false});
        if ask(server, "/api/create", Some(copy)).await.is_some() {
            endpoint.model.clone_from(&name);
            return Some(format!(
                "Ollama gives {model} {actual} tokens of context. Deskhand has added {name}, which shares its weights and has {wanted}."
            ));
        }
    }
    endpoint.context_tokens = Some(actual);
    let advice = match trained.is_some_and(|trained| trained < SMALL_CONTEXT) {
        true => "It was trained for little more, so use another model.",
        false => {
            "Set context_tokens = 32768 in its section of config.toml, or start Ollama with OLLAMA_CONTEXT_LENGTH=32768."
        }
    };
    (actual < SMALL_CONTEXT).then(|| {
        format!(
            "Ollama gives {model} only {actual} tokens of context, too few for most tasks. {advice}"
        )
    })
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_download_that_is_silent_or_repeats_itself_fails() {
        for repeated in ["", "{\"total\": 9, \"completed\": 1}\n"] {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let server = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
            tokio::spawn(async move {
                let (mut stream, _) = listener.accept().await?;
                stream.read_u8().await?;
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                let mut ticks = tokio::time::interval(Duration::from_millis(10));
                while stream.write_all(repeated.as_bytes()).await.is_ok() {
                    ticks.tick().await;
                }
                std::io::Result::Ok(())
            });
            let pulled = pull_until_stalled(&server, "any", Duration::from_millis(100), |_, _| {});
            assert!(pulled.await.unwrap_err().contains("no progress"));
        }
    }
}
