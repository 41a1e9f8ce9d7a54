//! Scores the visitor's runs.

use std::rc::Rc;

use claimbench_core::base::progress;
use claimbench_core::render::report::{per_claim_csv, scored_for};
use claimbench_core::render::{Format, paper};
use claimbench_core::scoring::drill_down::{AnswerPage, DrillDown};
use claimbench_core::scoring::{preview, score_systems};
use claimbench_core::{Error, Report, Result, Run};
use claimbench_web::{ALL_QUARTERS, CLAIMS_PER_PAGE, INTERIM, Job, LOCAL_RELEASE, Problem, Scored};

use crate::{Gathered, Opened, State, files, page};

/// Claims times runs times resamples. From about here, the intervals take long enough to be noticed.
const MOST_WORK_AT_ONCE: f64 = 1e7;

impl State {
    pub async fn open(&mut self, job: &Job) -> Result<(Rc<Opened>, Rc<Gathered>)> {
        let none = || Error::new("there is no release to score on").remedy("Open one from your computer.");
        let opened = self.releases.open(job.release.as_ref().ok_or_else(none)?).await?;
        let mut gathered = self.uploads.gather(&opened, &job.uploads)?;
        if gathered.runs.iter().any(Run::wants_texts) && opened.load_texts().await {
            self.uploads.forget_readings();
            gathered = self.uploads.gather(&opened, &job.uploads)?;
        }
        Ok((opened, gathered))
    }

    /// What is wrong with the runs, and where they would fit better.
    pub async fn assess(&mut self, job: &Job, gathered: &Gathered) -> Scored {
        let (problems, systems) = (gathered.problems.clone(), gathered.systems.clone());
        let mut scored = Scored { problems, systems, parts: gathered.parts, ..Scored::default() };
        let is_misfit = |problem: &Problem| problem.question.is_none();
        let has_misfit = scored.problems.iter().any(is_misfit) || gathered.runs.iter().any(|run| run.unknown_ids() > 0);
        let is_bound = job.is_chosen && job.release.as_deref() == Some(LOCAL_RELEASE);
        let may_be_too_wide = !job.is_chosen && job.release.as_deref() == Some(ALL_QUARTERS);
        if may_be_too_wide || !is_bound && has_misfit {
            let best = self.uploads.best_release(&mut self.releases, &job.uploads).await;
            scored.better_release = best.filter(|best| Some(best) != job.release.as_ref());
        }
        scored
    }

    pub async fn results(&mut self, job: &Job) -> Result<Scored> {
        let (opened, gathered) = self.open(job).await?;
        let (release, runs) = (&opened.release, &gathered.runs);
        let scored = self.assess(job, &gathered).await;
        progress::check()?;
        if runs.is_empty() || !job.is_chosen && scored.better_release.is_some() {
            return Ok(scored);
        }
        if release.claims().len() as f64 * runs.len() as f64 * f64::from(job.options.resamples) > MOST_WORK_AT_ONCE {
            page::post(INTERIM, &page::ok(shown(&preview(release, runs, &job.options)?, true, scored.clone())), None);
        }
        Ok(shown(&score_systems(release, runs, &job.options)?, false, scored))
    }

    /// As a zip.
    pub async fn paper(&mut self, job: &Job) -> Result<Vec<u8>> {
        let (opened, gathered) = self.open(job).await?;
        let options = paper::with_subsets(&opened.release, &job.options);
        files::zipped(paper::write(&score_systems(&opened.release, &gathered.runs, &options)?)?.files)
    }

    pub async fn export(&mut self, job: &Job, format: Option<Format>) -> Result<String> {
        let (opened, gathered) = self.open(job).await?;
        match format {
            Some(format) => {
                Ok(scored_for(format, &opened.release, &gathered.runs, &job.options)?.render(format, false))
            }
            None => {
                let details = opened.all_details().await?;
                per_claim_csv(&opened.release, &details, &gathered.runs, &job.options)
            }
        }
    }

    pub async fn drill_down(&mut self, job: &Job, drill_down: &DrillDown, page: usize) -> Result<AnswerPage> {
        let (opened, gathered) = self.open(job).await?;
        let mut listing = drill_down.list(&opened.release, &gathered.runs, &job.options, (page, CLAIMS_PER_PAGE))?;
        let positions = Vec::from_iter(listing.lines.iter().filter_map(|line| line.position));
        // The answers are worth showing even when the network, and so the texts, are gone.
        match opened.details(&positions).await {
            Ok(details) => listing.lines.iter_mut().zip(details).for_each(|(line, detail)| {
                if line.shows_evidence {
                    line.gold_evidence = detail.reference();
                }
                line.text = detail.shifted.filter(|_| line.is_shifted).map_or(detail.text, |shifted| shifted.text)
            }),
            Err(error) => listing.summary += &format!(" The claims' texts are missing: {error}"),
        }
        Ok(listing)
    }
}

fn shown(report: &Report, is_interim: bool, scored: Scored) -> Scored {
    let names = report.systems().iter().map(|system| system.name.clone()).collect();
    Scored {
        results: Some(report.sections(!is_interim)),
        is_interim,
        names,
        metrics: report.metric_choices(),
        ..scored
    }
}
