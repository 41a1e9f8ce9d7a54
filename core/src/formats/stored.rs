//! The files of a revision in claimbench's own format.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::withdrawal;
use crate::base::digest::{self, sha256_hex};
use crate::base::json::{json_bytes, parse_versioned};
use crate::base::phrases::{count, quoted, some_of};
use crate::input::text::Text;
use crate::model::fields::Shared;
use crate::model::gold_file::{GoldFile, gold_file};
use crate::model::release::{check_size, quarter, span};
use crate::model::{Claim, Contents, Detail, FORMAT, Gold, Grade, Manifest, Release, Setting, check_name, ids};
use crate::{Error, Input, Result};

pub const MANIFEST_FILE: &str = "manifest.json";
pub const AUDIT_FILE: &str = "audit.json";
pub const GOLD_FILE: &str = "gold.json";
pub const THUMBNAIL_FOLDER: &str = "thumbnails/";
const MOST_NAMED_QUARTERS: usize = 8;
const REVISION_CHARS: usize = 16;

#[derive(Serialize, Deserialize)]
struct Shard {
    format: u32,
    canary: Option<String>,
    claims: Vec<ShardRow>,
}

#[derive(Serialize, Deserialize)]
struct ShardRow {
    id: String,
    #[serde(flatten)]
    detail: Detail,
}

#[derive(Deserialize)]
struct Audited {
    grade: Option<Grade>,
}

/// A revision, ready to be written.
pub struct Revision {
    pub name: String,
    pub manifest: Manifest,
    /// By relative path, the manifest last.
    pub files: Vec<(String, Vec<u8>)>,
}

pub fn shard_path(shard: usize) -> String {
    format!("claims/{shard:03}.json")
}

/// `extra` files are hashed and written with the rest. An audit among them gives the manifest its grade.
pub fn revision(contents: &Contents, extra: Vec<(String, Vec<u8>)>) -> Result<Revision> {
    let release = &contents.release;
    let mut manifest = release.manifest.clone();
    check_name(&manifest.id)?;
    manifest.canary = Some(release.new_canary());
    let mut files = vec![(GOLD_FILE.to_owned(), gold_file(&release.labels, &release.claims)?)];
    let size = manifest.claims_per_shard;
    for (number, (claims, details)) in release.claims.chunks(size).zip(contents.details.chunks(size)).enumerate() {
        let rows =
            claims.iter().zip(details).map(|(claim, detail)| ShardRow { id: claim.id.clone(), detail: detail.clone() });
        let shard = Shard { format: FORMAT, canary: manifest.canary.clone(), claims: rows.collect() };
        files.push((shard_path(number), json_bytes(&shard, false)?));
    }
    let audit = extra.iter().find(|(path, _)| path == AUDIT_FILE);
    let audit = audit.map(|(_, bytes)| serde_json::from_slice::<Audited>(bytes)).transpose().map_err(damaged)?;
    manifest.grade = audit.and_then(|audit| audit.grade);
    files.extend(extra);
    manifest.files = files.iter().map(|(path, bytes)| (path.clone(), sha256_hex(bytes))).collect();
    let manifest_bytes = json_bytes(&manifest, true)?;
    let name = revision_name(&manifest_bytes);
    files.push((MANIFEST_FILE.to_owned(), manifest_bytes));
    Ok(Revision { name, manifest, files })
}

fn revision_name(manifest_bytes: &[u8]) -> String {
    sha256_hex(manifest_bytes)[..REVISION_CHARS].to_owned()
}

/// Opens a revision's gold, which is all that scoring needs.
pub fn read_gold(manifest_file: &Input, gold: &Input) -> Result<Release> {
    let mut manifest_bytes = manifest_file.named(|| Text::open(manifest_file)?.into_bytes())?;
    manifest_bytes.retain(|&byte| byte != b'\r');
    let manifest = manifest_file.named(|| {
        let manifest: Manifest = parse_versioned(&manifest_bytes, FORMAT, damaged)?;
        check_name(&manifest.id)?;
        check_size(manifest.counts.claims)?;
        for path in manifest.files.keys() {
            path.split(['/', '.'])
                .try_for_each(check_name)
                .map_err(|_| damaged(format!("it lists the path {}", quoted(path))))?;
        }
        if manifest.claims_per_shard == 0 { Err(damaged("claims_per_shard is 0")) } else { Ok(manifest) }
    })?;
    gold.named(|| {
        let bytes = read_lf(gold)?;
        let amended_gold_hash = withdrawal::is_sealed(&bytes).then(|| sha256_hex(&bytes));
        let file: GoldFile<String, Gold> = parse_versioned(&content(&manifest, GOLD_FILE, bytes)?, FORMAT, damaged)?;
        let (labels, claims) = rows_of(file, &manifest)?;
        let (counts, hash) = (manifest.counts.clone(), manifest.files.get(GOLD_FILE).cloned());
        let release = Release::assemble(manifest, labels, claims, hash)?;
        if release.manifest.counts != counts {
            return Err(damaged("the manifest's counts are not those of the gold"));
        }
        Ok(Release { revision: Some(revision_name(&manifest_bytes)), amended_gold_hash, ..release })
    })
}

/// Git on Windows checks text files out with CRLF. No text file of a revision holds a CR of its own.
pub(crate) fn read_lf(input: &Input) -> Result<Vec<u8>> {
    let mut bytes = input.read_all()?;
    bytes.retain(|&byte| byte != b'\r');
    Ok(bytes)
}

/// The bytes of one of the revision's files, if they are the ones that the manifest lists, or what a
/// withdrawal left of those.
pub fn checked(manifest: &Manifest, path: &str, input: &Input) -> Result<Vec<u8>> {
    let bytes = if path.starts_with(THUMBNAIL_FOLDER) { input.read_all()? } else { read_lf(input)? };
    content(manifest, path, bytes).map_err(|error| error.in_file(input.name()))
}

fn content(manifest: &Manifest, path: &str, bytes: Vec<u8>) -> Result<Vec<u8>> {
    if manifest.files.get(path) == Some(&sha256_hex(&bytes)) {
        return Ok(bytes);
    }
    withdrawal::unsealed(manifest, path, &bytes)
        .ok_or_else(|| damaged("this file does not have the SHA-256 that the manifest lists"))
}

fn rows_of(file: GoldFile<String, Gold>, manifest: &Manifest) -> Result<(Vec<String>, Vec<Claim>)> {
    let GoldFile { labels, id, cluster, date, fields, gold, .. } = file;
    let mut lengths = [cluster.len(), date.len(), gold.len()].into_iter().chain(fields.values().map(Vec::len));
    if lengths.any(|length| length != id.len()) {
        return Err(damaged("its columns differ in length"));
    }
    if !id.is_sorted_by(|a, b| ids::order(a, b).is_lt()) {
        return Err(damaged("its ids repeat or are out of order"));
    }
    let fits = |gold: &Gold| {
        gold.protocol() == manifest.protocol
            && gold.labels_in(Setting::default()).all(|at| usize::from(at) < labels.len())
    };
    if !gold.iter().all(fits) {
        return Err(damaged("its gold does not fit its protocol"));
    }
    let (mut shared, mut own) = (Shared::default(), Vec::new());
    let claim = |(row, (((id, cluster), date), gold)): (usize, _)| {
        own.clear();
        own.extend(fields.iter().filter_map(|(name, values)| Some((name.as_str(), values[row].as_deref()?))));
        Claim { id, cluster, date, fields: shared.fields(&own), gold }
    };
    Ok((labels, id.into_iter().zip(cluster).zip(date).zip(gold).enumerate().map(claim).collect()))
}

pub fn read_shard(release: &Release, shard: usize, input: &Input) -> Result<Vec<Detail>> {
    input.named(|| {
        let rows =
            parse_versioned::<Shard>(&checked(&release.manifest, &shard_path(shard), input)?, FORMAT, damaged)?.claims;
        let claims = release.claims.chunks(release.manifest.claims_per_shard).nth(shard).unwrap_or_default();
        if !rows.iter().map(|row| &row.id).eq(claims.iter().map(|claim| &claim.id)) {
            return Err(damaged("this shard's claims are not those of the gold"));
        }
        Ok(rows.into_iter().map(|row| row.detail).collect())
    })
}

/// A claim that two quarters hold.
pub struct Overlap<'a> {
    pub claim: &'a str,
    pub releases: [&'a str; 2],
    pub is_conflict: bool,
}

pub fn overlaps<'a>(quarters: impl IntoIterator<Item = &'a Release>) -> Vec<Overlap<'a>> {
    let (mut first_seen, mut overlaps) = (HashMap::new(), Vec::new());
    for release in quarters {
        for claim in &release.claims {
            let &mut (earlier, gold) = first_seen.entry(&claim.id).or_insert((release, &claim.gold));
            if !std::ptr::eq(earlier, release) {
                let (releases, is_conflict) = ([earlier.id(), release.id()], !gold.agrees_with(&claim.gold));
                overlaps.push(Overlap { claim: &claim.id, releases, is_conflict });
            }
        }
    }
    overlaps
}

/// Joins quarters into one set. Either all have their details or none has.
pub fn longitudinal(mut parts: Vec<Contents>) -> Result<Contents> {
    let Some(first) = parts.first() else {
        return Err(Error::new("it lists no veritas release").remedy("Name one release: DIR/<id>."));
    };
    if parts.len() == 1 {
        return Ok(parts.remove(0));
    }
    if let Some(Overlap { claim, releases: [one, other], .. }) =
        overlaps(parts.iter().map(|part| &part.release)).into_iter().find(|overlap| overlap.is_conflict)
    {
        let error = Error::new(format!("{one} and {other} both hold the claim {}, with different gold", quoted(claim)));
        return Err(error.remedy("Score them one at a time, or build both again from the same reviews."));
    }
    let model = &first.release.manifest;
    let period = span(parts.iter().flat_map(|part| &part.release.claims), quarter);
    let family = model.period.as_ref().and_then(|period| model.id.strip_suffix(period.as_str())).unwrap_or("veritas-");
    let id = format!("{family}{}", period.as_deref().unwrap_or("longitudinal"));
    let mut manifest = Manifest::new(id, model.protocol, period, model.origin, model.labels_from.clone());
    let mut noticed: BTreeMap<&String, Vec<&str>> = BTreeMap::new();
    for part in parts.iter().map(|part| &part.release.manifest) {
        for notice in &part.notices {
            noticed.entry(notice).or_default().push(part.period.as_deref().unwrap_or(&part.id));
        }
        if !manifest.labels_from.statement.contains(&part.labels_from.statement) {
            manifest.labels_from.statement.extend([" In other quarters: ", &part.labels_from.statement]);
        }
        manifest.sources.extend(part.sources.iter().cloned());
        manifest.corrections.extend(part.corrections.iter().cloned());
    }
    manifest.sources.sort();
    manifest.sources.dedup();
    let notices = noticed.into_iter().map(|(notice, periods)| match periods.len() {
        all if all == parts.len() => notice.clone(),
        some @ ..=MOST_NAMED_QUARTERS => format!("In {} ({}): {notice}", count(some, "quarter"), periods.join(", ")),
        many => format!("In {many} of {}: {notice}", count(parts.len(), "quarter")),
    });
    manifest.notices = notices.collect();
    for part in parts.iter().map(|part| &part.release.manifest) {
        let errors = part.grade.iter().flat_map(|grade| &grade.errors);
        manifest.notices.extend(errors.map(|check| format!("The audit of {} found an error ({check}).", part.id)));
    }
    let has_shortcut = |part: &&Contents| part.release.manifest.grade.iter().any(|grade| !grade.shortcuts.is_empty());
    let telling = Vec::from_iter(parts.iter().filter(has_shortcut).map(|part| &part.release.manifest.id));
    manifest.notices.extend((!telling.is_empty()).then(|| {
        format!("Shortcuts: the label can be told without checking a fact in {}. See the audit.", some_of(&telling, 5))
    }));
    let revisions = digest::of_parts(parts.iter().filter_map(|part| part.release.revision.as_ref()));
    let (mut claims, mut details) = (Vec::new(), Vec::new());
    for part in parts {
        claims.extend(part.release.claims);
        details.extend(part.details);
    }
    let mut whole = Contents::of_columns(manifest, Vec::new(), claims, details)?;
    whole.release.manifest.canary = Some(whole.release.new_canary());
    whole.release.revision = Some(digest::hex(&revisions)[..REVISION_CHARS].to_owned());
    Ok(whole)
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the release is damaged: {cause}")).remedy("Download or build it again.")
}
