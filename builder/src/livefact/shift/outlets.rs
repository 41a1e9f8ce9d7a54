//! Invented names for the outlets, whose real ones tell where an event took place.

use claimbench_core::base::digest;

use super::forms::Entity;
use super::mend::coined;
use super::tokens::tokens;

const ENDINGS: [&str; 8] = ["Courier", "Dispatch", "Gazette", "Herald", "Journal", "Ledger", "Post", "Wire"];

/// An outlet that the texts speak of has the name that it has there. Any other has the same one in every event.
pub fn invented(outlet: &str, entities: &[Entity]) -> String {
    let key = |name: &str| {
        let letters: String = tokens(name).into_iter().map(|word| word.lower).collect();
        letters.strip_prefix("the").unwrap_or(&letters).to_owned()
    };
    let host = outlet.to_lowercase();
    let site = psl::domain_str(&host).filter(|_| !host.contains(' ')).and_then(|domain| domain.split('.').next());
    let own = key(site.unwrap_or(outlet));
    let is_it = |it: &&Entity| it.kind == "organisation" && it.stated().any(|form| key(&form.name) == own);
    let ending = ENDINGS[(digest::number_of_parts([&own]) % ENDINGS.len() as u64) as usize];
    entities.iter().find(is_it).map_or_else(|| format!("{} {ending}", coined(&own)), |it| it.invented.clone())
}
