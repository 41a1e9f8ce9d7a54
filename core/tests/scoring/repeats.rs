//! Runs that differ only in their seed, and what a comparison can detect. Pinned values are NumPy's, SciPy's and
//! scikit-learn's on the same answers.

use claimbench_core::base::random::Random;
use claimbench_core::formats::run_table;
use claimbench_core::render::Format;
use claimbench_core::{Input, ReadOptions, Release, Run, read_predictions};
use serde_json::{Value, json};

use crate::support::*;

pub const CLAIMS: usize = 300;

pub fn gold(claim: usize) -> usize {
    claim * 7 % 3
}

pub fn answer(claim: usize, run: usize) -> usize {
    if (claim * claim + run * claim + run) % 11 < 7 + run % 2 { gold(claim) } else { (claim / 2 + run) % 3 }
}

pub fn numbered_release() -> Release {
    table("label", (0..CLAIMS).map(|claim| ["A", "B", "C"][gold(claim)]))
}

fn numbered_run(release: &Release, name: &str, run: usize) -> Run {
    answers(release, name, (0..CLAIMS).map(|claim| ["A", "B", "C"][answer(claim, run)]))
}

fn read(release: &Release, files: &[(&str, &str)]) -> Vec<Run> {
    let files = Vec::from_iter(files.iter().map(|&(name, text)| Input::from_bytes(name, text)));
    read_predictions(release, "owl", &files, &ReadOptions::default()).unwrap()
}

fn systems(release: &Release, runs: &[Run]) -> Value {
    let report = scored(release, runs, &penalize());
    report["systems"].as_array().unwrap().iter().map(|own| json!([own["name"], own["runs"]])).collect()
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64) {
    assert!((number(value) - expected).abs() < 1e-9, "{value} is not {expected}");
}

#[test]
fn a_retry_under_its_own_seed_mends_its_repeat_and_is_none_itself() {
    let release = lettered(&"RF".repeat(10));
    let row =
        |seed, id: usize| format!("{id},{seed},{}\n", if (seed, id) == (2, 4) { "" } else { ["Fake", "Real"][id % 2] });
    let rows = String::from_iter((1..=3).flat_map(|seed| (1..=20).map(move |id| row(seed, id))));
    let runs = read(&release, &[("a.csv", &format!("id,seed,prediction\n{rows}4,1001,Fake\n5,1002,Fake\n"))]);
    let report = scored(&release, &runs, &penalize());
    assert_eq!((runs.len(), &report["systems"][0]["metrics"]["accuracy"]["value"]), (3, &json!(1.0)));
    assert!(warns(&report["runs"][0], "2 rows, of which 1 went to"));
}

#[test]
fn a_files_own_repeats_join_no_other_file() {
    let release = lettered("RF");
    let mut runs = Vec::from(["owl_seed1", "owl_seed2"].map(|name| letters(&release, name, "RF")));
    runs.extend(read(&release, &[("a.csv", "id,seed,prediction\n1,2,Real\n2,2,Fake\n1,3,Real\n2,3,Real\n")]));
    let expected = json!([["owl", ["owl_seed1", "owl_seed2"]], ["owl (2)", ["owl/seed 2", "owl/seed 3"]]]);
    assert_eq!(systems(&release, &runs), expected);
}

#[test]
fn a_seed_an_epoch_or_a_repeat_makes_runs_of_one_system() {
    let release = lettered("RF");
    for word in ["seed", "epoch", "repeat"] {
        let runs =
            read(&release, &[("a.csv", &format!("id,{word},prediction\n1,1,Real\n2,1,Fake\n1,2,Real\n2,2.0,Real\n"))]);
        assert_eq!(systems(&release, &runs), json!([["owl", [format!("owl/{word} 1"), format!("owl/{word} 2")]]]));
        let accuracy = &scored(&release, &runs, &penalize())["systems"][0]["metrics"]["accuracy"];
        assert_eq!([&accuracy["value"], &accuracy["sd"]], [0.75, 0.125_f64.sqrt()]);
    }
    let plain = "id,prediction\n1,Real\n2,Fake\n";
    let in_a_folder = read(&release, &[("owl/seed1.csv", plain), ("owl/seed2.csv", plain)]);
    assert_eq!(systems(&release, &in_a_folder), json!([["owl", ["owl/seed 1", "owl/seed 2"]]]));
    let named = ["owl_seed1", "wren", "owl-seed-2", "wren"].map(|name| letters(&release, name, "RF"));
    let expected = json!([["owl", ["owl_seed1", "owl-seed-2"]], ["wren", ["wren"]], ["wren (2)", ["wren (2)"]]]);
    assert_eq!(systems(&release, &named), expected);
    let of_models = "id,model,seed,prediction\n1,x,1,Real\n1,x,2,Real\n1,y,1,Fake\n";
    let expected = json!([["owl/x", ["owl/x/seed 1", "owl/x/seed 2"]], ["owl/y", ["owl/y"]]]);
    assert_eq!(systems(&release, &read(&release, &[("a.csv", of_models)])), expected);
}

#[test]
fn a_seed_that_changes_by_request_shard_or_retry_leaves_one_run() {
    let release = lettered(&"R".repeat(20));
    let rows = |row: &dyn Fn(usize) -> String| format!("id,seed,prediction\n{}", String::from_iter((1..=20).map(row)));
    for csv in [
        rows(&|id| format!("{id},{},Real\n", 7 * id)),
        rows(&|id| format!("{id},{},Real\n", id / 11)),
        rows(&|id| {
            format!(
                "{id},1,{}\n{}",
                if id > 8 { "" } else { "Real" },
                if id > 8 { format!("{id},2,Real\n") } else { String::new() }
            )
        }),
        rows(&|id| format!("{id},1,Real\n")) + "3,2,Real\n",
    ] {
        let runs = read(&release, &[("a.csv", &csv)]);
        assert_eq!(systems(&release, &runs), json!([["owl", ["owl"]]]), "{csv}");
        assert_values(&result(&release, &runs[0], &penalize())["metrics"], &[("accuracy", 1.0)]);
    }
    let twice = read(&release, &[("a.csv", &rows(&|id| format!("{id},{id},Real\n{id},{},Real\n", id + 100)))]);
    assert!(twice.len() == 1 && warns(&result(&release, &twice[0], &penalize()), "a column named repeat"));
}

#[test]
fn a_repeat_that_stopped_early_is_named() {
    let release = lettered(&"RF".repeat(5));
    let runs = [letters(&release, "a_seed1", &"RF".repeat(5)), letters(&release, "a_seed2", "RFRF")];
    assert!(warns(&scored(&release, &runs, &penalize())["systems"][0], "\"a_seed2\" has 4 answers"));
}

#[test]
fn means_and_tests_over_repeats_are_numpys() {
    let release = numbered_release();
    let of_one = [0, 1, 2].map(|run| numbered_run(&release, &format!("a_seed{run}"), run));
    let metrics = &scored(&release, &of_one, &penalize())["systems"][0]["metrics"];
    for (key, mean, sd) in
        [("accuracy", 0.8533333333333334, 0.0348010216963685), ("macro_f1", 0.8535927602277132, 0.03463426384043215)]
    {
        assert_near(&metrics[key]["value"], mean);
        assert_near(&metrics[key]["sd"], sd);
    }
    let of_two =
        Vec::from_iter((0..6).map(|run| numbered_run(&release, &format!("{}_seed{run}", ["a", "b"][run % 2]), run)));
    let report = scored(&release, &of_two, &penalize());
    let [pair] = &report["system_comparisons"].as_array().unwrap()[..] else { panic!("{report}") };
    for (key, expected) in [("difference", 0.08), ("low", 0.009206856708222314), ("high", 0.15079314329177762)] {
        assert_near(&pair[key], expected);
    }
    assert_eq!(report["comparisons"].as_array().unwrap().len(), 15);
}

#[test]
fn identical_repeats_are_no_surer_than_one_run() {
    let release = numbered_release();
    let once = [numbered_run(&release, "a", 0), numbered_run(&release, "b", 1)];
    let thrice =
        Vec::from_iter((0..6).map(|at| numbered_run(&release, &format!("{}_seed{at}", ["a", "b"][at % 2]), at % 2)));
    let [once, thrice] = [&once[..], &thrice].map(|runs| scored(&release, runs, &penalize()));
    assert_eq!(once["comparisons"], once["system_comparisons"]);
    for key in ["p", "detectable"] {
        assert_near(&thrice["system_comparisons"][0][key], number(&once["comparisons"][0][key]));
    }
    for end in ["value", "low", "high"] {
        assert_near(
            &thrice["systems"][0]["metrics"]["macro_f1"][end],
            number(&once["runs"][0]["metrics"]["macro_f1"][end]),
        );
    }
}

#[test]
fn power_and_the_intervals_of_a_class_are_scipys() {
    let release = numbered_release();
    let runs = [numbered_run(&release, "a", 0), numbered_run(&release, "b", 1)];
    let report = scored(&release, &runs, &penalize());
    assert_near(&report["comparisons"][0]["p"], 0.06138589870445953);
    assert_near(&report["comparisons"][0]["detectable"], 0.08962332899485703);
    assert_eq!(report["comparisons"][0]["claims_needed"], 601);
    let text = crate::support::report(&release, &runs, &penalize()).render(Format::Text, false);
    assert!(
        text.contains("no clear difference; it would take about 600 claims") && !text.contains("is better"),
        "{text}"
    );
    let class = &report["runs"][0]["confusion"]["label"]["per_class"][0];
    assert_near(&class["precision_low"], 0.8272681581315192);
    assert_near(&class["recall_high"], 0.9519274599974349);
    assert!(number(&class["f1_low"]) < number(&class["f1"]) && number(&class["f1"]) < number(&class["f1_high"]));
}

#[test]
fn each_metric_and_a_reference_are_corrected_for_their_own_tests() {
    let release = numbered_release();
    let runs = Vec::from_iter((0..4).map(|run| numbered_run(&release, &run.to_string(), run)));
    let pairs = |options| scored(&release, &runs, &options)["comparisons"].as_array().unwrap().clone();
    let (plain, more) =
        (pairs(penalize()), pairs(options(|own| own.compare = vec!["macro_f1".into(), "accuracy".into()])));
    assert!(more.len() == 12 && more[..6] == plain && more[6..].iter().all(|own| own["metric"] == "macro_f1"));
    let against = pairs(options(|own| own.reference = Some("2".into())));
    assert_eq!(
        Value::from_iter(against.iter().map(|own| json!([own["a"], own["b"]]))),
        json!([["0", "2"], ["1", "2"], ["3", "2"]])
    );
    let least = against.iter().min_by(|one, other| number(&one["p"]).total_cmp(&number(&other["p"]))).unwrap();
    assert_near(&least["p"], 3.0 * number(&least["p_uncorrected"]));
    for wrong in [options(|own| own.reference = Some("9".into())), options(|own| own.metrics = vec!["mse".into()])] {
        let error = claimbench_core::score(&release, &runs, &wrong).unwrap_err().to_string();
        assert!(error.contains("\"0\", \"1\"") || error.contains("\"accuracy\", \"macro_f1\""), "{error}");
    }
}

#[test]
fn the_bias_nearer_zero_is_better_and_opposite_ones_are_not_ranked() {
    let release = integrities(&[0.0; 40]);
    let better = |biases: [f64; 2]| {
        let runs = [("a", biases[0]), ("b", biases[1])].map(|(name, bias)| answers(&release, name, [bias; 40]));
        let report = report(&release, &runs, &options(|own| own.compare = vec!["bias".into()]));
        report.comparisons()[1].better().map(str::to_owned)
    };
    assert_eq!([[-0.1, -0.5], [0.5, 0.1], [-0.3, 0.31]].map(better), [Some("a".into()), Some("b".into()), None]);
}

#[test]
fn a_table_of_runs_names_groups_and_dates_them() {
    let release = table("label,date", ["Real,2024-01-01", "Fake,2024-12-01"]);
    let read_table = |text: &str| run_table::read(&Input::from_bytes("runs.csv", text));
    let csv = "Run;Display name;Group;Cutoff;Note\nout/a.csv;Owl;Alone;30.06.2024;x\nb;Owl;With search;;\nc;Owl;Alone;2024-06-30;\nd;;;;\n";
    let (rows, notes) = read_table(csv).unwrap();
    assert_eq!(notes, ["runs.csv: these columns were not read: \"Note\"."]);
    let mut runs = ["a", "b", "c"].map(|name| letters(&release, name, "RF"));
    let used = Vec::from_iter(
        runs.chunks_mut(1).zip(["a", "b", "c"]).flat_map(|(run, name)| run_table::apply(&rows, name, run).unwrap()),
    );
    assert!(run_table::unused(&rows, &used, &[]).unwrap().contains("no run: \"d\"."));
    assert_eq!(systems(&release, &runs), json!([["Owl (Alone)", ["a", "c"]], ["Owl (With search)", ["b"]]]));
    assert_eq!(scored(&release, &runs, &penalize())["systems"][0]["cutoff"]["date"], "2024-06-30");

    let mut models = read(&release, &[("a.csv", "id,model,prediction\n1,x,Real\n1,y,Fake\n")]);
    run_table::apply(&read_table("run,name\nowl,Owl\n").unwrap().0, "owl", &mut models).unwrap();
    assert_eq!(systems(&release, &models), json!([["Owl/x", ["owl/x"]], ["Owl/y", ["owl/y"]]]));
    for (csv, cause) in
        [("run,cutoff\na,01/02/2024\n", "line 2"), ("run,name\na,X\na,Y\n", "line 3"), ("run,name\n", "lists no run")]
    {
        let error = read_table(csv).unwrap_err().to_string();
        assert!(error.contains("runs.csv") && error.contains(cause), "{error}");
    }
}

/// Two systems on claims that each finds easy or hard in its own way.
#[derive(Clone, Copy, Debug)]
struct Design {
    claims: usize,
    repeats: [usize; 2],
    /// The standard deviation of a whole repeat's accuracy, beyond chance.
    seed_sd: [f64; 2],
}

impl Design {
    /// Their true accuracies lie `lead` apart, around 0.6. Gives the comparison and the first system's accuracy.
    fn trial(self, release: &Release, lead: f64, seed: u64) -> [Value; 2] {
        let mut random = Random::new(17, seed);
        let shared = Vec::from_iter((0..self.claims).map(|_| 0.3 * (random.fraction() - 0.5)));
        let mut runs = Vec::new();
        for (system, name) in ["a", "b"].into_iter().enumerate() {
            let ease = Vec::from_iter(shared.iter().map(|shared| shared + 0.2 * (random.fraction() - 0.5)));
            for repeat in 0..self.repeats[system] {
                let luck = self.seed_sd[system] * ((0..12).map(|_| random.fraction()).sum::<f64>() - 6.0);
                let skill = 0.6 + luck + [lead / 2.0, -lead / 2.0][system];
                let given = ease
                    .iter()
                    .enumerate()
                    .map(|(at, ease)| ["Real", "Fake"][(at + usize::from(random.fraction() >= skill + ease)) % 2]);
                runs.push(answers(release, &format!("{name}_seed{repeat}"), given));
            }
        }
        let report = claimbench_core::scoring::score_systems(release, &runs, &options(|own| own.seed = seed)).unwrap();
        let mut report: Value = serde_json::from_str(&report.to_json()).unwrap();
        [report["system_comparisons"][0].take(), report["systems"][0]["metrics"]["accuracy"].take()]
    }

    /// The false alarms, the intervals that hold the truth, and how often a lead of the mean `detectable` is found.
    fn rates(self, trials: u64) -> [f64; 3] {
        let release = lettered(&"RF".repeat(self.claims / 2));
        let mean = |outcomes: &[[Value; 2]], of: &dyn Fn(&[Value; 2]) -> f64| {
            outcomes.iter().map(of).sum::<f64>() / trials as f64
        };
        let is_clear = |[pair, _]: &[Value; 2]| f64::from(number(&pair["p"]) < 0.05);
        let equal = Vec::from_iter((0..trials).map(|seed| self.trial(&release, 0.0, seed)));
        let covered = mean(&equal, &|[_, own]| f64::from((number(&own["low"])..=number(&own["high"])).contains(&0.6)));
        let lead = mean(&equal, &|[pair, _]| number(&pair["detectable"]));
        let apart = Vec::from_iter((trials..2 * trials).map(|seed| self.trial(&release, lead, seed)));
        [mean(&equal, &is_clear), covered, mean(&apart, &is_clear)]
    }
}

#[test]
fn equal_systems_with_noisy_seeds_are_seldom_called_different_and_a_detectable_lead_is_mostly_found() {
    for (repeats, seed_sd) in [([1, 1], [0.0; 2]), ([3, 3], [0.04; 2])] {
        let [alarms, covered, found] = Design { claims: 300, repeats, seed_sd }.rates(400);
        assert!(
            alarms <= 0.05 && covered >= 0.93 && (0.75..=0.85).contains(&found),
            "{repeats:?}: {alarms} {covered} {found}"
        );
    }
}

#[test]
#[ignore = "measures the figures in docs/statistics.md, and needs an optimised build"]
fn measure_repeats_and_power() {
    let designs = [
        (200, [1, 1], [0.0, 0.0]),
        (1000, [1, 1], [0.0, 0.0]),
        (1000, [3, 3], [0.0, 0.0]),
        (1000, [3, 3], [0.03, 0.03]),
        (1000, [3, 3], [0.03, 0.0]),
        (1000, [5, 5], [0.03, 0.03]),
        (1000, [3, 1], [0.03, 0.0]),
        (1000, [2, 2], [0.015, 0.015]),
    ];
    for (claims, repeats, seed_sd) in designs {
        let design = Design { claims, repeats, seed_sd };
        println!("{design:?}: false alarms, coverage and power {:.4?}", design.rates(2000));
    }
}
