//! A small text classifier: logistic regression on words, pairs of words and punctuation, trained by AdaGrad.

use super::sample::{FOLDS, Sample};
use crate::similarity::ByHash;
use crate::similarity::words::{self, mix};

/// Rarer labels are never guessed, which bounds time and memory.
const MOST_CLASSES: usize = 12;
const LEARNING_RATE: f32 = 0.7;
/// Damps the first steps of a feature, or one claim would settle its weight.
const INITIAL_SQUARES: f32 = 0.05;
const PASSES: usize = 2;

/// Each claim's features, as numbers below `width`. The first is one that all have.
pub struct Texts {
    features: Vec<Vec<u32>>,
    width: usize,
}

impl Texts {
    pub fn new(texts: &[&str]) -> Self {
        let hashed: Vec<Vec<u64>> = texts.iter().map(|text| features(text)).collect();
        // How many texts have each feature, and its number. A feature of one text alone can teach nothing.
        let (mut known, mut width) = (ByHash::<(u32, u32)>::default(), 1);
        for &feature in hashed.iter().flatten() {
            let (texts, number) = known.entry(feature).or_default();
            *texts += 1;
            if *texts == 2 {
                (*number, width) = (width, width + 1);
            }
        }
        let numbered = |own: &Vec<u64>| {
            [0].into_iter().chain(own.iter().map(|feature| known[feature].1).filter(|&number| number > 0)).collect()
        };
        Self { features: hashed.iter().map(numbered).collect(), width: width as usize }
    }

    /// For each claim, what a classifier guesses that was trained on the other folds.
    pub fn guesses(&self, sample: &Sample) -> Vec<usize> {
        // Each pass reads the claims in the same random order, and is far quicker if they lie in that order.
        let order = sample.clusters.concat();
        let mut features = Vec::with_capacity(self.features.iter().map(Vec::len).sum());
        let lay = |&claim: &usize| {
            let start = features.len();
            features.extend_from_slice(&self.features[claim]);
            (start..features.len(), sample.labels[claim], sample.folds[claim])
        };
        let laid: Vec<_> = order.iter().map(lay).collect();
        let mut guesses = vec![0; order.len()];
        for tested in 0..FOLDS {
            let mut model = Model::new(self, sample);
            for _ in 0..PASSES {
                let others = laid.iter().filter(|&&(.., fold)| fold != tested);
                others.for_each(|(own, label, _)| model.learn(&features[own.clone()], *label));
            }
            let held_out = order.iter().zip(&laid).filter(|&(_, &(.., fold))| fold == tested);
            held_out.for_each(|(&claim, (own, ..))| guesses[claim] = model.guess(&features[own.clone()]));
        }
        guesses
    }

    /// The same from a classifier that has seen only earlier claims, which is what a p-value may rest on.
    pub fn guesses_in_turn(&self, sample: &Sample, urns: &[Vec<usize>]) -> Vec<usize> {
        let (mut model, mut guesses) = (Model::new(self, sample), vec![0; self.features.len()]);
        // The claims of one cluster share their topic, so each is guessed before any is learnt.
        for batch in urns[0].chunks(1).chain(urns[1..].iter().map(Vec::as_slice)) {
            batch.iter().for_each(|&claim| guesses[claim] = model.guess(&self.features[claim]));
            batch.iter().for_each(|&claim| model.learn(&self.features[claim], sample.labels[claim]));
        }
        guesses
    }
}

fn features(text: &str) -> Vec<u64> {
    let words = words::split(text);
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

struct Model {
    classes: usize,
    /// For each feature, a weight for each class and then the sum of its squared gradients.
    rows: Vec<f32>,
}

impl Model {
    fn new(texts: &Texts, sample: &Sample) -> Self {
        let classes = sample.shares.len().min(MOST_CLASSES);
        Self { classes, rows: vec![0.0; texts.width * (classes + 1)] }
    }

    /// Where each of a claim's features has its row, and its value, which gives long and short claims one norm.
    fn inputs<'a>(&self, features: &'a [u32]) -> impl Iterator<Item = (usize, f32)> + use<'a> {
        let stride = self.classes + 1;
        let scale = 1.0 / (features.len() as f32).sqrt();
        features.iter().map(move |&feature| (feature as usize * stride, if feature == 0 { 1.0 } else { scale }))
    }

    fn scores(&self, features: &[u32]) -> [f32; MOST_CLASSES] {
        let mut scores = [0.0; MOST_CLASSES];
        for (start, value) in self.inputs(features) {
            scores.iter_mut().zip(&self.rows[start..][..self.classes]).for_each(|(sum, weight)| *sum += weight * value);
        }
        scores
    }

    fn guess(&self, features: &[u32]) -> usize {
        let scores = self.scores(features);
        (0..self.classes).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0)
    }

    fn learn(&mut self, features: &[u32], label: usize) {
        if label >= self.classes {
            return;
        }
        let mut scores = self.scores(features);
        let errors = &mut scores[..self.classes];
        let highest = errors.iter().copied().fold(f32::MIN, f32::max);
        errors.iter_mut().for_each(|score| *score = libm::expf(*score - highest));
        let total: f32 = errors.iter().sum();
        errors.iter_mut().for_each(|score| *score /= total);
        errors[label] -= 1.0;
        let squares: f32 = errors.iter().map(|error| error * error).sum();
        for (start, value) in self.inputs(features) {
            let row = &mut self.rows[start..][..=self.classes];
            row[self.classes] += squares * value * value;
            let step = LEARNING_RATE * value / (INITIAL_SQUARES + row[self.classes]).sqrt();
            row.iter_mut().zip(&*errors).for_each(|(weight, error)| *weight -= step * error);
        }
    }
}
