//! Makes each quarter's rated claims into a revision, with its thumbnails and its archive of media.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use claimbench_core::base::dates::Quarter;
use claimbench_core::base::phrases::count;
use claimbench_core::formats::index::MEDIA_DEMO_PREFIX;
use claimbench_core::formats::stored::{Revision, THUMBNAIL_FOLDER};
use claimbench_core::model::{Class, LabelSource, Origin};

use super::longitudinal::{self, Package, Quarters};
use super::{Context, Judged, Released, media_archive, reference, rows};
use crate::pipeline::Funnel;
use crate::pipeline::package::{audited_revision, samples};
use crate::services::models::Model;
use crate::store::withdrawals;
use crate::system::{console, files, interrupt};
use crate::veritas::shared::package;
use crate::veritas::{Plan, Rated, Ratings, Selection};

pub struct Packager<'s> {
    pub plan: &'s Plan<'s>,
    pub funnel: &'s Funnel,
    pub context: &'s Context<'s>,
    /// Reads the publishers' own ratings.
    pub lexicon: &'s Ratings,
}

impl Packager<'_> {
    /// `quarters` are those that the releases folder holds already.
    pub fn revisions(&self, built: Released, mut quarters: Quarters) -> Result<Vec<Revision>> {
        let mut revisions = Vec::new();
        for (quarter, claims) in built.into_iter().filter(|(_, claims)| !claims.is_empty()) {
            let part = self.part(quarter, &claims)?;
            revisions.push(self.revision(&part)?);
            quarters.insert(quarter, part);
        }
        if !revisions.is_empty()
            && let Some(split) = longitudinal::split(quarters)?
        {
            revisions.push(self.revision(&split)?);
        }
        Ok(revisions)
    }

    fn revision(&self, Package { contents, thumbnails }: &Package) -> Result<Revision> {
        if self.plan.origin == Origin::Demo {
            return audited_revision(contents, thumbnails.clone().into_iter().chain(samples(contents)).collect());
        }
        let revision = audited_revision(contents, thumbnails.clone().into_iter().collect())?;
        let shareable = withdrawals::shareable(&self.plan.out, &revision)?;
        media_archive::write(&shareable, &revision.name, &self.plan.work.join("media"), &self.plan.media_out)?;
        Ok(revision)
    }

    fn part(&self, quarter: Quarter, claims: &[Judged]) -> Result<Package> {
        let (plan, media_store) = (self.plan, &self.context.pages.media_store);
        let in_split = self.longitudinal_ids(claims);
        let (mut rows, mut thumbnails, mut contradicting) = (Vec::new(), BTreeMap::new(), 0);
        let has_rectified = claims.iter().any(|judged| judged.statement.rectified_from.is_some());
        for judged in claims {
            let (mut claim, mut detail) = rows::row(judged);
            // A rectified claim has no claimant, so having one would tell the label.
            detail.claimant.take_if(|_| has_rectified);
            let contradicts = self.contradicts_publisher(judged);
            contradicting += usize::from(contradicts);
            claim.fields.insert("contradicts_publisher".to_owned(), contradicts.to_string());
            claim.fields.insert(longitudinal::FIELD.to_owned(), in_split.contains(&claim.id).to_string());
            for medium in judged.statement.media.iter().filter(|_| plan.media.thumbnails) {
                // The demo's media are tiny, and stand for themselves. `prompts` then finds them by their hashes.
                let (name, bytes) = if plan.origin == Origin::Demo {
                    (files::last_name(&media_store.path(medium)), files::input(&media_store.path(medium)).read_all()?)
                } else {
                    (
                        format!("{}.jpg", reference(medium).replace(':', "-")),
                        interrupt::block_on(media_store.thumbnail(medium))??,
                    )
                };
                let path = format!("{THUMBNAIL_FOLDER}{name}");
                thumbnails.insert(path.clone(), bytes);
                detail.media_files.entry(reference(medium)).and_modify(|file| file.thumbnail = Some(path));
            }
            rows.push((claim, detail));
        }
        if contradicting > 0 {
            console::warn(format!(
                "{quarter}: the ensemble contradicts the publisher's rating on {}. Their field contradicts_publisher is true.",
                count(contradicting, "claim")
            ));
        }
        let sources = claims.iter().map(|judged| &judged.claim().source).collect();
        let labels_from = self.label_source(quarter, claims);
        let mut contents = package::contents(plan, self.funnel, &quarter.to_string(), labels_from, &sources, rows)?;
        if plan.origin == Origin::Demo {
            let manifest = contents.manifest_mut();
            manifest.id = format!("{MEDIA_DEMO_PREFIX}{quarter}");
            manifest.labels_from.statement =
                "The claims, pictures and raters are fictional and model-labelled.".to_owned();
        }
        Ok(Package { contents, thumbnails })
    }

    fn longitudinal_ids(&self, claims: &[Judged]) -> BTreeSet<String> {
        let quota = self.context.rules.longitudinal_claims;
        if quota == 0 {
            return BTreeSet::new();
        }
        let selection = Selection { period: None, keeps_all: false, seed: self.plan.seed, quota, least_per_class: 1 };
        let rated: Vec<Rated> = claims.iter().map(Rated::from).collect();
        let fates = selection.rejections(&rated).into_iter().zip(rated);
        fates.filter(|(rejection, _)| rejection.is_none()).map(|(_, rated)| rated.claim.id).collect()
    }

    /// One says Intact and the other Compromised. A rectified claim has no rating, and a corrected label is not
    /// the ensemble's.
    fn contradicts_publisher(&self, judged: &Judged) -> bool {
        let classes = (self.lexicon.integrity(judged.claim()).map(|score| score.class()), judged.class());
        judged.verdict.decisive().is_some()
            && matches!(classes, (Some(Class::Intact), Class::Compromised) | (Some(Class::Compromised), Class::Intact))
    }

    /// Names only the raters who gave a score, and warns of one who often gave none.
    fn label_source(&self, quarter: Quarter, claims: &[Judged]) -> LabelSource {
        let Context { raters, strong, .. } = self.context;
        let (mut named, mut is_complete) = (Vec::new(), true);
        for rater in raters {
            let can_see = |judged: &&Judged| rater.settings.images || judged.statement.media.is_empty();
            let asked = || claims.iter().filter(can_see).flat_map(|judged| &judged.verdict.assessments);
            let answered = asked().filter(|it| it.ratings.iter().any(|rating| rating.rater == rater.name)).count();
            if answered * 10 < asked().count() * 9 {
                console::warn(format!(
                    "{quarter}: the rater {} gave only {answered} of its {}. Check its max_tokens and reasoning.",
                    rater.name,
                    count(asked().count(), "score")
                ));
            }
            if answered > 0 {
                is_complete &= answered == claims.iter().map(|judged| judged.verdict.assessments.len()).sum::<usize>();
                let Model { name, id, .. } = rater;
                named.push(if name == id { id.clone() } else { format!("{name} ({id})") });
            }
        }
        let statement = format!(
            "The claims are model-labelled from professional fact-checks: the mean of {}{}. {} worded them, and wrote the \
             rectified ones. This is not an official VeriTaS release.",
            named.join(", "),
            if is_complete { "" } else { ", as far as each answered" },
            strong.id
        );
        LabelSource { kind: "model_labelled".to_owned(), statement }
    }
}
