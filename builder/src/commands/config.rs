//! `claimbench.toml`. A command hands each module its own table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use claimbench_core::model::Origin;
use serde::Deserialize;

use crate::net::fetch;
use crate::pipeline::RELEASE;
use crate::services::models::settings::{ModelSettings, Providers, Roles};
use crate::services::{media, models};
use crate::sources::{Licences, Location};
use crate::store::{Corrections, corrections};
use crate::system::files;
use crate::system::settings::FILE_NAME;
use crate::{evaluation, livefact, veritas};

pub const TEMPLATE: &str = concat!(
    include_str!("../../data/settings/general.toml"),
    include_str!("../../data/settings/livefact.toml"),
    include_str!("../../data/settings/models.toml"),
    include_str!("../../data/settings/fetching.toml"),
    include_str!("../../data/settings/search.toml"),
);
const FORMAT: i64 = 1;

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    format: Option<i64>,
    pub seed: u64,
    pub veritas: veritas::Settings,
    pub livefact: livefact::Settings,
    pub fetch: fetch::Settings,
    pub media: media::Settings,
    pub search: evaluation::Settings,
    pub roles: Roles,
    pub models: BTreeMap<String, ModelSettings>,
    pub providers: Providers,
    pub sources: Licences,
    /// Where the file is, for messages and for the paths in it.
    #[serde(skip)]
    pub path: PathBuf,
}

impl Config {
    /// Without a path, reads `claimbench.toml` if the current folder has one.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        match path.or(Some(Path::new(FILE_NAME)).filter(|path| path.exists())) {
            Some(path) => Self::parse(&files::read_text(path)?, path),
            None => Ok(Self::default()),
        }
    }

    fn parse(text: &str, path: &Path) -> Result<Self> {
        let name = path.display();
        let invalid = |error: toml::de::Error| {
            let line = files::line_at(text, error.span().map_or(0, |span| span.start));
            anyhow!(
                "{name}, line {line}: {}. `claimbench init` writes a file that shows every setting.",
                error.message()
            )
        };
        // The version comes first, so that a newer file's settings are not called misspelt.
        let format =
            toml::from_str::<toml::Table>(text).map_err(invalid)?.get("format").and_then(toml::Value::as_integer);
        if let Some(format) = format {
            ensure!(
                format <= FORMAT,
                "{name}: it has format {format}, and this claimbench reads up to format {FORMAT}. Update claimbench."
            );
        }
        let mut config = Self { path: path.to_owned(), ..toml::from_str(text).map_err(invalid)? };
        config.resolve_paths();
        ensure!(
            config.veritas.claims_per_quarter >= 2,
            "{name}: claims_per_quarter leaves no room for a claim of each class. Set it to 2 or more."
        );
        Ok(config)
    }

    /// A path in the file is relative to the file, but a program's bare name is looked for on the PATH.
    fn resolve_paths(&mut self) {
        let Self { veritas, fetch, media, search, roles, path: file, .. } = self;
        let programs = fetch.yt_dlp.iter_mut().chain([&mut media.ffmpeg]).filter(|it| it.components().count() > 1);
        let files = [&mut veritas.ratings, &mut veritas.cues, &mut roles.prompts].into_iter().flatten();
        search.archive = search.source.iter().collect();
        for path in programs.chain(files).chain(&mut fetch.saved_pages).chain([&mut search.archive]) {
            *path = file.with_file_name("").join(&path);
        }
        [veritas.file, fetch.file, search.file] = [(); 3].map(|()| file.clone());
    }

    pub fn models(&self) -> models::Settings<'_> {
        models::Settings { providers: &self.providers, models: &self.models, roles: &self.roles, file: &self.path }
    }

    /// Those in the file beside the settings.
    pub fn corrections(&self) -> Result<Corrections> {
        Corrections::read(&self.path.with_file_name(corrections::FILE_NAME))
    }

    /// Those that were given on the command line, or else those of the settings, each with the text that names it.
    pub fn each_location<'a>(&self, given: &'a [String], configured: &'a [String]) -> Vec<(&'a str, Result<Location>)> {
        let (texts, folder) =
            if given.is_empty() { (configured, self.path.with_file_name("")) } else { (given, PathBuf::new()) };
        texts.iter().map(|text| (text.as_str(), Location::find(text, &folder.join(text), &self.sources))).collect()
    }

    /// Like [`Self::each_location`], for a command that cannot do without any of them.
    pub fn locations(&self, given: &[String], configured: &[String]) -> Result<Vec<Location>> {
        self.each_location(given, configured).into_iter().map(|(_, found)| found).collect()
    }

    /// Every quarter, labelled by its publishers' ratings.
    pub fn veritas_plan(&self, reviews: Vec<Location>, publishers: Vec<Location>, origin: Origin) -> veritas::Plan<'_> {
        veritas::Plan {
            reviews,
            publishers,
            period: None,
            span: None,
            keeps_all: false,
            until: RELEASE,
            seed: self.seed,
            origin,
            settings: &self.veritas,
            fetch: &self.fetch,
            media: &self.media,
            models: self.models(),
            uses_models: false,
            spending: models::Spending::default(),
            batch: None,
            prepared: None,
            allows_pending: false,
            corrections: Corrections::default(),
            work: PathBuf::new(),
            out: PathBuf::new(),
            media_out: PathBuf::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use claimbench_core::base::dates::DayOrder;

    use super::*;

    #[test]
    fn the_template_states_the_defaults() {
        let config = Config::parse(TEMPLATE, Path::new("")).unwrap();
        assert_eq!(config, Config { format: Some(FORMAT), ..Config::default() });
    }

    #[test]
    fn the_templates_examples_are_valid() {
        let lines =
            TEMPLATE.lines().map(|line| line.strip_prefix('#').filter(|rest| !rest.starts_with(' ')).unwrap_or(line));
        let config = Config::parse(&lines.collect::<Vec<_>>().join("\n"), Path::new("")).unwrap();
        assert_ne!(config.sources, Licences::default());
        assert_eq!(config.veritas.day_order(), Some(DayOrder::DayFirst));
        assert_eq!(config.veritas.aliases.len(), 1);
    }
}
