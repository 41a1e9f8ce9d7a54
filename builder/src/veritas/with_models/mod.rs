//! The paper's stages 3 to 7, which read the articles and have models word, rate and rectify the claims.

mod appearances;
mod article_picture;
mod articles;
mod claims;
mod context;
mod corrections;
mod estimate;
mod grounds;
mod likeness;
mod longitudinal;
mod markup;
mod media_archive;
mod media_choice;
mod near_duplicates;
mod package;
mod page_cache;
mod phrasing;
mod pool;
mod rechecks;
mod records;
mod rectification;
mod rounds;
mod rows;
mod stages;
mod verdict;
mod verdicts;

use std::cell::RefCell;

use anyhow::{Context as _, Result, ensure};
use claimbench_core::base::phrases::count;

use super::{Build, Plan};
use crate::net::fetch::Fetcher;
use crate::pipeline::{AsyncStage, Built, Reach, Runner};
use crate::services::media::MediaStore;
use crate::services::models::Models;
use crate::sources::reviews::ReviewValidator;
use crate::system::console;
use context::Context;
use estimate::{Estimate, Estimator, Missing};
use longitudinal::Quarters;
use near_duplicates::{Known, Released};
use package::Packager;
use page_cache::PageCache;
use phrasing::Phrasing;
use pool::Pool;
use records::{Case, Judged, Original, Rectifying, Statement, reference};
use rounds::Rounds;
pub use rows::{Assessed, assessed};
pub use stages::entries;
use verdict::{Assessment, TAGS, Verdict};
use verdicts::Verdicts;

/// What the stages of a build with models are made from.
pub struct ModelBuild<'a> {
    plan: &'a Plan<'a>,
    shared: &'a Build<'a>,
    reach: Reach<Estimate>,
    pages: &'a PageCache<'a>,
    /// Nothing if the build ends before a model is needed.
    context: Option<Context<'a>>,
    /// The claims that a new one of the current quarter may not repeat.
    known: RefCell<Vec<Known>>,
}

impl<'a> ModelBuild<'a> {
    fn context(&self) -> Result<&Context<'a>> {
        self.context.as_ref().context("a stage that asks a model is listed without an estimate")
    }

    fn check_models(&self, context: &Context) -> Result<()> {
        let mut used = vec![context.cheap, context.strong];
        used.extend(context.models.embedder());
        if self.reach.includes(Verdicts::NAME) {
            let (raters, least) = (count(context.raters.len(), "rater"), context.rules.least_raters);
            ensure!(
                context.raters.len() >= least,
                "{}: it names {raters}, and a verdict needs {least}. Add to `raters` under [roles], lower least_raters \
                 under [veritas.rules], or build with --ratings-only.",
                self.plan.settings.file.display()
            );
            used.extend(&context.raters);
        }
        if !context.takes_media() {
            console::warn("claims get no media, as most_media is 0 or too few of the models take images.");
        }
        context.models.probe_first(&used, context.takes_media());
        context.models.check_ready(&used, self.plan.period.is_some())
    }
}

pub fn run(shared: &Build) -> Result<Built> {
    let Build { plan, store, .. } = *shared;
    let (rules, reach) = (&plan.settings.rules, Reach::new(entries(), plan.until)?);
    rules.check().with_context(|| format!("{}, [veritas.rules]", plan.settings.file.display()))?;
    let media_store = MediaStore::open(&plan.work.join("media"), plan.media)?;
    let fetcher = Fetcher::new(plan.fetch, plan.spending.is_offline || plan.spending.is_dry_run)?;
    let pages = PageCache::new(fetcher, media_store, ReviewValidator::new(plan.settings.day_order()), store);
    let pages = pages.giving_up_after(plan.fetch.give_up_after)?;
    let models = Models::new(plan.models, store, plan.spending)?.with_batch(plan.batch.as_deref())?;
    let models = models.with_prepared(plan.prepared);
    let context = reach.needs_models().then(|| Context::new(&models, &pages, rules)).transpose()?;
    let build = ModelBuild { plan, shared, reach, pages: &pages, context, known: RefCell::default() };
    let context = build.context.as_ref();
    context.map_or(Ok(()), |context| build.check_models(context))?;
    let seeks_posts = build.reach.includes(appearances::Appearances::NAME);
    pages.closed_platforms().filter(|_| seeks_posts && plan.prepared.is_none()).into_iter().for_each(console::say);
    let (candidates, rounds) = (stages::candidates().prepare(&build, &build.reach)?, Rounds::new(&build)?);
    let published = if context.is_some() { longitudinal::published(&plan.out)? } else { Quarters::new() };
    models.billing(|| {
        let mut runner = Runner::new(store, "veritas")?;
        let built = match candidates(&mut runner, ())?.filter(|_| build.reach.includes(stages::QUOTA)) {
            Some(candidates) => rounds.fill_quarters(&mut runner, &candidates, &published)?,
            None => Released::new(),
        };
        let funnel = runner.finish(plan.spending.is_dry_run)?;
        let bill = context.map(|_| models.final_bill()).transpose()?;
        pages.count_tries(&funnel)?;
        let hosts = seeks_posts.then(|| pages.hosts()).transpose()?;
        Built::new(funnel, bill, plan.allows_pending, |funnel| match context {
            Some(context) => Packager { plan, funnel, context, lexicon: &shared.ratings }.revisions(built, published),
            None => Ok(Vec::new()),
        })
        .map(|built| Built { hosts, ..built })
    })
}
