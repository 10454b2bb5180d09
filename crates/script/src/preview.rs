//! What a run would do, as data for a front end that shows faults where they are.

use deskhand_toolbox::Call;

use crate::format::{BadValue, Param, Type, template};
use crate::rows::{Input, Rows, TablePreview};
use crate::{Caller, Request, Result, Scripts, clock, library};

/// What a run would do.
#[derive(Debug)]
pub struct Preview {
    /// What the script is for.
    pub description: String,
    /// What its author says must be so before it runs.
    pub prerequisites: String,
    /// The app that it starts in.
    pub app: Option<String>,
    /// Whether a step has no hint, so that a model must do it.
    pub needs_model: bool,
    /// Its parameters.
    pub parameters: Vec<PreviewParameter>,
    /// The request's table.
    pub table: Option<TablePreview>,
}

/// A parameter of a script, and where a run would get it.
#[derive(Debug)]
pub struct PreviewParameter {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub description: Option<String>,
    /// Its default, which for a recording is what was typed. A secret has none.
    pub sample: Option<String>,
    /// Where its value comes from.
    pub source: ValueSource,
}

/// Where a parameter's value comes from.
#[derive(Debug, PartialEq, Eq)]
pub enum ValueSource {
    /// The column at this index.
    Column(usize),
    /// This text, which is the request's or the default, for every row.
    Fixed(String),
    /// The same, but the text cannot be its value.
    Bad(String, BadValue),
    /// It is a secret, which is asked for as the run starts.
    Secret,
    /// Nothing gives it.
    Missing,
}

impl Scripts {
    /// Finds what `request` would do. It needs no desktop and writes nothing. Faults of the table and of the values
    /// are part of the result, and those of the script are an error.
    pub async fn preview(&self, request: &Request, call: &Call<'_>) -> Result<Preview> {
        let plan = self.plan_for(request, Caller::User, call).await?;
        let table = match &request.data {
            Some(data) => {
                let path = library::readable(&data.file, Caller::User, call).await?;
                let (data, journals) = (data.clone(), &*self.journals);
                Some(
                    Rows::preview(Input { path, data, plan: &plan, request, journals }, call)
                        .await?,
                )
            }
            None => None,
        };
        let front = &plan.script.front_matter;
        let parameters = front.params.iter().map(|(name, param)| PreviewParameter {
            name: name.clone(),
            description: param.description.clone(),
            sample: param.default.clone().filter(|_| !param.secret),
            source: source_of(name, param, request, table.as_ref()),
        });
        Ok(Preview {
            description: front.description.clone(),
            prerequisites: plan.script.prerequisites.trim().into(),
            app: request.app.clone().or(front.app.clone()),
            needs_model: plan.unhinted().next().is_some(),
            parameters: parameters.collect(),
            table,
        })
    }
}

fn source_of(
    name: &str,
    param: &Param,
    request: &Request,
    table: Option<&TablePreview>,
) -> ValueSource {
    let mut columns = table.iter().flat_map(|table| &table.columns);
    if let Some(at) = columns.position(|column| column.parameter.as_deref() == Some(name)) {
        return ValueSource::Column(at);
    }
    if param.secret {
        return ValueSource::Secret;
    }
    let given = request.params.iter().rfind(|(key, _)| key == name).map(|(_, text)| text.clone());
    let default = || Some(template::fill_only(param.default.as_ref()?, &clock::read()));
    let Some(text) = given.or_else(default) else { return ValueSource::Missing };
    match Type::of(param).map(|kind| kind.convert_given(&text, request.spelling)) {
        Ok(Err(why)) => ValueSource::Bad(text, why),
        _ => ValueSource::Fixed(text),
    }
}
