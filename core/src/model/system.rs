//! Which runs are repeats of one system.

use super::Run;

const REPEAT_WORDS: [&str; 3] = ["seed", "epoch", "repeat"];
const SEPARATORS: [char; 7] = ['_', '-', ' ', '/', '.', '=', ','];

#[derive(Debug, Clone, PartialEq)]
pub struct System {
    /// Distinct among the systems.
    pub name: String,
    /// Under its group's heading, where it need not repeat the group.
    pub label: String,
    pub group: Option<String>,
    /// Their positions.
    pub runs: Vec<usize>,
}

/// `owl_seed-2_search` gives `owl_search` and `seed 2`.
pub fn repeat_in(name: &str) -> (String, String) {
    let (mut rest, mut repeats) = (name.to_owned(), Vec::new());
    for word in REPEAT_WORDS {
        let lower = rest.to_ascii_lowercase();
        let numbered = |(start, _): (usize, &str)| {
            let digits = lower[start + word.len()..].trim_start_matches(['_', '-', ' ', '=']);
            let after = digits.trim_start_matches(|c: char| c.is_ascii_digit());
            let stands_alone =
                !lower[..start].ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
            // A model may be called `seed-1.6`, or `seed-1-6` in an API.
            let is_hyphenated = lower[start + word.len()..].starts_with('-');
            let minor = after.strip_prefix('.').or(after.strip_prefix('-').filter(|_| is_hyphenated));
            let is_version = minor.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
            let number = &digits[..digits.len() - after.len()];
            (stands_alone && !is_version && !number.is_empty()).then_some((start, lower.len() - after.len(), number))
        };
        if let Some((start, end, number)) = lower.rmatch_indices(word).find_map(numbered) {
            repeats.push(format!("{word} {number}"));
            let (before, after) = (&rest[..start], &rest[end..]);
            rest = match before.strip_suffix('(').zip(after.strip_prefix(')')).unwrap_or((before, after)) {
                ("", after) => after.trim_start_matches(SEPARATORS).to_owned(),
                (before, after) => before.trim_end_matches(SEPARATORS).to_owned() + after,
            };
        }
    }
    (rest, repeats.join("/"))
}

/// The second of two equal names becomes `name (2)`.
pub fn distinct<'a>(given: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for own in given {
        let numbered = (2..).map(|number| format!("{own} ({number})"));
        names.extend([own.to_owned()].into_iter().chain(numbered).find(|name| !names.contains(name)));
    }
    names
}

impl Run {
    /// Its name without its seed, epoch or repeat.
    #[doc(hidden)]
    pub fn system_name(&self) -> String {
        self.system_and_repeat().0
    }

    /// What a user may call it, from its own name to its system's.
    #[doc(hidden)]
    pub fn names(&self) -> impl Iterator<Item = String> + use<> {
        [self.name.clone(), self.with_folder(&self.name), self.system_name()]
            .into_iter()
            .chain(self.display_name.clone())
    }

    /// Runs are repeats only if they have the same folder.
    #[doc(hidden)]
    pub fn set_folder(&mut self, folder: &str) {
        folder.clone_into(&mut self.folder);
    }

    fn with_folder(&self, name: &str) -> String {
        if self.folder.is_empty() { name.to_owned() } else { format!("{}/{name}", self.folder) }
    }

    /// Without the parts that tell it from the other repeats in its file.
    fn shared_name(&self) -> String {
        let parts = Vec::from_iter(self.repeat.split('/'));
        Vec::from_iter(self.name.split('/').filter(|part| part.is_empty() || !parts.contains(part))).join("/")
    }

    fn system_and_repeat(&self) -> (String, String) {
        let (system, in_name) = repeat_in(&self.with_folder(&self.shared_name()));
        (if system.is_empty() { "run".to_owned() } else { system }, in_name + &self.repeat)
    }
}

/// In order of their first runs.
pub fn systems(runs: &[Run]) -> Vec<System> {
    let stems = Vec::from_iter(runs.iter().map(Run::system_and_repeat));
    let is_one_of_several = Vec::from_iter(runs.iter().map(|run| run.shared_name() != run.name));
    let are_repeats = |one: usize, other: usize| {
        let ((stem, repeat), (other_stem, other_repeat)) = (&stems[one], &stems[other]);
        runs[one].group == runs[other].group
            && match (&runs[one].display_name, &runs[other].display_name) {
                (None, None) => {
                    stem == other_stem && repeat != other_repeat && is_one_of_several[one] == is_one_of_several[other]
                }
                (name, other_name) => name == other_name,
            }
    };
    let mut members: Vec<Vec<usize>> = Vec::new();
    for run in 0..runs.len() {
        match members.iter_mut().find(|own| own.iter().all(|&other| are_repeats(run, other))) {
            Some(own) => own.push(run),
            None => members.push(vec![run]),
        }
    }
    let label = |own: &[usize]| {
        let first = &runs[own[0]];
        let plain = if own.len() > 1 { stems[own[0]].0.clone() } else { first.with_folder(&first.name) };
        first.display_name.clone().unwrap_or(plain)
    };
    let with_group = |own: &Vec<usize>| match &runs[own[0]].group {
        Some(group) if members.iter().any(|other| other != own && label(other) == label(own)) => {
            format!("{} ({group})", label(own))
        }
        _ => label(own),
    };
    let wanted = Vec::from_iter(members.iter().map(with_group));
    let system = |((own, name), wanted): ((&Vec<usize>, String), &String)| System {
        label: if name == *wanted { label(own) } else { name.clone() },
        name,
        group: runs[own[0]].group.clone(),
        runs: own.clone(),
    };
    members.iter().zip(distinct(wanted.iter().map(String::as_str))).zip(&wanted).map(system).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_says_its_repeat_and_a_models_name_says_none() {
        for (name, system, repeat) in [
            ("owl_seed1", "owl", "seed 1"),
            ("owl-Seed-42_search", "owl_search", "seed 42"),
            ("seed=3/owl", "owl", "seed 3"),
            ("owl (repeat 2)", "owl", "repeat 2"),
            ("owl/epoch 2/seed 1", "owl", "seed 1/epoch 2"),
            ("owl-seed-1.6", "owl-seed-1.6", ""),
            ("owl-seed-1-6-250615", "owl-seed-1-6-250615", ""),
            ("seed-36b_seed_0", "seed-36b", "seed 0"),
            ("linseed2", "linseed2", ""),
            ("İ_seed7", "İ", "seed 7"),
        ] {
            assert_eq!(repeat_in(name), (system.to_owned(), repeat.to_owned()), "{name}");
        }
    }
}
