//! A fictional quarter with media. The stages with models are the real ones, and prepared replies stand in for the models'.

use std::path::Path;

use anyhow::{Context, Result};
use claimbench_core::model::Property;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::system::files;

const QUARTER: &str = include_str!("../../data/demo/quarter.toml");
const SITE: &str = "examplia-ledger.example";
/// What the video shows, so that the demo needs no ffmpeg.
pub const FRAME: &[u8] = include_bytes!("../../data/demo/media/chimney.png");
const MEDIA: [(&str, &[u8]); 6] = [
    ("beach.png", include_bytes!("../../data/demo/media/beach.png")),
    ("chimney.webm", include_bytes!("../../data/demo/media/chimney.webm")),
    ("elk.png", include_bytes!("../../data/demo/media/elk.png")),
    ("flood.png", include_bytes!("../../data/demo/media/flood.png")),
    ("tram.png", include_bytes!("../../data/demo/media/tram.png")),
    ("turbines.png", include_bytes!("../../data/demo/media/turbines.png")),
];
/// No model is called, so the provider is only a name.
pub const SETTINGS: &str = r#"
veritas = { least_per_class = 1, claims_per_quarter = 24, rules = { longitudinal_claims = 0, least_article_chars = 100 } }
roles = { cheap = "rater-a", raters = ["rater-a", "rater-b", "rater-c"] }
models.rater-a = { provider = "openai", images = true }
models.rater-b = { provider = "openai", images = true }
models.rater-c = { provider = "openai", images = true }
media = { thumbnails = true, frames = 1 }
"#;

#[derive(Deserialize)]
pub struct Quarter {
    story: Vec<Story>,
}

#[derive(Deserialize)]
struct Story {
    claim: String,
    finding: String,
    medium: Option<String>,
    #[serde(default)]
    is_fabricated: bool,
    #[serde(default)]
    fails: String,
    #[serde(default)]
    twin: String,
}

impl Quarter {
    pub fn read() -> Result<Self> {
        toml::from_str(QUARTER).context("the demo's quarter is damaged")
    }

    /// Writes the articles, posts and media as saved pages, and gives the ClaimReview feed.
    pub fn save_pages(&self, folder: &Path) -> Result<String> {
        let (mut index, mut reviews) = ("file\turl\n".to_owned(), Vec::new());
        let write =
            |name: &str, bytes: &[u8]| files::write_new(&folder.join(name), bytes).map_err(files::unwritable(folder));
        let mut save = |name: &str, host: &str, bytes: &[u8]| {
            index += &format!("{name}\thttps://{host}/{name}\n");
            write(name, bytes).map(|()| format!("https://{host}/{name}"))
        };
        MEDIA.iter().try_for_each(|(name, bytes)| save(name, "chatter.example", bytes).map(drop))?;
        for (number, Story { claim, finding, medium, fails, .. }) in self.story.iter().enumerate() {
            let tag = |name: &String| if name.ends_with("webm") { "video" } else { "img" };
            let medium = medium.iter().map(|name| format!("<{0} src=\"/{name}\"></{0}>", tag(name)));
            let post = page(claim, &format!("Pass this on to everyone you know.</p>{}<p>", String::from_iter(medium)));
            let post = save(&format!("post-{number}.html"), "chatter.example", post.as_bytes())?;
            let article = page(claim, &format!("Our desk read the records and asked those in charge. {finding}"));
            let rating = match fails.as_str() {
                "" => "True",
                "unknown" => "Unproven",
                "veracity" => "False",
                _ => "Misleading",
            };
            // In no order of label.
            let day = chrono::NaiveDate::from_yo_opt(2026, 3 + number as u32 * 37 % 85);
            reviews.push(json!({
                "@type": "ClaimReview", "url": save(&format!("check-{number}.html"), SITE, article.as_bytes())?,
                "datePublished": day, "claimReviewed": claim, "reviewRating": {"alternateName": rating},
                "inLanguage": "en", "itemReviewed": {"@type": "Claim", "appearance": {"url": post}},
            }));
        }
        write("INDEX.tsv", index.as_bytes())?;
        Ok(Value::from(reviews).to_string())
    }

    pub fn reply(&self, model: &str, task: &str, data: &Value) -> Option<Value> {
        let is_told = |story: &&Story| data["fact_check"].as_str().is_some_and(|text| text.contains(&story.finding));
        let story = self.story.iter().find(is_told);
        Some(match task.strip_prefix("veritas/")? {
            "appearances" => json!({"links": []}),
            "inspect" => json!({
                "observation": "A drawing.", "related": true, "needed": true, "screenshot_of_post": false,
                "fact_check_marks": false,
            }),
            "grounds" => json!({"reason": story?.finding, "rests_on": "words"}),
            "rewrite" => json!({"text": story?.claim}),
            "rectify" => json!({"text": story?.twin}),
            "check" => json!({
                "gives_away_verdict": false, "refers_to_missing_media": false, "stands_alone": true,
                "same_language": true,
            }),
            "check_rectified" => json!({"consistent": true, "shareable": true}),
            "merge" => json!({"justification": data["raters"][0]["explanation"]}),
            property => story?.rating(model, Property::ALL.into_iter().find(|own| own.key() == property)?, data),
        })
    }
}

impl Story {
    fn rating(&self, rater: &str, property: Property, data: &Value) -> Value {
        let fails = if data["claim"] == self.twin { "" } else { &self.fails };
        let [sound, unsound] = match property {
            Property::Authenticity => ["pristine", "fabricated"],
            Property::Contextualization => ["correct", "incorrect"],
            Property::Veracity => ["true", "false"],
            Property::ContextCoverage => ["sufficient", "insufficient"],
        };
        let is_unsound = fails == property.key() || property == Property::Authenticity && self.is_fabricated;
        let category = if fails == "unknown" { fails } else { [sound, unsound][usize::from(is_unsound)] };
        let has_doubts = rater == "rater-c" && self.claim.len().is_multiple_of(2);
        let mut rating = json!({
            "explanation": self.finding, "category": category,
            "certainty": if has_doubts { "rather certain" } else { "certain" },
        });
        if property == Property::Authenticity {
            rating["tags"] = Value::from_iter(self.is_fabricated.then_some("AI-generated"));
        }
        rating
    }
}

fn page(claim: &str, body: &str) -> String {
    format!("<html lang=\"en\"><title>Examplia</title><article><p>A post says: {claim} {body}</p></article></html>")
}
