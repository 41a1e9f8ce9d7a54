//! The site's leaderboards, scored again from their stored predictions, with the visitor's runs among them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use claimbench_core::analysis::leaderboard::{
    About, Board, Catalogue, Filter, PREDICTIONS_FILE, REPORTED_FOLDER, RUNS_FOLDER, Reported, SUBMISSION_FILE,
    Submission,
};
use claimbench_core::base::{Files, progress};
use claimbench_core::formats::index::{INDEX_FILE, Listing};
use claimbench_core::render::document::Document;
use claimbench_core::render::leaderboard::trends;
use claimbench_core::scoring::score_systems;
use claimbench_core::{Error, Input, Result, protocols};
use claimbench_web::{BoardFilter, Job, LOCAL_RELEASE, Standings, Upload, fetch};
use futures::future::{try_join, try_join_all};

use crate::uploads::{Uploads, problem};
use crate::{Opened, State, files};

#[derive(Default)]
pub struct Boards {
    catalogue: Option<Catalogue>,
    /// By release id.
    stored: BTreeMap<String, Stored>,
    /// The visitor's tables of published figures, by the release that was open.
    own_tables: BTreeMap<String, Vec<Reported>>,
    /// Without anything of the visitor's, by revision's folder, under the last filter.
    ranked: (Filter, BTreeMap<String, Board>),
}

#[derive(Clone, Default)]
struct Stored {
    submissions: Vec<Submission>,
    tables: Vec<Reported>,
}

impl Boards {
    pub fn forget_local(&mut self) {
        self.own_tables.remove(LOCAL_RELEASE);
    }

    pub fn add_reported(&mut self, release: String, file: &Input) -> Result<()> {
        let table = Reported::import(file, &format!("{} (your file)", file.file_name()))?;
        let tables = self.own_tables.entry(release).or_default();
        tables.retain(|other| other.source != table.source);
        tables.push(table);
        Ok(())
    }

    async fn catalogue(&mut self) -> Result<&Catalogue> {
        let catalogue = match self.catalogue.take() {
            Some(catalogue) => catalogue,
            None => Catalogue::read(&fetch::leaderboard_file(INDEX_FILE).await?)?,
        };
        Ok(self.catalogue.insert(catalogue))
    }

    async fn stored(&mut self, release: &str) -> Result<Stored> {
        if let Some(stored) = self.stored.get(release) {
            return Ok(stored.clone());
        }
        let entries = self.catalogue().await?.releases.get(release).cloned().unwrap_or_default();
        let file = async |path: String| fetch::leaderboard_file(&format!("{release}/{path}")).await;
        let submissions = entries.runs.iter().map(async |id| {
            let [head, predictions] =
                [SUBMISSION_FILE, PREDICTIONS_FILE].map(|name| file(format!("{RUNS_FOLDER}/{id}/{name}")));
            let (head, predictions) = try_join(head, predictions).await?;
            Submission::read(id, &head, &predictions)
        });
        let table = async |id| Reported::read(&file(format!("{REPORTED_FOLDER}/{id}.json")).await?);
        let tables = entries.reported.iter().map(table);
        let (submissions, tables) = try_join(try_join_all(submissions), try_join_all(tables)).await?;
        Ok(self.stored.entry(release.to_owned()).or_insert(Stored { submissions, tables }).clone())
    }

    /// The standings and the trends both need that of the release which is shown.
    async fn board(&mut self, opened: &Opened, folder: &str, filter: &Filter) -> Result<&Board> {
        if self.ranked.0 != *filter {
            self.ranked = (filter.clone(), BTreeMap::new());
        }
        if !self.ranked.1.contains_key(folder) {
            let Stored { submissions, tables } = self.stored(opened.release.id()).await?;
            let board = Board::new(&opened.release, &opened.shortcuts().await, &submissions, &tables, filter)?;
            progress::check()?;
            self.ranked.1.insert(folder.to_owned(), board);
        }
        Ok(&self.ranked.1[folder])
    }
}

impl State {
    pub async fn standings(&mut self, job: &Job, filter: &BoardFilter) -> Result<Standings> {
        let (opened, gathered) = self.open(job).await?;
        let (mut scored, Self { boards, uploads, releases, .. }) = (self.assess(job, &gathered).await, self);
        let Stored { mut submissions, mut tables } = match opened.folder() {
            Some(_) => boards.stored(opened.release.id()).await?,
            None => Stored::default(),
        };
        if !job.is_chosen && job.uploads.is_empty() && submissions.is_empty() {
            let (index, catalogue) = (releases.index().await?, boards.catalogue().await?);
            scored.better_release =
                index.best_first().into_iter().find(|it| has_runs(catalogue, it)).map(|it| it.id.clone());
        }
        let own_tables = job.release.as_ref().and_then(|key| boards.own_tables.get(key));
        tables.extend(own_tables.into_iter().flatten().cloned());
        let mut own = Vec::new();
        for upload in job.uploads.iter().filter(|it| gathered.problems.iter().all(|problem| problem.upload != it.id)) {
            match submissions_of(&opened, uploads, upload) {
                Ok(made) => own.extend(made),
                Err(error) => scored.problems.push(problem(upload, &error)),
            }
        }
        // A run that is on the leaderboard already keeps the facts that it has there.
        own.retain(|run| submissions.iter().all(|stored| stored.id != run.id));
        let own_ids = Vec::from_iter(own.iter().map(|run| run.id.clone()));
        submissions.extend(own);
        let (release, filter) = (&opened.release, Filter::parse(filter)?);
        let mut warnings = Vec::new();
        if !gathered.runs.is_empty() {
            let mut options = job.options.clone();
            options.resamples = 0;
            warnings = score_systems(release, &gathered.runs, &options)?.document(false).warnings;
            warnings.retain(|warning| !release.manifest().notices.contains(warning));
        }
        let board = match opened.folder() {
            Some(folder) if own_ids.is_empty() && own_tables.is_none() => {
                boards.board(&opened, folder, &filter).await?
            }
            _ => &Board::new(release, &opened.shortcuts().await, &submissions, &tables, &filter)?,
        };
        scored.results = Some(board.sections(&filter, &own_ids, warnings));
        let abouts = || submissions.iter().map(Submission::about);
        Ok(Standings {
            scored,
            organisations: BTreeSet::from_iter(abouts().flat_map(|it| it.organisation.clone())).into_iter().collect(),
            tags: BTreeSet::from_iter(abouts().flat_map(|it| it.tags.clone())).into_iter().collect(),
            submissions: submissions.len(),
        })
    }

    pub async fn trends(&mut self, key: &str, filter: &BoardFilter) -> Result<Document> {
        let Self { boards, releases, .. } = self;
        let (opened, filter) = (releases.open(key).await?, Filter::parse(filter)?);
        let manifest = opened.release.manifest();
        if key == LOCAL_RELEASE || !protocols::of(&opened.release).features().is_series {
            return Ok(Document::default());
        }
        let (index, catalogue) = (releases.index().await?, boards.catalogue().await?);
        let family = index.releases.iter().filter(|listing| {
            (listing.protocol, listing.origin) == (manifest.protocol, manifest.origin)
                && !listing.spans_quarters()
                && has_runs(catalogue, listing)
        });
        let family = Vec::from_iter(family);
        for listing in &family {
            boards.board(&*releases.open(&listing.id).await?, &listing.newest_path(), &filter).await?;
        }
        let of = |it: &&Listing| (it.period.clone().unwrap_or(it.id.clone()), &boards.ranked.1[&it.newest_path()]);
        Ok(trends(&Vec::from_iter(family.iter().map(of)), &filter))
    }
}

fn has_runs(catalogue: &Catalogue, listing: &Listing) -> bool {
    catalogue.releases.get(&listing.id).is_some_and(|entries| !entries.runs.is_empty())
}

fn submissions_of(opened: &Rc<Opened>, uploads: &mut Uploads, upload: &Upload) -> Result<Vec<Submission>> {
    let mut flags = vec![("cutoff".to_owned(), upload.cutoff.clone())];
    for (key, value) in &upload.facts {
        match key.as_str() {
            "tags" => flags.extend(value.split(',').map(|tag| ("tag".to_owned(), tag.to_owned()))),
            _ => flags.push((key.clone(), value.clone())),
        }
    }
    let runs = uploads.read(opened, upload)?;
    Submission::of_runs(&opened.release, &[(&runs, uploads.files(upload.id)?)], &About::parse(&flags)?)
}

/// To be unpacked at the root of a clone.
pub fn zipped(opened: &Rc<Opened>, uploads: &mut Uploads, upload: &Upload) -> Result<Vec<u8>> {
    if opened.folder().is_none() {
        let error = Error::new("only one of this site's releases takes submissions");
        return Err(error.remedy("Choose a single release from the list."));
    }
    let submissions = submissions_of(opened, uploads, upload)?;
    let all: Vec<Files> = submissions.iter().map(Submission::files).collect::<Result<_>>()?;
    files::zipped(
        all.concat().into_iter().map(|(path, bytes)| (format!("public/leaderboards/{path}"), bytes)).collect(),
    )
}
