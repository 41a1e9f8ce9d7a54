//! What a release is good for.

use claimbench_core::analysis::audit::Audit;
use claimbench_core::base::random::Random;
use claimbench_core::model::Level;
use serde_json::json;

use crate::support::{audited, claims, planted, shortcut};

fn of_sizes(intact: usize, compromised: usize) -> Audit {
    let mut claims = claims(intact + compromised, 0.0, 1);
    let mut places = Vec::from_iter(0..claims.len());
    Random::new(1, 1).shuffle(&mut places);
    places[..intact].iter().for_each(|&at| claims[at]["integrity"] = json!(1));
    audited(&claims)
}

#[test]
fn size_and_balance_set_the_grade_and_the_smallest_difference() {
    // For balanced classes, 2.8 * sqrt(0.25 / claims).
    for (sizes, level, difference) in [
        ((200, 200), Level::FitToRank, Some(0.07)),
        ((50, 50), Level::UsableWithCare, Some(0.14)),
        ((100, 400), Level::UsableWithCare, Some(0.078)),
        ((30, 400), Level::NotABenchmark, Some(0.133)),
        ((20, 20), Level::NotABenchmark, Some(0.221)),
        ((0, 119), Level::NotABenchmark, None),
    ] {
        let grade = of_sizes(sizes.0, sizes.1).grade.unwrap();
        assert_eq!((grade.level, grade.smallest_difference), (level, difference), "{grade:?}");
        assert_eq!(grade.reasons.is_empty(), level == Level::FitToRank);
    }
}

#[test]
fn a_shortcut_lowers_the_grade_by_its_size_and_an_error_to_the_lowest() {
    let by_language = |one_in: u64| {
        planted(|claim, is_intact| {
            let is_marked = is_intact && claim["id"].as_u64().unwrap().is_multiple_of(one_in);
            claim["language"] = json!(if is_marked { "es" } else { "en" });
        })
    };
    assert_eq!(
        [1, 4].map(|one_in| by_language(one_in).grade.unwrap().level),
        [Level::NotABenchmark, Level::UsableWithCare]
    );
    let leaking = planted(|claim, is_intact| claim["id"] = format!("{is_intact}_{}", claim["id"]).into());
    let grade = leaking.grade.unwrap();
    assert_eq!((grade.level, grade.errors), (Level::NotABenchmark, vec!["id_leaks_label".to_owned()]));
}

#[test]
fn a_few_unknown_claims_do_not_soften_a_shortcut() {
    let mut random = Random::new(3, 0);
    let audit = planted(|claim, is_intact| {
        claim["language"] = json!(if is_intact && random.below(7) > 0 { "es" } else { "en" });
        if random.below(23) == 0 {
            claim["integrity"] = json!(0);
        }
    });
    assert!(shortcut(&audit, "language_predicts_label").accuracy < 2.0 / 3.0);
    let grade = audit.grade.unwrap();
    assert_eq!(grade.level, Level::NotABenchmark, "{grade:?}");
    assert!(grade.errors.is_empty() && grade.shortcuts == ["language_predicts_label"], "{grade:?}");
}

#[test]
fn unknown_claims_that_resemble_one_class_do_not_hide_a_shortcut() {
    let mut random = Random::new(3, 0);
    let mut tallies = [[0.0; 2]; 2];
    let audit = planted(|claim, is_intact| {
        let is_unknown = random.below(40) == 0;
        let is_spanish = !is_unknown && (is_intact || random.below(20) == 0);
        claim["language"] = json!(if is_spanish { "es" } else { "en" });
        if is_unknown {
            claim["integrity"] = json!(0);
        } else {
            tallies[usize::from(is_intact)][usize::from(is_spanish == is_intact)] += 1.0;
        }
    });
    let expected = tallies.map(|[wrong, right]: [f64; 2]| right / (wrong + right)).iter().sum::<f64>() / 2.0;
    let found = shortcut(&audit, "language_predicts_label").accuracy_without_unknown.unwrap();
    assert!((found - expected).abs() < 1e-12, "{found} {expected}");
    let grade = audit.grade.unwrap();
    assert_eq!(grade.level, Level::NotABenchmark, "{grade:?}");
    let reason = format!("Without the Unknown claims, a shortcut gets {:.0}% where chance is 50%", expected * 100.0);
    assert!(grade.reasons[0].starts_with(&reason), "{grade:?}");
}

#[test]
fn telling_only_a_few_unknown_claims_is_not_grave() {
    let mut random = Random::new(3, 0);
    let audit = planted(|claim, _| {
        let is_unknown = random.below(23) == 0;
        claim["language"] = json!(if is_unknown { "es" } else { "en" });
        if is_unknown {
            claim["integrity"] = json!(0);
        }
    });
    assert!(shortcut(&audit, "language_predicts_label").accuracy > 0.6);
    let grade = audit.grade.unwrap();
    assert_eq!(grade.level, Level::UsableWithCare, "{grade:?}");
}

#[test]
fn common_words_that_lean_a_little_are_not_grave() {
    let mut random = Random::new(3, 0);
    let audit = planted(|claim, is_intact| {
        // Nine claims in ten have one of the two, and no rule can get more than 65% right.
        for (word, leans_to_it) in [("gale", is_intact), ("dusk", !is_intact)] {
            if random.fraction() < if leans_to_it { 0.8 } else { 0.5 } {
                claim["text"] = format!("{} {word}", claim["text"].as_str().unwrap()).into();
            }
        }
        if random.below(23) == 0 {
            claim["integrity"] = json!(0);
        }
    });
    let grade = audit.grade.unwrap();
    assert!(grade.shortcuts.contains(&"word_predicts_label".to_owned()), "{grade:?}");
    assert_eq!(grade.level, Level::UsableWithCare, "{grade:?}");
}

#[test]
fn a_word_that_marks_a_whole_class_is_grave_despite_a_few_unknown_claims() {
    let mut random = Random::new(3, 0);
    let audit = planted(|claim, is_intact| {
        if is_intact {
            claim["text"] = format!("{} gale", claim["text"].as_str().unwrap()).into();
        }
        if random.below(23) == 0 {
            claim["integrity"] = json!(0);
        }
    });
    for check in ["word_predicts_label", "wording_predicts_label"] {
        assert!(shortcut(&audit, check).accuracy_without_unknown.unwrap() > 0.95, "{check}");
    }
    let grade = audit.grade.unwrap();
    assert_eq!((grade.level, grade.errors.len()), (Level::NotABenchmark, 0), "{grade:?}");
}

#[test]
fn the_notices_of_withdrawn_claims_are_no_duplicates() {
    let audit = planted(|claim, _| {
        if claim["id"].as_u64().unwrap().is_multiple_of(5) {
            claim["text"] = json!("[This claim was withdrawn: it names a private person]");
        }
    });
    assert_eq!((audit.findings, audit.grade.unwrap().level), (vec![], Level::FitToRank));
}
