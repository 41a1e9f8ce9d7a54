//! Internal. Small pieces of messages.

/// `1 claim`, `1,200 claims`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn grouped(number: usize) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (position, digit) in digits.chars().enumerate() {
        if position > 0 && (digits.len() - position).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// The start of a user's text on one line, without control characters that a terminal would obey.
pub fn excerpt(text: &str, most_chars: usize) -> String {
    let text = text.trim();
    if text.len() <= most_chars && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut start: String = chars.by_ref().take(most_chars).collect();
    if chars.next().is_some() {
        start.push('…');
    }
    start
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", excerpt(text, 60))
}

/// `"a", "b" and 7 more`.
pub fn some_of<S: AsRef<str>>(items: impl IntoIterator<Item = S>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(most).map(|item| quoted(item.as_ref())).collect();
    match (shown.is_empty(), items.count()) {
        (true, _) => "none".to_owned(),
        (false, 0) => shown.join(", "),
        (false, more) => format!("{} and {} more", shown.join(", "), grouped(more)),
    }
}

/// `1-3, 5` for ranks in ascending order.
pub fn ranges(ranks: impl Iterator<Item = usize>) -> String {
    let written = |run: &[usize]| match (run[0], run[run.len() - 1]) {
        (first, last) if first == last => format!("{first}"),
        (first, last) => format!("{first}-{last}"),
    };
    Vec::from_iter(Vec::from_iter(ranks).chunk_by(|rank, next| *next <= rank + 1).map(written)).join(", ")
}

/// Counts cases of one kind and keeps the first few to show.
#[derive(Debug, Default, Clone)]
pub struct Examples {
    pub count: usize,
    shown: Vec<String>,
}

impl Examples {
    pub fn add(&mut self, describe: impl FnOnce() -> String) {
        self.count += 1;
        if self.shown.len() < 5 {
            self.shown.push(describe());
        }
    }

    /// `3 rows <what>: a; b; c.`, or nothing if there was no case.
    pub fn sentence(&self, noun: &str, what: &str) -> Option<String> {
        let end = if self.count > self.shown.len() { "; …" } else { "." };
        (self.count > 0).then(|| format!("{} {what}: {}{end}", count(self.count, noun), self.shown.join("; ")))
    }
}
