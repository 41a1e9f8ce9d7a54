//! `build veritas` with models, against scripted sites and providers.

mod batches;
mod faults;
#[cfg(unix)]
mod interrupts;
mod likeness;
mod links;
mod money;
mod pages;
mod pictures;
mod providers;
mod quarters;
mod real_model;
mod stages;

use std::process::Command;

use claimbench_mocks::fact_checks::{self, Web};
use claimbench_mocks::{Asked, Said, Server, provider};
use serde_json::Value;

use crate::support::{Outcome, Place};

const QUARTER: &str = "out/veritas-2024-Q4";

struct Scene {
    place: Place,
    web: Web,
    models: Server,
}

impl Scene {
    fn new() -> Self {
        Self::with("", fact_checks::script)
    }

    /// `for_providers` is added to each provider's settings.
    fn with(for_providers: &str, script: impl Fn(&Asked) -> Said + Send + Sync + 'static) -> Self {
        let scene = Self { place: Place::new(), web: Web::start(), models: provider(script) };
        scene.place.write("reviews.json", scene.web.reviews());
        scene.place.write("sites.txt", fact_checks::SITES);
        scene.place.write("claimbench.toml", fact_checks::settings(&scene.models, for_providers, 1000));
        scene
    }

    #[track_caller]
    fn edit_settings(&self, old: &str, new: &str) {
        let settings = self.place.read("claimbench.toml");
        assert!(settings.contains(old), "{old}");
        self.place.write("claimbench.toml", settings.replace(old, new));
    }

    fn add_rule(&self, rule: &str) {
        self.edit_settings("[veritas.rules]", &format!("[veritas.rules]\n{rule}"));
    }

    fn command(&self, flags: &str) -> Command {
        self.place.build_command(&format!("reviews.json {flags}"))
    }

    fn build(&self, flags: &str) -> Outcome {
        Outcome::of(&mut self.command(flags))
    }

    fn asked(&self) -> Vec<Asked> {
        self.models.requests().iter().map(Asked::of).collect()
    }

    /// The quarter's claim whose text has these words.
    #[track_caller]
    fn claim(&self, words: &str) -> Value {
        let claims = self.place.claims(QUARTER);
        claims.into_iter().find(|claim| claim["text"].as_str().unwrap().contains(words)).expect(words)
    }
}
