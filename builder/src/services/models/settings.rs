//! The `[providers]`, `[models]` and `[roles]` of `claimbench.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::net::client::web_url;

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub providers: &'a Providers,
    pub models: &'a BTreeMap<String, ModelSettings>,
    pub roles: &'a Roles,
    /// The settings file, for messages.
    pub file: &'a Path,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// Chat Completions, until the server asks for Responses.
    Openai,
    Responses,
    Anthropic,
    Gemini,
}

impl Api {
    pub fn key(self) -> &'static str {
        ["openai", "responses", "anthropic", "gemini"][self as usize]
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProviderSettings {
    pub api: Option<Api>,
    pub url: Option<String>,
    pub key_variable: Option<String>,
    pub concurrency: usize,
    pub requests_per_minute: Option<f64>,
    pub tokens_per_minute: Option<f64>,
    pub timeout_seconds: Option<f64>,
    pub tries: u32,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    pub provider: String,
    /// What the provider calls it, if not what the maintainer does.
    pub id: Option<String>,
    /// For a million tokens.
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    #[serde(default = "yes")]
    pub images: bool,
    /// Whether it spends tokens on thinking before it answers.
    #[serde(default)]
    pub reasoning: bool,
    /// Whether its server can be told to keep to a JSON schema.
    #[serde(default = "yes")]
    pub structured_output: bool,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    /// Merged into each request's body.
    #[serde(default)]
    pub extra: serde_json::Map<String, serde_json::Value>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Roles {
    pub cheap: Option<String>,
    pub strong: Option<String>,
    pub verifier: Option<String>,
    pub raters: Vec<String>,
    pub embedding: Option<String>,
    /// A folder of files that stand in for built-in prompts.
    pub prompts: Option<PathBuf>,
    /// How often a question is put, at most, until the reply is valid.
    pub asks: u32,
    pub budget: Option<f64>,
}

pub type Providers = BTreeMap<String, ProviderSettings>;

fn yes() -> bool {
    true
}

impl Default for ProviderSettings {
    fn default() -> Self {
        Self {
            api: None,
            url: None,
            key_variable: None,
            concurrency: 8,
            requests_per_minute: None,
            tokens_per_minute: None,
            timeout_seconds: None,
            tries: 5,
        }
    }
}

impl Default for Roles {
    fn default() -> Self {
        Self {
            cheap: None,
            strong: None,
            verifier: None,
            raters: Vec::new(),
            embedding: None,
            prompts: None,
            asks: 3,
            budget: None,
        }
    }
}

impl Roles {
    /// Every model that has a role.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.cheap.iter().chain(&self.strong).chain(&self.verifier).chain(&self.raters).chain(&self.embedding)
    }
}

/// The providers that need no section: their name, protocol, address and key variable.
pub const BUILT_IN: [(&str, Api, &str, Option<&str>); 5] = [
    ("openai", Api::Openai, "https://api.openai.com/v1/", Some("OPENAI_API_KEY")),
    ("anthropic", Api::Anthropic, "https://api.anthropic.com/v1/", Some("ANTHROPIC_API_KEY")),
    ("gemini", Api::Gemini, "https://generativelanguage.googleapis.com/v1beta/", Some("GEMINI_API_KEY")),
    ("openrouter", Api::Openai, "https://openrouter.ai/api/v1/", Some("OPENROUTER_API_KEY")),
    ("ollama", Api::Openai, "http://127.0.0.1:11434/v1/", None),
];

/// Whether a provider is one of the large services, and not a server that the maintainer runs.
pub fn is_hosted(name: &str, section: Option<&ProviderSettings>) -> bool {
    let domains = [".openai.com", ".azure.com", ".anthropic.com", ".googleapis.com", "openrouter.ai"];
    let url = section.and_then(|section| web_url(section.url.as_ref()?));
    BUILT_IN.iter().any(|known| known.0 == name && known.3.is_some())
        || section.is_some_and(|section| matches!(section.api, Some(Api::Anthropic | Api::Gemini)))
        || url.as_ref().and_then(|url| url.host_str()).is_some_and(|host| domains.iter().any(|it| host.ends_with(it)))
}
