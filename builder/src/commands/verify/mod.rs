//! `claimbench verify`.

mod boards;
mod history;
mod hosting;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use claimbench_core::base::phrases::{count, some_of};
use claimbench_core::formats::index::{INDEX_FILE, Index, Listing};
use claimbench_core::formats::stored::{self, GOLD_FILE, MANIFEST_FILE};
use claimbench_core::formats::withdrawal::Withdrawal;
use claimbench_core::model::Manifest;
use clap::Args;

use crate::store::releases;
use crate::system::{Unfinished, console, files};

#[derive(Args)]
pub struct Arguments {
    /// A releases folder, one of its releases, or a revision
    #[arg(value_name = "DIR")]
    path: PathBuf,
    /// Also fail if a source is not declared redistributable, or GitHub Pages would refuse the files
    #[arg(long)]
    deploy: bool,
    /// An earlier copy of the releases folder, none of whose revisions may have changed or gone
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,
}

#[derive(Default)]
struct Findings {
    revisions: usize,
    faults: Vec<String>,
    undeclared: BTreeSet<String>,
    /// What is a fault only in a folder that is to be deployed.
    obstacles: Vec<String>,
    /// Nothing if the revisions stand outside a releases folder.
    withdrawals: Option<Vec<Withdrawal>>,
    rescored: usize,
}

pub fn run(Arguments { path, deploy, against }: Arguments) -> Result<()> {
    let entries = files::entries(&path)?;
    let is_revision = |path: &Path| [MANIFEST_FILE, GOLD_FILE].iter().any(|name| path.join(name).exists());
    let withdrawals = releases::enclosing(&path).map(|(_, index)| index.withdrawn);
    let mut findings = Findings { withdrawals, ..Findings::default() };
    if against.is_some() && !path.join(INDEX_FILE).exists() {
        let message = format!("{}: it has no {INDEX_FILE}, and --against compares whole folders.", path.display());
        let earlier = against.as_deref().map(history::index).transpose()?.unwrap_or_default();
        if earlier.releases.is_empty() {
            bail!("{message} Name the folder that `build` wrote to.");
        }
        bail!(Unfinished(format!("{message} Restore the {}.", count(earlier.releases.len(), "earlier release"))));
    }
    if path.join(INDEX_FILE).exists() {
        match releases::index(&path) {
            Ok(index) => {
                findings.obstacles = hosting::obstacles(&path)?;
                findings.check_folder(&path, &index)?;
                findings.rescored = boards::check(&path, &index, &mut findings.faults)?;
                if let Some(earlier) = &against {
                    findings.faults.extend(history::faults(&path, &index, earlier)?);
                    console::print(boards::changes(&path, earlier)?)?;
                }
            }
            Err(error) => findings.faults.push(error.to_string()),
        }
    } else if is_revision(&path) {
        findings.check_revision(&path, None);
    } else if entries.iter().any(|entry| is_revision(entry)) {
        let listed = releases::enclosing(&path).map(|(_, index)| index.releases).unwrap_or_default();
        match listed.iter().find(|listing| listing.id == files::last_name(&path)) {
            Some(listing) => findings.check_release(&path, listing)?,
            None => {
                entries.iter().filter(|entry| entry.is_dir()).for_each(|entry| findings.check_revision(entry, None))
            }
        }
    } else if files::below(&path)?.iter().any(|file| file.ends_with(MANIFEST_FILE)) {
        findings.faults.push(format!("{}: {INDEX_FILE} is missing. Build again, or name one release.", path.display()));
    } else {
        bail!("{}: it holds no claimbench release. Name the folder that `build` wrote to.", path.display());
    }
    findings.report(&path, deploy)
}

impl Findings {
    fn check_folder(&mut self, path: &Path, index: &Index) -> Result<()> {
        index.releases.iter().try_for_each(|listing| self.check_release(&path.join(&listing.id), listing))?;
        match releases::overlap(path, index) {
            Some((message, true)) => self.faults.push(message),
            Some((message, false)) => console::warn(message),
            None => {}
        }
        if index.contact.is_some() && index.contact_link().is_none() {
            let index = path.join(INDEX_FILE);
            self.faults
                .push(format!("{}: its contact is no address. Set it with `claimbench contact`.", index.display()));
        }
        let ids: Vec<String> = index.releases.iter().map(|listing| listing.id.clone()).collect();
        self.check_unlisted(path, &ids)
    }

    fn check_release(&mut self, path: &Path, listing: &Listing) -> Result<()> {
        listing.revisions.iter().for_each(|name| self.check_revision(&path.join(name), Some(listing)));
        if path.is_dir() { self.check_unlisted(path, &listing.revisions) } else { Ok(()) }
    }

    /// A build that was killed leaves whole revisions that the index does not name yet. They would be deployed too.
    fn check_unlisted(&mut self, path: &Path, listed: &[String]) -> Result<()> {
        for entry in
            files::entries(path)?.iter().filter(|entry| entry.is_dir() && !listed.contains(&files::last_name(entry)))
        {
            console::warn(format!("{}: {INDEX_FILE} does not list it. Build again, or remove it.", entry.display()));
            let manifests = files::below(entry)?.into_iter().filter(|file| file.ends_with(MANIFEST_FILE));
            manifests.for_each(|manifest| self.check_revision(&manifest.with_file_name(""), None));
        }
        Ok(())
    }

    fn check_revision(&mut self, path: &Path, listing: Option<&Listing>) {
        self.revisions += 1;
        match checked_manifest(path, listing, self.withdrawals.as_deref()) {
            Ok(manifest) => {
                let undeclared = manifest.sources.into_iter().filter(|source| !source.redistributable);
                self.undeclared.extend(undeclared.map(|source| source.name));
            }
            Err(error) => self.faults.push(error.to_string()),
        }
    }

    fn report(mut self, path: &Path, deploy: bool) -> Result<()> {
        if !self.undeclared.is_empty() {
            let message = format!(
                "{}: not to be deployed, as {} not declared redistributable: {}. If their terms allow it, declare \
                 them under [sources] in claimbench.toml and build into an empty folder.",
                path.display(),
                if self.undeclared.len() == 1 { "a source is" } else { "sources are" },
                some_of(&self.undeclared, 10)
            );
            self.obstacles.push(message);
        }
        if deploy {
            self.faults.append(&mut self.obstacles)
        } else {
            self.obstacles.iter().for_each(console::warn)
        }
        if self.faults.is_empty() {
            let revisions = count(self.revisions, "revision");
            let runs = (self.rescored > 0).then(|| format!(" {} rescored.", count(self.rescored, "submitted run")));
            return console::print(format!(
                "{}: {revisions}, complete and unchanged.{}\n",
                path.display(),
                runs.unwrap_or_default()
            ));
        }
        bail!(Unfinished(format!("{} found:\n{}", count(self.faults.len(), "fault"), self.faults.join("\n"))))
    }
}

fn checked_manifest(path: &Path, listing: Option<&Listing>, withdrawals: Option<&[Withdrawal]>) -> Result<Manifest> {
    let damaged =
        |file: &Path, cause: &str| anyhow::anyhow!("{}: {cause}. Restore it, or build again.", file.display());
    let file = |name: &str| {
        let file = path.join(name);
        if file.is_file() { Ok(files::input(&file)) } else { Err(damaged(&file, "this file is missing")) }
    };
    let release = stored::read_gold(&file(MANIFEST_FILE)?, &file(GOLD_FILE)?)?;
    let (manifest, name) = (release.manifest(), files::last_name(path));
    // A revision that was copied out may have any name.
    let names_a_hash = listing.is_some() || name.len() == 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    if names_a_hash && release.revision() != Some(&name) {
        return Err(damaged(&path.join(MANIFEST_FILE), "it was changed, as its hash is no longer the folder's name"));
    }
    for name in manifest.files.keys() {
        stored::checked(manifest, name, &file(name)?)?;
    }
    let mut details = Vec::new();
    for shard in 0..manifest.counts.claims.div_ceil(manifest.claims_per_shard) {
        details.extend(stored::read_shard(&release, shard, &file(&stored::shard_path(shard))?)?);
    }
    history::check_withdrawals(path, &release, &details, withdrawals)?;
    let known: BTreeSet<PathBuf> =
        manifest.files.keys().map(|name| path.join(name)).chain([path.join(MANIFEST_FILE)]).collect();
    if let Some(stray) =
        files::below(path)?.into_iter().find(|file| !known.contains(file) && !files::input(file).is_clutter())
    {
        bail!("{}: the manifest does not list this file. Move it out of the revision.", stray.display());
    }
    if let Some(stage) = manifest.funnel.iter().find(|stage| !stage.adds_up()) {
        return Err(damaged(path, &format!("the counts of the stage {} do not add up", stage.name)));
    }
    if let Some(listing) = listing {
        let mut expected = Index::default();
        expected.add(manifest, &name);
        // The index also grades a revision whose manifest is older than grades.
        let grade = manifest.grade.clone().or_else(|| listing.grade.clone());
        let expected = Listing { revisions: listing.revisions.clone(), grade, ..expected.releases.remove(0) };
        if expected.id != listing.id || listing.newest() == name && expected != *listing {
            return Err(damaged(path, &format!("{INDEX_FILE} and its manifest disagree")));
        }
    }
    Ok(manifest.clone())
}
