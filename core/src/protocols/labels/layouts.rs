//! Benchmarks whose gold is a table, as `data/benchmarks.json` describes them.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    pub name: String,
    /// The columns that it is known by.
    has: Vec<String>,
    /// The names of the columns, if its files have no header. It is then known by their number and its labels.
    pub header: Vec<String>,
    /// In their order. Without them, the classes are the labels that occur.
    pub labels: Vec<String>,
    /// Columns whose names do not say what they are.
    pub id: Option<String>,
    pub claim: Option<String>,
    /// Rows are one cluster if the last number in this column is the same.
    pub cluster_number: Option<String>,
    /// FEVER's groups of evidence.
    pub sentences: Option<String>,
    /// Columns of several values, with commas between them.
    pub lists: Vec<String>,
    /// Columns that tell the label, and so are no fields.
    pub hidden: Vec<String>,
}

static ALL: LazyLock<Vec<Layout>> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../../data/benchmarks.json")).unwrap_or_default());

/// That of a table with these columns.
pub fn with_columns(names: &[&str]) -> Option<&'static Layout> {
    ALL.iter().find(|layout| !layout.has.is_empty() && layout.has.iter().all(|name| names.contains(&name.as_str())))
}

/// That of a table without a header, of which this is a row.
pub fn with_row<S: AsRef<str>>(cells: &[S]) -> Option<&'static Layout> {
    ALL.iter().find(|layout| {
        let label = layout.header.iter().position(|name| name == "label").and_then(|at| cells.get(at));
        cells.len() == layout.header.len() && label.is_some_and(|it| layout.labels.iter().any(|own| own == it.as_ref()))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_layouts_can_be_read() {
        serde_json::from_str::<Vec<super::Layout>>(include_str!("../../../data/benchmarks.json")).unwrap();
    }
}
