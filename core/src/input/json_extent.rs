//! Finds where a JSON value ends, in bytes that arrive in pieces, without parsing it.

/// A stray quote, a raw line break or a missing brace spoils only its own record. Inside brackets, a line end closes a
/// string too, and a quote opens a string only where JSON allows one.
#[derive(Default)]
pub struct Extent {
    pub deepest: usize,
    depth: usize,
    arrays: usize,
    in_string: bool,
    escaped: bool,
    /// The last byte outside strings that is not white space, or the quote or line end that closed a string.
    last: u8,
    is_line_start: bool,
    /// Then quotes and brackets are taken as they come.
    strings_span_lines: bool,
}

impl Extent {
    pub fn with_strings_over_lines() -> Self {
        Self { strings_span_lines: true, ..Self::default() }
    }

    /// How many of these bytes are still the value's, if it ends among them.
    pub fn end_in(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut position = 0;
        loop {
            if self.in_string && !self.escaped {
                position += memchr::memchr3(b'"', b'\\', b'\n', &bytes[position..])?;
            } else if !self.in_string {
                position += bytes[position..].iter().position(|&byte| byte != b' ')?;
            }
            if let Some(length) = self.follow(*bytes.get(position)?) {
                return Some(position + length);
            }
            position += 1;
        }
    }

    /// If the value ends here, 1 if this byte is its last and 0 if it comes after.
    #[inline]
    fn follow(&mut self, byte: u8) -> Option<usize> {
        let is_strict = self.strings_span_lines;
        if self.in_string {
            if !std::mem::take(&mut self.escaped) {
                self.escaped = byte == b'\\';
                self.in_string = byte != b'"' && (byte != b'\n' || is_strict || self.depth == 0);
                self.last = byte;
            }
            return (is_strict && !self.in_string && self.depth == 0).then_some(1);
        }
        match byte {
            b'}' | b']' | b',' | b':' | b'\n' if self.depth == 0 => return Some(0),
            b' ' | b'\t' | b'\r' => return None,
            b'\n' => {
                self.is_line_start = true;
                return None;
            }
            b'/' if self.depth == 0 && self.last == b'"' => return Some(0),
            // What follows shows that the quote did not end the string.
            _ if self.depth == 0 && self.last == b'"' => (self.in_string, self.escaped) = (byte != b'"', byte == b'\\'),
            // 0xa0 ends a no-break space, and a slash ends a comment.
            b'"' => {
                self.in_string =
                    is_strict || self.is_line_start || matches!(self.last, 0 | b'{' | b'[' | b',' | b':' | b'/' | 0xa0)
            }
            // Where a key is due, the next record begins.
            b'{' if !is_strict && self.depth > 0 && self.arrays == 0 && matches!(self.last, b',' | b'\n') => {
                return Some(0);
            }
            b'{' | b'[' => {
                self.depth += 1;
                self.arrays += usize::from(byte == b'[');
                self.deepest = self.deepest.max(self.depth);
            }
            b'}' | b']' if self.depth == 1 => return Some(1),
            b'}' | b']' => {
                self.depth -= 1;
                self.arrays = self.arrays.saturating_sub(usize::from(byte == b']'));
            }
            _ => {}
        }
        (self.last, self.is_line_start) = (byte, false);
        None
    }
}

/// The keys and values that follow each other in `bytes`, each with whether it is a key. The last may be cut off.
pub fn split(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], bool)> {
    std::iter::from_fn(move || {
        let start = bytes.iter().position(|byte| !byte.is_ascii_whitespace() && !b",:]}".contains(byte))?;
        let rest = &bytes[start..];
        let value;
        (value, bytes) = rest.split_at(Extent::default().end_in(rest).unwrap_or(rest.len()));
        Some((value, bytes.trim_ascii_start().starts_with(b":")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_stays_in_its_own_record() {
        for record in [
            r#"{"a":"a 5" pipe","b":"}"}"#,
            r#"{"a":"he said "no", and left"}"#,
            "{\"a\":\"one\ntwo\",\"b\":[\"]\"]}",
            "{\"a\":\"one\n\",\"b\":1}",
            "{\"a\": \"one,\n\"b\": 1\n}",
            r#"{"a":{"b":1},"#,
            "{\"a\":\"cut\n",
            "\"one\n\"two\" 4,000\"",
        ] {
            let text = format!("{record}{}{{\"c\":2}}]", if record.ends_with([',', '\n']) { "" } else { "," });
            for size in [1, 3, 100] {
                let mut extent = Extent::default();
                let mut pieces = text.as_bytes().chunks(size).enumerate();
                let end = pieces.find_map(|(number, piece)| Some(number * size + extent.end_in(piece)?));
                assert_eq!(end, Some(record.len()), "{record}");
            }
        }
    }

    #[test]
    fn a_value_ends_where_serde_json_stops_reading() {
        for value in [r#"{"a": ["]", "\"}", "\\", "\u005d"], "b": {}}"#, r#""a \" ]""#, "[[1, 2],\n [3]]", "17"] {
            let text = format!("{value}\n[]");
            let mut values = serde_json::Deserializer::from_str(&text).into_iter::<serde_json::Value>();
            values.next().unwrap().unwrap();
            assert_eq!(Extent::default().end_in(text.as_bytes()), Some(values.byte_offset()), "{value}");
        }
    }
}
