//! How each metric is named, explained and printed.

/// The last part of a key, its name and its meaning.
const METRICS: [(&str, &str, &str); 14] = [
    ("mse", "MSE", "Mean squared distance from the gold score. Lower is better."),
    ("mae", "MAE", "Mean absolute distance from the gold score. Lower is better."),
    ("accuracy_3", "Accuracy, 3 classes", "Share in the right class, with edges at ±1/3 as in the paper."),
    (
        "accuracy_3_coarse",
        "Accuracy, 3 coarse",
        "Share in the right class, with edges at ±1/2 as in the official runner.",
    ),
    ("accuracy_7", "Accuracy, 7 classes", "Share in the right one of seven classes."),
    ("bias", "Bias", "Mean of answer minus gold. Negative leans to Compromised."),
    ("mse_balanced", "MSE, balanced", "Mean of the MSE on Intact gold and on Compromised gold."),
    ("macro_f1", "Macro-F1", "Mean of the F1 of every class. For Integrity, of the three classes."),
    ("macro_f1_7", "Macro-F1, 7 classes", "Mean of the F1 of the seven classes."),
    ("accuracy", "Accuracy", "Share of claims answered rightly."),
    ("overall", "Overall", "Mean of accuracy and macro-F1 over both modes and all three windows."),
    ("reasoning_gap", "Reasoning gap", "INF minus CLS accuracy before the event. Positive means abstaining when due."),
    ("overturn_rate", "Overturn rate", "Share of answers that change when the entities are shifted."),
    ("ssa_factor", "SSA factor", "Accuracy lost by shifting, times the overturn rate, times 100."),
];

fn split(key: &str) -> (&str, &str) {
    key.rsplit_once('.').unwrap_or(("", key))
}

/// `cls.before.accuracy` gives `CLS before: Accuracy`.
pub fn name(key: &str) -> String {
    let (scope, last) = split(key);
    let name = METRICS.iter().find(|(own, ..)| *own == last).map_or(last, |(_, name, _)| name);
    if scope.is_empty() { name.to_owned() } else { format!("{}: {name}", scope_name(scope)) }
}

pub fn scope_name(scope: &str) -> String {
    match scope.split_once('.') {
        Some((mode, window)) => format!("{} {window}", mode.to_uppercase()),
        None => {
            let mut name = scope.replace("_3", ", 3 classes").replace("_7", ", 7 classes").replace('_', " ");
            if let Some(initial) = name.get_mut(..1) {
                initial.make_ascii_uppercase();
            }
            name
        }
    }
}

pub fn meaning(key: &str) -> Option<&'static str> {
    METRICS.iter().find(|(own, ..)| *own == split(key).1).map(|(.., meaning)| *meaning)
}

pub fn is_share(key: &str) -> bool {
    !["mse", "mae", "bias", "mse_balanced", "ssa_factor"].contains(&split(key).1)
}

pub fn lower_is_better(key: &str) -> bool {
    ["mse", "mae", "mse_balanced"].contains(&split(key).1)
}

/// Without its unit. Shares are in percent.
pub fn digits(key: &str, value: f64) -> String {
    let text = if is_share(key) { format!("{:.2}", value * 100.0) } else { format!("{value:.4}") };
    let rounds_to_zero = text.bytes().all(|byte| matches!(byte, b'-' | b'0' | b'.'));
    if rounds_to_zero { text.trim_start_matches('-').to_owned() } else { text }
}
