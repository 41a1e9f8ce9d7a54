//! A paragraph that says how a report's numbers were made.

use std::collections::BTreeSet;

use crate::base::phrases::{count, excerpt, grouped};
use crate::formats::evidence_scores::{JUDGE, METEOR};
use crate::protocols::{self, AnswerKind};
use crate::render::latex::text::{breakable, comment};
use crate::render::report::remarks;
use crate::{Missing, Report};

pub fn paragraph(report: &Report) -> String {
    let sentences =
        [vec![sample(report), report.release.labels_from.statement.clone()], answers(report), statistics(report)];
    let mut text = String::from_iter(remarks::without_tables(report).warnings.iter().map(|warning| comment(warning)));
    text += "\\begin{sloppypar}\n";
    text.extend(sentences.iter().flatten().map(|sentence| breakable(sentence) + "\n"));
    let signatures = BTreeSet::from_iter(report.runs.iter().map(|run| run.signature.as_str()));
    text += match signatures.len() {
        0 => "",
        1 => "The scores have this signature:\n",
        _ => "Scores are comparable where their signatures are the same, and these runs have several:\n",
    };
    text += "\\end{sloppypar}\n";
    for signature in signatures {
        // Typewriter text breaks at no hyphen by itself, and has a bar of its own.
        let parts = Vec::from_iter(signature.split_inclusive(['|', '-']).map(breakable)).join("\\allowbreak{}");
        let parts = parts.replace("\\textbar{}", "|");
        text += &format!("{}{{\\raggedright\\noindent\\small\\ttfamily {parts}\\par}}\n", comment(signature));
    }
    text
}

fn sample(Report { release, options, systems, .. }: &Report) -> String {
    let revision = release.revision.as_ref().map(|name| format!(" (revision {name})")).unwrap_or_default();
    let claims = match &options.filter[..] {
        [] => format!("all {}", count(release.claims, "claim")),
        filter => format!(
            "the {} of {} that meet {}",
            grouped(options.claims),
            count(release.claims, "claim"),
            filter.join(", ")
        ),
    };
    format!(
        "We scored {} on {claims} in {}{revision}, with claimbench {}.",
        count(systems.len(), "system"),
        release.id,
        env!("CARGO_PKG_VERSION")
    )
}

fn answers(report: &Report) -> Vec<String> {
    let (expected, answered) = report
        .runs
        .iter()
        .fold((0, 0), |(all, given), run| (all + run.coverage.expected, given + run.coverage.answered));
    let fate = match (report.options.missing, protocols::named(report.release.protocol).features().answers) {
        (Missing::Skip, _) => "are left out",
        (Missing::Penalize, AnswerKind::Integrity) => "count as wrong, and as the answer 0 in MSE and MAE",
        (Missing::Penalize, AnswerKind::Label) => "count as wrong",
    };
    let mut sentences = vec![match expected - answered {
        0 => "Every run answered every claim.".to_owned(),
        lacking => format!(
            "Answers that are missing or unusable, {} of {} in all, {fate}.",
            grouped(lacking),
            grouped(expected)
        ),
    }];
    if report.has_repeats() {
        let repeats = BTreeSet::from_iter(report.systems.iter().map(|system| system.runs.len()));
        let repeats = Vec::from_iter(repeats.iter().map(usize::to_string)).join(" or ");
        sentences.push(format!("A system's score is the mean over its {repeats} runs."));
    }
    if report.runs.iter().any(|run| run.estimate("fever_score").is_some()) {
        sentences.push("Evidence is scored by FEVER's rules, on the first five sentences.".to_owned());
    } else if let Some(threshold) = report.options.evidence_threshold {
        let scorers = BTreeSet::from_iter(report.runs.iter().filter_map(|run| run.evidence_scorer.as_deref()));
        let judged = scorers.iter().filter_map(|scorer| scorer.strip_prefix(JUDGE));
        sentences.push(format!("Gated accuracy counts a right answer only if its evidence scores above {threshold}."));
        sentences.extend(
            scorers.contains(METEOR).then(|| "The scores are Hungarian METEOR on questions and answers.".into()),
        );
        sentences.extend(judged.map(|judge| {
            format!(
                "The score is the share of the reference's facts that the evidence supports, as {judge} judged it. \
                     It is not an official figure."
            )
        }));
    }
    if report.runs.iter().any(|run| run.estimate("accuracy_2").is_some()) {
        sentences.push(
            "A probability p that a claim is Intact is read as an Integrity of 2p − 1, so that the middle \
             third counts as Unknown."
                .to_owned(),
        );
    }
    sentences
}

fn statistics(report @ Report { options, .. }: &Report) -> Vec<String> {
    let clusters = report.runs.iter().map(|run| run.clusters).max().unwrap_or(0);
    if options.resamples == 0 || clusters < 2 {
        return vec!["No intervals or tests were computed.".to_owned()];
    }
    let units = if clusters < options.claims {
        format!("{} clusters of related claims", grouped(clusters))
    } else {
        "claims".to_owned()
    };
    let mut sentences = vec![format!(
        "The 95% intervals come from {} bootstrap resamples of the {units}: Wilson's interval at the effective \
         sample size for accuracy and F1, and percentiles otherwise.",
        grouped(options.resamples as usize)
    )];
    let has_tests = report.system_comparisons.iter().any(|own| own.p.is_some());
    if has_tests {
        let pairs = options.reference.as_ref().map_or("Each pair of systems was compared".to_owned(), |name| {
            format!("Each system was compared with {}", excerpt(name, 120))
        });
        let metrics = Vec::from_iter(options.tested.iter().map(|metric| metric.name())).join(" and ");
        let by_variance =
            if options.tested.iter().any(|metric| metric.key().ends_with("ece") || metric.key().ends_with("auroc")) {
                " (ECE and AUROC by their cluster-robust standard errors)"
            } else {
                ""
            };
        let paired = if report.skips_any() { "on the claims that both answered" } else { "paired by claim" };
        sentences.push(format!(
            "{pairs} in {metrics} by a two-sided sign-flip test over those units{by_variance}, {paired}, with \
             Holm's correction over the pairs in each metric, at the 5% level."
        ));
    }
    if report.has_repeats() {
        let tests = if has_tests { ", and a difference must also exceed that margin" } else { "" };
        sentences.push(format!(
            "For a system with several runs, the interval also covers their spread, by Student's t{tests}."
        ));
    }
    sentences
}
