//! Sorts rows into runs, and picks one row for each expected answer.

use std::collections::{BTreeMap, BTreeSet};

use super::rows::{Entry, Gathered, Rows, RunKey};
use super::tools::INSPECT;
use super::{ReadOptions, confidence, repeats, scale, steps, support};
use crate::base::phrases::{Examples, count, excerpt, quoted, some_of};
use crate::model::{AnswerSet, Mode, Outcome, Prediction, Run, Setting, ids};
use crate::protocols::livefact::read::day_in_id;
use crate::protocols::metric::Scope;
use crate::protocols::{self, Vocabulary};
use crate::{Error, Release, Result, Topic};

/// `is_file_name` tells that the run was given no name of its own.
pub fn runs(
    release: &Release,
    name: &str,
    is_file_name: bool,
    gathered: Gathered,
    options: &ReadOptions,
) -> Result<Vec<Run>> {
    let Gathered { by_run, columns, mut warnings, wants_texts, .. } = gathered;
    let by_run = join_unnamed(repeats::settle(join_alike(by_run), &mut warnings), options)?;
    warnings.extend((by_run.len() > 1).then(|| split_apart(&by_run)).flatten());
    warnings.extend(wants_texts.then(|| {
        "The release's claim texts were not loaded, so the run's texts and evidence were not checked.".to_owned()
    }));
    let keys: Vec<RunKey> = by_run.keys().cloned().collect();
    let (mut runs, mut first_refusal, of_files) = (Vec::new(), None, warnings.len());
    for (key, rows) in by_run {
        // Inspect names its logs by the time and a random id.
        let is_named_by_model = is_file_name && key.provider == INSPECT && !key.model.is_empty();
        let name = run_name((!is_named_by_model).then_some(name), &key, &keys);
        match run(release, name.clone(), rows) {
            Ok(mut run) => {
                (run.columns, run.wants_texts) = (columns.clone(), wants_texts);
                run.repeat = key.repeat();
                support::settle(release, &mut run);
                confidence::settle_scale(&mut run);
                scale::apply(release, &mut run, options.scale)?;
                runs.push(run);
            }
            Err(error) => {
                warnings.push(format!("The run {} is left out: {error}", quoted(&name)));
                first_refusal.get_or_insert(error);
            }
        }
    }
    if runs.is_empty() {
        // What was wrong with the file is the likeliest reason why.
        let explained = |error: Error| Error::new([&[error.to_string()], &warnings[..of_files]].concat().join(" "));
        return Err(first_refusal.map(explained).unwrap_or_else(|| {
            Error::new("nothing was answered: there is no file of predictions")
                .remedy("Give a CSV, xlsx, JSON or JSONL file.")
        }));
    }
    for run in &mut runs {
        run.warnings.splice(0..0, warnings.iter().cloned());
    }
    Ok(runs)
}

/// `Owl` and `owl` are one model, and a row without an epoch belongs to its model's only one.
fn join_alike(by_run: BTreeMap<RunKey, Rows>) -> BTreeMap<RunKey, Rows> {
    let folded = |key: &RunKey| (key.provider.to_lowercase(), key.model.to_lowercase());
    let mut models: BTreeMap<_, (RunKey, BTreeSet<String>)> = BTreeMap::new();
    for key in by_run.keys() {
        let (_, epochs) = models.entry(folded(key)).or_insert_with(|| (key.clone(), BTreeSet::new()));
        epochs.extend(Some(key.epoch.clone()).filter(|epoch| !epoch.is_empty()));
    }
    let mut joined: BTreeMap<RunKey, Rows> = BTreeMap::new();
    for (key, rows) in by_run {
        let (spelling, epochs) = &models[&folded(&key)];
        let epoch = epochs.first().filter(|_| epochs.len() == 1).cloned().unwrap_or(key.epoch);
        joined.entry(RunKey { epoch, repeats: key.repeats, ..spelling.clone() }).or_default().append(rows);
    }
    joined
}

/// A failed row often lacks its model. It joins the only run that it could belong to.
fn join_unnamed(by_run: BTreeMap<RunKey, Rows>, options: &ReadOptions) -> Result<BTreeMap<RunKey, Rows>> {
    let keys: Vec<RunKey> = by_run.keys().cloned().collect();
    let mut joined: BTreeMap<RunKey, Rows> = BTreeMap::new();
    for (mut key, rows) in by_run {
        let fits = |own: &str, other: &str| own.is_empty() || own.to_lowercase() == other.to_lowercase();
        let mut homes: Vec<&RunKey> =
            keys.iter().filter(|other| fits(&key.provider, &other.provider) && !other.model.is_empty()).collect();
        if key.model.is_empty() && !homes.is_empty() {
            let models: BTreeSet<&str> = homes.iter().map(|home| home.model.as_str()).collect();
            // Rows that answer nothing in this release cannot change a metric, so they are not worth a question.
            if models.len() > 1 && !rows.entries.is_empty() {
                let Some(chosen) = options.model.as_deref().filter(|model| models.contains(model)) else {
                    let cause = format!("it has several models, and {} without one", count(rows.entries.len(), "row"));
                    return Err(Error::new(cause).asking(Topic::Model, models));
                };
                homes.retain(|home| home.model == chosen);
            }
            let home = homes.iter().find(|home| home.repeats == key.repeats).unwrap_or(&homes[0]);
            key =
                RunKey { epoch: if key.epoch.is_empty() { home.epoch.clone() } else { key.epoch }, ..(*home).clone() };
        } else if let ([only], true) =
            (keys.iter().filter(|other| **other != key).collect::<Vec<_>>().as_slice(), key == RunKey::default())
        {
            key = (*only).clone();
        }
        joined.entry(key).or_default().append(rows);
    }
    Ok(joined)
}

/// An API that moves to a newer snapshot halfway gives two runs, each of which seems to have missed claims.
fn split_apart(by_run: &BTreeMap<RunKey, Rows>) -> Option<String> {
    let answered = |rows: &Rows| rows.entries.iter().map(|entry| (entry.claim, entry.setting)).collect();
    let by_run: Vec<BTreeSet<(usize, Setting)>> = by_run.values().map(answered).collect();
    let (runs, all) = (by_run.iter().filter(|own| !own.is_empty()).count(), by_run.iter().flatten());
    (runs > 1 && all.clone().count() == all.collect::<BTreeSet<_>>().len()).then(|| {
        format!(
            "The rows split into {runs} runs that have no claim in common. If they are one run, give them the same \
             provider, model and epoch."
        )
    })
}

/// Adds what tells this run from the file's others.
fn run_name(base: Option<&str>, key: &RunKey, all: &[RunKey]) -> String {
    let epoch = if key.epoch.is_empty() { String::new() } else { format!("epoch {}", key.epoch) };
    let is_same_model = |other: &RunKey| (&other.provider, &other.model) == (&key.provider, &key.model);
    let parts = [
        (all.iter().any(|other| other.provider != key.provider), key.provider.as_str()),
        (base.is_none() || all.iter().any(|other| other.model != key.model), &key.model),
        (all.iter().any(|other| other.epoch != key.epoch), &epoch),
    ];
    let differs = |at: usize| all.iter().any(|other| is_same_model(other) && other.repeats[at] != key.repeats[at]);
    let repeats = key.repeats.iter().enumerate().map(|(at, part)| (differs(at), part.as_str()));
    let telling =
        parts.into_iter().chain(repeats).filter(|(differs, part)| *differs && !part.is_empty()).map(|(_, part)| part);
    base.into_iter().chain(telling).collect::<Vec<_>>().join("/")
}

fn run(release: &Release, name: String, Rows { mut entries, unknown_ids }: Rows) -> Result<Run> {
    entries.sort_by_key(|entry| entry.order);
    // Once any answer of a window names its mode, the window needs an answer for each mode.
    let by_mode: BTreeSet<Setting> = entries
        .iter()
        .filter(|entry| entry.setting.mode.is_some())
        .map(|entry| Setting { mode: None, ..entry.setting })
        .collect();
    let mut asked: Vec<Setting> = Vec::new();
    let mut answer_sets: BTreeMap<Setting, Vec<Option<Prediction>>> = BTreeMap::new();
    let (mut conflicts, mut without_gold) = (Examples::default(), Examples::default());
    let mut unmatched = unknown_ids.clone();
    for Entry { claim, setting, reply, .. } in steps::joined(release, entries, &mut conflicts) {
        let modes = if by_mode.contains(&setting) { &Mode::ALL.map(Some)[..] } else { &[setting.mode] };
        let settings = modes.iter().map(|&mode| Setting { mode, ..setting });
        asked.clear();
        asked.extend(settings.filter(|&setting| release.asks(claim, setting)));
        let describe = || format!("{} {}", release.claims[claim].id, setting.describe()).trim_end().to_owned();
        if asked.is_empty() {
            without_gold.add(|| quoted(&describe()));
            unmatched.push(describe());
        }
        for (setting, reply) in asked.iter().zip(std::iter::repeat_n(reply, asked.len())) {
            let predictions = answer_sets.entry(*setting).or_insert_with(|| vec![None; release.claims.len()]);
            if keep_better(&mut predictions[claim], reply) {
                conflicts.add(|| quoted(&describe()));
            }
        }
    }
    let answer_sets =
        answer_sets.into_iter().map(|(setting, predictions)| AnswerSet { setting, predictions }).collect();
    let mut run = Run { unknown_ids: unmatched, ..Run::new(release, name, answer_sets) };
    let unparsed = described(release, &run, Outcome::Unparsed);
    let without_gold = without_gold.sentence("row", "for a setting in which the release has no gold");
    if let Some(sentence) = without_gold.as_ref().filter(|_| run.answer_sets.is_empty()) {
        return Err(Error::new(format!("nothing was answered that can be scored. {sentence}"))
            .remedy("Check the window, or open the release with all its files."));
    }
    if !run.answer_sets.iter().any(|set| (0..set.predictions.len()).any(|claim| set.answer(claim).is_some())) {
        return Err(nothing_usable(release, &run, &unknown_ids));
    }
    // Some of a run's own ids would be row numbers by chance, and so answer the wrong claims.
    let matched = run.evidence_texts().count();
    if unknown_ids.len() > matched && 2 * matched < release.claims.len() && release.is_numbered() {
        let (unknown, last) = (count(unknown_ids.len(), "row"), release.claims.len() - 1);
        let cause = format!(
            "it has {unknown} with ids like {}, and the release's are the row numbers from 0 to {last}",
            some_of(unknown_ids.iter().take(3), 3)
        );
        return Err(Error::new(cause).remedy("If its rows are in the gold's order, pair them by position."));
    }
    let of_unknown_ids = (!unknown_ids.is_empty()).then(|| {
        format!(
            "{} for ids that the release does not have: {}.{}",
            count(unknown_ids.len(), "row"),
            some_of(&unknown_ids, 5),
            if were_rounded(release, &unknown_ids) { format!(" {ROUNDED}") } else { String::new() }
        )
    });
    let expected = format!("unparsed, not being {}", Vocabulary::of(release).describe());
    let warnings = [
        unparsed.sentence("answer", &expected),
        with_other_verdicts(release, &run).sentence("answer", "from replies that hold different verdicts"),
        conflicts.sentence("row", "in conflict with an earlier one; the last counts"),
        of_unknown_ids,
        off_by_one(release, &run, &unknown_ids),
        without_gold,
        settings_not_run(release, &run),
    ];
    run.warnings.extend(warnings.into_iter().flatten());
    Ok(run)
}

/// Ids that count from 1 where the release counts from 0, or the reverse, match nearly all the wrong claims.
fn off_by_one(release: &Release, run: &Run, unknown_ids: &[String]) -> Option<String> {
    let last = release.claims.len() - 1;
    let number = |claim: usize| release.claims[claim].id.parse::<u32>().ok().map(i64::from);
    let (lowest, highest) = (number(0)?, number(last)?);
    let is_unknown = |id: i64| unknown_ids.iter().any(|unknown| ids::normalise(unknown) == id.to_string());
    let has_no_row = |claim: usize| run.answer_sets.iter().all(|set| set.predictions[claim].is_none());
    (is_unknown(lowest - 1) && has_no_row(last) || is_unknown(highest + 1) && has_no_row(0)).then(|| {
        format!(
            "The ids may be off by one, which would match each answer to the wrong claim: the release's run from \
             {lowest} to {highest}."
        )
    })
}

/// A usable row beats an unusable one, and otherwise the last wins. Returns whether two usable rows disagreed.
pub fn keep_better(slot: &mut Option<Prediction>, later: Prediction) -> bool {
    let Some(earlier) = slot.take() else {
        *slot = Some(later);
        return false;
    };
    let answers = (earlier.outcome.answer(), later.outcome.answer());
    let duplicates = earlier.duplicates + 1;
    *slot = Some(Prediction { duplicates, ..if matches!(answers, (Some(_), None)) { earlier } else { later } });
    matches!(answers, (Some(one), Some(other)) if !one.agrees_with(other))
}

pub fn described(release: &Release, run: &Run, outcome: Outcome) -> Examples {
    let mut examples = Examples::default();
    for (claim, reply) in run.answer_sets.iter().flat_map(|set| release.claims.iter().zip(&set.predictions)) {
        if let Some(reply) = reply.as_ref().filter(|reply| reply.outcome == outcome) {
            examples.add(|| format!("{} for id {}", quoted(&reply.text), crate::base::phrases::excerpt(&claim.id, 60)));
        }
    }
    examples
}

fn with_other_verdicts(release: &Release, run: &Run) -> Examples {
    let mut examples = Examples::default();
    for (claim, prediction) in run.answer_sets.iter().flat_map(|set| release.claims.iter().zip(&set.predictions)) {
        if prediction.as_ref().is_some_and(|own| own.has_other_verdict) {
            examples.add(|| format!("id {}", excerpt(&claim.id, 60)));
        }
    }
    examples
}

const ROUNDED: &str = "The ids were rounded, as spreadsheets and pandas do with long numbers. Save the run again from its source, with the ids as text.";

fn were_rounded(release: &Release, given: &[String]) -> bool {
    given.iter().take(5).any(|given| release.claim_ids().any(|id| ids::is_rounded_to(id, given)))
}

pub fn ids_on_both_sides(release: &Release, given: &[String]) -> Error {
    let remedy = match given.iter().find_map(|id| day_in_id(id)) {
        _ if were_rounded(release, given) => ROUNDED.to_owned(),
        Some(day) => format!("They look like LiveFact's ids of {}; score them on that release.", day.format("%Y-%m")),
        None => "Check that the run was made on this release.".to_owned(),
    };
    let (given, expected) = (some_of(given.iter().take(3), 3), some_of(release.claim_ids().take(3), 3));
    Error::new(format!(
        "nothing was answered: its ids are like {given}, and those of {} are like {expected}",
        release.id()
    ))
    .remedy(remedy)
}

fn nothing_usable(release: &Release, run: &Run, unknown_ids: &[String]) -> Error {
    let outcomes = [Outcome::Unparsed, Outcome::Truncated, Outcome::Failed];
    let found: Vec<String> = outcomes
        .iter()
        .filter_map(|&outcome| described(release, run, outcome).sentence("answer", outcome.key()))
        .collect();
    if found.is_empty() {
        return ids_on_both_sides(release, unknown_ids);
    }
    Error::new(format!("nothing was answered in a usable way. {}", found.join(" ")))
        .remedy(format!("An answer is {}.", Vocabulary::of(release).describe()))
}

fn settings_not_run(release: &Release, run: &Run) -> Option<String> {
    let has_windows = protocols::of(release).features().has_windows;
    let settings = Mode::with_windows().filter(|_| has_windows).map(|(mode, window)| Setting::original(mode, window));
    let has_gold = |setting| release.claims.iter().any(|claim| claim.gold.is_asked_in(setting));
    let lacking = settings.filter(|&setting| run.answers_in(setting).is_none() && has_gold(setting));
    let lacking = Vec::from_iter(lacking.filter_map(|setting| Scope::of(setting).key()));
    (!lacking.is_empty())
        .then(|| format!("Not run: {}. The metrics that need these are undefined.", lacking.join(", ")))
}
