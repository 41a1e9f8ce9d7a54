//! Users' text as LaTeX, for pdfLaTeX without further packages.

use crate::render::fit::{elided, em_width, one_line};

const SYMBOLS: [(char, &str); 21] = [
    ('≥', "\\geq"),
    ('≤', "\\leq"),
    ('≠', "\\neq"),
    ('≈', "\\approx"),
    ('±', "\\pm"),
    ('×', "\\times"),
    ('−', "-"),
    ('·', "\\cdot"),
    ('→', "\\rightarrow"),
    ('†', "\\dagger"),
    ('‡', "\\ddagger"),
    ('⋆', "\\star"),
    ('α', "\\alpha"),
    ('β', "\\beta"),
    ('γ', "\\gamma"),
    ('δ', "\\delta"),
    ('Δ', "\\Delta"),
    ('λ', "\\lambda"),
    ('μ', "\\mu"),
    ('σ', "\\sigma"),
    ('τ', "\\tau"),
];
/// The letters after ÿ that the default font encoding lacks.
const LACKING: &str = "ÐÞðþ÷ĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";
/// In ems. A wider word may be broken anywhere.
const WIDEST_WORD: f64 = 13.0;
const WIDEST_WORD_IN_A_CELL: f64 = 8.0;

pub fn has_glyph(c: char) -> bool {
    matches!(c, ' '..='~' | 'À'..='ſ' | '–' | '—' | '‘' | '’' | '“' | '”' | '…') && !LACKING.contains(c)
        || SYMBOLS.iter().any(|&(own, _)| own == c)
}

/// A letter that has no glyph becomes its code point.
fn printable(text: &str) -> String {
    let of_char = |c: char| if has_glyph(c) { c.to_string() } else { format!("[U+{:04X}]", u32::from(c)) };
    one_line(text).chars().map(of_char).collect()
}

pub fn width(text: &str) -> f64 {
    em_width(&printable(text))
}

pub fn escape(text: &str) -> String {
    escape_with_breaks(text, f64::INFINITY)
}

/// For a paragraph, in which a long name must not run into the margin.
pub fn breakable(text: &str) -> String {
    escape_with_breaks(text, WIDEST_WORD)
}

pub fn breakable_in_a_cell(text: &str) -> String {
    escape_with_breaks(text, WIDEST_WORD_IN_A_CELL)
}

fn escape_with_breaks(text: &str, widest_word: f64) -> String {
    let (mut escaped, mut unbroken) = (String::new(), 0.0);
    for c in printable(text).chars() {
        let is_after_separator = unbroken > widest_word / 2.0 && escaped.ends_with(['_', '/', '=']);
        if c != ' ' && (unbroken >= widest_word || is_after_separator) {
            escaped.push_str("\\allowbreak{}");
            unbroken = 0.0;
        }
        unbroken = if c == ' ' || c == '-' { 0.0 } else { unbroken + em_width(&c.to_string()) };
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            '\\' => escaped.push_str("\\textbackslash{}"),
            '~' => escaped.push_str("\\textasciitilde{}"),
            '^' => escaped.push_str("\\textasciicircum{}"),
            '<' => escaped.push_str("\\textless{}"),
            '>' => escaped.push_str("\\textgreater{}"),
            '|' => escaped.push_str("\\textbar{}"),
            '"' => escaped.push_str("''"),
            '…' => escaped.push_str("\\dots{}"),
            // At the start of a row these would be read as arguments of the line break or rule before it.
            '[' | '*' | '(' if escaped.is_empty() => escaped.extend(['{', c, '}']),
            // These would join the sign before them, as `--` gives a dash.
            '-' | '`' if escaped.ends_with(['-', '`', '!', '?']) => escaped.extend(['{', '}', c]),
            _ if let Some((_, symbol)) = SYMBOLS.iter().find(|&&(own, _)| own == c) => {
                escaped.push_str(&format!("${symbol}$"));
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// TeX reads `^^M` as a line end even in a comment.
pub fn comment(remark: &str) -> String {
    format!("% {}\n", elided(remark, 10_000).replace('^', "^ "))
}
