//! A list or an object that stands in one cell of a table.

use serde_json::Value;

use super::json::Raw;

/// A list inside a cell, as JSON or as Python prints it.
pub fn nested(text: &str) -> Option<Value> {
    let text = Some(text.trim()).filter(|text| text.starts_with(['[', '{']))?;
    Raw(text.as_bytes()).parse().or_else(|_| Raw(python_as_json(text).as_bytes()).parse()).ok()
}

/// Of the escapes, only those of quotes and the backslash keep their meaning.
fn python_as_json(text: &str) -> String {
    let (mut json, mut rest) = (String::new(), text);
    loop {
        let (plain, quoted) = rest.split_at(rest.find(['\'', '"']).unwrap_or(rest.len()));
        json += &plain
            .replace("None", "null")
            .replace("True", "true")
            .replace("False", "false")
            .replace('(', "[")
            .replace(')', "]");
        let mut characters = quoted.chars();
        let Some(quote) = characters.next() else { return json };
        let mut string = String::new();
        while let Some(c) = characters.next().filter(|&c| c != quote) {
            string.extend(if c == '\\' {
                characters.next().map(|it| if it.is_alphanumeric() { ' ' } else { it })
            } else {
                Some(c)
            });
        }
        json += &Value::from(string).to_string();
        rest = characters.as_str();
    }
}
