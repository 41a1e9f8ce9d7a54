//! A release's data card, and its downloads.

use std::cmp::Reverse;

use chrono::Datelike;
use claimbench_core::analysis::audit::Audit;
use claimbench_core::base::phrases::count;
use claimbench_core::base::progress;
use claimbench_core::formats::changes::{self, Changes};
use claimbench_core::formats::croissant::{Publication, croissant};
use claimbench_core::formats::export;
use claimbench_core::formats::index::Index;
use claimbench_core::formats::stored::{AUDIT_FILE, GOLD_FILE, MANIFEST_FILE};
use claimbench_core::model::{Manifest, Origin, StageCount};
use claimbench_core::render::charts::counts;
use claimbench_core::render::corrections;
use claimbench_core::render::document::{Cell, Document, Part, Section, Table};
use claimbench_core::render::media;
use claimbench_core::{Error, Release, Result};
use claimbench_web::{LOCAL_RELEASE, ReleaseFile, fetch};

use crate::{Opened, Releases, browse, files, page};

/// The key, title, authors and arXiv number of each.
const PAPERS: [[&str; 4]; 2] = [
    [
        "veritas2026",
        "VeriTaS: The First Dynamic Benchmark for Multimodal Automated Fact-Checking",
        "Mark Rothermel and Marcus Kornmann and Marcus Rohrbach and Anna Rohrbach",
        "2601.08611",
    ],
    [
        "livefact2026",
        "LiveFact: A Dynamic, Time-Aware Benchmark for LLM-Driven Fake News Detection",
        "Cheng Xu and Changhong Jin and Yingjie Niu and Nan Yan and Yuke Mei and Shuhao Guan and Liming Chen and M-Tahar Kechadi",
        "2604.04815",
    ],
];

pub async fn download(opened: &Opened, file: ReleaseFile) -> Result<Vec<u8>> {
    match file {
        ReleaseFile::Template => {
            let details = opened.details(&Vec::from_iter(0..opened.release.claims().len())).await?;
            Ok(export::template(&opened.release, &details).into())
        }
        ReleaseFile::Claims => export::jsonl(&opened.contents().await?),
        ReleaseFile::Croissant => {
            let site = opened.folder().map(|_| site_address());
            croissant(&opened.release, &Publication { site, ..Publication::default() })
        }
        ReleaseFile::Revision => {
            let folder = opened.folder().ok_or_else(|| Error::new("only one of this site's revisions has a zip"))?;
            let manifest = format!("{folder}/{MANIFEST_FILE}");
            let mut all = vec![(manifest.clone(), fetch::revision_file(&manifest).await?.read_all()?)];
            progress::begin("Loading the release's files", opened.release.manifest().files.len());
            for path in opened.release.manifest().files.keys() {
                all.push((format!("{folder}/{path}"), opened.file(path).await?));
                progress::advance();
                progress::check()?;
            }
            files::zipped(all)
        }
    }
}

fn site_address() -> String {
    let script = page::scope().location().href();
    script.rsplit_once('/').map_or(script.clone(), |(site, _)| site.to_owned())
}

pub async fn document(releases: &mut Releases, key: &str) -> Result<Document> {
    let opened = releases.open(key).await?;
    let (release, manifest) = (&opened.release, opened.release.manifest());
    let facts = vec![manifest.labels_from.statement.clone()];
    let mut document = Document { facts, warnings: manifest.notices.clone(), ..Document::new(opened.reference()) };
    document.add("Grade", manifest.grade.as_ref().map(|grade| Part::Text(grade.describe())));
    document.add("Labels", labels(manifest));
    document.add("Composition", [composition(release)]);
    document.add("Media", media::origins(release));
    document.add("Funnel", funnel(manifest));
    if !manifest.corrections.is_empty() {
        document.add("Corrections", [Part::Table(corrections::table(manifest))]);
    }
    document.add("Audit", audit(&opened, key).await?);
    if opened.folder().is_some() {
        let index = releases.index().await?;
        document.add("Revisions", revisions(releases, &index, release).await?);
        document.add("Withdrawn claims", [withdrawn(&index, release)]);
    }
    document.add("Licences", licences(manifest));
    let stored = opened.folder().into_iter().flat_map(|folder| {
        [MANIFEST_FILE, GOLD_FILE].map(|file| (file.to_owned(), format!("releases/{folder}/{file}")))
    });
    document.add("Stored files", [Part::Links(stored.collect()), Part::Notes(Vec::from_iter(manifest.canary.clone()))]);
    document.add("Citing", citing(&opened, key));
    Ok(document)
}

fn labels(manifest: &Manifest) -> [Part; 2] {
    let origin = match manifest.origin {
        Origin::Built => "claimbench built this release from the sources below.",
        Origin::Demo => "This release is a fictional demo.",
        Origin::Imported => "This release was made elsewhere, and claimbench has not judged its labels.",
    };
    [Part::Text(manifest.labels_from.statement.clone()), Part::Text(origin.to_owned())]
}

fn composition(release: &Release) -> Part {
    let mut fields = browse::overview(release).fields;
    fields.retain(|(field, _)| field != "class");
    fields.insert(0, ("class".to_owned(), release.manifest().counts.classes.clone().into_iter().collect()));
    let section = |(field, mut values): (String, Vec<(String, usize)>)| {
        let (title, claims) = (format!("Claims by {}", field.replace('_', " ")), release.claims().len() as f64);
        // Periods stay in order for as long as all of them fit the chart.
        if !["quarter", "month"].contains(&field.as_str()) || values.len() > counts::MOST_BARS {
            values.sort_by_key(|(_, claims)| Reverse(*claims));
        }
        let row = |(value, own): &(String, usize)| {
            vec![Cell::text(value), Cell::count(*own), Cell::percent(*own as f64 / claims)]
        };
        let table = Table::new(&title, "", [field.as_str(), "Claims", "Share"], values.iter().map(row).collect());
        let chart = Part::Chart(counts::bars(&title, release.id(), &values));
        let parts = vec![chart, Part::Folded("As a table".into(), vec![Part::Table(table)])];
        Section { title: field.replace('_', " "), parts }
    };
    Part::Choice("By".into(), fields.into_iter().map(section).collect())
}

fn funnel(manifest: &Manifest) -> Vec<Part> {
    if manifest.funnel.is_empty() {
        return vec![Part::Notes(vec!["Only a single release that claimbench built has a funnel.".into()])];
    }
    let row = |stage: &StageCount| {
        let StageCount { name, entered, kept, pending, dropped, out } = stage;
        let counts = [*entered, *kept, *pending, dropped.values().sum(), out.unwrap_or(*kept)].map(Cell::count);
        [Cell::text(name)].into_iter().chain(counts).chain([Cell::text(stage.reasons().join("; "))]).collect()
    };
    let header = ["Stage", "In", "Kept", "Pending", "Dropped", "Out", "Why they were dropped"];
    let note = "Out differs from Kept where a stage merges or multiplies its records.";
    let table = Table::new("Every stage and reason", note, header, manifest.funnel.iter().map(row).collect());
    vec![Part::Chart(counts::funnel(&manifest.id, &manifest.funnel)), Part::Table(table)]
}

async fn audit(opened: &Opened, key: &str) -> Result<Vec<Part>> {
    let link = Part::Links(vec![("Audit it afresh in this browser".into(), format!("#/audit?release={key}"))]);
    if opened.folder().is_none() || !opened.release.manifest().files.contains_key(AUDIT_FILE) {
        return Ok(vec![link]);
    }
    let document = Audit::read(&opened.file(AUDIT_FILE).await?)?.document();
    let errors = document.errors.iter().map(|error| format!("Error, {error}"));
    let tables = document.tables().filter(|table| table.title != "Classes").cloned().map(Part::Table);
    Ok(vec![
        Part::Text(format!("The audit that came with this revision found {}", document.facts[0])),
        Part::Warnings(errors.chain(document.warnings.clone()).collect()),
        Part::Folded("Its checks and shortcuts".into(), tables.collect()),
        link,
    ])
}

async fn revisions(releases: &mut Releases, index: &Index, shown: &Release) -> Result<Vec<Part>> {
    let names = index.releases.iter().filter(|listing| listing.id == shown.id()).flat_map(|listing| &listing.revisions);
    let (mut rows, mut links, mut earlier) = (Vec::new(), Vec::new(), None::<std::rc::Rc<Opened>>);
    for name in names {
        let key = format!("{}@{name}", shown.id());
        let opened = releases.open(&key).await?;
        let change = earlier
            .map_or("The first revision".to_owned(), |it| described(changes::between(&it.release, &opened.release)));
        let is_shown = shown.revision() == Some(name);
        let label = if is_shown { format!("{name} (shown)") } else { name.clone() };
        rows.insert(0, vec![Cell::text(label), Cell::count(opened.release.claims().len()), Cell::text(change)]);
        links.extend((!is_shown).then(|| (format!("Open revision {name}"), format!("#/release?release={key}"))));
        earlier = Some(opened);
    }
    let note = "The newest comes first. Old revisions stay scoreable.";
    Ok(vec![Part::Table(Table::new("What changed", note, ["Revision", "Claims", "Change"], rows)), Part::Links(links)])
}

fn described(Changes { added, removed, relabelled, besides }: Changes) -> String {
    let counts = [(added, "added"), (removed, "removed"), (relabelled, "relabelled")].into_iter().filter(|it| it.0 > 0);
    let mut parts = Vec::from_iter(counts.map(|(claims, what)| format!("{} {what}", count(claims, "claim"))));
    parts.extend((!besides.is_empty()).then(|| format!("changed {}", besides.join(", "))));
    if parts.is_empty() { "Only files other than the claims".to_owned() } else { parts.join("; ") }
}

fn withdrawn(index: &Index, release: &Release) -> Part {
    // A release that was built later may hold a withdrawn claim too.
    let own = index.withdrawn.iter().filter(|it| {
        it.releases.contains(release.id()) || it.applies_to(release.manifest()) && release.position(&it.claim).is_some()
    });
    let rows = own.map(|it| vec![Cell::text(&it.claim), Cell::text(&it.reason)]);
    let note = "Their ids and gold remain, so no score changes.";
    Part::Table(Table::new("Withdrawals", note, ["Claim", "Reason"], rows.collect()))
}

fn licences(manifest: &Manifest) -> [Part; 2] {
    let rows = manifest.sources.iter().map(|source| {
        let declared = if source.redistributable { "yes" } else { "no" };
        [&source.name, source.licence.as_deref().unwrap_or("none stated"), declared].map(Cell::text).into()
    });
    let table = Table::new("Sources", "", ["Source", "Licence", "Declared redistributable"], rows.collect());
    let note =
        "Claims, ratings, headlines and media belong to their publishers. A claim that names its own licence shows it.";
    [Part::Table(table), Part::Notes(vec![note.into()])]
}

/// Only what this site holds has an address.
fn own_entry(opened: &Opened, key: &str) -> String {
    let (release, name) = (&opened.release, opened.reference());
    let mut fields = vec![("title", format!("{{{}: a fact-checking benchmark}}", release.id().replace('_', "\\_")))];
    let latest = release.claims().iter().filter_map(|claim| claim.date).max();
    fields.extend(latest.map(|day| ("year", day.year().to_string())));
    fields.extend(release.revision().map(|revision| ("note", format!("Revision {revision}"))));
    fields.extend((key != LOCAL_RELEASE).then(|| ("url", format!("{}/#/release?release={name}", site_address()))));
    let fields = Vec::from_iter(fields.iter().map(|(field, value)| format!("  {field} = {{{value}}}")));
    format!("@misc{{{},\n  key = {{claimbench}},\n{}\n}}", release.id(), fields.join(",\n"))
}

fn citing(opened: &Opened, key: &str) -> [Part; 3] {
    let entry = |[key, title, authors, number]: [&str; 4]| {
        format!(
            "@misc{{{key},\n  title = {{{{{title}}}}},\n  author = {{{authors}}},\n  year = {{2026}},\n  \
             eprint = {{{number}}},\n  archivePrefix = {{arXiv}}\n}}"
        )
    };
    let link = |[_, title, _, number]: [&str; 4]| (title.to_owned(), format!("https://arxiv.org/abs/{number}"));
    let mut text = format!(
        "Name the release as {}, give your scores' signature, and cite the papers whose methods claimbench implements.",
        opened.reference()
    );
    if !opened.parts().is_empty() {
        let parts = Vec::from_iter(opened.parts().iter().map(|part| part.reference())).join(", ");
        text += &format!(" The set grows with each quarter, so name its parts too: {parts}.");
    }
    let entries = [own_entry(opened, key), PAPERS.map(entry).join("\n\n")];
    [Part::Text(text), Part::Code(entries.join("\n\n")), Part::Links(PAPERS.map(link).into())]
}
