//! `claimbench judge`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use claimbench_core::base::phrases::{count, excerpt, grouped, quoted};
use claimbench_core::formats::predictions::MOST_EVIDENCE_BYTES;
use claimbench_core::model::{Contents, Run};
use claimbench_core::protocols;
use clap::Args;
use serde_json::json;

use super::calling::Calling;
use super::config::Config;
use super::gold::GoldFlags;
use super::reading::{self, Reading};
use crate::evaluation::{Judge, Status};
use crate::store::{Store, releases};
use crate::system::output::{self, Own};
use crate::system::{Unfinished, console, files};

#[derive(Args)]
pub struct Arguments {
    /// A release with reference evidence: AVeriTeC, VeriTaS, or a table with a column reference_evidence
    release: PathBuf,
    /// Predictions with their evidence, as a file, folder or zip; NAME=PATH names it
    run: PathBuf,
    /// The judge: a model in the settings
    #[arg(long, value_name = "NAME")]
    model: String,
    /// The file of scores [default: evidence-scores/<release>/<run>.<model>.jsonl]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    calling: Calling,
    /// Write the file even if some claims are pending. A report leaves those out
    #[arg(long)]
    allow_partial: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    gold: GoldFlags,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let config = Config::load(arguments.calling.config.as_deref())?;
    let contents = arguments.gold.open_contents(&releases::release_files(&arguments.release)?)?;
    check_reference(&contents, &arguments.release)?;
    let given = reading::given(std::slice::from_ref(&arguments.run))?;
    let runs = arguments.reading.read_runs(&contents.release, &arguments.release, &given, &[])?.concat();
    runs.iter().try_for_each(check_evidence)?;
    let file_name = format!("{}.{}.jsonl", files::as_name(&given[0].name), files::as_name(&arguments.model));
    let usual = || Path::new("evidence-scores").join(contents.release.id()).join(file_name);
    let out = arguments.out.clone().unwrap_or_else(usual);
    output::check([&out])?;

    let store = Store::open_to_write(&arguments.calling.work)?;
    let models = arguments.calling.models(&config, &store)?;
    let model = models.named(&arguments.model)?;
    models.check_ready(&[model], true)?;
    models.probe_first(&[model], false);
    let judge = Judge::new(&models, model)?;
    let judged = models.billing(|| judge.judge(&contents, &runs))?;
    let bill = models.final_bill()?;

    let pending = Vec::from_iter(judged.iter().filter_map(|judgement| judgement.cause.as_ref()));
    let may_do_without = arguments.allow_partial && judged.iter().any(|it| it.status == Status::Judged);
    let written = (!bill.is_estimate && (pending.is_empty() || may_do_without)).then_some(out.as_path());
    if let Some(path) = written {
        let lines = judged.iter().map(|judgement| Ok(serde_json::to_string(judgement)? + "\n"));
        let (names, release) = (Vec::from_iter(runs.iter().map(Run::name)), &contents.release);
        let subject = format!("{} of {names:?} on {}", judge.name(), releases::identity(&arguments.release, release));
        output::write(path, lines.collect::<Result<String>>()?.as_bytes(), Own::About(&subject))?;
    }
    let mut statuses = BTreeMap::<Status, usize>::new();
    judged.iter().for_each(|judgement| *statuses.entry(judgement.status).or_default() += 1);
    if arguments.json {
        let costs = if bill.is_estimate { "estimate" } else { "costs" };
        let (scorer, requests) = (judge.name(), &bill.requests);
        let report =
            json!({"path": written, "scorer": scorer, "claims": statuses, costs: bill.stages, "requests": requests});
        console::print_json(&report)?;
    } else {
        console::print(bill.table() + "\n" + &summary(&statuses, written))?;
    }
    let Some(cause) = pending.first().filter(|_| !bill.is_estimate) else { return Ok(()) };
    let state = format!(
        "the score is pending for {} of {}: {}.",
        grouped(pending.len()),
        count(judged.len(), "answer"),
        bill.stopped.unwrap_or_else(|| excerpt(cause, 300))
    );
    if written.is_none() {
        bail!(Unfinished(format!("{state} All replies are kept, and the same command goes on from there.")));
    }
    console::warn(state);
    Ok(())
}

fn check_reference(contents: &Contents, path: &Path) -> Result<()> {
    let (path, details) = (path.display(), &contents.details);
    ensure!(
        !protocols::of(&contents.release).features().has_windows,
        "{path}: LiveFact gives its models their evidence, so there is none to judge."
    );
    ensure!(
        details.iter().all(|detail| detail.sentences.is_empty()),
        "{path}: FEVER's evidence needs no judge. `claimbench score` gives its official figures."
    );
    ensure!(
        details.iter().any(|detail| !detail.reference().is_empty()),
        "{path}: no claim has questions and answers, or a justification, to judge evidence against. A table needs a \
         column named reference_evidence."
    );
    Ok(())
}

fn check_evidence(run: &Run) -> Result<()> {
    let name = quoted(run.name());
    run.reading_warnings().iter().for_each(|warning| console::warn(format!("{name}: {warning}")));
    ensure!(
        run.evidence_texts().any(|(_, text)| !text.is_empty()),
        "the run {name} has no text of evidence, other than addresses or the gold's own questions. Name its column with \
         --evidence-column."
    );
    // A character takes at most four bytes, and is never cut.
    let cut = run.evidence_texts().filter(|(_, text)| text.len() + 4 > MOST_EVIDENCE_BYTES).count();
    if cut > 0 {
        let (most, claims) = (grouped(MOST_EVIDENCE_BYTES), count(cut, "claim"));
        console::warn(format!("{name}: the judge sees only the first {most} bytes of the evidence for {claims}."));
    }
    Ok(())
}

fn summary(statuses: &BTreeMap<Status, usize>, written: Option<&Path>) -> String {
    let part = |(status, &number): (&Status, &usize)| {
        let meaning = match status {
            Status::Judged => "judged",
            Status::NoEvidence => "without evidence, which scores 0",
            Status::NoReference => "without a reference",
            Status::Pending => "pending",
        };
        format!("{} {meaning}", grouped(number))
    };
    let counts = format!(
        "{}: {}.\n",
        count(statuses.values().sum(), "answer"),
        Vec::from_iter(statuses.iter().map(part)).join("; ")
    );
    let next =
        |path: &Path| format!("Wrote {}. Give it to `claimbench score` with --evidence-scores.\n", path.display());
    counts + &written.map(next).unwrap_or_default()
}
