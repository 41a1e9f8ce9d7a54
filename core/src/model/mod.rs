//! Releases, runs and questions as data. What a protocol does with them is in `protocols`.

pub(crate) mod alias;
pub mod coverage;
mod detail;
pub(crate) mod fields;
mod gold;
pub(crate) mod gold_file;
mod grade;
mod identity;
pub mod ids;
mod integrity;
mod manifest;
mod question;
pub(crate) mod release;
mod run;
pub mod selection;
mod setting;
mod support;
pub mod system;

pub use coverage::Coverage;
pub use detail::{Appearance, Crop, Detail, Evidence, MediaFile, MediaOrigin, Rating, Shifted};
pub use fields::Fields;
pub use gold::{Gold, LIVEFACT_LABELS, LivefactGold, Medium, VeritasGold};
pub use grade::{BlindCheck, Grade, Level};
pub(crate) use identity::{Identity, text_hash};
pub use integrity::{Bins, Class, Property, Score};
pub use manifest::{
    Correction, Counts, FORMAT, LabelSource, Manifest, Origin, Protocol, Source, StageCount, check_name,
};
pub use question::{Question, Step};
pub use release::{Claim, Contents, ListedClaim, MOST_CLAIMS, Release};
pub use run::{Answer, AnswerSet, ColumnsUsed, Exposure, Outcome, Prediction, PropertyAnswer, Run};
pub use setting::{Mode, Setting, Variant, Window, last_day};
pub use support::{EvidenceScore, FoundAnswer, QuestionAnswers, Sentence, Support, sentence_text};
