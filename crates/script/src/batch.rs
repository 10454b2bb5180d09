//! What can be done with a batch without running it.

use deskhand_toolbox::Call;

use crate::arguments::Arguments;
use crate::format::Script;
use crate::plan::Plan;
use crate::rows::{Input, Rows, Verdicts};
use crate::{Caller, Data, Request, Result, Scripts, invalid, library};

impl Scripts {
    pub(crate) async fn plan_for(
        &self,
        request: &Request,
        caller: Caller,
        call: &Call<'_>,
    ) -> Result<Plan> {
        let path = self.library.locate(&request.script, caller, call).await?;
        let path = call.workspace().resolve(&path.to_string_lossy())?;
        let mut script = Script::read(&path)?;
        if let Some(part) = request.part {
            script.narrow_to(part.line, part.with_earlier)?;
        }
        let plan = Plan::of(script, &self.library, call)?;
        if request.approved.as_ref().is_some_and(|approved| *approved != plan.fingerprint()) {
            return invalid(
                "The script has changed since it was approved. Add its schedule again.",
            );
        }
        Ok(plan)
    }

    pub(crate) async fn rows_for(
        &self,
        data: &Data,
        plan: &Plan,
        request: &Request,
        caller: Caller,
        call: &Call<'_>,
    ) -> Result<Rows> {
        let path = library::readable(&data.file, caller, call).await?;
        let input = Input { path, data: data.clone(), plan, request, journals: &self.journals };
        Rows::open(input, call).await
    }

    /// Describes what a batch would enter. It needs no desktop, and writes nothing.
    pub async fn dry_run(&self, request: &Request, data: &Data, call: &Call<'_>) -> Result<String> {
        let plan = self.plan_for(request, Caller::User, call).await?;
        let mut rows = self.rows_for(data, &plan, request, Caller::User, call).await?;
        let values = Arguments::gather_public(&plan, request, rows.parameters(), call).await?;
        rows.start(call).await?;
        Ok(rows.dry_run_report(&plan, &values, call))
    }

    /// Takes the user's verdict on the rows of a batch that need one. Returns a report, and whether no such row is
    /// left.
    pub async fn review(
        &self,
        request: &Request,
        data: &Data,
        verdicts: &Verdicts,
        call: &Call<'_>,
    ) -> Result<(String, bool)> {
        let plan = self.plan_for(request, Caller::User, call).await?;
        self.rows_for(data, &plan, request, Caller::User, call).await?.review(verdicts, call).await
    }

    /// Records that the user has entered the row `number` of a batch by hand, so that no run repeats it.
    pub async fn mark_entered(
        &self,
        request: &Request,
        data: &Data,
        number: u64,
        call: &Call<'_>,
    ) -> Result<()> {
        let plan = self.plan_for(request, Caller::User, call).await?;
        self.rows_for(data, &plan, request, Caller::User, call).await?.mark_entered(number, call)
    }

    /// Whether a batch of the script `name` has been run. Its record of entered rows goes by that name.
    pub fn has_run_batches(&self, name: &str, call: &Call<'_>) -> Result<bool> {
        let path = call.workspace().resolve(&self.library.find(name, None)?.to_string_lossy())?;
        Ok(Rows::has_journals(&path, &self.journals))
    }

    /// Forgets which rows of a batch have been entered, so that its next run enters them all.
    pub async fn start_afresh(
        &self,
        request: &Request,
        data: &Data,
        call: &Call<'_>,
    ) -> Result<()> {
        let plan = self.plan_for(request, Caller::User, call).await?;
        let path = library::readable(&data.file, Caller::User, call).await?;
        Rows::forget(&path, &plan, &self.journals)
    }

    /// Takes the results of a batch's shards into its own results file. Returns a report, and whether every row is
    /// settled.
    pub async fn merge(
        &self,
        request: &Request,
        data: &Data,
        call: &Call<'_>,
    ) -> Result<(String, bool)> {
        let plan = self.plan_for(request, Caller::User, call).await?;
        let whole = Data { shard: None, ..data.clone() };
        self.rows_for(&whole, &plan, request, Caller::User, call).await?.merge_shards(call)
    }
}
