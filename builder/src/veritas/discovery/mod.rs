//! Finds reviews in files and at URLs, whatever their form. A bad record is dropped and never stops its file.

mod found;
mod html;
mod json;
mod schema;
mod table;

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use claimbench_core::input::text::{Kind, kind_of};
use claimbench_core::input::unpack;
use claimbench_core::phrases::{Examples, count};
use claimbench_core::{Error, Input};
use url::Url;

use super::Plan;
use super::location::{self, Location};
use super::records::Review;
use crate::http;
use crate::pipeline::{Copies, Intake, Reason, Store};
use found::{Admission, Found};

/// Takes what a reader finds, with its place in the file.
type Visit<'a> = &'a mut dyn FnMut(&dyn std::fmt::Display, Found) -> claimbench_core::Result<()>;

/// What a reader learns about the file as a whole.
#[derive(Default)]
struct Remarks {
    notes: Vec<String>,
    next_page: Option<String>,
}

pub fn find(plan: &Plan, store: &Store, intake: &mut Intake<Review>) -> Result<()> {
    let admission = Admission { today: chrono::Utc::now().date_naive(), day_order: plan.config.veritas.day_order() };
    let mut search = Search { intake, admission, records: 0 };
    for location in &plan.reviews {
        let before = search.records;
        match &location.kind {
            location::Kind::Files(files) => search.files(location, files)?,
            location::Kind::Url(url) => {
                if !plan.is_offline {
                    search.fetch(location, url, store)?;
                }
                store.each_collected(&location.shown, |place, found| search.admit(location, place, found).map(drop))?;
            }
        }
        match &location.kind {
            _ if search.records > before => {}
            location::Kind::Url(_) if plan.is_offline => return Err(location.never_fetched()),
            _ => search.intake.warn(format!("{}: it holds no reviews.", location.shown)),
        }
    }
    let names: Vec<&str> = plan.reviews.iter().map(|location| location.shown.as_str()).collect();
    ensure!(search.records > 0, "{}: no review was found. Give ClaimReview records with --reviews.", names.join(", "));
    Ok(())
}

struct Search<'s, 'r, 'a> {
    intake: &'s mut Intake<'r, 'a, Review>,
    admission: Admission,
    records: usize,
}

impl Search<'_, '_, '_> {
    fn admit(&mut self, location: &Location, place: &str, found: Found) -> Result<Option<(Reason, String)>> {
        let (review, rejection) = self.admission.review(found, &location.source.name);
        let dropped = rejection.as_ref().map(|rejection| (rejection.reason, rejection.detail.clone()));
        self.records += 1;
        self.intake.add(place, &review, rejection)?;
        Ok(dropped)
    }

    fn files(&mut self, location: &Location, given: &[Input]) -> Result<()> {
        let mut files = Vec::new();
        for file in given.iter().filter(|file| given.len() == 1 || !file.is_clutter()) {
            match unpack(&[file.clone().without_size_limit()]) {
                Ok(members) => files.extend(members),
                Err(error) if given.len() > 1 => self.intake.warn(format!("not read: {error}")),
                Err(error) => return Err(error.into()),
            }
        }
        for file in &files {
            self.intake.now_reading(file.name());
            match self.file(location, file)? {
                // A folder may hold notes and lists beside its reviews.
                Err(error) if files.len() > 1 => self.intake.warn(format!("not read: {error}")),
                read => read?,
            }
        }
        Ok(())
    }

    /// The inner error says that the file holds nothing readable. The outer one is the store's.
    fn file(&mut self, location: &Location, file: &Input) -> Result<Result<(), Error>> {
        let (mut undated, mut unreadable) = (0, Examples::default());
        let read = read(file, |place, found| {
            match self.admit(location, &format!("{}, {place}", file.name()), found)? {
                Some((Reason::Undated, _)) => undated += 1,
                Some((Reason::UnreadableRecord, cause)) => unreadable.add(|| format!("{place}, where {cause}")),
                _ => {}
            }
            Ok(())
        })?;
        Ok(read.map(|remarks| {
            remarks.notes.iter().for_each(|note| self.intake.warn(note));
            if let Some(sentence) = unreadable.sentence("record", "dropped as unreadable") {
                self.intake.warn(format!("{}: {sentence}", file.name()));
            }
            if undated > 0 {
                let records = count(undated, "record");
                self.intake.warn(format!(
                    "{}: {records} dropped as undated. A claim needs a claim date or a review date.",
                    file.name()
                ));
            }
        }))
    }

    /// Adds what the address holds today, page by page, to what was collected from it before.
    fn fetch(&mut self, location: &Location, url: &Url, store: &Store) -> Result<()> {
        let mut first = url.clone();
        if http::is_fact_check_api(url) && url.query_pairs().all(|(name, _)| name != "pageSize") {
            first = http::with_parameter(url, "pageSize", Some("100"));
        }
        let (mut page, mut tokens, mut copies) = (first.clone(), BTreeSet::new(), Copies::default());
        loop {
            let name = if tokens.is_empty() {
                location.shown.clone()
            } else {
                format!("{} (page {})", location.shown, tokens.len() + 1)
            };
            self.intake.now_reading(&name);
            let mut next_page = None;
            for file in unpack(&[http::download(&page, &name)?.without_size_limit()])? {
                let place = |place: &dyn std::fmt::Display| format!("{}, {place}", file.name());
                let remarks =
                    read(&file, |at, found| store.collect(&location.shown, &place(at), &found, &mut copies))??;
                remarks.notes.iter().for_each(|note| self.intake.warn(note));
                next_page = remarks.next_page;
            }
            store.commit()?;
            let Some(token) = next_page else { return Ok(()) };
            page = http::with_parameter(&first, "pageToken", Some(&token));
            if !tokens.insert(token) {
                bail!(
                    "{name}: it points to a page that was already read, so its pages never end. If it is a saved reply, give it as a file."
                );
            }
        }
    }
}

/// The inner error says that the file holds nothing readable. The outer one is `visit`'s.
///
/// Faults at the start of a file wait for its first review: without one, the file is refused as a whole.
fn read(
    file: &Input,
    mut visit: impl FnMut(&dyn std::fmt::Display, Found) -> Result<()>,
) -> Result<Result<Remarks, Error>> {
    let (mut waiting, mut has_reviews, mut failure) = (Vec::<(String, Found)>::new(), false, None);
    let mut pass_on = |place: &dyn std::fmt::Display, found: Found| {
        has_reviews |= found.fault.is_none();
        if !has_reviews {
            waiting.push((place.to_string(), found));
            return Ok(());
        }
        let visited =
            waiting.drain(..).try_for_each(|(place, found)| visit(&place, found)).and_then(|()| visit(place, found));
        visited.map_err(|error| Error::new(failure.insert(error)))
    };
    let outcome = kind_of(file).and_then(|kind| match kind {
        Kind::Empty => Ok(Remarks::default()),
        Kind::Json => json::read(file, &mut pass_on),
        Kind::Markup => html::read(file, &mut pass_on),
        Kind::Table => table::read(file, &mut pass_on),
    });
    if let Some(failure) = failure {
        return Err(failure);
    }
    Ok(match (outcome, waiting.into_iter().next()) {
        (Err(error), _) if has_reviews => {
            visit(&"the end", Found::faulty(Reason::UnreadableRecord, "the rest of the file cannot be read"))?;
            Ok(Remarks { notes: vec![format!("read only in part: {error}")], next_page: None })
        }
        (Ok(_), Some((place, Found { fault: Some(fault), .. }))) => Err(Error::new(fault.detail)
            .in_file(file.name())
            .at(place)
            .remedy("No review was found in it. Give ClaimReview records as JSON, JSON-LD, HTML or a table.")),
        (outcome, _) => outcome,
    })
}
