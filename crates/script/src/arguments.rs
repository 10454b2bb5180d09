//! Collects the values of a script's parameters from the request, the environment, the user and the defaults.

use deskhand_step::quote;
use deskhand_toolbox::{Call, tr};

use crate::format::{Hint, Script, Spelling, Type, Values, template};
use crate::plan::{Instruction, InstructionKind, Plan};
use crate::{Caller, Request, Result, clock, invalid};

/// The parameter values that are the same for a whole run.
pub(crate) struct Arguments {
    /// The values of the script's own parameters.
    pub values: Values,
    /// The values of secrets that only the scripts it runs declare.
    secrets: Values,
    /// The date and time at which the pass began.
    clock: Values,
    spelling: Spelling,
}

impl Arguments {
    /// Returns the values of the script's own parameters. One that the request lacks gets its default, or for a secret
    /// comes from the environment or the user. The parameters in `columns` are left for each row to give.
    async fn gather_own(
        plan: &Plan,
        request: &Request,
        columns: &[String],
        caller: Caller,
        call: &Call<'_>,
    ) -> Result<Values> {
        let (script, params, set) =
            (&plan.script, &plan.script.front_matter.params, &request.params);
        let is_read = |key: &String| {
            plan.instructions
                .iter()
                .any(|instruction| instruction.hint().and_then(Hint::result) == Some(key))
        };
        if let Some((key, _)) =
            set.iter().find(|(key, _)| !params.contains_key(key) && !is_read(key))
        {
            let known = params.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            let known = if known.is_empty() { "none" } else { &known };
            return invalid(format!(
                "{} has no parameter `{key}`. It has: {known}.",
                script.name()
            ));
        }
        let mut values: Values = set.iter().cloned().collect();
        let mut unset: Vec<_> = params
            .iter()
            .filter(|(key, _)| !values.contains_key(*key) && !columns.contains(key))
            .collect();
        unset.sort_by_key(|(_, param)| param.secret);
        let missing = unset.iter().filter(|(_, param)| param.default.is_none() && !param.secret);
        let missing: Vec<_> = missing
            .map(|(key, param)| {
                missing_value(plan, key, param.description.as_deref(), caller, call)
            })
            .collect();
        if !missing.is_empty() {
            return invalid(missing.join("\n"));
        }
        for (key, param) in unset {
            let value = match &param.default {
                Some(default) => template::fill_only(default, &clock::read()),
                None => secret(key, script, call).await?,
            };
            values.insert(key.clone(), value);
        }
        for (key, value) in &mut values {
            if let Some(kind) = params.get(key).and_then(|param| Type::of(param).ok()) {
                *value = (kind.convert_given(value, request.spelling))
                    .or_else(|why| invalid(format!("For `{key}`, {} {why}.", quote(value))))?;
            }
        }
        Ok(values)
    }

    /// Returns the script's own values, except for its secrets and the parameters in `columns`.
    pub(crate) async fn gather_public(
        plan: &Plan,
        request: &Request,
        mut columns: Vec<String>,
        call: &Call<'_>,
    ) -> Result<Values> {
        let secrets = plan.script.front_matter.params.iter().filter(|(_, param)| param.secret);
        columns.extend(secrets.map(|(name, _)| name.clone()));
        Self::gather_own(plan, request, &columns, Caller::User, call).await
    }

    /// Collects the script's own values, and the secrets of the scripts that it runs.
    pub(crate) async fn gather(
        plan: &Plan,
        request: &Request,
        columns: &[String],
        caller: Caller,
        call: &Call<'_>,
    ) -> Result<Self> {
        let values = Self::gather_own(plan, request, columns, caller, call).await?;
        let mut secrets = Values::new();
        for (key, callee) in callee_secrets(plan) {
            if !secrets.contains_key(key) {
                secrets.insert(key.clone(), secret(key, callee, call).await?);
            }
        }
        Ok(Self { values, secrets, clock: Values::new(), spelling: request.spelling })
    }

    /// Reads the date and time for a new pass, and returns them as values for `script`.
    pub(crate) fn read_clock(&mut self, script: &Script) -> Values {
        self.clock = clock::read();
        clock::values_for(script, &self.clock)
    }

    /// Returns the values for the script that `instruction` runs: those that the hint passes, else the caller's of the
    /// same name. Each gets the format that the called script wants.
    pub(crate) fn for_callee(
        &self,
        instruction: &Instruction,
        callee: &Script,
        outer: &Values,
    ) -> Result<Values> {
        let passed = match instruction.hint() {
            Some(Hint::Run(_, passed)) => passed.as_slice(),
            _ => &[],
        };
        let mut values = clock::values_for(callee, &self.clock);
        for (key, param) in &callee.front_matter.params {
            let given = passed.iter().rfind(|(name, _)| name == key).map(|(_, text)| text.clone());
            let given =
                given.or_else(|| outer.contains_key(key).then(|| template::placeholder(key)));
            let secret = self.secrets.get(key).filter(|_| param.secret).cloned();
            let default = || Some(template::fill_only(param.default.as_ref()?, &self.clock));
            let filled = given.as_ref().map(|text| template::fill(text, outer));
            let Some(value) = filled.or(secret).or_else(default) else { continue };
            let plain = given.and_then(|text| plain_value(&instruction.script, &text, outer));
            let converted = match (Type::of(param), plain) {
                (Ok(Type::Text) | Err(_), _) => Ok(value.clone()),
                (Ok(kind), Some(plain)) => kind.convert(plain.as_str().into(), Spelling::PLAIN),
                (Ok(kind), None) => kind.convert_given(&value, self.spelling),
            };
            let fault = |why| invalid(format!("For `{key}`, {} {why}.", quote(&value)));
            values.insert(key.clone(), converted.or_else(fault)?);
        }
        Ok(values)
    }
}

/// If `text` is only a date or number parameter of `script`, returns its value in [`Spelling::PLAIN`].
pub(crate) fn plain_value(script: &Script, text: &str, values: &Values) -> Option<String> {
    let name = template::only_name(text)?;
    Type::of(script.front_matter.params.get(name)?).ok()?.plain(values.get(name)?)
}

/// The secrets of called scripts that their callers do not give them, each with its script.
pub(crate) fn callee_secrets(plan: &Plan) -> Vec<(&String, &Script)> {
    let mut secrets = Vec::new();
    for instruction in &plan.instructions {
        let (InstructionKind::Enter(_, callee), Some(Hint::Run(_, passed))) =
            (&instruction.kind, instruction.hint())
        else {
            continue;
        };
        for (key, _) in callee.front_matter.params.iter().filter(|(_, param)| param.secret) {
            let is_passed = instruction.script.front_matter.params.contains_key(key)
                || passed.iter().any(|(given, _)| given == key);
            secrets.extend((!is_passed).then_some((key, &**callee)));
        }
    }
    secrets
}

/// Masks the secrets among `values`, and their fields, in everything that is shown or logged.
pub(crate) fn mask_secrets(script: &Script, values: &Values, call: &Call<'_>) {
    let secrets = values.iter().filter(|(name, _)| script.is_secret(template::root(name)));
    secrets.for_each(|(_, value)| call.toolbox().events().conceal(value));
}

fn missing_value(
    plan: &Plan,
    key: &str,
    description: Option<&str>,
    caller: Caller,
    call: &Call<'_>,
) -> String {
    let first_use = plan.instructions.iter().find(|instruction| {
        instruction.script.path == plan.script.path
            && instruction.parameters().iter().any(|used| used == key)
    });
    let location = match first_use {
        Some(instruction) => instruction.location(call),
        None => format!("{}:1", call.workspace().show(&plan.script.path)),
    };
    let what = description.map(|text| format!(" ({text})")).unwrap_or_default();
    let how = match caller {
        Caller::User => format!("Give it with --set {key}=VALUE, or as a column of --data"),
        Caller::Model => "Give it in `params`".into(),
        Caller::Program => "Give it as an argument, or give it a default".into(),
    };
    let problem = format!("the parameter `{key}`{what} has no value. {how}.");
    format!("{location}: {problem}")
}

/// The environment variable that gives the secret `key`.
pub(crate) fn secret_variable(key: &str) -> String {
    format!("DESKHAND_SECRET_{}", key.to_uppercase())
}

async fn secret(key: &str, script: &Script, call: &Call<'_>) -> Result<String> {
    let variable = secret_variable(key);
    if let Ok(value) = std::env::var(&variable) {
        return Ok(value);
    }
    let prompt = tr!("{key} for {script}", key, script = script.name());
    match call.toolbox().user().ask_text(&prompt, true).await {
        Some(value) => Ok(value),
        None => invalid(format!(
            "{} needs the secret `{key}`. Set {variable}, or run it at a terminal to be asked.",
            script.name()
        )),
    }
}
