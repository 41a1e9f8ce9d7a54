//! Makes a claim that stands alone: its media, and a text without its verdict.

use anyhow::Result;
use serde_json::json;

use super::grounds::GroundsCheck;
use super::media_choice::{Chosen, MediaChoice};
use super::{Case, Context, Estimator, ModelBuild, Phrasing, Statement};
use crate::pipeline::AsyncStage;
use crate::services::models::{PICTURE_TOKENS, Prompt};
use crate::store::{Halt, Reason, Rejection};
use crate::veritas::Claim;
use crate::veritas::wording::detect_language;

pub struct Claims<'a> {
    context: &'a Context<'a>,
    phrasing: Phrasing<'a>,
    media: MediaChoice<'a>,
    grounds: GroundsCheck<'a>,
    prompt: Prompt,
}

impl<'a> Claims<'a> {
    pub fn new(build: &'a ModelBuild<'a>) -> Result<Self> {
        let context = build.context()?;
        let built_in = include_str!("../../../data/prompts/veritas/rewrite.md");
        let prompt = context.models.prompt("veritas/rewrite", built_in)?;
        let (media, grounds) = (MediaChoice::new(context)?, GroundsCheck::new(context)?);
        Ok(Self { context, phrasing: Phrasing::new(build)?, media, grounds, prompt })
    }
}

impl AsyncStage for Claims<'_> {
    type In = Case;
    type Out = Statement;
    const NAME: &'static str = "claims";
    const VERSION: u32 = 3;

    fn settings(&self) -> Vec<String> {
        let Context { models, rules, pages, cheap, strong, .. } = self.context;
        let media = (self.context.takes_media(), rules.most_media, rules.article_media.then_some(&pages.recipe));
        let recipe = json!([models.recipe(&[cheap, strong]), media, pages.media_store.fingerprint()]).to_string();
        let prompts = json!([self.prompt.text, self.media.prompts(), self.grounds.prompt.text]).to_string();
        vec![prompts, self.phrasing.recipe(), recipe]
    }

    fn concurrency(&self) -> usize {
        self.context.models.concurrency()
    }

    /// It asks in three rounds: media and grounds, wording and crop, and the wording's check.
    async fn decide(&self, case: Case) -> Result<Vec<Statement>, Halt> {
        let (Chosen { media, left_out }, grounds) =
            Halt::both(self.media.choose(Self::NAME, &case), self.grounds.ask(Self::NAME, &case)).await?;
        if let Some(lack) = grounds.lack(&media) {
            // A link that failed for a while may hold the medium, so it is waited for after all.
            if let Some((link, others)) = case.passed_over.split_first() {
                let (post, passed_over) = (Halt::optional(self.context.pages.post(link).await)?.ok(), others.to_vec());
                let posts = post.into_iter().chain(case.posts).collect();
                return Box::pin(self.decide(Case { posts, passed_over, ..case })).await;
            }
            let post = if case.posts.is_empty() { ". No post of it was retrieved" } else { "" };
            return Err(needs_media(&format!("{lack}, says {}{post}", self.context.cheap.name), &left_out));
        }
        let Case { claim, article, posts, .. } = case;
        let data = json!({
            "fact_check": self.context.article_text(&article)?,
            "posts": Vec::from_iter(posts.iter().map(|post| &post.text)),
            "recorded_claim": claim.text,
            "claimant": claim.claimant,
            "date": claim.date,
            "word_limit": self.context.rules.most_words.saturating_sub(media.len()),
        });
        let (writing, strong) = (self.context.write(Self::NAME, &self.prompt, data, &media), self.context.strong);
        let ((), text) = Halt::both(self.media.check_crop(Self::NAME, &claim.text, &media), writing).await?;
        let text =
            text.ok_or_else(|| Reason::NoClaim.because(format!("{} found nothing to check in it", strong.name)))?;
        let record = claim.text.clone();
        let language = claim.language.clone().or_else(|| detect_language(&text, None).map(str::to_owned));
        let statement = Statement {
            claim: Claim { language, appearances: Vec::new(), ..claim },
            article,
            seen_at: posts.into_iter().map(|post| post.appearance).collect(),
            media,
            media_left_out: left_out,
            rectified_from: None,
        };
        let statement = statement.reworded(text);
        match self.phrasing.check(Self::NAME, &statement, &record).await {
            Err(Halt::Drop(Rejection { reason: Reason::NeedsMedia, detail })) => {
                Err(needs_media(&detail, &statement.media_left_out))
            }
            checked => checked.map(|()| vec![statement]),
        }
    }
}

fn needs_media(why: &str, left_out: &[String]) -> Halt {
    let left_out = if left_out.is_empty() { String::new() } else { format!(". Left out: {}", left_out.join("; ")) };
    Reason::NeedsMedia.because(format!("{why}{left_out}")).into()
}

pub fn estimate(estimator: &Estimator) {
    let (Context { cheap, strong, .. }, claims) = (estimator.context, estimator.entering(Claims::NAME));
    estimator.add(cheap, claims * estimator.media * 2.0, estimator.of_medium, 80);
    estimator.add(cheap, claims, estimator.article, 60);
    if estimator.context.takes_media() && estimator.context.rules.article_media {
        // Real fact-checks offer about one image each.
        estimator.add(cheap, claims, PICTURE_TOKENS + 200, 100);
    }
    estimator.add(strong, claims, estimator.article + 300 + estimator.of_claim, 60);
    estimator.add(cheap, claims, 100, 40);
}
