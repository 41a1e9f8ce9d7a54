//! Tells from a set of files what kind of release they are.

use std::collections::BTreeMap;

use super::export::lines;
use super::index::{INDEX_FILE, Index};
use super::stored::{self, GOLD_FILE, MANIFEST_FILE, damaged};
use crate::base::phrases::{count, some_of};
use crate::input::text::{Kind, kind_of};
use crate::input::unpack;
use crate::model::{Contents, Protocol, Release, Setting};
use crate::protocols::labels::{GoldColumns, first_row, read_table};
use crate::protocols::official::{Wanted, each_claim, several_releases};
use crate::{Error, Input, Result, protocols};

/// What the official converter writes beside a download's `claims.json`.
const CONVERTED: &str = "claims_benchmark";
/// The first claims may be broken, or lack their optional fields.
const CLAIMS_TRIED: usize = 20;

fn open(given: &[Input], wanted: Wanted, columns: &GoldColumns) -> Result<Contents> {
    let name = match given {
        [only] => only.name(),
        _ => given.iter().map(Input::folder).min_by_key(|folder| folder.len()).unwrap_or_default(),
    };
    let opened = unpack(given).and_then(|files| {
        let by_name: BTreeMap<&str, &Input> = files.iter().map(|file| (file.name(), file)).collect();
        let is_revision = |file: &&Input| {
            file.file_name() == MANIFEST_FILE && by_name.contains_key(format!("{}{GOLD_FILE}", file.folder()).as_str())
        };
        let revisions: Vec<&str> = files.iter().filter(is_revision).map(Input::folder).collect();
        if columns.named().next().is_some() {
            return match candidates(&files)[..] {
                [only] if revisions.is_empty() => read_table(only, columns, wanted),
                _ => {
                    Err(Error::new("it is no single table, so it has no columns to name")
                        .remedy("Leave their names out."))
                }
            };
        }
        if revisions.is_empty() { open_official(&files, wanted) } else { open_stored(&by_name, &revisions, wanted) }
    });
    opened.map_err(|error| if name.is_empty() { error } else { error.in_file(name) })
}

fn open_stored(files: &BTreeMap<&str, &Input>, revisions: &[&str], wanted: Wanted) -> Result<Contents> {
    let index_file = files.values().filter(|file| file.file_name() == INDEX_FILE).min_by_key(|file| file.name().len());
    let Some(index_file) = index_file else {
        let parts = revisions.iter().map(|folder| open_revision(files, folder, wanted)).collect::<Result<Vec<_>>>()?;
        let is_set = parts.iter().enumerate().all(|(position, part)| {
            part.release.manifest.protocol.joins_periods()
                && parts[..position].iter().all(|earlier| earlier.release.id() != part.release.id())
        });
        if parts.len() > 1 && !is_set {
            let error =
                Error::new(format!("it holds several revisions and no {INDEX_FILE} to say which is the newest"));
            return Err(error.remedy(format!("Open one of {}.", some_of(revisions, 5))).other_content());
        }
        return stored::longitudinal(parts);
    };
    let index = Index::read(index_file)?;
    let listings = if index.releases.len() == 1 { index.releases.iter().collect() } else { index.longitudinal() };
    let folders = listings.iter().map(|listing| format!("{}{}/", index_file.folder(), listing.newest_path()));
    let mut whole =
        stored::longitudinal(folders.map(|folder| open_revision(files, &folder, wanted)).collect::<Result<_>>()?)?;
    let left_out: Vec<&str> = index
        .releases
        .iter()
        .filter(|listing| !listings.contains(listing))
        .map(|listing| listing.id.as_str())
        .collect();
    if !left_out.is_empty() {
        let (releases, ids) = (count(left_out.len(), "release"), some_of(&left_out, 3));
        whole
            .manifest_mut()
            .notices
            .push(format!("This set leaves out {releases} of another kind in the folder: {ids}."));
    }
    Ok(whole)
}

fn open_revision(files: &BTreeMap<&str, &Input>, folder: &str, wanted: Wanted) -> Result<Contents> {
    let file = |path: &str| {
        let name = format!("{folder}{path}");
        files.get(name.as_str()).copied().ok_or_else(|| damaged("this file is missing").in_file(&name))
    };
    let release = stored::read_gold(file(MANIFEST_FILE)?, file(GOLD_FILE)?)?;
    let mut details = Vec::new();
    while wanted != Wanted::Gold && details.len() < release.claims.len() {
        let shard = details.len() / release.manifest.claims_per_shard;
        let mut read = stored::read_shard(&release, shard, file(&stored::shard_path(shard))?)?;
        if wanted == Wanted::AllButJustifications {
            read.iter_mut().for_each(|detail| (detail.justifications, detail.raters) = Default::default());
        }
        details.extend(read);
    }
    Ok(Contents::with_details(release, details))
}

fn open_official(files: &[Input], wanted: Wanted) -> Result<Contents> {
    let (candidates, plain) = (candidates(files), GoldColumns::default());
    if let [only] = candidates[..]
        && let Some(exported) = lines::open(only, wanted)
    {
        return exported;
    }
    let owners = candidates.iter().map(|file| protocol_of(file)).collect::<Result<Vec<_>>>()?;
    let owner = owners.first().copied().flatten().filter(|_| owners.iter().all(|other| *other == owners[0]));
    let mut contents = match (owner, candidates.as_slice()) {
        (Some(protocol), _) => protocols::named(protocol).read(&candidates, files, wanted),
        (None, [only]) if [MANIFEST_FILE, GOLD_FILE, INDEX_FILE].contains(&only.file_name()) => {
            read_table(only, &plain, wanted).map_err(|_| {
                Error::new("it holds no claims by itself")
                    .remedy("Open the folder of a release that has been built.")
                    .other_content()
            })
        }
        (None, [only]) => read_table(only, &plain, wanted),
        (None, []) => Err(Error::new("it holds no release")
            .remedy(
                "Give a claimbench release, VeriTaS's claims.json or zip, LiveFact's JSONL files, AVeriTeC's JSON, \
                 or a table of id, claim and label.",
            )
            .other_content()),
        (None, several) => Err(several_releases(several)),
    }?;
    if let [only] = candidates[..] {
        contents.manifest_mut().notices.extend(lines::lost_header(only));
    }
    // A quarter under another name must not drop out unnoticed.
    let is_left_out = |file: &&Input| {
        file.has_extension(&["json", "jsonl"])
            && candidates.iter().all(|read| read.name() != file.name())
            && file.stem() != CONVERTED
            && protocol_of(file).is_ok_and(|own| own.is_some() && own == owner)
    };
    let left_out: Vec<&str> = files.iter().filter(is_left_out).map(Input::file_name).collect();
    if !left_out.is_empty() {
        let notice = format!("Only files with the official names were read, and not {}.", some_of(left_out, 5));
        contents.manifest_mut().notices.push(notice);
    }
    Ok(contents)
}

/// The files that hold claims. Where official names occur, the rest are media, notes and results.
pub(super) fn candidates(files: &[Input]) -> Vec<&Input> {
    let is_json = |file: &Input| file.has_extension(&["json", "jsonl"]);
    let has_setting = |file: &Input| {
        let setting = Setting::from_name(file.stem(), false);
        is_json(file) && setting.window.is_some() && setting.mode.is_some()
    };
    let is_claims = |file: &Input| is_json(file) && file.stem().split(" (").next() == Some("claims");
    let stands_in = |file: &Input| {
        file.stem() == CONVERTED && !files.iter().any(|other| other.folder() == file.folder() && is_claims(other))
    };
    let tests: [&dyn Fn(&Input) -> bool; 5] = [
        &|_| files.len() == 1,
        &|file| is_claims(file) || stands_in(file),
        &|file| has_setting(file) && file.stem().starts_with("livefact"),
        &has_setting,
        &|file| file.has_extension(&["json", "jsonl", "csv", "tsv", "xlsx", "parquet"]) && file.stem() != "meta",
    ];
    let mut chosen = tests.iter().map(|test| files.iter().filter(|file| test(file)).collect::<Vec<_>>());
    chosen.find(|files| !files.is_empty()).unwrap_or_default()
}

/// The protocol in whose official layout a file is. Nothing for any other, which may be a table of labels.
pub(super) fn protocol_of(file: &Input) -> Result<Option<Protocol>> {
    match kind_of(file)? {
        Kind::Json => {}
        Kind::Empty => {
            return Err(Error::new("it is empty").in_file(file.name()).remedy("Save or download it again."));
        }
        Kind::Markup | Kind::Table => return Ok(None),
    }
    let (mut owner, mut tried) = (None, 0);
    // The error only stops the reading. A fault in the file is reported by the reader that is chosen.
    let _ = each_claim(file, &mut |raw, _| {
        let record = raw.parse().unwrap_or_default();
        owner = protocols::ALL.into_iter().find(|&protocol| protocols::named(protocol).recognises(&record, file));
        tried += 1;
        if owner.is_none() && tried < CLAIMS_TRIED { Ok(()) } else { Err(Error::new("enough was seen")) }
    });
    Ok(owner)
}

/// The columns that a user could name. Empty unless the files are one table that is in no official layout.
pub fn table_columns(given: &[Input]) -> Vec<String> {
    let files = unpack(given).unwrap_or_default();
    let is_stored = files.iter().any(|file| file.file_name() == MANIFEST_FILE);
    match candidates(&files)[..] {
        [only] if !is_stored && matches!(protocol_of(only), Ok(None)) && !lines::is_export(only) => {
            first_row(only).unwrap_or_default().0
        }
        _ => Vec::new(),
    }
}

impl Release {
    /// Opens the files of a release, recognised by their content.
    ///
    /// They are one file or zip, or the files of a folder: a revision or a releases folder in claimbench's format,
    /// VeriTaS, LiveFact, AVeriTeC, FEVER and some other benchmarks, or a table of claims and labels. Several VeriTaS
    /// quarters open as one set.
    pub fn open(files: &[Input]) -> Result<Self> {
        Self::open_with(files, &GoldColumns::default())
    }

    /// The same. If any column is named, the files must be one table.
    pub fn open_with(files: &[Input], columns: &GoldColumns) -> Result<Self> {
        Ok(open(files, Wanted::Gold, columns)?.release)
    }
}

impl Contents {
    /// Opens the same files as [`Release::open`], and also reads the texts.
    ///
    /// Runs that are read for its `release` have their texts checked against their ids, and a claim's own review in
    /// their evidence counts as a leak wherever it is hosted.
    pub fn open(files: &[Input]) -> Result<Self> {
        Self::open_with(files, &GoldColumns::default())
    }

    /// The same. If any column is named, the files must be one table.
    pub fn open_with(files: &[Input], columns: &GoldColumns) -> Result<Self> {
        open(files, Wanted::Everything, columns)
    }

    /// Only for an audit: it may lack the gold's justifications, and has nothing to check runs against.
    #[doc(hidden)]
    pub fn open_for_audit(files: &[Input]) -> Result<Self> {
        let mut contents = open(files, Wanted::AllButJustifications, &GoldColumns::default())?;
        contents.release.identities = Vec::new();
        Ok(contents)
    }
}
