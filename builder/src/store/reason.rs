//! Why a record was dropped.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// The names are part of `build --json` and of every manifest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Reason {
    /// It is broken JSON, or a row whose cells are not under their columns
    UnreadableRecord,
    /// It is a record of another kind, or a page without the markup
    NotAClaimReview,
    /// Its source now has another version of the review
    Superseded,
    /// The claim is empty
    NoClaim,
    /// The rating has no words
    NoRating,
    /// It has no date
    Undated,
    /// It has neither a URL nor a site
    NoPublisher,
    /// No publisher list covers its site
    UnlistedPublisher,
    /// A date is before 1995 or in the future
    AbsurdDate,
    /// A date cannot be read
    UnreadableDate,
    /// Day and month could be either way round
    AmbiguousDate,
    /// The text carries the verdict
    GivesAwayVerdict,
    /// The text is markup, links, spam or a whole article
    Junk,
    /// The text is too short, cut off, or refers to something that it does not name
    Fragment,
    /// The claim cannot be checked without a photo or video
    NeedsMedia,
    /// Reviews of the same claim put it in different classes
    ConflictingRatings,
    /// The lexicon does not know the rating
    UnknownRating,
    /// It has no URL, so its article cannot be read
    NoUrl,
    /// robots.txt, a login, a CAPTCHA or the rule on private addresses keeps us from its page
    ForbiddenPage,
    /// Its page is gone, too large, or failed in too many builds
    PageGone,
    /// Its page has too little or too much main text
    NoArticle,
    /// No post in which the claim was made could be retrieved
    NoAppearance,
    /// The claim has too many words
    TooLong,
    /// The claim speaks of a day after its own date
    LaterDay,
    /// A model refused the request, or never gave a valid reply
    NoUsableReply,
    /// Too few raters gave a valid reply
    TooFewRaters,
    /// The raters' scores lie too far apart
    RatersDisagree,
    /// Another claim says nearly the same
    NearDuplicate,
    /// The model found no true claim to make of it
    Unrectifiable,
    /// The rectified claim failed a check, or was not rated Intact
    FaultyRectification,
    /// The claim that it was rectified from, or into, is released
    TwinReleased,
    /// The item has no title
    NoHeadline,
    /// The same headline came shortly before, and counts once
    RepeatedHeadline,
    /// Too few independent outlets reported its story
    TooFewOutlets,
    /// Its story repeats an earlier event
    RepeatedEvent,
    /// No headline lies in any of the event's windows
    NoEvidence,
    /// The event's context gives away a label, or something from a later window
    LeakyContext,
    /// Too many of the claims drafted for the event need no news to judge, or give each other away
    Guessable,
    /// Judged on all its evidence, the claim does not have the label that it was written for
    DisputedLabel,
    /// The event's names could not be replaced cleanly
    Unshiftable,
    /// Its reviewers reached no majority
    Unresolved,
    /// The maintainer dropped it with `correct`
    Corrected,
    /// It was withdrawn, or repeats a claim that was
    Withdrawn,
    /// It is not in the period that was asked for
    OtherPeriod,
    /// The quarter or event is balanced without it
    Surplus,
    /// The quarter or month is full
    OverQuota,
}

impl Reason {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub fn because(self, detail: impl Into<String>) -> Rejection {
        Rejection { reason: self, detail: detail.into() }
    }

    /// For the reasons that a maintainer can remove, the heading of the list of commonest cases.
    pub fn advice(self) -> Option<&'static str> {
        match self {
            Self::UnlistedPublisher => Some("Commonest rejected sites (trust one with extra_publishers or an alias)"),
            Self::UnknownRating => Some("Commonest unknown ratings (add one in the file that `ratings` names)"),
            _ => None,
        }
    }

    /// The settings or flags that bear on it.
    pub fn settings(self, is_month: bool) -> Option<&'static str> {
        Some(match (self, is_month) {
            (Self::UnlistedPublisher, _) => "publishers, extra_publishers and aliases under [veritas]",
            (Self::AmbiguousDate, false) => "date_order under [veritas]",
            (Self::AmbiguousDate, true) => "date_order under [livefact]",
            (Self::GivesAwayVerdict | Self::Junk | Self::Fragment, false) => "cues under [veritas]",
            (Self::NeedsMedia, _) => {
                "cues under [veritas]; with models, article_media and most_media under [veritas.rules]"
            }
            (Self::UnknownRating | Self::ConflictingRatings, _) => "ratings under [veritas]",
            (Self::ForbiddenPage, _) => "allowed_hosts and saved_pages under [fetch]",
            (Self::PageGone, _) => "saved_pages, saved_only and page_megabytes under [fetch]",
            (Self::NoArticle, _) => "least_article_chars and most_article_chars under [veritas.rules]",
            (Self::NoAppearance, _) => "text_needs_appearance under [veritas.rules]; saved_pages under [fetch]",
            (Self::TooLong, _) => "most_words under [veritas.rules]",
            (Self::NoUsableReply, _) => "asks under [roles]; the model's max_tokens and reasoning",
            (Self::TooFewRaters, _) => "least_raters under [veritas.rules]",
            (Self::RatersDisagree, _) => "most_disagreement and agreement_on under [veritas.rules]",
            (Self::NearDuplicate, false) => "lexical_similarity and embedding_similarity under [veritas.rules]",
            (Self::TwinReleased, _) => "rectify under [veritas.rules]",
            (Self::TooFewOutlets, _) => "least_outlets and same_event under [livefact]",
            (Self::RepeatedEvent, _) => "repeated_event under [livefact]",
            (Self::NoEvidence, _) => "related under [livefact]",
            (Self::Corrected, _) => super::corrections::FILE_NAME,
            (Self::OtherPeriod, _) => "--period",
            (Self::Surplus, false) => "--all",
            (Self::OverQuota, false) => "claims_per_quarter under [veritas]; --all",
            (Self::OverQuota, true) => "most_events under [livefact]",
            _ => return None,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    pub reason: Reason,
    /// What in this record led to it.
    pub detail: String,
}
