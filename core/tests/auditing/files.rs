//! Broken files, and the audit's own file.

use claimbench_core::Input;
use claimbench_core::analysis::audit::Severity::Error;
use claimbench_core::analysis::audit::{self, Audit};
use claimbench_core::formats::stored;

use crate::support::*;

/// A revision of 150 claims, after one of its files has been changed or removed.
fn revision_with(path: &str, bytes: Option<&str>) -> Audit {
    let contents = contents(&claims(150, 0.5, 1));
    let files = stored::revision(&contents, vec![audit::shipped(&contents).file()]).unwrap().files;
    let input = |(name, own): (String, Vec<u8>)| {
        Some(Input::from_bytes(format!("r/{name}"), if name == path { bytes?.into() } else { own }))
    };
    audit::of_files(&Vec::from_iter(files.into_iter().filter_map(input)), &[]).unwrap()
}

#[test]
fn any_file_of_a_revision_that_is_changed_or_missing_is_an_error() {
    assert_clean(&revision_with("", None), &["broken_files"]);
    for (path, claims) in [("manifest.json", 0), ("gold.json", 0), ("claims/001.json", 50), ("audit.json", 0)] {
        for bytes in [None, Some("{}")] {
            let audit = revision_with(path, bytes);
            let finding = only(&audit, "broken_files", Error);
            assert!(finding.message.contains(path) && finding.claims.len() == claims, "{finding:?}");
        }
    }
}

#[test]
fn an_official_file_that_is_cut_off_is_a_finding_and_another_kind_of_file_is_bad_input() {
    let whole = file(&claims(50, 0.5, 1)).read_all().unwrap();
    for length in [0, 30, whole.len() / 2] {
        let audit = audit::of_files(&[Input::from_bytes("claims.json", &whole[..length])], &[]).unwrap();
        assert!(only(&audit, "broken_files", Error).message.starts_with("claims.json"));
    }
    assert!(audit::of_files(&[Input::from_bytes("run.csv", "id,prediction\n1,Intact\n")], &[]).is_err());
}

#[test]
fn the_shipped_audit_is_that_of_the_revision_and_reads_back() {
    let mut claims = claims(150, 0.2, 1);
    let shipped = audit::shipped(&contents(&claims));
    claims.reverse();
    assert_eq!(audit::shipped(&contents(&claims)).file(), shipped.file());
    assert_eq!(Audit::read(&shipped.file().1).unwrap().findings, shipped.findings);
    assert!(Audit::read(br#"{"format": 3}"#).unwrap_err().to_string().contains("Update claimbench"));
}
