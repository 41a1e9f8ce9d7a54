//! A small text classifier: logistic regression on words, pairs of words and punctuation, trained by AdaGrad.

use super::sample::{FOLDS, Sample};
use crate::base::lists::Lists;
use crate::base::progress;
use crate::base::similarity::ranks::Ranks;
use crate::base::similarity::words::{self, Word, mix};

/// Rarer labels are never guessed, which bounds time and memory.
const MOST_CLASSES: usize = 12;
const LEARNING_RATE: f32 = 0.7;
/// Damps the first steps of a feature, or one claim would settle its weight.
const INITIAL_SQUARES: f32 = 0.05;
const PASSES: usize = 2;

/// Each claim's features, as numbers below `width`. The first is one that all have.
pub struct Texts {
    pub features: Lists<u32>,
    width: usize,
}

impl Texts {
    pub fn new(texts: &[&str]) -> Self {
        let Ranks { of_texts, holders } =
            Ranks::of(&texts.iter().map(|text| features(text, &words::split(text))).collect());
        // A feature of one text alone can teach nothing.
        let shared = of_texts.iter().map(|own| [0].into_iter().chain(own.iter().copied().filter(|&rank| rank > 0)));
        Self { features: shared.collect(), width: holders.len() }
    }

    /// The claims' features in this order. Training is far quicker if it need not fetch each from elsewhere.
    fn laid_out(&self, order: &[usize]) -> Lists<u32> {
        let lists = Vec::from_iter(order.iter().map(|&claim| &self.features[claim]));
        lists.into_iter().map(|own| own.iter().copied()).collect()
    }

    /// Trains a classifier for each fold on the others. The result guesses each claim's label among the given ones.
    pub fn cross_validated(&self, sample: &Sample) -> impl Fn(&[usize]) -> Vec<usize> {
        let order = sample.clusters.items();
        let features = self.laid_out(order);
        let taught = Vec::from_iter(order.iter().map(|&claim| (sample.labels[claim], sample.folds[claim])));
        let mut models = Models::new(self, sample, FOLDS);
        for _ in (0..PASSES).take_while(|&done| progress::within(done as f64 / PASSES as f64)) {
            for (features, &(label, fold)) in features.iter().zip(&taught) {
                (0..FOLDS).filter(|&tested| tested != fold).for_each(|tested| models.learn(tested, features, label));
            }
        }
        move |among| {
            let mut guesses = vec![0; order.len()];
            for ((&claim, features), &(_, fold)) in order.iter().zip(features.iter()).zip(&taught) {
                guesses[claim] = models.guess(fold, features, among);
            }
            guesses
        }
    }

    /// The guesses of a classifier that has seen only earlier claims, which is what a p-value may rest on.
    pub fn guesses_in_turn(&self, sample: &Sample, urns: &Lists<usize>) -> Vec<usize> {
        let (order, labels) = (urns.items(), urns.map(|&claim| sample.labels[claim]));
        let (features, among) = (self.laid_out(order), sample.judged_labels());
        let (mut models, mut guesses, mut done) = (Models::new(self, sample, 1), vec![0; order.len()], 0);
        // The claims of one cluster share their topic, so each is guessed before any is learnt.
        for batch in labels[0].chunks(1).chain(labels.iter().skip(1)) {
            (done..done + batch.len()).for_each(|at| guesses[order[at]] = models.guess(0, &features[at], &among));
            (done..).zip(batch).for_each(|(at, &label)| models.learn(0, &features[at], label));
            done += batch.len();
        }
        guesses
    }
}

fn features(text: &str, words: &[Word]) -> Vec<u64> {
    let mut features: Vec<u64> = words.iter().map(|word| word.hash).collect();
    features.extend(words.windows(2).map(|pair| mix(pair[0].hash, pair[1].hash)));
    features.extend(text.chars().filter(|c| !c.is_alphanumeric() && *c != ' ').map(|c| mix(1, c.into())));
    features.extend(words.first().map(|word| mix(mix(2, word.hash), word.is_capitalised.into())));
    features.extend(text.chars().next_back().map(|c| mix(3, if c.is_alphanumeric() { 0 } else { c.into() })));
    features.push(mix(4, (4 * words.iter().filter(|word| word.is_capitalised).count() / words.len().max(1)) as u64));
    features.sort_unstable();
    features.dedup();
    features
}

/// Several are trained side by side, so that a feature's weights are fetched from memory once for all of them.
struct Models {
    models: usize,
    classes: usize,
    /// Of the classes that may be guessed. Taking these off the scores aims at balanced accuracy.
    ln_shares: Vec<f32>,
    /// For each feature and model, a weight for each class and then the sum of its squared gradients.
    rows: Vec<f32>,
}

impl Models {
    fn new(texts: &Texts, sample: &Sample, models: usize) -> Self {
        let classes = sample.shares.len().min(MOST_CLASSES);
        let ln_shares = sample.shares[..classes.min(sample.judged)].iter().map(|&it| libm::logf(it as f32)).collect();
        Self { models, classes, ln_shares, rows: vec![0.0; texts.width * models * (classes + 1)] }
    }

    /// Where each of a claim's features has its row, and its value, which gives long and short claims one norm.
    fn inputs<'a>(&self, model: usize, features: &'a [u32]) -> impl Iterator<Item = (usize, f32)> + use<'a> {
        let (models, stride, scale) = (self.models, self.classes + 1, 1.0 / (features.len() as f32).sqrt());
        let start = move |feature: u32| (feature as usize * models + model) * stride;
        features.iter().map(move |&feature| (start(feature), if feature == 0 { 1.0 } else { scale }))
    }

    fn scores(&self, model: usize, features: &[u32]) -> [f32; MOST_CLASSES] {
        let mut scores = [0.0; MOST_CLASSES];
        for (start, value) in self.inputs(model, features) {
            scores.iter_mut().zip(&self.rows[start..][..self.classes]).for_each(|(sum, weight)| *sum += weight * value);
        }
        scores
    }

    fn guess(&self, model: usize, features: &[u32], among: &[usize]) -> usize {
        let scores = self.scores(model, features);
        let score = |class: usize| scores[class] - self.ln_shares[class];
        let learnt = among.iter().copied().filter(|&class| class < self.ln_shares.len());
        learnt.rev().max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap_or(0)
    }

    fn learn(&mut self, model: usize, features: &[u32], label: usize) {
        if label >= self.classes {
            return;
        }
        let mut scores = self.scores(model, features);
        let errors = &mut scores[..self.classes];
        let highest = errors.iter().copied().fold(f32::MIN, f32::max);
        errors.iter_mut().for_each(|score| *score = libm::expf(*score - highest));
        let total: f32 = errors.iter().sum();
        errors.iter_mut().for_each(|score| *score /= total);
        errors[label] -= 1.0;
        let squares: f32 = errors.iter().map(|error| error * error).sum();
        for (start, value) in self.inputs(model, features) {
            let row = &mut self.rows[start..][..=self.classes];
            row[self.classes] += squares * value * value;
            let step = LEARNING_RATE * value / (INITIAL_SQUARES + row[self.classes]).sqrt();
            row.iter_mut().zip(&*errors).for_each(|(weight, error)| *weight -= step * error);
        }
    }
}
