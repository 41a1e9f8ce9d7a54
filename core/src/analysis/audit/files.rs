//! Audits a release from its files, where being broken is a finding.

use std::collections::{BTreeMap, BTreeSet};

use super::{Audit, Finding, Severity, of_contents};
use crate::formats::stored::{self, GOLD_FILE, MANIFEST_FILE};
use crate::input::unpack;
use crate::model::Contents;
use crate::{Error, Input, Result};

const CHECK: &str = "broken_files";

/// It is an error only if the files are sound but hold no single release.
pub fn of_files(given: &[Input], others: &[Contents]) -> Result<Audit> {
    let files = match unpack(given) {
        Ok(files) => files,
        Err(error) => return Ok(Audit::broken(&error.to_string())),
    };
    let faults = faults_of_revision(&files);
    let mut audit = match Contents::open_for_audit(given) {
        Ok(contents) => {
            let names: BTreeSet<&str> = files.iter().map(Input::name).collect();
            let lists = files.iter().filter(|file| file.has_extension(&["json", "jsonl"]));
            let folders: BTreeSet<&str> = lists.map(Input::folder).collect();
            of_contents(&contents, others, &|path| {
                let path = path.trim_start_matches("./").replace('\\', "/");
                folders.iter().any(|folder| names.contains(format!("{folder}{path}").as_str()))
            })
        }
        Err(_) if !faults.is_empty() => Audit::empty(),
        Err(error) if error.is_other_content() => return Err(error),
        Err(error) => Audit::broken(&error.to_string()),
    };
    audit.ran(CHECK);
    faults.iter().for_each(|fault| audit.add_error(None, fault));
    Ok(audit)
}

impl Audit {
    /// The audit of a release that does not open.
    pub fn broken(message: &str) -> Self {
        Self { findings: vec![finding(message, Vec::new())], checks: vec![CHECK.to_owned()], ..Self::empty() }
    }
}

fn finding(message: impl ToString, claims: Vec<String>) -> Finding {
    Finding { check: CHECK.to_owned(), severity: Severity::Error, message: message.to_string(), claims }
}

/// If the files are one revision, each that is missing or changed, with the claims that it holds.
fn faults_of_revision(files: &[Input]) -> Vec<Finding> {
    let by_name: BTreeMap<&str, &Input> = files.iter().map(|file| (file.name(), file)).collect();
    let first_shard = stored::shard_path(0);
    let folders_with = |path: &str| files.iter().filter_map(|file| file.name().strip_suffix(path)).collect();
    let [manifests, golds, shards]: [BTreeSet<&str>; 3] = [MANIFEST_FILE, GOLD_FILE, &first_shard].map(folders_with);
    // Any one of these names may well be that of some other file.
    let folders = &(&(&manifests & &golds) | &(&manifests & &shards)) | &(&golds & &shards);
    let Some(folder) = folders.first().filter(|_| folders.len() == 1) else { return Vec::new() };
    let file = |path: &str| {
        let name = format!("{folder}{path}");
        let missing = || Error::new("this file is missing").in_file(&name).remedy("Download or build it again.");
        by_name.get(name.as_str()).copied().ok_or_else(missing)
    };
    let release = match file(MANIFEST_FILE).and_then(|manifest| stored::read_gold(manifest, file(GOLD_FILE)?)) {
        Ok(release) => release,
        Err(error) if error.is_other_content() => return Vec::new(),
        Err(error) => return vec![finding(error, Vec::new())],
    };
    let shards: BTreeMap<String, _> =
        (0..).map(stored::shard_path).zip(release.claims.chunks(release.manifest.claims_per_shard)).collect();
    let fault = |path: &String| {
        let error = file(path).and_then(|input| stored::checked(&release.manifest, path, input)).err()?;
        let claims = shards.get(path).into_iter().flat_map(|claims| claims.iter()).map(|claim| claim.id.clone());
        Some(finding(error, claims.collect()))
    };
    release.manifest.files.keys().filter_map(fault).collect()
}
