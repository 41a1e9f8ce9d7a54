//! Does the label follow from something that should not tell it?

use super::classifier::Texts;
use super::permutations::{self, Scores, Shuffles};
use super::rules::{self, Basis, Rule};
use super::sample::Sample;
use super::telling_words::Vocabulary;
use super::{Audit, Severity, Shortcut, ids, numbered, surface, texts};
use crate::base::fact_checkers;
use crate::base::lists::Lists;
use crate::base::phrases::{grouped, quoted};
use crate::base::similarity::Groups;
use crate::model::{Contents, MediaOrigin, Release, selection};
use crate::protocols;

/// The highest strict p-value and the least gain over chance.
const ERROR_LEVEL: (f64, f64) = (1e-6, 0.10);
const WARNING_LEVEL: (f64, f64) = (1e-3, 0.05);
/// For all checks together. With the strict test's 0.001 for each of 16 checks, that stays under 1 in 20.
const PERMUTATION_LEVEL: f64 = 0.03;
/// How many standard errors a shortcut needs to be found 8 times in 10, by permutations and by the strict test.
const FOUND_FROM: (f64, f64) = (5.0, 8.0);

struct Check {
    name: &'static str,
    worst: Severity,
    /// What can be told.
    target: &'static str,
    advice: &'static str,
}

const fn label_check(name: &'static str, worst: Severity, advice: &'static str) -> Check {
    Check { name, worst, target: "The label", advice }
}

const COMPARE: &str = "A model can reach that without checking any fact.";
const ID: Check =
    label_check("id_leaks_label", Severity::Error, "Give the claims opaque ids, and never show these to a model.");
const ORDER: Check =
    label_check("order_leaks_label", Severity::Error, "Shuffle the rows, and never show a model several in order.");
const LENGTH: Check = label_check("length_predicts_label", Severity::Warning, COMPARE);
const LANGUAGE: Check = label_check("language_predicts_label", Severity::Warning, COMPARE);
const PUBLISHER: Check = label_check("publisher_predicts_label", Severity::Warning, "Keep it out of prompts.");
const MEDIA: Check = label_check("media_predicts_label", Severity::Warning, COMPARE);
const MEDIA_ORIGIN: Check = Check {
    name: "media_origin_predicts_label",
    worst: Severity::Warning,
    target: "Among the claims with media, the label",
    advice: "A model may tell a screenshot or a crop by its look. Score the origins apart, with --by media_origin.",
};
const WORDING: Check = label_check("wording_predicts_label", Severity::Warning, COMPARE);
const WORD: Check = label_check("word_predicts_label", Severity::Warning, COMPARE);
const NUMBERS: Check = label_check("numbers_predict_label", Severity::Warning, COMPARE);
const KIND: Check = label_check("kind_predicts_label", Severity::Warning, COMPARE);
const DATE: Check = label_check("date_predicts_label", Severity::Warning, COMPARE);
const CLAIMANT: Check = label_check("claimant_predicts_label", Severity::Warning, "Keep it out of prompts.");
const EMPTY_FIELDS: Check = label_check("empty_fields_predict_label", Severity::Warning, COMPARE);
const SIBLINGS: Check =
    label_check("siblings_predict_label", Severity::Warning, "Never show a model several claims of one cluster.");
const STYLE: Check = Check {
    name: "style_reveals_rectified",
    worst: Severity::Warning,
    target: "Whether a claim is rectified",
    advice: "Score the original claims apart, with --by rectified.",
};

/// `order` is empty if the rows are in order of id. `alike` holds the near-duplicates.
pub fn check(contents: &Contents, order: &[usize], alike: &[[usize; 2]], audit: &mut Audit) {
    let (release, texts) = (&contents.release, texts(contents));
    let everything: Vec<usize> = (0..release.claims.len()).collect();
    let clusters = selection::clusters(release, &everything);
    let mut cluster_of = vec![0; everything.len()];
    clusters.iter().enumerate().for_each(|(at, own)| own.iter().for_each(|&claim| cluster_of[claim] = at));
    let field = |name: &'static str| release.claims.iter().map(move |claim| release.field(claim, name));
    let labels = numbered(field("class"));
    let topics = joined(&clusters, alike, everything.len());
    let (classifier, vocabulary) = (Texts::new(&texts), Vocabulary::new(&texts));
    let siblings = surface::of_siblings(&clusters, &vocabulary, everything.len());
    let by_topic = Sample::new(&labels, topics.clone());
    let mut outcomes = Vec::new();
    if let Some(by_cluster) = Sample::new(&labels, clusters) {
        let shuffles = Shuffles::new(by_topic.as_ref().unwrap_or(&by_cluster));
        let search = Search { sample: &by_cluster, shuffles: &shuffles, claims: &everything, known: None };
        let order = if order.is_empty() { &everything } else { order };
        outcomes.extend(search.by_rules(&ID, rules::of_ids(&release.claims, &cluster_of)));
        outcomes.extend(search.by_rules(&ORDER, rules::of_order(order, &cluster_of, &by_cluster.labels)));
        if let Some(sample) = &by_topic {
            let search = Search { sample, known: without_unknown(release, sample), ..search };
            let publishers = release.claims.iter().enumerate().map(|(at, claim)| {
                let reviewer = || fact_checkers::host(contents.details.get(at)?.review_url.as_ref()?);
                claim.fields.get("publisher").cloned().or_else(reviewer)
            });
            let claimants =
                everything.iter().map(|&at| Some(contents.details.get(at)?.claimant.as_ref()?.to_lowercase()));
            let mut by_rules = |check, rules| outcomes.extend(search.by_rules(check, rules));
            by_rules(&LENGTH, rules::of_lengths(&texts));
            by_rules(&LANGUAGE, vec![Rule::of("the language", field("language"))]);
            by_rules(&PUBLISHER, vec![Rule::of("the publisher", publishers)]);
            by_rules(&MEDIA, vec![Rule::of("the media type", field("media"))]);
            by_rules(&DATE, surface::of_dates(&release.claims));
            by_rules(&CLAIMANT, vec![Rule::of("the claimant", claimants)]);
            by_rules(&EMPTY_FIELDS, surface::of_empty_fields(contents));
            by_rules(&NUMBERS, surface::of_numbers(&release.claims, &texts));
            by_rules(&KIND, surface::of_kinds(&vocabulary, everything.len()));
            by_rules(&SIBLINGS, siblings);
            outcomes.extend(search.by_word(release, &vocabulary, &texts));
            drop(vocabulary);
            outcomes.push(search.by_wording(&WORDING, &classifier));
        }
    }
    outcomes.extend(by_media_origin(release, &labels, &topics));
    let is_rectified = numbered(field("rectified").map(|value| value.eq_ignore_ascii_case("true") || value == "1"));
    if let Some(sample) = &Sample::new(&is_rectified, topics) {
        let search = Search { sample, shuffles: &Shuffles::new(sample), claims: &everything, known: None };
        outcomes.push(search.by_wording(&STYLE, &classifier));
    }
    let p_values = permutations::family_wise(&Vec::from_iter(outcomes.iter().map(|outcome| &outcome.scores)));
    outcomes.into_iter().zip(p_values).for_each(|(outcome, p)| outcome.note(p, release, audit));
}

/// The labels that the protocol balances, if the sample judges a further one. A few Unknown claims weigh as much as any
/// class in a balanced accuracy, so they could hide a shortcut or make a small one look grave.
fn without_unknown(release: &Release, sample: &Sample) -> Option<[usize; 2]> {
    let label = |class: &str| {
        let first = release.claims.iter().position(|claim| claim.gold.class_name(&release.labels) == class)?;
        Some(sample.labels[first]).filter(|&label| label < sample.judged)
    };
    let known = Vec::from_iter(protocols::of(release).balanced_classes(release).into_iter().filter_map(label));
    known.try_into().ok().filter(|_| sample.judged > 2)
}

/// Among the claims that state one. The others would dilute a leak, and `MEDIA` compares with them already.
fn by_media_origin(release: &Release, labels: &[usize], topics: &[Vec<usize>]) -> Option<Outcome> {
    let origin = |claim: usize| release.claims[claim].fields.get(MediaOrigin::FIELD);
    let claims = Vec::from_iter((0..labels.len()).filter(|&claim| origin(claim).is_some()));
    let places = |topic: &Vec<usize>| Vec::from_iter(topic.iter().filter_map(|claim| claims.binary_search(claim).ok()));
    let topics = topics.iter().map(places).filter(|topic| !topic.is_empty()).collect();
    let sample = &Sample::new(&Vec::from_iter(claims.iter().map(|&claim| labels[claim])), topics)?;
    let rule = Rule::of("where the media came from", claims.iter().map(|&claim| origin(claim)));
    Search { sample, shuffles: &Shuffles::new(sample), claims: &claims, known: None }
        .by_rules(&MEDIA_ORIGIN, vec![rule])
}

/// Clusters that share a near-duplicate become one, or a classifier would be tested on what it was trained on.
fn joined(clusters: &[Vec<usize>], alike: &[[usize; 2]], claims: usize) -> Vec<Vec<usize>> {
    let mut groups = Groups::new(claims);
    clusters.iter().for_each(|cluster| cluster.iter().for_each(|&claim| groups.join(cluster[0], claim)));
    alike.iter().for_each(|&[one, other]| groups.join(one, other));
    groups.members()
}

struct Search<'a> {
    sample: &'a Sample,
    shuffles: &'a Shuffles,
    /// Where the sample's claims stand in the release.
    claims: &'a [usize],
    /// The two labels between which each rule is also tried alone.
    known: Option<[usize; 2]>,
}

/// What came of one rule.
#[derive(Clone)]
struct Trial {
    rule: String,
    accuracy: f64,
    strict_p: f64,
    /// By the claim's position in the release, whether it gets it right.
    hits: Vec<bool>,
    /// By the strict test.
    severity: Option<Severity>,
}

impl Trial {
    fn soften(&mut self) {
        self.severity = self.severity.map(|_| Severity::Warning);
    }
}

/// What came of one check. Its permutation test must wait for the other checks.
struct Outcome {
    check: &'static Check,
    /// The rule that is gravest by the strict test, or else the most accurate.
    best: Trial,
    /// The rule that stands out most from the shuffles, if that may be another.
    furthest: Option<Trial>,
    scores: Scores,
    chance: f64,
    could_miss: f64,
    accuracy_without_unknown: Option<f64>,
    /// More for the finding's message.
    particulars: String,
}

fn gains(accuracy: f64, chance: f64, least: f64) -> bool {
    accuracy - chance >= least - 1e-12
}

impl Search<'_> {
    fn trial(&self, check: &Check, rule: String, guesses: &[usize], strict_p: f64) -> Trial {
        let mut hits = vec![false; self.claims.last().map_or(0, |last| last + 1)];
        (0..guesses.len()).for_each(|at| hits[self.claims[at]] = guesses[at] == self.sample.labels[at]);
        let accuracy = self.sample.balanced_accuracy(guesses, &self.sample.judged_labels());
        let reaches = |(most_p, least): (f64, f64)| strict_p < most_p && gains(accuracy, self.sample.chance(), least);
        let severity =
            if reaches(ERROR_LEVEL) { Some(check.worst) } else { reaches(WARNING_LEVEL).then_some(Severity::Warning) };
        Trial { rule, accuracy, strict_p, hits, severity }
    }

    fn outcome(&self, check: &'static Check, best: Trial, scores: Scores) -> Outcome {
        let (chance, error) = (self.sample.chance(), self.sample.standard_error());
        let thinning = (self.claims.len() as f64 / permutations::MOST_CLAIMS as f64).max(1.0).sqrt();
        let gain = (error * (FOUND_FROM.0 * thinning).min(FOUND_FROM.1)).max(WARNING_LEVEL.1 + error);
        let could_miss = (chance + gain).min(1.0);
        let (furthest, accuracy_without_unknown, particulars) = (None, None, String::new());
        Outcome { check, best, furthest, scores, chance, could_miss, accuracy_without_unknown, particulars }
    }

    /// That of the best of these rules, each of which guesses among the labels that it is given.
    fn accuracy_without_unknown(
        &self,
        rules: impl IntoIterator<Item = impl Fn(&[usize]) -> Vec<usize>>,
    ) -> Option<f64> {
        let known = self.known?;
        rules.into_iter().map(|guesses| self.sample.balanced_accuracy(&guesses(&known), &known)).reduce(f64::max)
    }

    fn by_rules(&self, check: &'static Check, mut rules: Vec<Rule>) -> Option<Outcome> {
        rules.retain(|rule| rule.values().windows(2).any(|pair| pair[0] != pair[1]));
        let (sample, urns, tried) = (self.sample, self.sample.urns(), rules.len() as f64);
        let guessers = rules.iter().map(|rule| |among: &[usize]| sample.guesses(&rule.values(), among));
        let accuracy_without_unknown = self.accuracy_without_unknown(guessers);
        let (mut scores, mut furthest, mut gain_of_runs) = (Scores::new(), None, 0.0);
        let trials = rules.into_iter().filter_map(|rule| {
            let (values, Rule { name, basis, .. }) = (rule.values(), rule);
            let urns = match &basis {
                Basis::Claim => &urns,
                Basis::Cluster => &sample.clusters,
                Basis::Neighbour(firsts) => &Lists::from_iter([firsts.iter().copied()]),
            };
            // Bonferroni's correction.
            let p = (sample.p_value(urns, &values) * tried).min(1.0);
            let mut trial = self.trial(check, name, &sample.guesses(&values, &sample.judged_labels()), p);
            // Neighbours are also alike where they have one topic, and a model sees no neighbour's label.
            if matches!(basis, Basis::Neighbour(_)) {
                trial.soften();
                gain_of_runs = trial.accuracy - sample.chance();
            }
            if basis == Basis::Claim {
                let own = self.shuffles.of_values(&values);
                scores.resize(own.len(), f32::MIN);
                if own[0] > scores[0] {
                    furthest = Some(trial.clone());
                }
                scores.iter_mut().zip(own).for_each(|(highest, own)| *highest = highest.max(own));
            }
            // The clusters' sizes alone can lift the accuracy of the others.
            (basis == Basis::Claim || trial.severity.is_some()).then_some(trial)
        });
        let mut trials = Vec::from_iter(trials);
        // Runs of one label also make stretches of the file differ, though by less than a sorted file does.
        let is_from_runs = |trial: &&mut Trial| !gains(trial.accuracy, sample.chance(), gain_of_runs * 2.0 / 3.0);
        trials.iter_mut().filter(is_from_runs).for_each(Trial::soften);
        let gravity = |trial: &Trial| (trial.severity.is_none(), trial.severity);
        let best =
            trials.into_iter().min_by(|a, b| gravity(a).cmp(&gravity(b)).then(b.accuracy.total_cmp(&a.accuracy)))?;
        Some(Outcome { furthest: Some(furthest?), accuracy_without_unknown, ..self.outcome(check, best, scores) })
    }

    fn by_wording(&self, check: &'static Check, texts: &Texts) -> Outcome {
        let (sample, urns) = (self.sample, self.sample.urns());
        let p = sample.p_value(&urns, &texts.guesses_in_turn(sample, &urns));
        let guesses = texts.cross_validated(sample);
        let trial = self.trial(check, "the wording alone".into(), &guesses(&sample.judged_labels()), p);
        let accuracy_without_unknown = self.accuracy_without_unknown([guesses]);
        Outcome {
            accuracy_without_unknown,
            ..self.outcome(check, trial, self.shuffles.of_all_features(&texts.features))
        }
    }

    fn by_word(&self, release: &Release, vocabulary: &Vocabulary, texts: &[&str]) -> Option<Outcome> {
        let (sample, telling) = (self.sample, vocabulary.telling(self.sample));
        let values = numbered(vocabulary.has(telling.first()?.0));
        let p = (sample.p_value(&sample.urns(), &values) * vocabulary.tried() as f64).min(1.0);
        let mut trial = self.trial(&WORD, "one word".into(), &sample.guesses(&values, &sample.judged_labels()), p);
        let guessers = telling
            .iter()
            .map(|&(rank, _)| move |among: &[usize]| sample.guesses(&numbered(vocabulary.has(rank)), among));
        let accuracy_without_unknown = self.accuracy_without_unknown(guessers);
        // The claims of this finding are those with a named word, so that withdrawing one takes the words out.
        trial.hits.fill(false);
        let named = telling.into_iter().filter_map(|(rank, label)| {
            let holders =
                Vec::from_iter(vocabulary.has(rank).into_iter().zip(0..).filter_map(|(has, at)| has.then_some(at)));
            let of_class = Vec::from_iter((0..texts.len()).filter(|&claim| sample.labels[claim] == label));
            let marked = holders.iter().filter(|claim| of_class.binary_search(claim).is_ok()).count();
            let class = quoted(release.claims[of_class[0]].gold.class_name(&release.labels));
            let [marked, all, others, rest] =
                [marked, of_class.len(), holders.len() - marked, texts.len() - of_class.len()].map(grouped);
            holders.into_iter().for_each(|claim| trial.hits[claim] = true);
            let word = quoted(vocabulary.spelling(rank, texts)?);
            Some(format!("{word} is in {marked} of {all} {class} claims and {others} of {rest} others"))
        });
        let particulars = format!(" Telling words: {}.", Vec::from_iter(named).join("; "));
        let scores = self.shuffles.of_best_feature(&vocabulary.ranks.of_texts);
        Some(Outcome { particulars, accuracy_without_unknown, ..self.outcome(&WORD, trial, scores) })
    }
}

impl Outcome {
    fn note(self, permutation_p: f64, release: &Release, audit: &mut Audit) {
        let Self { check: Check { name, target, advice, .. }, best, furthest, chance, could_miss, particulars, .. } =
            self;
        let is_significant = permutation_p <= PERMUTATION_LEVEL;
        let is_large = |trial: &Trial| gains(trial.accuracy, chance, WARNING_LEVEL.1);
        let furthest = furthest.filter(|trial| best.severity.is_none() && is_significant && is_large(trial));
        let trial = furthest.unwrap_or(best);
        let severity = trial.severity.or((is_significant && is_large(&trial)).then_some(Severity::Warning));
        let Trial { rule, accuracy, strict_p, hits, .. } = trial;
        // On one scale, so that either test warns at the same p.
        let p = permutation_p.min(strict_p * PERMUTATION_LEVEL / WARNING_LEVEL.0);
        audit.ran(name);
        if let Some(severity) = severity {
            let (accuracy, chance) = (accuracy * 100.0, chance * 100.0);
            let p = if p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {p:.3}") };
            audit.report(name, severity, ids(release, (0..hits.len()).filter(|&claim| hits[claim])), |_| {
                format!(
                    "{target} follows from {rule} with a balanced accuracy of {accuracy:.1}%, where chance is \
                     {chance:.1}% ({p}).{particulars} {advice}"
                )
            });
        }
        let (check, strict_p, could_miss) =
            ((*name).to_owned(), Some(strict_p), severity.is_none().then_some(could_miss));
        let accuracy_without_unknown = self.accuracy_without_unknown;
        audit.shortcuts.push(Shortcut {
            check,
            rule,
            accuracy,
            chance,
            p,
            strict_p,
            could_miss,
            accuracy_without_unknown,
        });
    }
}
