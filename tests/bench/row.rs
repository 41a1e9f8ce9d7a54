//! A measured figure beside its target.

pub struct Row {
    pub work: String,
    pub figure: String,
    pub target: String,
    /// Nothing for a figure that has no target.
    pub is_met: Option<bool>,
}

impl Row {
    pub fn new(work: impl Into<String>, figure: impl Into<String>, target: impl Into<String>, is_met: bool) -> Self {
        Self { work: work.into(), figure: figure.into(), target: target.into(), is_met: Some(is_met) }
    }

    pub fn without_target(work: impl Into<String>, figure: impl Into<String>) -> Self {
        Self { work: work.into(), figure: figure.into(), target: String::new(), is_met: None }
    }

    /// From the seconds that some work takes at one size and at ten times that size.
    pub fn tenfold(work: impl Into<String>, small: f64, large: f64) -> Self {
        let figure = format!("{:.1} times ({small:.3} s, then {large:.3} s)", large / small);
        Self::new(work, figure, "at most 12 times", large <= 12.0 * small)
    }
}

/// As Markdown, each row under the name that runs it.
pub fn table(rows: &[(&str, Row)]) -> String {
    let lines = rows.iter().map(|(name, Row { work, figure, target, is_met })| {
        let result = is_met.map_or("", |is_met| if is_met { "met" } else { "MISSED" });
        format!("\n| `{name}` | {work} | {figure} | {target} | {result} |")
    });
    format!("| Name | Work | Figure | Target | Result |\n|---|---|---|---|---|{}", String::from_iter(lines))
}
