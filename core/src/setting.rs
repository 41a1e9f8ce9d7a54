//! Internal. The circumstances under which a LiveFact claim is asked: window, mode and variant.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Window {
    Before,
    During,
    After,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Cls,
    Inf,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variant {
    Original,
    Shifted,
}

impl Window {
    pub const ALL: [Self; 3] = [Self::Before, Self::During, Self::After];

    pub fn key(self) -> &'static str {
        ["before", "during", "after"][self as usize]
    }

    pub fn offset(self) -> &'static str {
        ["-3", "0", "+3"][self as usize]
    }

    /// A whole cell or flag. Spreadsheets drop the plus sign, and pandas adds `.0`.
    pub fn parse(text: &str) -> Option<Self> {
        let plain = text.to_lowercase().replace(['−', '–'], "-").replace([' ', '_', '\'', '\u{a0}'], "");
        let plain = plain.trim_end_matches(".0").trim_end_matches(",0");
        match plain {
            "before" | "-3" | "t-3" | "m3" | "minus3" => Some(Self::Before),
            "during" | "0" | "+0" | "-0" | "t" | "t0" | "t+0" => Some(Self::During),
            "after" | "+3" | "3" | "t+3" | "p3" | "plus3" => Some(Self::After),
            _ => None,
        }
    }
}

impl Mode {
    pub const ALL: [Self; 2] = [Self::Cls, Self::Inf];

    pub fn key(self) -> &'static str {
        ["cls", "inf"][self as usize]
    }

    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().to_lowercase().as_str() {
            "cls" | "classification" => Some(Self::Cls),
            "inf" | "inference" => Some(Self::Inf),
            _ => None,
        }
    }
}

impl Variant {
    pub fn key(self) -> &'static str {
        ["original", "shifted"][self as usize]
    }

    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().to_lowercase().as_str() {
            "original" => Some(Self::Original),
            "shifted" => Some(Self::Shifted),
            _ => None,
        }
    }
}

/// With a claim, this is an answer's key. The other protocols leave every part out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting {
    pub variant: Option<Variant>,
    pub window: Option<Window>,
    pub mode: Option<Mode>,
}

impl Setting {
    /// Fills what is not said here from a less specific source.
    pub fn or(self, other: Self) -> Self {
        Self {
            window: self.window.or(other.window),
            mode: self.mode.or(other.mode),
            variant: self.variant.or(other.variant),
        }
    }

    /// What a single word says, if anything.
    pub fn from_word(word: &str) -> Option<Self> {
        let said = Self { window: Window::parse(word), mode: Mode::parse(word), variant: Variant::parse(word) };
        (said != Self::default()).then_some(said)
    }

    /// What the name of a file or column says, as in `livefact_-3_cls`.
    ///
    /// In a longer name a bare `3` is more likely a version, as in `llama_3`. So is a bare `0`, unless the name is
    /// plainly about LiveFact or `zero_is_window` says so.
    pub fn from_name(name: &str, zero_is_window: bool) -> Self {
        let name = name.to_lowercase().replace("minus_3", "m3").replace("plus_3", "p3");
        let words: Vec<&str> = name
            .split(['_', ' ', '(', ')', '='])
            .flat_map(|word| word.split(move |c| matches!(c, '-' | '.') && !word.contains(|c: char| c.is_numeric())))
            .filter(|word| !word.is_empty())
            .collect();
        let is_marked = words.iter().any(|&word| ["livefact", "window"].contains(&word) || Mode::parse(word).is_some());
        let speaks = |position: usize| match words[position] {
            "0" => (zero_is_window || is_marked) && words.get(position + 1) != Some(&"shot"),
            "3" | "t" | "t0" => {
                words.len() == 1 || position > 0 && ["livefact", "window"].contains(&words[position - 1])
            }
            _ => true,
        };
        let said = (0..words.len()).filter(|&position| speaks(position)).filter_map(|at| Self::from_word(words[at]));
        let said: Vec<Self> = said.collect();
        // A name such as `cls_and_inf` says nothing about the mode.
        Self {
            window: unanimous(said.iter().filter_map(|part| part.window)),
            mode: unanimous(said.iter().filter_map(|part| part.mode)),
            variant: unanimous(said.iter().filter_map(|part| part.variant)),
        }
    }

    pub fn describe(self) -> String {
        let parts = [self.window.map(Window::key), self.mode.map(Mode::key), self.variant.map(Variant::key)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

fn unanimous<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    values.next().filter(|first| values.all(|value| value == *first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_say_their_setting_and_model_names_say_nothing() {
        for (name, expected) in [
            ("livefact_-3_cls", "before cls"),
            ("livefact_0_inf", "during inf"),
            ("Livefact_+3_CLS_shifted", "after cls shifted"),
            ("samples_minus_3_inf_2025-12-01", "before inf"),
            ("answers-before", "before"),
            ("cls_and_inf_after", "after"),
            ("llama-3_run_0", ""),
            ("llama_3_cls", "cls"),
            ("livefact_0_shot", ""),
            ("gemini-2.0", ""),
        ] {
            assert_eq!(Setting::from_name(name, false).describe(), expected, "{name}");
        }
    }
}
