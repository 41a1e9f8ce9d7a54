//! A file that gives a run's answers their scores of evidence, as `claimbench judge` or another scorer wrote it.

use std::collections::{BTreeMap, BTreeSet};

use super::predictions::is_empty;
use crate::base::digest;
use crate::base::phrases::{Examples, excerpt, quoted, some_of};
use crate::input::records::{Expectations, KEY_COLUMN, Record, read_records};
use crate::input::spelling::number;
use crate::input::table::{Look, column_key};
use crate::input::{Place, stem};
use crate::model::{EvidenceScore, Prediction};
use crate::{Error, Input, Release, Result, Run, protocols};

pub const FORMAT: u32 = 1;
/// The `status` of a claim that has no score, which must not pass for a score of 0.
pub const UNSCORED: [&str; 2] = ["pending", "no_reference"];
/// A judge's scores have a `scorer` that starts so.
pub const JUDGE: &str = "judge:";
pub const METEOR: &str = "hungarian-meteor";

const IDS: [&str; 3] = ["claimid", "id", "claim"];
/// AVeriTeC's Hungarian METEOR of questions and answers is `q_and_a`.
const SCORES: [&str; 4] = ["evidencescore", "qanda", "score", "value"];

struct ScoreTable;

impl Expectations for ScoreTable {
    fn look(&self, row: &[String]) -> Look {
        Look::Names(row.iter().filter(|cell| [&IDS[..], &SCORES].concat().contains(&column_key(cell).as_str())).count())
    }

    fn names_id(&self, column_key: &str) -> bool {
        IDS.contains(&column_key)
    }
}

struct Row {
    place: Place,
    id: String,
    /// Nothing for an empty cell.
    score: Option<EvidenceScore>,
    scorer: String,
    evidence_hash: String,
}

/// Ties a score to the evidence that it was given for.
pub fn evidence_hash(text: &str) -> String {
    digest::hex(&digest::of_parts([text])[..6])
}

fn row(record: &Record) -> Result<(String, Row)> {
    let find =
        |keys: &[&str]| keys.iter().find_map(|key| record.cells.iter().find(|(name, _)| column_key(name) == *key));
    let text = |key: &str| find(&[key]).map_or("", |(_, text)| text);
    let id = find(&IDS).or_else(|| record.cells.iter().find(|(name, _)| name == KEY_COLUMN));
    let (Some((_, id)), Some((column, written)), None) = (id, find(&SCORES), &record.fault) else {
        let cause = record.fault.clone().unwrap_or_else(|| "it is no table of scores of evidence".to_owned());
        return Err(Error::new(cause).remedy("Give each row an id and an evidence_score."));
    };
    if let Some(format) = text("format").parse::<u64>().ok().filter(|&format| format > FORMAT.into()) {
        return Err(Error::newer_format(format, FORMAT));
    }
    let score = match number(written).filter(|score| (0.0..=1.0).contains(score)) {
        _ if UNSCORED.contains(&text("status").to_lowercase().as_str()) => Some(EvidenceScore::Unknown),
        Some(score) => Some(EvidenceScore::Given(score)),
        None if is_empty(written) => None,
        None => {
            return Err(Error::new(format!("{} is no score", quoted(written))).remedy("Write a number from 0 to 1."));
        }
    };
    let scorer = match text("scorer") {
        "" if column_key(column) == "qanda" => METEOR.to_owned(),
        "" => "file".to_owned(),
        stated => excerpt(stated, 200),
    };
    let row =
        Row { place: record.place, id: id.to_string(), score, scorer, evidence_hash: text("evidencehash").to_owned() };
    Ok((text("run").to_owned(), row))
}

/// Gives each run the rows that name it or its file, and returns how many runs got any.
///
/// If the file `is_theirs`, a single run also takes rows that name no run, or whose hashes can show them to be its own.
pub fn apply(release: &Release, file: &Input, runs: &mut [Run], is_theirs: bool) -> Result<usize> {
    file.named(|| {
        if protocols::of(release).features().has_windows {
            let error = Error::new("LiveFact gives its models their evidence, so none is scored");
            return Err(error.remedy("Leave this file out."));
        }
        let mut by_run: BTreeMap<String, Vec<Row>> = BTreeMap::new();
        let remarks = read_records(file, &ScoreTable, &mut |record| {
            let (run, row) = row(&record).map_err(|error| error.at(record.place))?;
            by_run.entry(run).or_default().push(row);
            Ok(())
        })?;
        if let Some(broken) = remarks.broken_lines.sentence("line", "cannot be read") {
            return Err(Error::new(broken).remedy("Write the file again."));
        }
        if by_run.is_empty() {
            return Err(Error::new("it holds no scores").remedy("Check that it was written whole."));
        }
        let (is_alone, mut scored) = (runs.len() == 1, 0);
        for run in runs.iter_mut() {
            let is_own_file = |name: &str| is_alone && run.columns.iter().any(|used| stem(&used.file) == stem(name));
            let named = |test: &dyn Fn(&str) -> bool| by_run.iter().find(|(name, _)| test(name)).map(|(_, rows)| rows);
            let rows = named(&|name| name == run.name || stem(name) == run.name).or_else(|| named(&is_own_file));
            let could_be_own = |(name, rows): &(&String, &Vec<Row>)| {
                name.is_empty() || rows.iter().all(|row| !row.evidence_hash.is_empty())
            };
            let only =
                || Some(by_run.iter().find(could_be_own).filter(|_| by_run.len() == 1 && is_alone && is_theirs)?.1);
            if let Some(rows) = rows.or_else(only) {
                give(release, run, rows)?;
                scored += 1;
            }
        }
        if scored == 0 && is_theirs {
            let [theirs, ours] =
                [some_of(by_run.keys().filter(|name| !name.is_empty()), 8), some_of(runs.iter().map(Run::name), 8)];
            let theirs = if by_run.keys().all(String::is_empty) { "no run by name".to_owned() } else { theirs };
            let error = Error::new(format!("it has scores for {theirs}, and the runs are {ours}"));
            return Err(error.remedy("Name each row's run in a column named run."));
        }
        Ok(scored)
    })
}

fn give(release: &Release, run: &mut Run, rows: &[Row]) -> Result<()> {
    let scorers = BTreeSet::from_iter(rows.iter().map(|row| &row.scorer));
    if scorers.len() > 1 {
        let error = Error::new(format!("it mixes the scorers {}", some_of(scorers, 4)));
        return Err(error.remedy("Score all of a run's evidence with one."));
    }
    let (mut scores, mut unknown) = (BTreeMap::new(), Examples::default());
    let predictions = &mut run.answer_sets[0].predictions;
    for Row { place, id, score, evidence_hash: hash, .. } in rows {
        let Some(claim) = release.position(id) else {
            unknown.add(|| quoted(id));
            continue;
        };
        if scores.insert(claim, *score).is_some_and(|earlier| earlier != *score) {
            let error = Error::new(format!("the claim {} has two scores", quoted(id)));
            return Err(error.at(place).remedy("Keep one, or name each row's run in a column named run."));
        }
        let text = predictions[claim].as_ref().map_or("", Prediction::evidence_text);
        if !hash.is_empty() && *hash != evidence_hash(text) {
            let error =
                Error::new(format!("the score of {} is for other evidence than {} has", quoted(id), quoted(&run.name)));
            return Err(error
                .at(place)
                .remedy("Judge this run again, or name the column of evidence that was judged."));
        }
    }
    if scores.is_empty() {
        let cause = format!(
            "its ids are like {}, and those of the release like {}",
            some_of(rows.iter().take(3).map(|row| &row.id), 3),
            some_of(release.claim_ids().take(3), 3)
        );
        return Err(Error::new(cause).remedy("Check that the scores are for this release."));
    }
    let past_the_last = release.claims.len().to_string();
    if release.is_numbered() && !scores.contains_key(&0) && rows.iter().any(|row| row.id == past_the_last) {
        return Err(Error::new("its ids count from 1, and the release's from 0").remedy("Number its rows from 0."));
    }
    for (claim, prediction) in predictions.iter_mut().enumerate().filter_map(|(at, own)| Some((at, own.as_mut()?))) {
        prediction.support.get_or_insert_default().score = scores.get(&claim).copied().flatten();
    }
    if run.evidence_scorer.replace(rows[0].scorer.clone()).is_some_and(|earlier| earlier != "fever") {
        run.warnings.push("A file of scores replaces the scores of evidence that it had.".to_owned());
    }
    run.warnings.extend(unknown.sentence("row", "of scores of evidence for ids that the release does not have"));
    Ok(())
}
