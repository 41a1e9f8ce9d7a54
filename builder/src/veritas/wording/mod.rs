//! The wording of a claim: cleans it, tells its language, and finds flaws that make it unfit for a text-only benchmark.
//!
//! Nothing here sees a rating, so no rule can be tuned to a label.

mod clean;
mod cue;
mod cue_file;
mod language;
mod screen;
mod shape;
mod times;
mod tokens;

pub use clean::{clean_claim, unquoted};
pub use language::detect_language;
pub use screen::Screen;
pub use times::{Time, later_time, named_times};

/// The cues that every [`Screen`] starts from. The file's header describes the format.
pub const BUILT_IN_CUES: &str = include_str!("../../../data/cues.toml");

/// Why a text cannot serve as a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// It is the fact-checker's headline, or carries the verdict.
    GivesAwayVerdict,
    /// It is not a claim: markup, links, spam or a whole article.
    Junk,
    /// It is too short, cut off, a bare topic, or refers to something that it does not name.
    Fragment,
    /// It cannot be checked without a photo, video, recording or screenshot.
    NeedsMedia,
}
