//! Tells a new development in a running story from a repeat, such as a reaction, an explainer or a higher death toll.

use std::collections::BTreeSet;

use chrono::{NaiveDate, TimeDelta};

use super::archive::{Archive, Profile, Profiles, Term, Weights};
use super::{LOOK_BACK, REACH, Settings, words};

/// For this many days after a story, most of what resembles it is its aftermath.
const AFTERMATH: i64 = 3;
/// A word that this share of a story's headlines hold is one of its main words.
const MAIN_SHARE: f32 = 0.4;
/// A name that a smaller share holds is only mentioned in passing.
const PASSING_SHARE: f32 = 0.15;
/// The weight of shared names that shows one subject: a name that is seldom in the news, or two that often are.
const SAME_SUBJECT: f32 = 4.5;
/// From this part of `repeated_event` on, a small story on the same subject resembles a recent one.
const LOOSELY_ALIKE: f32 = 0.55;
/// Below this multiple of `repeated_event`, two very wide stories of one day are two stories.
const BARELY_ALIKE: f32 = 1.25;
/// From this cosine on, other names do not make another story.
const MUCH_ALIKE: f32 = 0.6;
/// The least novelty of a development, during the aftermath and later. An ordinary word weighs about 5.
const LEAST_NOVELTY: [f32; 2] = [40.0, 18.0];
/// What each day between two stories adds to the weight of the later one's new words.
const DAILY_NOVELTY: f32 = 0.25;

/// A group of headlines that enough outlets reported.
pub struct Story {
    pub day: NaiveDate,
    pub outlets: usize,
    pub members: Vec<usize>,
    pub headlines: Vec<String>,
}

struct Comparison<'a> {
    archive: &'a Archive,
    settings: &'a Settings,
    stories: &'a [Story],
    profiles: Profiles,
    /// The words of a report of deaths, and others that come and go as their number rises.
    deaths: Vec<Term>,
    toll: Vec<Term>,
}

/// For each story, the position of one that it repeats. They are given in order of day, the widest reported first.
pub fn find(archive: &Archive, settings: &Settings, stories: &[Story]) -> Vec<Option<usize>> {
    let (deaths, toll) = (archive.terms("toll killed dead dies"), archive.terms("death deadly rises injured"));
    let mut comparison = Comparison { archive, settings, stories, profiles: Profiles::default(), deaths, toll };
    let (mut repeated, mut known) = (Vec::<Option<usize>>::new(), 0);
    for same_day in stories.chunk_by(|a, b| a.day == b.day) {
        let day = same_day[0].day;
        // The next day's groups are final by T+3, and later ones are not.
        let end = stories.partition_point(|story| story.day <= day + TimeDelta::days(1));
        stories[known..end].iter().for_each(|story| comparison.profiles.push(archive.profile(&story.headlines)));
        known = end;
        let weights = archive.weights(&archive.span(day - LOOK_BACK, day + REACH));
        let earliest = stories.partition_point(|story| story.day < day - LOOK_BACK);
        let lengths = comparison.profiles.lengths(earliest, &weights);
        for story in same_day {
            let at = repeated.len();
            let cosines = comparison.profiles.cosines(comparison.profiles.get(at), &lengths, &weights);
            repeated.push((earliest..end).rev().find(|&other| {
                let (cosine, Story { day: other_day, outlets, .. }) = (cosines[other - earliest], &stories[other]);
                if other >= at {
                    // First reports give way to the next day's wider ones.
                    return *outlets > story.outlets && comparison.repeats(other, at, cosine, &weights);
                }
                // A story's wording drifts, so its recent repeats stand for it too.
                let stands_in = *outlets >= story.outlets && (day - *other_day).num_days() < AFTERMATH;
                (repeated[other].is_none() || stands_in) && comparison.repeats(at, other, cosine, &weights)
            }));
        }
    }
    repeated
}

impl Comparison<'_> {
    fn repeats(&self, later: usize, earlier: usize, cosine: f32, weights: &Weights) -> bool {
        if cosine < self.settings.repeated_event * LOOSELY_ALIKE {
            return false;
        }
        let (story, before) = (&self.stories[later], &self.stories[earlier]);
        let (new, old) = (self.profiles.get(later), self.profiles.get(earlier));
        let days = (story.day - before.day).num_days();
        // 1 for the smallest event, whatever the size of the archive.
        let breadth = story.outlets as f32 / self.settings.least_outlets as f32;
        let shared = new.names.union(&old.names).filter(|&&name| new.share(name).min(old.share(name)) >= MAIN_SHARE);
        let is_same_subject = days <= AFTERMATH && shared.map(|&name| weights.of(name)).sum::<f32>() >= SAME_SUBJECT;
        let is_alike = cosine >= self.settings.repeated_event || is_same_subject && breadth < 2.0;
        // A flood in Vietnam does not repeat a flood in Thailand.
        let has_own_name = |a: &Profile, b: &Profile| a.names.iter().any(|&name| b.share(name) < PASSING_SHARE);
        let is_elsewhere = !is_same_subject && cosine < MUCH_ALIKE && has_own_name(new, old) && has_own_name(old, new);
        let stands_alone = days == 0 && breadth >= 3.0 && cosine < self.settings.repeated_event * BARELY_ALIKE;
        if !is_alike || is_elsewhere || stands_alone {
            return false;
        }
        let counts_deaths = |it: &Profile| self.deaths.iter().map(|&term| it.share(term)).sum::<f32>() >= 0.5;
        if days == 0 || days <= AFTERMATH && counts_deaths(new) && counts_deaths(old) {
            return true;
        }
        // A vote or a visit has the words of its preview, and more outlets.
        let outgrows = days > 1 && breadth >= 2.0 && story.outlets > before.outlets;
        let novelty = (self.new_words(story, new, old, weights) + days as f32 * DAILY_NOVELTY) * breadth * breadth;
        !outgrows && novelty < LEAST_NOVELTY[usize::from(days > AFTERMATH)]
    }

    /// The weight of the story's main words that were rare in the old one, apart from figures and tolls.
    fn new_words(&self, story: &Story, new: &Profile, old: &Profile, weights: &Weights) -> f32 {
        let all = story.headlines.iter().flat_map(|headline| words::split(headline));
        let figures = all.filter(|word| word.starts_with(char::is_numeric)).flat_map(|word| self.archive.terms(&word));
        let ignored: BTreeSet<Term> = figures.chain(self.deaths.iter().chain(&self.toll).copied()).collect();
        let is_new = |term, share| share >= MAIN_SHARE && old.share(term) < share / 3.0 && !ignored.contains(&term);
        let weight = |(&term, &share): (&Term, &f32)| is_new(term, share).then(|| share * weights.of(term));
        new.shares.iter().filter_map(weight).sum()
    }
}
