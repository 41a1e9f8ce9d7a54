//! `claimbench run`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use claimbench_core::base::phrases::{count, grouped};
use claimbench_core::formats::prompts::{Plan, Sampling};
use claimbench_core::model::{Contents, Protocol, Release, Variant};
use clap::Args;
use serde_json::json;

use super::config::Config;
use super::prompts::Asking;
use crate::evaluation::{ClaimMedia, Evaluator, Results, RunRecord, Search, Sources, run_file};
use crate::services::models::{Bill, Model, Models, Request, Spending};
use crate::store::{Store, releases};
use crate::system::output::{self, Own};
use crate::system::{Unfinished, console, files};

#[derive(Args)]
pub struct Arguments {
    /// DIR/<id>, a revision, a releases folder, or an official release as a folder, zip or file
    release: PathBuf,
    /// A model in the settings
    #[arg(long, value_name = "NAME")]
    model: String,
    /// The run's file [default: runs/<release>/<model>.jsonl]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Let the model search up to the claim's date, in a SearXNG instance's URL, serper, or a file or folder of dated
    /// articles [default: the source in the settings]
    #[arg(long, value_name = "SOURCE")]
    search: Option<Option<String>>,
    /// Call no model, and estimate the calls, tokens and cost that are left
    #[arg(long)]
    dry_run: bool,
    /// The most that this command may spend, in the currency of the model's prices
    #[arg(long, value_name = "AMOUNT")]
    budget: Option<f64>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    asking: Asking,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let (asking, config) = (&arguments.asking, Config::load(arguments.asking.config.as_deref())?);
    let release_files = releases::release_files(&arguments.release)?;
    let (contents, plan) = (Contents::open(&release_files)?, arguments.plan()?);
    let questions = plan.questions(&contents)?;
    let out = arguments.out.clone().unwrap_or_else(|| arguments.usual_path(&contents.release, &plan));
    output::check([&out])?;
    if !arguments.dry_run && !files::is_stream(&out) {
        fs::create_dir_all(files::resolve(&out).with_file_name("")).map_err(files::unwritable(&out))?;
    }

    let store = Store::open_to_write(&asking.work)?;
    let spending = Spending { budget: arguments.budget, is_dry_run: arguments.dry_run, ..Spending::default() };
    let models = Models::new(config.models(), &store, spending)?;
    let model = models.named(&arguments.model)?;
    models.check_ready(&[model], true)?;
    let protocol = contents.release.manifest().protocol;
    let sampling = arguments.sampling(protocol, model, model.is_hosted())?;
    let search = arguments.search.as_ref().map(|given| {
        Search::new(&config.search, &config.fetch, given.as_deref(), &store, &contents, &questions, arguments.dry_run)
    });
    let search = search.transpose()?;
    let blind = (!model.settings.images).then_some(model.name.as_str());
    let sources = Sources { blind, ..asking.sources(&arguments.release, &release_files) };
    let claim_media = ClaimMedia::load(&contents, &questions, &sources, &config.media, &asking.work.join("pictures"))?;
    // The search archive and the media are inputs too.
    output::check([&out])?;

    let mut evaluator = Evaluator {
        contents: &contents,
        store: &store,
        models: &models,
        model,
        sampling,
        claim_media: &claim_media,
        search: search.as_ref(),
    };
    // Hosted models once got temperature 0 too. A run that was begun so goes on, and pays for no reply again.
    let earlier = arguments.sampling(protocol, model, false)?;
    if earlier != sampling && (Evaluator { sampling: earlier, ..evaluator }).is_begun(&questions)? {
        console::say(
            "This run was begun at temperature 0, and goes on at 0. To send no temperature, add --temperature none.",
        );
        evaluator.sampling = earlier;
    }
    let results = models.billing(|| evaluator.run(&questions))?;
    let (record, bill) = (RunRecord::new(&evaluator, &plan, &questions, &results), models.bill());
    let written = (!arguments.dry_run && !results.rows.is_empty()).then_some(out.as_path());
    if let Some(path) = written {
        let is_outdated = |earlier: &Path| record.supersedes(&results.rows, earlier);
        models.billing(|| output::write(path, &run_file(&record, &results.rows)?, Own::If(&is_outdated)))?;
    }
    if arguments.json {
        let spent = if arguments.dry_run { "estimate" } else { "spent" };
        console::print_json(
            &json!({"path": written, "run": record, "replies": results.statuses(), spent: bill.total()}),
        )?;
    } else {
        console::print(summary(written, &record, &results, &bill, search.is_some()))?;
    }
    if arguments.dry_run {
        return Ok(());
    }
    advise(&plan, record.claims < contents.release.claims().len(), sampling, &results);
    let Some(cause) = results.pending.values().next() else { return Ok(()) };
    let cause = bill.stopped.as_ref().unwrap_or(cause);
    bail!(Unfinished(format!(
        "the run is unfinished for {} of {}: {cause}. The replies so far are kept, and the same command goes on from there.",
        grouped(record.pending_claims),
        count(record.claims, "claim")
    )))
}

impl Arguments {
    fn plan(&self) -> Result<Plan> {
        if self.search.is_none() {
            return Ok(self.asking.plan());
        }
        ensure!(
            !self.asking.variant.contains(&Variant::Shifted),
            "--search would bring the real names back into the shifted claims. Run those without it."
        );
        Ok(Plan { shifted: Some(false), ..self.asking.plan() })
    }

    fn sampling(&self, protocol: Protocol, model: &Model, is_hosted: bool) -> Result<Sampling> {
        let mut sampling = self.asking.sampling(protocol, false, Some(&model.settings), is_hosted);
        ensure!(
            sampling.temperature.is_some() || model.settings.temperature.is_none(),
            "--temperature none: the settings give {} a temperature. Remove it there.",
            model.name
        );
        // LiveFact's limit leaves no room for calls of tools.
        if self.search.is_some() && self.asking.max_tokens.is_none() {
            sampling.max_tokens = model.max_tokens(&Request::default());
        }
        Ok(sampling)
    }

    /// Runs that ask different things get different files.
    fn usual_path(&self, release: &Release, plan: &Plan) -> PathBuf {
        let model = files::as_name(&self.model);
        let marks = [
            (self.search.is_some(), "search"),
            (plan.by_property, "by-property"),
            (self.asking.variant == [Variant::Original], "original"),
            (plan.shifted == Some(true), "shifted"),
            (plan.limit.is_some() || !plan.filters.is_empty(), "subset"),
        ];
        let marks = marks.into_iter().filter(|&(holds, _)| holds).map(|(_, mark)| mark);
        let words: Vec<&str> =
            [model.as_str()].into_iter().chain(marks).chain(plan.windows.iter().map(|it| it.key())).collect();
        Path::new("runs").join(release.id()).join(words.join("-") + ".jsonl")
    }
}

fn summary(written: Option<&Path>, record: &RunRecord, results: &Results, bill: &Bill, has_search: bool) -> String {
    let listed = |counts: BTreeMap<&str, usize>| {
        let parts: Vec<String> = counts.into_iter().map(|(key, number)| format!("{} {key}", grouped(number))).collect();
        if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
    };
    let (claims, replies) = (count(record.claims, "claim"), listed(results.statuses()));
    let mut text = format!("{}\nThe run has {claims}. Replies so far: {replies}.\n", bill.table());
    if record.calls as u64 > bill.total().calls || bill.is_estimate && record.calls > 0 {
        let [input, output] = [record.input_tokens, record.output_tokens].map(|tokens| grouped(tokens as usize));
        let cost = record.cost.map(|cost| format!(", and cost {cost:.4}")).unwrap_or_default();
        text += &format!("Stored replies included, the run took {input} tokens in and {output} out{cost}.\n");
    }
    if has_search && !results.rows.is_empty() {
        let (shown, withheld) = results.exposure();
        text += &format!("Search results shown: {}. Withheld: {}.\n", grouped(shown), listed(withheld));
    }
    text + &written.map(|path| format!("Wrote {}.\n", path.display())).unwrap_or_default()
}

fn advise(plan: &Plan, is_partial: bool, sampling: Sampling, results: &Results) {
    if let Some(&truncated) = results.statuses().get("truncated") {
        console::warn(format!(
            "{} ended before the verdict, with a limit of {}. Raise --max-tokens, or give a model that thinks first \
             `reasoning = true` in its settings.",
            count(truncated, "answer"),
            count(sampling.max_tokens as usize, "token")
        ));
    }
    let (shown, withheld) = results.exposure();
    let untimely: usize = ["undated", "late"].iter().filter_map(|reason| withheld.get(reason)).sum();
    if untimely > 3 * shown {
        console::warn(format!(
            "the search showed {}, and withheld {} as undated or late, so this run says little about searching. \
             Use a source that can search the past, such as a folder of dated articles.",
            count(shown, "result"),
            grouped(untimely)
        ));
    }
    if is_partial && plan.limit.is_some() {
        console::say("This is a sample. Score it with --missing skip, or every other claim counts as wrong.");
    } else if !plan.filters.is_empty() {
        console::say("Score it with the same --where, or every other claim counts as wrong.");
    }
}
