//! Audits a release afresh, whatever audit came with it.

use claimbench_core::Result;
use claimbench_core::analysis::audit::{self, Audit, Finding, Severity};
use claimbench_core::base::progress;
use claimbench_core::render::document::Document;
use claimbench_web::{Audited, LOCAL_RELEASE, ShownFinding};

use crate::Releases;

/// The last one, so that a download does not repeat it.
#[derive(Default)]
pub struct Audits(Option<(String, Audit)>);

impl Audits {
    pub async fn of(&mut self, releases: &mut Releases, key: &str) -> Result<&Audit> {
        let audit = match self.0.take().filter(|(audited, _)| audited == key) {
            Some((_, audit)) => audit,
            None if key == LOCAL_RELEASE && !releases.given.is_empty() => audit::of_files(&releases.given, &[])?,
            None => {
                let contents = releases.open(key).await?.contents().await?;
                audit::of_contents(&contents, &[], &|path| contents.release.manifest().files.contains_key(path))
            }
        };
        progress::check()?;
        Ok(&self.0.insert((key.to_owned(), audit)).1)
    }
}

pub fn shown(audit: &Audit) -> Audited {
    let findings = audit.findings.iter().map(|Finding { check, severity, message, claims }| ShownFinding {
        check: check.clone(),
        is_error: *severity == Severity::Error,
        message: message.clone(),
        claims: claims.len(),
    });
    let mut document = Document { errors: Vec::new(), warnings: Vec::new(), ..audit.document() };
    document.sections.iter_mut().for_each(|section| section.title = "Figures".into());
    Audited { document, findings: findings.collect() }
}
