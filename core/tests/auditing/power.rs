//! How often the audit finds a planted shortcut, and how often it warns of a clean release.

use claimbench_core::Input;
use claimbench_core::analysis::audit::{self, Audit};
use claimbench_core::base::random::Random;
use claimbench_core::model::Contents;
use serde_json::{Value, json};

use crate::support::{audited, claims, contents, is_intact, lines, shortcut};

const CLAIMS: usize = 220;

#[derive(Debug, Clone, Copy)]
enum Layout {
    Balanced,
    /// One claim in seven is Intact.
    Skewed,
    /// One claim of each label, which share their topic, publisher and language.
    Pairs,
    /// Two claims of each of three labels, which share their topic.
    Events,
    /// Up to six claims that share their topic, publisher, language and label.
    Stories,
}

const LAYOUTS: [Layout; 5] = [Layout::Balanced, Layout::Skewed, Layout::Pairs, Layout::Events, Layout::Stories];

/// Below `bound`, by Zipf's law, as words and publishers are.
fn zipf(random: &mut Random, bound: f64) -> u32 {
    bound.powf(random.fraction()) as u32
}

fn words(random: &mut Random, count: usize) -> String {
    let word = |number: u32| String::from_iter(number.to_string().bytes().map(|digit| char::from(digit + 49)));
    Vec::from_iter((0..count).map(|_| word(zipf(random, 5000.0)))).join(" ")
}

/// The word "slyly" is in `marked[0]` of the first class's claims, and in `marked[1]` of the others.
fn simulated(layout: Layout, marked: [f64; 2], seed: u64) -> Audit {
    let (mut random, mut rows) = (Random::new(seed, layout as u64), Vec::new());
    while rows.len() < CLAIMS {
        let mut labels = match layout {
            Layout::Balanced => vec![random.below(2)],
            Layout::Skewed => vec![random.below(7).min(1)],
            Layout::Pairs => vec![0, 1],
            Layout::Events => vec![0, 0, 1, 1, 2, 2],
            Layout::Stories => vec![random.below(2); 1 + random.below(6)],
        };
        random.shuffle(&mut labels);
        let (cluster, topic, day) = (rows.len(), words(&mut random, 5), 1 + random.below(28));
        let (publisher, language) = (zipf(&mut random, 20.0), zipf(&mut random, 6.0));
        for label in labels {
            let length = 5 + random.below(12);
            let mut text = format!("{topic} {}", words(&mut random, length));
            text += if random.fraction() < marked[label.min(1)] { " slyly" } else { "" };
            text += ["", "", " 12", " in 2019"][random.below(4)];
            let (id, claimant) = (format!("c{}", random.below(1 << 30)), zipf(&mut random, 40.0));
            rows.push(match layout {
                Layout::Events => json!({
                    "claim_id": id, "event_id": format!("EV202511{day:02}-{cluster}"), "claim": text,
                    "label": (["ambiguous", "real", "fake"][label]), "evidence": [],
                }),
                _ => json!({
                    "id": id, "text": text, "date": format!("2024-05-{day:02}"), "language": format!("l{language}"),
                    "review_url": format!("https://desk{publisher}.example/"), "integrity": ([1, -1][label]),
                    "cluster": cluster, "claimant": (claimant > 2).then(|| format!("Speaker {claimant}")),
                }),
            });
        }
    }
    if matches!(layout, Layout::Events) {
        audit::of_files(&[lines("0_cls", &rows)], &[]).unwrap()
    } else {
        stored(&rows)
    }
}

/// The VeriTaS layout has no column for a cluster or a claimant.
fn stored(rows: &[Value]) -> Audit {
    let mut contents = contents(rows);
    let mut claims = contents.release.claims().to_vec();
    for row in rows {
        let at = contents.release.position(row["id"].as_str().unwrap()).unwrap();
        claims[at].cluster = Some(row["cluster"].to_string());
        contents.details[at].claimant = row["claimant"].as_str().map(str::to_owned);
    }
    let rows = claims.into_iter().zip(contents.details).collect();
    audit::shipped(&Contents::new(contents.release.manifest().clone(), Vec::new(), rows).unwrap())
}

fn warns_of_a_shortcut(audit: &Audit) -> bool {
    audit.findings.iter().any(|finding| audit.shortcuts.iter().any(|shortcut| shortcut.check == finding.check))
}

fn names_the_word(audit: &Audit) -> bool {
    audit.findings.iter().any(|finding| finding.check == "word_predicts_label" && finding.message.contains("slyly"))
}

fn times(trials: u64, layout: Layout, marked: [f64; 2], happens: fn(&Audit) -> bool) -> u64 {
    (0..trials).map(|seed| u64::from(happens(&simulated(layout, marked, seed)))).sum()
}

#[test]
fn a_word_in_45_percent_of_one_class_is_named_8_times_in_10() {
    for layout in LAYOUTS {
        assert!(times(10, layout, [0.45, 0.0], names_the_word) >= 8, "{layout:?}");
    }
}

#[test]
fn a_clean_release_gets_a_shortcut_at_most_1_time_in_20() {
    let warned = LAYOUTS.map(|layout| times(40, layout, [0.2, 0.2], warns_of_a_shortcut));
    assert!(warned.iter().sum::<u64>() <= 10, "{warned:?}");
}

#[test]
fn a_shortcut_of_the_size_that_could_be_missed_is_mostly_found() {
    let clean = simulated(Layout::Balanced, [0.0, 0.0], 1);
    let could_miss = shortcut(&clean, "word_predicts_label").could_miss.unwrap();
    // Five standard errors of the mean of two recalls, each of about 110 claims.
    assert!((could_miss - (0.5 + 5.0 * (0.25_f64 / 220.0).sqrt())).abs() < 0.005, "{could_miss}");
    assert!(times(20, Layout::Balanced, [could_miss, 1.0 - could_miss], names_the_word) >= 16);
}

#[test]
#[ignore = "simulates 11,000 releases"]
fn the_rates_in_the_manual() {
    for layout in LAYOUTS {
        let warned = times(2000, layout, [0.2, 0.2], warns_of_a_shortcut);
        let found = [0.0, 0.1].map(|others| times(100, layout, [0.45, others], names_the_word));
        eprintln!("{layout:?}: {warned} of 2,000 clean releases get a warning; the word is named in {found:?} of 100");
        assert!(warned <= 2000 / 20 && found[0] >= 80);
    }
}

#[test]
fn a_publisher_that_tells_a_rare_class_is_found_although_it_never_beats_the_commonest_label() {
    // One desk has all 10 Intact claims, and 12 of the 100 others: recalls of 100% and 88%.
    let mut claims = claims(110, 0.0, 1);
    let mut places = Vec::from_iter(0..110);
    Random::new(1, 1).shuffle(&mut places);
    for (claim, place) in claims.iter_mut().zip(places) {
        claim["integrity"] = json!(if place < 10 { 1 } else { -1 });
        claim["review_url"] = json!(format!("https://desk{}.example/", if place < 22 { 9 } else { place % 5 }));
    }
    assert_eq!(claims.iter().filter(|claim| is_intact(claim)).count(), 10);
    let audit = audited(&claims);
    assert!(audit.findings.iter().any(|finding| finding.check == "publisher_predicts_label"));
    assert!((shortcut(&audit, "publisher_predicts_label").accuracy - 0.94).abs() < 1e-9);
}

#[test]
fn kinds_numbers_years_dates_claimants_and_empty_fields_are_tried() {
    type Plant = fn(&mut Value, bool);
    let plants: [(&str, Plant); 5] = [
        ("kind_predicts_label", |claim, is_intact| {
            let word = ["will", "plans", "because", "secretly"][claim["id"].as_u64().unwrap() as usize % 4];
            claim["text"] = format!("{} {}", claim["text"].as_str().unwrap(), if is_intact { "" } else { word }).into();
        }),
        ("numbers_predict_label", |claim, is_intact| {
            let year = 1990 + claim["id"].as_u64().unwrap() % 30 + if is_intact { 40 } else { 0 };
            claim["text"] = format!("{} {year}", claim["text"].as_str().unwrap()).into();
        }),
        ("date_predicts_label", |claim, is_intact| {
            claim["date"] = json!(if is_intact { "2024-04-02" } else { "2024-06-02" })
        }),
        ("claimant_predicts_label", |claim, is_intact| claim["claimant"] = json!(if is_intact { "Ada" } else { "Bo" })),
        ("empty_fields_predict_label", |claim, is_intact| claim["claimant"] = json!(is_intact.then_some("Ada"))),
    ];
    for (check, plant) in plants {
        let mut claims = claims(120, 0.5, 1);
        for claim in &mut claims {
            let is_intact = is_intact(claim);
            plant(claim, is_intact);
            (claim["id"], claim["cluster"]) = (claim["id"].to_string().into(), claim["id"].clone());
        }
        let audit = stored(&claims);
        assert!(audit.findings.iter().any(|finding| finding.check == check), "{check}: {:?}", audit.shortcuts);
        assert_eq!(shortcut(&audit, check).accuracy, 1.0, "{check}");
    }
}

#[test]
fn a_claim_that_no_sibling_contradicts_is_told_from_those_that_one_does() {
    let (mut random, mut table) = (Random::new(3, 0), "id,claim,label,cluster\n".to_owned());
    for event in 0..20 {
        let shared = words(&mut random, 10);
        for label in ["real", "fake", "open"] {
            let start = if label == "open" { words(&mut random, 10) } else { shared.clone() };
            table += &format!("c{},{start} {},{label},{event}\n", random.below(1 << 30), words(&mut random, 2));
        }
    }
    let audit = audit::shipped(&Contents::open(&[Input::from_bytes("gold.csv", table)]).unwrap());
    assert!(audit.findings.iter().any(|finding| finding.check == "siblings_predict_label"), "{:?}", audit.shortcuts);
}
