//! The scale that every publisher's ratings are mapped to.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    True,
    MostlyTrue,
    Mixed,
    Unproven,
    MostlyFalse,
    False,
    /// The words are known but settle nothing: "explainer", "not false", "true or false".
    Withheld,
}

impl Verdict {
    pub fn integrity(self) -> Option<f64> {
        match self {
            Self::True => Some(1.0),
            Self::MostlyTrue => Some(2.0 / 3.0),
            Self::Mixed | Self::Unproven => Some(0.0),
            Self::MostlyFalse => Some(-2.0 / 3.0),
            Self::False => Some(-1.0),
            Self::Withheld => None,
        }
    }

    pub fn is_positive(self) -> bool {
        matches!(self, Self::True | Self::MostlyTrue)
    }

    pub fn is_negative(self) -> bool {
        matches!(self, Self::False | Self::MostlyFalse)
    }

    /// The verdict after "mostly", or before "but".
    pub fn softened(self) -> Verdict {
        match self {
            Self::True => Self::MostlyTrue,
            Self::False => Self::MostlyFalse,
            other => other,
        }
    }

    /// Two verdicts given side by side, as in "false / missing context".
    pub fn and(self, other: Verdict) -> Verdict {
        match (self, other) {
            _ if self == other => self,
            _ if self.is_positive() && other.is_positive() => Self::MostlyTrue,
            _ if self.is_negative() && other.is_negative() => Self::False,
            // Beside another verdict, the lack of evidence is its reason.
            (Self::Unproven, verdict) | (verdict, Self::Unproven) if !verdict.is_positive() => verdict,
            _ => Self::Withheld,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{self, *};

    const ALL: [Verdict; 7] = [True, MostlyTrue, Mixed, Unproven, MostlyFalse, False, Withheld];

    #[test]
    fn a_pair_ignores_order_and_is_positive_only_if_both_are() {
        for first in ALL {
            for second in ALL {
                assert_eq!(first.and(second), second.and(first));
                assert_eq!(first.and(second).is_positive(), first.is_positive() && second.is_positive());
            }
        }
    }
}
