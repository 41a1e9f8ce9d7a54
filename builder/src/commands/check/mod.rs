//! `claimbench check`.

mod report;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use claimbench_core::base::phrases::count;
use claimbench_core::model::Origin;
use clap::{Args, ValueEnum};
use tokio::process::Command;

use super::config::Config;
use crate::net::fetch::{Fetcher, Platform, program};
use crate::net::trusted;
use crate::services::models::{Bill, Flaw, Model, Models, Probe, Spending, Tokens};
use crate::sources::headlines::RawHeadlines;
use crate::sources::{Location, LocationKind};
use crate::store::Store;
use crate::system::settings::FILE_NAME;
use crate::system::{files, interrupt};
use crate::{evaluation, veritas};
use report::{FAILED, Row, SKIPPED, WARNING};

#[derive(Args)]
pub struct Arguments {
    /// Only what this build or `run` needs, with its default sources [default: all that the settings name]
    #[arg(value_name = "WORK")]
    only: Option<Work>,
    /// Of the models, only this one; may be repeated
    #[arg(long, value_name = "NAME")]
    model: Vec<String>,
    /// The settings [default: claimbench.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Work {
    Veritas,
    Livefact,
    Run,
}

struct Check<'a> {
    arguments: &'a Arguments,
    config: &'a Config,
    /// The settings as they were written, without the defaults.
    written: toml::Table,
    rows: Vec<Row>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let config = Config::load(arguments.config.as_deref())?;
    let has_file = !config.path.as_os_str().is_empty();
    ensure!(
        has_file || arguments.only.is_some(),
        "there is no {FILE_NAME} to check. Write one with `claimbench init`, or name yours with --config."
    );
    let written = if has_file { files::read_text(&config.path)?.parse()? } else { toml::Table::new() };
    let mut check = Check { arguments: &arguments, config: &config, written, rows: Vec::new() };
    let name = if has_file { config.path.display().to_string() } else { "the defaults".to_owned() };
    check.add("settings", &name, check.settings().map(|()| String::new()));
    let bill = check.models()?;
    check.sources();
    check.platforms()?;
    check.programs()?;
    report::finish(&check.rows, &bill, arguments.json)
}

impl Check<'_> {
    fn add(&mut self, kind: &'static str, name: &str, result: Result<String>) {
        self.rows.push(Row::of(kind, name, result));
    }

    fn covers(&self, work: Work) -> bool {
        self.arguments.only.is_none_or(|only| only == work)
    }

    fn settings(&self) -> Result<()> {
        let Config { livefact, fetch, media, roles, path, .. } = self.config;
        veritas::check::settings(&self.config.veritas_plan(Vec::new(), Vec::new(), Origin::Built))?;
        livefact.check(path)?;
        Fetcher::new(fetch, true)?;
        media.check()?;
        // A month needs no raters, and a quarter from ratings no models.
        let (raters, least) = (roles.raters.len(), self.config.veritas.rules.least_raters);
        let rates = raters > 0
            || self.arguments.only == Some(Work::Veritas) && roles.cheap.iter().chain(&roles.strong).count() > 0;
        ensure!(
            !self.covers(Work::Veritas) || !rates || raters >= least,
            "it names {}, and a verdict needs {least}. Add to `raters` under [roles], or lower least_raters.",
            count(raters, "rater")
        );
        Ok(())
    }

    /// What a model will be asked, as far as the settings tell.
    fn probes(&self, model: &Model) -> Vec<Probe> {
        let (Config { roles, veritas, search, .. }, name) = (self.config, Some(&model.name));
        let writes = roles.cheap.as_ref() == name || roles.strong.as_ref() == name;
        let in_quarter = self.covers(Work::Veritas) && (writes || roles.raters.contains(&model.name));
        let (image, mut probes) = (model.settings.images, Vec::new());
        if in_quarter || (writes || roles.verifier.as_ref() == name) && self.covers(Work::Livefact) {
            probes.push(Probe::Schema { image: image && in_quarter && veritas.rules.most_media > 0 });
        }
        if roles.embedding.as_ref() == name {
            probes.extend((self.arguments.only != Some(Work::Run)).then_some(Probe::Embedding));
        } else if self.covers(Work::Run) && search.source.is_some() {
            probes.push(Probe::Tools { image });
        } else if self.covers(Work::Run) && probes.is_empty() {
            probes.push(Probe::Text { image });
        }
        probes
    }

    fn models(&mut self) -> Result<Bill> {
        let (config, store) = (self.config, Store::in_memory()?);
        let models = Models::new(config.models(), &store, Spending::default());
        let models = match models.and_then(|models| models.prompt("check", "").map(|_| models)) {
            Ok(models) => models,
            Err(error) => {
                self.add("settings", "models", Err(error));
                return Ok(Bill::default());
            }
        };
        let given = &self.arguments.model;
        let names = if given.is_empty() { Vec::from_iter(config.models.keys()) } else { Vec::from_iter(given) };
        let named = names.into_iter().map(|name| models.named(name)).collect::<Result<Vec<_>>>()?;
        let has_role = |model: &&&Model| config.roles.names().any(|name| *name == model.name);
        let needs_prices = config.roles.budget.is_some() || named.iter().filter(has_role).any(|it| it.is_priced());
        for model in named.iter().filter(has_role).filter(|it| needs_prices && it.cost(Tokens::default()).is_none()) {
            let remedy = "Give it an input_price and an output_price, 0 if it is free.";
            self.rows.push(Row::ok("price", &model.name, String::new()).but(
                FAILED,
                "a budget needs its price",
                remedy,
            ));
        }
        let probes = named.iter().flat_map(|&model| self.probes(model).into_iter().map(move |probe| (model, probe)));
        let rows = probes.map(async |(model, probe)| {
            let row = Row::ok("model", &model.name, probe.describe());
            match models.probe(model, probe).await {
                Ok(None) => row,
                Ok(Some(Flaw { cause, remedy, is_failure })) => {
                    row.but(if is_failure { FAILED } else { WARNING }, &cause, remedy)
                }
                Err((cause, remedy)) => row.but(FAILED, &cause, &remedy),
            }
        });
        let rows = interrupt::block_on(futures::future::join_all(rows))?;
        self.rows.extend(rows);
        Ok(models.bill())
    }

    fn sources(&mut self) {
        let Config { veritas: quarter, livefact: month, search, sources, .. } = self.config;
        self.locations(Work::Veritas, "reviews", &quarter.reviews, |it| {
            Ok(count(veritas::check::count_reviews(it)?, "review"))
        });
        self.locations(Work::Veritas, "publishers", &quarter.publishers, |it| {
            Ok(count(veritas::check::count_publishers(it)?, "site"))
        });
        self.locations(Work::Livefact, "news", &month.news, headlines);
        if let Some(url) = month.search.as_ref().filter(|_| self.covers(Work::Livefact)) {
            let found = Location::find(url, Path::new(""), sources).and_then(|mut location| {
                if let LocationKind::Url(url) = &mut location.kind {
                    *url = trusted::with_parameter(url, "q", Some("election"));
                }
                headlines(&location)
            });
            self.add("news search", &shown(url), found);
        }
        if let Some(source) = search.source.as_ref().filter(|_| self.covers(Work::Run)) {
            self.add("search", &shown(source), evaluation::try_source(source, search));
        }
    }

    fn locations(&mut self, work: Work, key: &'static str, texts: &[String], read: fn(&Location) -> Result<String>) {
        let table = if work == Work::Veritas { "veritas" } else { "livefact" };
        let is_named = self.written.get(table).is_some_and(|table| table.get(key).is_some());
        if self.arguments.only.is_none() && !is_named {
            let remedy = format!("To try it, run `claimbench check {table}`.");
            self.rows.push(Row::ok(key, "the default", String::new()).but(SKIPPED, "the settings name none", &remedy));
        } else if self.covers(work) {
            for (text, location) in self.config.each_location(&[], texts) {
                self.add(key, &shown(text), location.and_then(|location| read(&location)));
            }
        }
    }

    /// Each platform that has a key is asked for its first post.
    fn platforms(&mut self) -> Result<()> {
        let Some(fetcher) = Fetcher::new(&self.config.fetch, false).ok().filter(|_| self.covers(Work::Veritas)) else {
            return Ok(());
        };
        let tries =
            [(Platform::X, "X", "2/tweets/20", &[][..]), (Platform::Reddit, "Reddit", "api/info", &[("id", "t3_87")])];
        for (platform, name, path, query) in tries.into_iter().filter(|it| fetcher.has_route(it.0)) {
            let row = Row::ok("key", name, "one post".to_owned());
            self.rows.push(match interrupt::block_on(fetcher.platform_json(platform, path, query))? {
                Ok(_) => row,
                Err(failure) => row.but(FAILED, &failure.to_string(), "Mend the key, or unset it to do without."),
            });
        }
        Ok(())
    }

    fn programs(&mut self) -> Result<()> {
        let Config { models, media, fetch, .. } = self.config;
        let has_videos = self.arguments.only != Some(Work::Livefact) && models.values().any(|model| model.images);
        let ffmpeg = has_videos.then_some((&media.ffmpeg, "-version", "ffmpeg under [media]"));
        let yt_dlp = fetch.yt_dlp.as_ref().filter(|_| self.covers(Work::Veritas));
        for (path, flag, setting) in
            ffmpeg.into_iter().chain(yt_dlp.map(|it| (it, "--version", "yt_dlp under [fetch]")))
        {
            let output =
                interrupt::block_on(program::run(Command::new(path).arg(flag), media.ffmpeg_seconds, setting))?;
            let version = output.ok().filter(|output| output.status.success()).map(|output| {
                String::from_utf8_lossy(&output.stdout).split_whitespace().take(3).collect::<Vec<_>>().join(" ")
            });
            let fault = || format!("videos need it, and it cannot be run. Install it, or give its path as {setting}.");
            self.add("program", &path.display().to_string(), version.with_context(fault));
        }
        Ok(())
    }
}

fn headlines(location: &Location) -> Result<String> {
    let items = RawHeadlines::of(location, chrono::Utc::now())?.items;
    let found = items.iter().filter(|(_, item)| item.fault.is_none()).count();
    ensure!(found > 0, "it holds no headlines. Give a feed, or a table of headlines.");
    Ok(count(found, "headline"))
}

/// An address may hold a key or a password.
fn shown(source: &str) -> String {
    let source = source.split('?').next().unwrap_or_default();
    crate::net::client::web_url(source).map_or_else(|| source.to_owned(), |url| trusted::shown(&url))
}
