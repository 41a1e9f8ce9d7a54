//! Packages claims as a revision, with its manifest and its audit.

use anyhow::{Result, bail};
use claimbench_core::analysis::audit::{self, Finding};
use claimbench_core::base::phrases::count;
use claimbench_core::formats::stored::{self, Revision};
use claimbench_core::model::{Contents, LabelSource, Manifest, Origin, Protocol, Source};
use claimbench_core::scoring::synthetic::{SAMPLE_RUNS, simulated_csv};

use super::Funnel;
use crate::system::Unfinished;

/// Where a demo revision holds its simulated runs.
pub const SAMPLE_FOLDER: &str = "sample";

/// The simulated runs of a demo quarter.
pub fn samples(contents: &Contents) -> Vec<(String, Vec<u8>)> {
    let file =
        |(name, skill)| (format!("{SAMPLE_FOLDER}/{name}.csv"), simulated_csv(&contents.release, name, skill).into());
    SAMPLE_RUNS.map(file).into()
}

/// It names the release, and has the notice that any demo has.
pub fn manifest(
    protocol: Protocol,
    period: &str,
    origin: Origin,
    labels_from: LabelSource,
    funnel: &Funnel,
) -> Manifest {
    let id = format!("{}{}-{period}", if origin == Origin::Demo { "demo-" } else { "" }, protocol.key());
    let mut manifest = Manifest::new(id, protocol, Some(period.to_owned()), origin, labels_from);
    manifest.funnel = funnel.of_period(period);
    let corrections = funnel.corrections.iter().filter(|(own, ..)| super::funnel::covers(period, own));
    manifest.corrections = corrections.map(|(.., correction)| correction.clone()).collect();
    if manifest.corrections.iter().any(|correction| correction.label.is_some()) {
        manifest.notices.push("Corrected: the maintainer set some labels, which the data card lists.".to_owned());
    }
    if origin == Origin::Demo {
        let notice = "Demo: everything here is invented, and scores on it say nothing about a model.";
        manifest.notices.push(notice.to_owned());
    }
    manifest
}

/// An error in a build's audit stops it. `extra` files are hashed and written with the rest, and so is the audit.
pub fn audited_revision(contents: &Contents, mut extra: Vec<(String, Vec<u8>)>) -> Result<Revision> {
    let audit = audit::shipped(contents);
    let errors: Vec<String> = audit.errors().map(Finding::describe).collect();
    if !errors.is_empty() {
        let (id, found) = (contents.release.id(), count(errors.len(), "error"));
        bail!(Unfinished(format!("{id} is not published, since its audit found {found}:\n{}", errors.join("\n"))));
    }
    extra.push(audit.file());
    Ok(stored::revision(contents, extra)?)
}

/// Others' releases are not ours to mend, so no error stops one. `source` stands for an import that names none.
pub fn revision_despite_errors(contents: &mut Contents, source: Source) -> Result<Revision> {
    let manifest = contents.manifest_mut();
    if manifest.origin == Origin::Imported && manifest.sources.is_empty() {
        manifest.sources.push(source);
    }
    Ok(stored::revision(contents, vec![audit::shipped(contents).file()])?)
}

#[cfg(test)]
mod tests {
    use claimbench_core::Input;
    use claimbench_core::analysis::audit::Audit;
    use claimbench_core::formats::stored::AUDIT_FILE;

    use super::*;

    fn labelled(label: fn(usize) -> bool) -> Contents {
        let rows: String = (0..200).map(|id| format!("{id},Gloamford has {id} bridges,{}\n", label(id))).collect();
        Contents::open(&[Input::from_bytes("gold.csv", format!("id,claim,label\n{rows}"))]).unwrap()
    }

    #[test]
    fn a_leak_is_unfinished_work_and_gives_no_revision() {
        let error = audited_revision(&labelled(|id| id % 2 == 0), Vec::new()).err().unwrap();
        assert!(error.is::<Unfinished>() && error.to_string().contains("id_leaks_label"), "{error}");
    }

    #[test]
    fn warnings_are_shipped_under_the_manifest() {
        let revision = audited_revision(&labelled(|id| id == 7), Vec::new()).unwrap();
        let (_, bytes) = revision.files.iter().find(|(name, _)| name == AUDIT_FILE).unwrap();
        assert_eq!(Audit::read(bytes).unwrap().findings[0].check, "class_balance");
        assert!(revision.manifest.files.contains_key(AUDIT_FILE));
    }
}
