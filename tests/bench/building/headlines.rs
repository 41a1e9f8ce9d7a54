//! Fictional news: stories that several outlets word differently, among headlines that stand alone.

use std::fmt::Write;

use super::words::{Random, capitalised, invented_word};

const OUTLETS: usize = 60;
const SMALL_WORDS: [&str; 10] = ["to", "in", "of", "for", "the", "as", "on", "after", "says", "with"];

/// As JSONL, from 1 January 2022 on.
pub fn archive(days: usize, each_day: usize) -> String {
    let mut random = Random(2);
    let words = Vec::from_iter((0..30_000).map(|_| invented_word(&mut random)));
    // Every seventh is a name, so that some names are in the news each day.
    let word = |random: &mut Random| match random.rank(words.len(), 12.0) {
        rank if rank % 7 == 0 => capitalised(&words[rank]),
        rank => words[rank].clone(),
    };
    let (mut lines, mut number) = (String::new(), 0);
    for day in 0..days {
        while number < (day + 1) * each_day {
            let mut core = Vec::from_iter((0..7).map(|_| word(&mut random)));
            core.push(capitalised(&invented_word(&mut random)));
            for _ in 0..if random.chance(0.88) { 1 } else { 2 + random.rank(40, 1.0) } {
                let mut title = Vec::from_iter(core.iter().filter(|_| random.chance(0.7)).cloned());
                for _ in 0..2 + random.below(6) {
                    let more =
                        if random.chance(0.55) { random.pick(&SMALL_WORDS).to_string() } else { word(&mut random) };
                    title.insert(random.below(title.len() + 1), more);
                }
                let (title, outlet) = (capitalised(&title.join(" ")), random.rank(OUTLETS, 10.0));
                let time =
                    format!("{}T{:02}:{:02}:00Z", date(day + random.rank(4, 0.3)), random.below(24), number % 60);
                let link = format!("https://paper{outlet}.example/world/{number}");
                writeln!(lines, r#"{{"title": "{title}", "link": "{link}", "pubDate": "{time}"}}"#).unwrap();
                number += 1;
            }
        }
    }
    lines
}

/// None of the years that it reaches is a leap year.
fn date(days_after_the_first: usize) -> String {
    let (year, mut day, mut month) = (2022 + days_after_the_first / 365, days_after_the_first % 365, 1);
    for length in [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30] {
        if day < length {
            break;
        }
        (day, month) = (day - length, month + 1);
    }
    format!("{year}-{month:02}-{:02}", day + 1)
}
