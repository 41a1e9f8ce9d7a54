//! `claimbench build veritas`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use claimbench_core::model::{Origin, Protocol};
use clap::Args;
use clap::builder::PossibleValue;

use super::{Shared, claims_so_far, report, stops};
use crate::commands::config::Config;
use crate::pipeline::RELEASE;
use crate::store::withdrawals;
use crate::veritas::{self, Period, Plan, Span, from_ratings, with_models};

#[derive(Args)]
pub struct Arguments {
    /// Files, folders or URLs of ClaimReview records [default: the Data Commons feed]
    #[arg(long, value_name = "PATH|URL", num_args = 1..)]
    reviews: Vec<String>,
    /// Lists of trusted sites [default: IFCN's signatories]
    #[arg(long, value_name = "PATH|URL", num_args = 1..)]
    publishers: Vec<String>,
    /// Build only this quarter, such as 2024-Q4. 2023-Q1..2024-Q4 pools matched pairs into one release, and
    /// ..2024-Q4 takes the shortest span that is fit to rank models [default: every quarter in the input]
    #[arg(long)]
    period: Option<Period>,
    /// Keep every eligible claim: no balancing and no cap
    #[arg(long)]
    all: bool,
    /// Stop after this stage; `rectification` is also accepted, and means `rechecks`
    #[arg(long, value_name = "STAGE", value_parser = all_stops(), default_value = RELEASE)]
    until: String,
    /// Label by the publishers' ratings, even if models are configured
    #[arg(long)]
    ratings_only: bool,
    /// Where a release's zip with its full images and videos goes [default: archives, in the work folder]
    #[arg(long, value_name = "DIR")]
    media_out: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

/// Those of both kinds of build.
fn all_stops() -> Vec<PossibleValue> {
    let (with_models, mut from_ratings) = (stops(&with_models::entries()), stops(&from_ratings::stages().entries));
    from_ratings.retain(|stop| with_models.iter().all(|other| other.get_name() != stop.get_name()));
    [with_models, from_ratings].concat()
}

pub fn run(arguments: Arguments) -> Result<()> {
    let shared = &arguments.shared;
    let config = Config::load(shared.config.as_deref())?;
    let reviews = config.locations(&arguments.reviews, &config.veritas.reviews)?;
    let publishers = config.locations(&arguments.publishers, &config.veritas.publishers)?;
    let roles = &config.roles;
    let has_models = roles.cheap.is_some() || roles.strong.is_some() || !roles.raters.is_empty();
    let is_among = |stops: Vec<PossibleValue>| stops.iter().any(|stop| stop.matches(&arguments.until, false));
    let is_ratings_stage = is_among(stops(&from_ratings::stages().entries));
    ensure!(
        is_ratings_stage || !arguments.ratings_only,
        "--ratings-only leaves out the stage that --until names. Drop one of them."
    );
    let (period, span) = match arguments.period {
        Some(Period::Quarter(quarter)) => (Some(quarter), None),
        Some(Period::Span(span)) => (None, Some(span)),
        None => (None, None),
    };
    ensure!(span.is_none() || !arguments.all, "a span of quarters is always balanced. Drop --all or the span.");
    let plan = Plan {
        period,
        span,
        keeps_all: arguments.all,
        until: &arguments.until,
        seed: shared.seed.unwrap_or(config.seed),
        uses_models: has_models && !arguments.ratings_only && is_among(stops(&with_models::entries()))
            || !is_ratings_stage,
        spending: shared.spending(),
        batch: shared.batch.clone(),
        allows_pending: shared.allow_pending,
        corrections: shared.corrections(&config)?,
        work: shared.work.clone(),
        out: shared.out.clone(),
        media_out: arguments.media_out.clone().unwrap_or_else(|| shared.work.join("archives")),
        ..config.veritas_plan(reviews, publishers, Origin::Built)
    };
    ensure!(
        span.is_none() || !plan.uses_models,
        "a span of quarters is built from the publishers' ratings, without the stages that use models. \
         Add --ratings-only, or name one quarter."
    );
    let store = shared.open_store()?;
    if plan.uses_models {
        withdrawals::remember_folder(&store, &shared.out)?;
    }
    let built = veritas::build(&plan, &store)?;
    report::say_corrections(&plan.corrections, &built.funnel);
    claims_so_far::write(shared, &store, Protocol::Veritas, plan.until, &built.funnel)?;
    drop(store);
    shared.finish(
        &built,
        Protocol::Veritas,
        period.map(|quarter| quarter.to_string()).or(span.map(Span::name)),
        plan.until,
    )
}
