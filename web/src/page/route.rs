//! The part of the URL after `#`, which needs no help from the server.

use leptos::prelude::window;

/// The keys that say which release is meant.
const RELEASE: [&str; 7] = ["release", "files", "bytes", "gold-claim", "gold-label", "gold-id", "gold-cluster"];
/// Another release has other fields, values and claims.
const OF_ONE_RELEASE: [&str; 11] = [
    "where",
    "claim",
    "finding",
    "by",
    "page",
    "answers",
    "answers-page",
    "prompts-window",
    "prompts-variant",
    "prompts-property",
    "prompts-media",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Page {
    Home,
    Score,
    Browse,
    Leaderboard,
    Release,
    Audit,
    Review,
    Unknown,
}

impl Page {
    pub const ALL: [Self; 7] =
        [Self::Home, Self::Score, Self::Browse, Self::Leaderboard, Self::Release, Self::Audit, Self::Review];

    pub fn title(self) -> &'static str {
        ["Home", "Score", "Browse", "Leaderboard", "Release", "Audit", "Review", "No such page"][self as usize]
    }

    pub fn shows_release(self) -> bool {
        !matches!(self, Self::Home | Self::Review | Self::Unknown)
    }

    fn path(self) -> &'static str {
        ["", "score", "browse", "leaderboard", "release", "audit", "review", "unknown"][self as usize]
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    pub page: Page,
    query: Vec<(String, String)>,
}

impl Route {
    pub fn to(page: Page) -> Self {
        Self { page, query: Vec::new() }
    }

    pub fn current() -> Self {
        Self::parse(&window().location().hash().unwrap_or_default())
    }

    fn parse(hash: &str) -> Self {
        let (path, query) = hash.split_once('?').unwrap_or((hash, ""));
        let page = Page::ALL.into_iter().find(|page| page.path() == path.trim_matches(['#', '/']));
        let decode = |text: &str| js_sys::decode_uri_component(text).map_or_else(|_| text.to_owned(), String::from);
        let pairs =
            query.split('&').filter_map(|pair| pair.split_once('=')).map(|(key, value)| (decode(key), decode(value)));
        Self { page: page.unwrap_or(Page::Unknown), query: pairs.collect() }
    }

    pub fn href(&self) -> String {
        let encode = |text: &str| String::from(js_sys::encode_uri_component(text)).replace("%3D", "=");
        let pairs: Vec<String> =
            self.query.iter().map(|(key, value)| format!("{}={}", encode(key), encode(value))).collect();
        format!("#/{}{}{}", self.page.path(), if pairs.is_empty() { "" } else { "?" }, pairs.join("&"))
    }

    pub fn all(&self, key: &str) -> Vec<String> {
        self.query.iter().filter(|(own, _)| own == key).map(|(_, value)| value.clone()).collect()
    }

    pub fn get(&self, key: &str) -> Option<String> {
        self.all(key).pop()
    }

    /// From 0, though the URL counts from 1.
    pub fn page_number(&self, key: &str) -> usize {
        self.get(key).and_then(|page| page.parse::<u32>().ok()).map_or(0, |page| page.saturating_sub(1) as usize)
    }

    /// An empty value removes the key.
    pub fn with(mut self, key: &str, value: &str) -> Self {
        self.query.retain(|(own, _)| own != key);
        self.query.extend((!value.is_empty()).then(|| (key.to_owned(), value.to_owned())));
        self
    }

    pub fn without(mut self, keys: &[&str]) -> Self {
        self.query.retain(|(own, _)| !keys.contains(&own.as_str()));
        self
    }

    pub fn with_release(self, release: &str) -> Self {
        self.without(&RELEASE).without(&OF_ONE_RELEASE).with("release", release)
    }

    /// Its settings stay if that is its release already.
    pub fn with_release_of(self, other: &Self) -> Self {
        if RELEASE.iter().all(|key| self.get(key) == other.get(key)) {
            return self;
        }
        let with = |route: Self, key: &&str| route.with(key, &other.get(key).unwrap_or_default());
        RELEASE.iter().fold(self.without(&OF_ONE_RELEASE), with)
    }

    pub fn hides_gold(&self) -> bool {
        self.page == Page::Browse && self.get("gold").as_deref() == Some("hidden")
    }

    /// What the filter demands of a field, or an empty text.
    pub fn filter(&self, field: &str) -> String {
        let conditions = self.all("where");
        Vec::from_iter(conditions.iter().filter_map(|it| it.strip_prefix(field)?.strip_prefix('='))).join(",")
    }

    pub fn with_filter(mut self, field: &str, value: &str) -> Self {
        self.query.retain(|(key, condition)| key != "where" || condition.split('=').next() != Some(field));
        self.query.extend((!value.is_empty()).then(|| ("where".to_owned(), format!("{field}={value}"))));
        self.with("page", "")
    }
}

/// Whether a field, or a condition on it, says nothing of a claim's label.
pub fn keeps_gold_hidden(condition: &str) -> bool {
    ["language", "date", "quarter", "month", "media"].contains(&condition.split('=').next().unwrap_or_default())
}

#[cfg(all(test, target_arch = "wasm32"))]
mod tests {
    use super::*;

    #[wasm_bindgen_test::wasm_bindgen_test]
    fn any_text_survives_the_url() {
        let route = Route::to(Page::Score)
            .with_release("r@1")
            .with_filter("speaker", "A&B = 100% #1? عربي")
            .with_filter("class", "x");
        assert_eq!(Route::parse(&route.href()), route);
        assert_eq!(route.filter("speaker"), "A&B = 100% #1? عربي");
        assert_eq!(route.with_filter("speaker", "").href(), "#/score?release=r%401&where=class=x");
        assert_eq!([Route::parse("").page, Route::parse("#/x?%=%").page], [Page::Home, Page::Unknown]);
    }
}
