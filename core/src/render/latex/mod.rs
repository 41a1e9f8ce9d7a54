//! Tables as LaTeX floats that fit a column or the page of a two-column A4 paper. They need only booktabs.

mod layout;
pub mod text;

use super::fit::{elided, slug, slugs};
use super::{Cell, Document, Table, Tone};
use layout::{Layout, Prepared};
use text::{breakable, breakable_in_a_cell, comment, escape};

/// The text width of the one-column `article` class, in points.
const ARTICLE_WIDTH: f64 = 345.0;
/// What is longer than a page would be cut off unseen.
const PAGE_LINES: usize = 42;
/// LaTeX can hold back only so many floats.
const FLOATS_BETWEEN_BREAKS: usize = 12;

/// What a float says and where it is to stand.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// Goes into the caption and the label, so that a table still says what it is about when it is pasted alone.
    pub subject: &'a str,
    pub name: &'a str,
    /// Otherwise a wide table may also stand in a one-column article, and then reaches into both margins.
    pub has_two_columns: bool,
}

pub fn tables(document: &Document) -> String {
    let (mut text, names) = (remarks(document), slugs(document.tables().map(|table| table.title.as_str())));
    let all = document
        .tables()
        .zip(&names)
        .flat_map(|(table, name)| floats(table, Setting { subject: &document.subject, name, has_two_columns: false }));
    for (position, float) in all.enumerate() {
        let is_break_due = position > 0 && position % FLOATS_BETWEEN_BREAKS == 0;
        text.extend([if is_break_due { "\n\\clearpage\n" } else { "" }, &float]);
    }
    text
}

/// What must be said beside the tables, as comments.
pub fn remarks(Document { title, facts, errors, warnings, signatures, .. }: &Document) -> String {
    let remarks = [title].into_iter().chain(facts).chain(errors).chain(warnings).chain(signatures);
    format!("% Needs \\usepackage{{booktabs}}.\n{}", String::from_iter(remarks.map(|remark| comment(remark))))
}

pub fn label(kind: &str, Setting { subject, name, .. }: Setting) -> String {
    format!("{kind}:{name}-{}", slug(subject))
}

/// One float, or several if the table would not fit a page.
pub fn floats(table: &Table, setting: Setting) -> Vec<String> {
    let Prepared { table, groups } = Prepared::new(table);
    let layouts = Layout::fit(&table);
    let mut floats: Vec<(usize, Vec<String>)> = Vec::new();
    for layout in &layouts {
        let (mut first, rows) = (0, layout.table.rows.len());
        while first < rows {
            let heights = (first..rows).scan(4, |lines, row| {
                *lines += layout.lines(row) + usize::from(starts_group(&groups, first, row));
                Some(*lines)
            });
            let fitting = heights.enumerate().take_while(|&(at, lines)| at == 0 || lines <= PAGE_LINES);
            let (last, height) = fitting.last().unwrap_or_default();
            let mut tabular = tabular(layout, &groups, first..first + last + 1);
            if layout.width() > ARTICLE_WIDTH && !setting.has_two_columns {
                tabular = format!("\\makebox[\\linewidth]{{%\n{}}}\n", tabular.trim_end());
            }
            match floats.last_mut().filter(|(used, _)| used + height <= PAGE_LINES) {
                Some((used, tabulars)) => {
                    *used += height;
                    tabulars.push(tabular);
                }
                None => floats.push((height, vec![tabular])),
            }
            first += last + 1;
        }
    }
    let float = |(position, (_, tabulars)): (usize, (usize, Vec<String>))| {
        let Layout { table, size, gap, is_wide, .. } = &layouts[0];
        let (title, subject) = (elided(&table.title, 120), elided(setting.subject, 300));
        let (caption, number) = match position {
            0 => (format!("{title} on {subject}. {}", table.notes("bold")), String::new()),
            _ => (format!("{title} on {subject} (continued)."), format!("-{}", position + 1)),
        };
        let (kind, places) = if *is_wide { ("table*", "tp") } else { ("table", "htbp") };
        format!(
            "\n\\begin{{{kind}}}[{places}]\n\\centering\n\\caption{{{}}}\n\\label{{{}{number}}}\n\\smallskip\n\
             \\fontsize{{{size}}}{{{:.1}}}\\selectfont\\setlength{{\\tabcolsep}}{{{:.1}pt}}\n{}\\end{{{kind}}}\n",
            breakable(&caption),
            label("tab", setting),
            size * 1.25,
            gap / 2.0,
            tabulars.join("\\par\\medskip\n")
        )
    };
    floats.into_iter().enumerate().map(float).collect()
}

fn starts_group(groups: &[String], first: usize, row: usize) -> bool {
    !groups.is_empty() && (row == first || groups[row] != groups[row - 1])
}

/// A column with intervals is set as two, so that values and intervals each line up.
fn tabular(layout: &Layout, groups: &[String], rows: std::ops::Range<usize>) -> String {
    let Layout { table, columns, .. } = layout;
    let start = |column: usize| columns[..column].iter().map(|own| 1 + usize::from(own.has_interval)).sum::<usize>();
    let alignment = String::from_iter(columns.iter().map(|column| match (column.wraps_at, column.is_numeric) {
        (Some(width), _) => format!("p{{{:.0}pt}}", width.floor()),
        _ if column.has_interval => "r@{}l".to_owned(),
        (_, true) => "r".to_owned(),
        (_, false) => "l".to_owned(),
    }));
    let line = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
    let mut text = format!("\\begin{{tabular}}{{@{{}}{alignment}@{{}}}}\n\\toprule\n");
    let (mut above, mut rules) = (Vec::new(), String::new());
    for (heading, span) in table.spans() {
        let (first, end) = (start(span.start), start(span.end));
        above.push(format!("\\multicolumn{{{}}}{{c}}{{{}}}", end - first, escape(heading)));
        let trim = if span.end == columns.len() { "l{2pt}" } else { "l{2pt}r{2pt}" };
        rules.extend((!heading.is_empty()).then(|| format!("\\cmidrule({trim}){{{}-{end}}}", first + 1)));
    }
    text.extend((!rules.is_empty()).then(|| line(above) + &rules + "\n"));
    text += &line(Vec::from_iter(columns.iter().enumerate().map(|(at, column)| {
        let lines = Vec::from_iter(column.heading.iter().map(|line| escape(line)));
        let side = if column.has_interval {
            'c'
        } else if column.is_numeric {
            'r'
        } else {
            'l'
        };
        let heading = match &lines[..] {
            [only] => only.clone(),
            _ => format!("\\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{}\\end{{tabular}}", lines.join("\\\\")),
        };
        let edge = if at + 1 == columns.len() { "@{}" } else { "" };
        if column.has_interval { format!("\\multicolumn{{2}}{{c{edge}}}{{{heading}}}") } else { heading }
    })));
    let is_baseline = |row: usize| table.rows[row].iter().any(|cell| cell.tone == Some(Tone::Baseline));
    for row in rows.clone() {
        let starts_group = starts_group(groups, rows.start, row);
        if row == rows.start || starts_group || is_baseline(row) != is_baseline(row - 1) {
            text += "\\midrule\n";
        }
        if starts_group && !groups[row].is_empty() {
            let (all, group) = (start(columns.len()), escape(&groups[row]));
            text += &format!("\\multicolumn{{{all}}}{{@{{}}l}}{{\\textit{{{group}}}}} \\\\\n");
        }
        text += &line(table.rows[row].iter().zip(columns).map(|(own, column)| cell(own, column)).collect());
    }
    text + "\\bottomrule\n\\end{tabular}\n"
}

fn cell(cell: &Cell, column: &layout::Column) -> String {
    let with_minus = |text: &str| escape(&text.replace('-', "−"));
    let mut text = match column.wraps_at {
        // `\raggedright` would take the row's line break for its own.
        Some(_) => format!("\\setlength{{\\rightskip}}{{0pt plus 1fil}}{}", breakable_in_a_cell(&cell.text)),
        None if cell.is_number => with_minus(&cell.text),
        None => escape(&cell.text),
    };
    if cell.is_best {
        text = format!("\\textbf{{{text}}}");
    }
    text.extend(cell.mark.map(|mark| format!("\\rlap{{\\textsuperscript{{{}}}}}", escape(&mark.to_string()))));
    match &cell.interval {
        Some(interval) => format!("{text} & \\enspace{{}}{}", with_minus(interval).replace("{[}", "[")),
        None if column.has_interval => text + " &",
        None => text,
    }
}
