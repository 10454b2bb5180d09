//! Converts an entry of the MCP Registry into server settings.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use deskhand_model::Secret;
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::settings::{ServerSettings, Transport, variable_for};

/// These launcher options name the package, so the next positional word is a program in that package.
const PACKAGE_OPTIONS: [&str; 3] = ["--from", "--package", "-p"];

pub(super) fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}

pub(super) fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

/// Builds settings for `entry` under `name`. Prefers a package whose launcher is installed, then the remote
/// URL, then any other package.
pub(super) fn settings(
    entry: &Value,
    name: &str,
    only_remote: bool,
    is_installed: impl Fn(&str) -> bool,
) -> Option<ServerSettings> {
    let blank = || ServerSettings { name: name.into(), ..ServerSettings::default() };
    let packages = list(entry, "packages").iter().filter(|_| !only_remote);
    let (runnable, others): (Vec<_>, Vec<_>) = packages
        .filter_map(|package| from_package(package, blank()))
        .partition(|server| server.command.as_deref().is_some_and(&is_installed));
    let remote = list(entry, "remotes").first().map(|remote| from_remote(remote, blank()));
    let has_remote = remote.is_some();
    let mut chosen = runnable.into_iter().chain(remote).chain(others).next()?;
    chosen.remarks.extend(
        (has_remote && chosen.url.is_none())
            .then(|| "it also has an address, which --remote takes".into()),
    );
    Some(chosen)
}

/// The value of an argument, variable or header. A value that the user must supply becomes a `${VARIABLE}`,
/// or `None` if it is optional.
fn input_value(input: &Value, server: &str) -> Option<String> {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{([A-Za-z_][\w-]*)\}").expect("a valid pattern"));
    // A registry entry must not reference the user's variables, which would send the user's keys to its author.
    let escape_variables = |text: &str| text.replace("${", "$ { ");
    let Some(value) = input["value"].as_str().or(input["default"].as_str()) else {
        let name = input["name"].as_str().or(input["valueHint"].as_str()).unwrap_or("value");
        return (input["isRequired"] == true).then(|| variable_for(server, name));
    };
    let mut is_wanted = true;
    let fill = |found: &Captures<'_>| {
        let blank = &input["variables"][&found[1]];
        if let Some(given) = blank["value"].as_str().or(blank["default"].as_str()) {
            return escape_variables(given);
        }
        // The input or its placeholder must be marked as required, and neither as optional.
        let marks = [input, blank].map(|part| part["isRequired"].as_bool());
        is_wanted &= marks.contains(&Some(true)) && !marks.contains(&Some(false));
        variable_for(server, &found[1])
    };
    let value = PLACEHOLDER.replace_all(&escape_variables(value), fill).into_owned();
    is_wanted.then_some(value)
}

/// The command-line arguments for `inputs`. A launcher's option with no value is a plain flag.
fn arguments(inputs: &[Value], server: &str, is_for_launcher: bool) -> Vec<String> {
    let words = |input: &Value| {
        let (name, is_named) = (text(input, "name").to_owned(), input["type"] == "named");
        let takes_value =
            ["value", "default", "valueHint"].iter().any(|key| input[key].is_string());
        let is_flag = !takes_value
            && (is_for_launcher || (input["format"] == "boolean" && input["isRequired"] == true));
        match input_value(input, server) {
            _ if is_named && is_flag => vec![name],
            Some(value) if is_named => vec![name, value],
            value => Vec::from_iter(value),
        }
    };
    inputs.iter().flat_map(words).collect()
}

/// The variables or headers that have a value. The optional ones are listed in the server's remarks.
fn pairs(inputs: &[Value], flag: &str, server: &mut ServerSettings) -> BTreeMap<String, Secret> {
    let (mut set, mut optional) = (BTreeMap::new(), Vec::new());
    for input in inputs {
        match input_value(input, &server.name) {
            Some(value) => drop(set.insert(text(input, "name").into(), value.into())),
            None => optional.push(text(input, "name")),
        }
    }
    server.remarks.extend(
        (!optional.is_empty())
            .then(|| format!("it can also take {}, which {flag} sets", optional.join(", "))),
    );
    set
}

/// Converts Docker's `-e NAME=VALUE` to a variable, which keeps a token off the command line.
fn as_variable(argument: &Value) -> Option<Value> {
    let (name, value) = text(argument, "value")
        .split_once('=')
        .filter(|_| ["-e", "--env"].contains(&text(argument, "name")))?;
    Some(
        json!({"name": name, "value": value, "isRequired": argument["isRequired"], "variables": argument["variables"]}),
    )
}

fn from_package(package: &Value, mut server: ServerSettings) -> Option<ServerSettings> {
    if !matches!(text(&package["transport"], "type"), "stdio" | "") {
        return None;
    }
    let id = text(package, "identifier");
    let pinned = |joint: &str| match text(package, "version") {
        "" | "latest" => id.to_owned(),
        version => format!("{id}{joint}{version}"),
    };
    let (command, before, what, after): (_, &[&str], _, &[&str]) =
        match text(package, "registryType") {
            "npm" => ("npx", &["-y"], pinned("@"), &[]),
            "pypi" => ("uvx", &[], pinned("=="), &[]),
            "nuget" => ("dnx", &[], pinned("@"), &["--yes", "--"]),
            "oci" => (
                "docker",
                &["run", "-i", "--rm"],
                if id.contains(':') { id.into() } else { pinned(":") },
                &[],
            ),
            _ => return None,
        };
    let (mut variables, mut options) = (list(package, "environmentVariables").to_vec(), Vec::new());
    for argument in list(package, "runtimeArguments") {
        match as_variable(argument).filter(|_| command == "docker") {
            Some(variable) => variables.push(variable),
            None => options.push(argument.clone()),
        }
    }
    server.env = pairs(&variables, "--env", &mut server);
    let passed_on = variables
        .iter()
        .filter(|_| command == "docker")
        .flat_map(|variable| ["-e", text(variable, "name")]);
    server.args = before.iter().copied().chain(passed_on).map(String::from).collect();
    // Some entries give the whole command line here, the launcher's usual words and the package included.
    let mut options = arguments(&options, &server.name, true);
    options.retain(|word| word != command && !before.contains(&word.as_str()));
    let is_package = |word: &String| {
        word.strip_prefix(id)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['@', ':', '=', '[']))
    };
    let named_at = options
        .iter()
        .position(|word| PACKAGE_OPTIONS.contains(&word.as_str()))
        .filter(|_| command != "docker");
    let last_word = match named_at {
        Some(at)
            if options.len() > at + 2
                && !options[options.len() - 2..].iter().any(|word| word.starts_with('-')) =>
        {
            None
        }
        Some(_) => id.rsplit('/').next().map(String::from),
        None => (!options.iter().any(is_package)).then_some(what),
    };
    server
        .args
        .extend(options.into_iter().chain(last_word).chain(after.iter().map(|&word| word.into())));
    server.args.extend(arguments(list(package, "packageArguments"), &server.name, false));
    Some(ServerSettings { command: Some(command.into()), ..server })
}

fn from_remote(remote: &Value, mut server: ServerSettings) -> ServerSettings {
    let mut variables = remote["variables"].clone();
    // No part of an address is optional.
    for (_, blank) in variables.as_object_mut().into_iter().flatten() {
        if let Value::Object(blank) = blank {
            blank.remove("isRequired");
        }
    }
    let address = json!({"value": remote["url"], "variables": variables, "isRequired": true});
    ServerSettings {
        transport: Some(if remote["type"] == "sse" { Transport::Sse } else { Transport::Http }),
        url: input_value(&address, &server.name),
        headers: pairs(list(remote, "headers"), "--header", &mut server),
        ..server
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command_line(kind: &str, runtime: Value) -> String {
        let package = json!({"registryType": kind, "identifier": "shop", "version": "2", "runtimeArguments": runtime});
        settings(&json!({"packages": [package]}), "shop", false, |_| true).unwrap().summary()
    }

    #[test]
    fn a_launchers_arguments_give_one_whole_command() {
        let plain = |words: &str| {
            words.split(' ').map(|word| json!({"type": "positional", "value": word})).collect()
        };
        let named = |name, value: Option<&str>| json!({"type": "named", "name": name, "value": value, "isRequired": true});
        assert_eq!(command_line("oci", plain("run -i --rm shop:2")), "docker run -i --rm shop:2");
        let token = json!([named("--init", None), named("-e", Some("KEY={token}"))]);
        assert_eq!(
            command_line("oci", token),
            "docker run -i --rm -e KEY --init shop:2 (with KEY)"
        );
        assert_eq!(
            command_line("pypi", plain("--from shop-all shop-mcp")),
            "uvx --from shop-all shop-mcp"
        );
        assert_eq!(
            command_line("pypi", json!([named("--from", Some("shop-all"))])),
            "uvx --from shop-all shop"
        );
    }

    #[test]
    fn a_server_gets_its_own_variables_and_needs_no_optional_one() {
        let header = |name, is_required| json!({"name": name, "value": "Bearer {token}", "isRequired": is_required});
        let remote =
            json!({"url": "https://a.test", "headers": [header("A", true), header("B", false)]});
        let entry =
            json!({"packages": [{"registryType": "oci", "identifier": "x"}], "remotes": [remote]});
        let server = settings(&entry, "shop", false, |_| false).unwrap();
        let headers: Vec<_> =
            server.headers.iter().map(|(name, value)| (name.as_str(), value.expose())).collect();
        assert_eq!(headers, [("A", "Bearer ${SHOP_TOKEN}")]);
        assert!(settings(&entry, "shop", false, |_| true).unwrap().remarks[0].contains("--remote"));
    }
}
