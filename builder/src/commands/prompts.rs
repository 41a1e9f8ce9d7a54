//! `claimbench prompts`, and the flags that it shares with `run`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use claimbench_core::base::phrases::{count, some_of};
use claimbench_core::formats::prompts::{Format, Packing, Plan, Sampling, Writer, unanswered};
use claimbench_core::input::stem;
use claimbench_core::model::{Contents, Protocol, Question, Variant, Window};
use claimbench_core::protocols::{self, Prompt};
use claimbench_core::{Input, ReadOptions, Release, read_predictions};
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::{Args, value_parser};

use super::config::Config;
use crate::evaluation::{ClaimMedia, Sources};
use crate::services::models::settings::{ModelSettings, Providers, is_hosted};
use crate::store::releases;
use crate::system::output::{self, Own};
use crate::system::{console, files};

const WHAT: &str = "What is asked";
const HOW: &str = "How it is answered";
/// What stands in a batch for which no model was named.
const NO_MODEL: &str = "MODEL";

#[derive(Args)]
pub struct Arguments {
    /// DIR/<id>, a revision, a releases folder, or an official release as a folder, zip or file
    release: PathBuf,
    /// The form to write
    #[arg(long = "as", default_value = "jsonl", value_parser = PossibleValuesParser::new(Format::ALL.map(Format::key)))]
    format: String,
    /// A file, or a folder if it has no extension; parts are numbered [default: standard output]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// The batch's model, by its name in the settings or as its provider calls it
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The model thinks before it answers, so it gets more tokens and no temperature
    #[arg(long)]
    reasoning: bool,
    /// Only the prompts that this run has no usable answer to; may be repeated for a run of several files
    #[arg(long, value_name = "RUN")]
    unanswered: Vec<PathBuf>,
    /// The most requests in one file [default: the provider's limit]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    per_file: Option<usize>,
    #[command(flatten)]
    asking: Asking,
}

/// The flags of both `prompts` and `run`.
#[derive(Args)]
pub struct Asking {
    /// The folder of the work store, with a build's media
    #[arg(long, value_name = "DIR", default_value = super::WORK)]
    pub work: PathBuf,
    /// The settings [default: claimbench.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// Ask about each VeriTaS property, from which Integrity follows
    #[arg(long, help_heading = WHAT)]
    by_property: bool,
    /// LiveFact's before, during or after [default: all]
    #[arg(long, value_name = "WINDOW,...", value_delimiter = ',', allow_hyphen_values = true, help_heading = WHAT)]
    #[arg(value_parser = |text: &str| Window::parse(text).ok_or("write before, during or after, or -3, 0 or +3"))]
    window: Vec<Window>,
    /// LiveFact's original or shifted [default: both, if the release has them]
    #[arg(long, value_name = "VARIANT,...", value_delimiter = ',', help_heading = WHAT)]
    #[arg(value_parser = |text: &str| Variant::parse(text).ok_or("write original or shifted"))]
    pub variant: Vec<Variant>,
    /// Only these claims, such as language=en or media=text; may be repeated
    #[arg(long = "where", value_name = "FIELD=VALUE", help_heading = WHAT)]
    filters: Vec<String>,
    /// Only a random sample of so many claims
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..).map(|limit| limit as usize))]
    #[arg(help_heading = WHAT)]
    limit: Option<usize>,
    /// The sample's seed
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = WHAT)]
    seed: u64,
    /// A folder or zip with the claims' images and videos; may be repeated
    #[arg(long, value_name = "PATH", help_heading = WHAT)]
    media: Vec<PathBuf>,
    /// Go on without media that are not at hand
    #[arg(long, help_heading = WHAT)]
    allow_missing_media: bool,

    /// The most tokens in a reply [default: for LiveFact 128, or 1024 with reasoning]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = HOW)]
    pub max_tokens: Option<u32>,
    /// A number, or none to send none [default: the model's setting, else none for a hosted or reasoning model, else 0]
    #[arg(long, value_name = "T", value_parser = temperature, help_heading = HOW)]
    temperature: Option<Temperature>,
    /// From 0 to 1 [default: none is sent]
    #[arg(long, value_name = "P", value_parser = |text: &str| up_to(1.0, text), help_heading = HOW)]
    top_p: Option<f64>,
}

#[derive(Clone, Copy)]
struct Temperature(Option<f64>);

fn temperature(text: &str) -> Result<Temperature, String> {
    Ok(Temperature(if text.eq_ignore_ascii_case("none") { None } else { Some(up_to(2.0, text)?) }))
}

fn up_to(most: f64, text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|number| (0.0..=most).contains(number)).ok_or(format!("write a number from 0 to {most}"))
}

impl Asking {
    pub fn plan(&self) -> Plan {
        let [original, shifted] = [Variant::Original, Variant::Shifted].map(|it| self.variant.contains(&it));
        Plan {
            by_property: self.by_property,
            windows: Window::ALL.into_iter().filter(|window| self.window.contains(window)).collect(),
            shifted: (original != shifted).then_some(shifted),
            filters: self.filters.clone(),
            limit: self.limit,
            seed: self.seed,
        }
    }

    /// A model's own limit on tokens does not override a paper's.
    pub fn sampling(
        &self,
        protocol: Protocol,
        is_reasoning: bool,
        model: Option<&ModelSettings>,
        is_hosted: bool,
    ) -> Sampling {
        let usual = Sampling::of(protocol, is_reasoning || model.is_some_and(|model| model.reasoning));
        let own_limit = model
            .and_then(|model| model.max_tokens)
            .filter(|_| !protocols::named(protocol).features().prescribes_limits);
        // Current Claude models reject any temperature, and Gemini 3 is known to loop at a low one.
        let temperature = model.and_then(|model| model.temperature).or(usual.temperature.filter(|_| !is_hosted));
        Sampling {
            max_tokens: self.max_tokens.or(own_limit).unwrap_or(usual.max_tokens),
            temperature: self.temperature.map_or(temperature, |given| given.0),
            top_p: self.top_p,
        }
    }

    pub fn sources<'a>(&'a self, release: &'a Path, release_files: &'a [Input]) -> Sources<'a> {
        let (given, work, allows_missing) = (&self.media, &self.work, self.allow_missing_media);
        Sources { release, release_files, given, work, allows_missing, blind: None }
    }
}

pub fn run(arguments: Arguments) -> Result<()> {
    let (asking, config) = (&arguments.asking, Config::load(arguments.asking.config.as_deref())?);
    let release_files = releases::release_files(&arguments.release)?;
    let contents = Contents::open(&release_files)?;
    let answers: Vec<Vec<Input>> =
        arguments.unanswered.iter().map(|path| files::inputs(path)).collect::<Result<_>>()?;
    let (answers, mut questions) = (answers.concat(), asking.plan().questions(&contents)?);
    if !arguments.unanswered.is_empty() {
        questions = still_open(&contents.release, &questions, &answers)?;
    }
    if questions.is_empty() {
        console::say("The run answers every prompt, so nothing was written.");
        return Ok(());
    }
    let model = arguments.model.as_ref().and_then(|name| config.models.get(name));
    let packing = arguments.packing(&contents.release, model, &config.providers);
    let blind = arguments.model.as_deref().filter(|_| model.is_some_and(|model| !model.images));
    let sources = Sources { blind, ..asking.sources(&arguments.release, &release_files) };
    let scratch = tempfile::tempdir().context("the temporary folder cannot be used")?;
    let claim_media = ClaimMedia::load(&contents, &questions, &sources, &config.media, scratch.path())?;

    let asked = serde_json::json!([packing.format, packing.model, packing.sampling, packing.extra, asking.plan()]);
    let release = releases::identity(&arguments.release, &contents.release);
    let subject = format!("prompts of {release} as {asked}");
    // Which prompts a run leaves open changes with the run, and a batch may still be waiting to be sent.
    let own = if arguments.unanswered.is_empty() { Own::About(&subject) } else { Own::Identical };
    let mut paths = Vec::new();
    let mut save = |bytes: Vec<u8>, is_last: bool| {
        let part = (!is_last || !paths.is_empty()).then_some(paths.len() + 1);
        let Some(path) = arguments.path(&contents.release, packing.format, part) else {
            ensure!(
                part.is_none() || packing.format == Format::Jsonl,
                "the requests fill more than one batch. Name a folder for the files with --out."
            );
            return console::print(bytes);
        };
        output::write(&path, &bytes, own).map(|()| paths.push(path.display().to_string()))
    };
    let mut writer = Writer::new(&contents, &packing);
    for of_claim in questions.chunk_by(|one, other| one.claim == other.claim) {
        let pictures = claim_media.pictures(of_claim[0].claim)?;
        for &question in of_claim {
            writer.add(&Prompt::new(&contents, question, &pictures))?.map_or(Ok(()), |full| save(full, false))?;
        }
    }
    writer.finish().map_or(Ok(()), |last| save(last, true))?;
    if !paths.is_empty() {
        console::say(format!("Wrote {} to {}.", count(questions.len(), "prompt"), paths.join(", ")));
    }
    let others = if paths.len() > 1 { [None, Some(paths.len() + 1)] } else { [Some(1), Some(2)] };
    let others = others.map(|part| arguments.path(&contents.release, packing.format, part));
    if let Some(stale) = others.iter().flatten().find(|path| path.exists()) {
        console::warn(format!("{} is left from an earlier call, and is not part of these prompts.", stale.display()));
    }
    if packing.format != Format::Jsonl && arguments.model.is_none() {
        console::warn(format!("the requests name the model {NO_MODEL}, which no provider has. Name one with --model."));
    }
    Ok(())
}

fn still_open(release: &Release, questions: &[Question], answers: &[Input]) -> Result<Vec<Question>> {
    match &read_predictions(release, "run", answers, &ReadOptions::default())?[..] {
        [run] => Ok(unanswered(release, questions, run)),
        runs => bail!(
            "--unanswered: the files hold several runs: {}. Give those of one model.",
            some_of(runs.iter().map(|run| run.name()), 5)
        ),
    }
}

impl Arguments {
    fn packing(&self, release: &Release, model: Option<&ModelSettings>, providers: &Providers) -> Packing {
        let format = Format::ALL.into_iter().find(|format| format.key() == self.format).unwrap_or(Format::Jsonl);
        let id = model.and_then(|model| model.id.as_deref()).or(self.model.as_deref()).unwrap_or(NO_MODEL);
        let is_hosted =
            model.map_or(format != Format::Jsonl, |it| is_hosted(&it.provider, providers.get(&it.provider)));
        let sampling = self.asking.sampling(release.manifest().protocol, self.reasoning, model, is_hosted);
        let usual = Packing::new(format, id, sampling);
        Packing {
            extra: model.map(|model| model.extra.clone()).unwrap_or_default(),
            most_requests: self.per_file.map_or(usual.most_requests, |most| most.min(usual.most_requests)),
            ..usual
        }
    }

    fn path(&self, release: &Release, format: Format, part: Option<usize>) -> Option<PathBuf> {
        let out = self.out.as_ref()?;
        let name = files::last_name(out);
        // A device such as /dev/stdout has no extension either.
        let is_folder = if out.exists() { out.is_dir() } else { out.extension().is_none() };
        Some(match part {
            _ if is_folder || out.to_string_lossy().ends_with('/') => {
                out.join(format.file_name(&format.stem(release), part))
            }
            Some(_) => out.with_file_name(format.file_name(stem(&name), part)),
            None => out.clone(),
        })
    }
}
