//! Calls language models: within their providers' limits and a budget, and never twice with one request.
//!
//! A stage takes its prompts with [`Models::prompt`], lists their texts and [`Models::recipe`] among its settings, and
//! puts questions with [`Models::ask`]. Every call ends in a reply or a [`Halt`].

mod batch;
mod client;
mod embedding;
mod failure;
mod ledger;
mod message;
mod model;
mod probe;
mod provider;
mod question;
pub mod schema;
pub mod settings;
mod wire;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use claimbench_core::base::phrases::{quoted, some_of};
use serde_json::{Value, json};

use crate::store::{Cache, Halt, Store};
use crate::system::Unfinished;
use crate::system::settings::FILE_NAME;
use batch::Batch;
pub use batch::RequestFile;
use client::{ApiClient, CallFailure};
pub use embedding::Vector;
pub use ledger::Bill;
use ledger::Ledger;
pub use message::{Call, Ending, PICTURE_TOKENS, Part, Reply, Request, Tokens, Tool, Turn, tokens_in};
pub use model::Model;
pub use probe::{Flaw, Probe};
use provider::Provider;
pub use question::{Prompt, Question};
use settings::Roles;
pub use settings::Settings;

/// With this many calls in a row failing after all their tries, the fault is the server's or the settings'.
const MOST_FAILURES: u32 = 8;
const FAILED: &str = "failed request";
/// The line of the bill for calls whose answers never arrived. Each counts with the most that it could have cost.
const UNANSWERED: &str = "unanswered";
/// What a reasoning model is expected to spend on a reply besides its text.
const THINKING_TOKENS: u64 = 1000;

#[derive(Debug, Clone, Copy, Default)]
pub struct Spending {
    /// Overrides the one in the settings.
    pub budget: Option<f64>,
    /// With either of these, a request without a cached reply is pending.
    pub is_dry_run: bool,
    pub is_offline: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Role {
    Cheap,
    Strong,
    Verifier,
}

/// Gives a reply that was written beforehand, from a model's name, a prompt's name and the question's data.
pub type Prepared<'a> = &'a dyn Fn(&str, &str, &Value) -> Option<Value>;

pub struct Models<'a> {
    models: BTreeMap<String, Model>,
    /// By model, the probes that come before the first call, and the lock that other calls wait at meanwhile.
    due_probes: RefCell<BTreeMap<String, Probe>>,
    probing: tokio::sync::Mutex<()>,
    roles: Roles,
    spending: Spending,
    /// For messages.
    settings_file: String,
    store: &'a Store,
    replies: Cache<'a>,
    ledger: Ledger,
    batch: Option<Batch>,
    prepared: Option<Prepared<'a>>,
}

impl<'a> Models<'a> {
    /// Checks the settings. It contacts nobody.
    pub fn new(all: Settings, store: &'a Store, mut spending: Spending) -> Result<Self> {
        let settings_file = Some(all.file.display().to_string()).filter(|name| !name.is_empty());
        let settings_file = settings_file.unwrap_or_else(|| FILE_NAME.to_owned());
        let (mut providers, mut models) = (BTreeMap::<&str, Rc<Provider>>::new(), BTreeMap::new());
        for (name, settings) in all.models {
            let provider = match providers.get(settings.provider.as_str()) {
                Some(provider) => provider.clone(),
                None => Provider::new(&settings.provider, all.providers)
                    .with_context(|| format!("{settings_file}, [providers.{}]", settings.provider))?
                    .into(),
            };
            providers.insert(&settings.provider, provider.clone());
            let model =
                Model::new(name, settings, provider).with_context(|| format!("{settings_file}, [models.{name}]"))?;
            models.insert(name.clone(), model);
        }
        spending.budget = spending.budget.or(all.roles.budget);
        ensure!(spending.budget.is_none_or(|budget| budget >= 0.0), "a budget must be 0 or more.");
        let (replies, ledger) =
            (Cache::of_paid_work(store, "reply"), Ledger::new(spending.budget, spending.is_dry_run));
        let (due_probes, probing) = Default::default();
        let models = Self {
            models,
            due_probes,
            probing,
            roles: all.roles.clone(),
            spending,
            settings_file,
            store,
            replies,
            ledger,
            batch: None,
            prepared: None,
        };
        models.check_roles().map(|()| models)
    }

    pub fn with_prepared(self, prepared: Option<Prepared<'a>>) -> Self {
        Self { prepared, ..self }
    }

    fn check_roles(&self) -> Result<()> {
        let file = &self.settings_file;
        ensure!(self.roles.asks > 0, "{file}: asks must be 1 or more.");
        self.roles.names().try_for_each(|name| self.named(name).map(drop))?;
        let raters = self.raters();
        for (position, rater) in raters.iter().enumerate() {
            if let Some(same) = raters[..position].iter().find(|other| other.fingerprint == rater.fingerprint) {
                bail!(
                    "{file}: the raters {} and {} are one model with the same settings, so they would always agree. Remove one.",
                    same.name,
                    rater.name
                );
            }
        }
        Ok(())
    }

    pub fn named(&self, name: &str) -> Result<&Model> {
        self.models.get(name).ok_or_else(|| {
            let known = if self.models.is_empty() { "none".to_owned() } else { some_of(self.models.keys(), 20) };
            let (file, name) = (&self.settings_file, quoted(name));
            anyhow!(
                "{file}: there is no model {name}; it has {known}. Add it under [models], as `claimbench init` shows."
            )
        })
    }

    /// If only one of `cheap` and `strong` is filled, its model has both. Without a verifier, the strong one verifies.
    pub fn role(&self, role: Role) -> Result<&Model> {
        let Roles { cheap, strong, verifier, .. } = &self.roles;
        let name = match role {
            Role::Cheap => cheap.as_ref().or(strong.as_ref()),
            Role::Strong => strong.as_ref().or(cheap.as_ref()),
            Role::Verifier => verifier.as_ref().or(strong.as_ref()).or(cheap.as_ref()),
        };
        let remedy = "Name one as `cheap` or `strong` under [roles], as `claimbench init` shows.";
        self.named(name.with_context(|| format!("{}: this needs a model. {remedy}", self.settings_file))?)
    }

    pub fn raters(&self) -> Vec<&Model> {
        self.roles.raters.iter().filter_map(|name| self.models.get(name)).collect()
    }

    pub fn embedder(&self) -> Option<&Model> {
        self.models.get(self.roles.embedding.as_ref()?)
    }

    /// To be called before any long work, with the models that it will use: each has its key, and money has a limit.
    pub fn check_ready(&self, used: &[&Model], has_period: bool) -> Result<()> {
        if self.spending.is_dry_run || self.spending.is_offline || self.batch.is_some() {
            return Ok(());
        }
        used.iter().try_for_each(|model| model.provider.check_key())?;
        if let Some(priced) = used.iter().find(|model| model.is_priced()) {
            ensure!(
                has_period && self.spending.budget.is_some(),
                "{} costs money, so this needs {}. --dry-run estimates the cost.",
                priced.name,
                if has_period { "--budget" } else { "both --period and --budget" }
            );
        }
        let unpriced = used.iter().find(|model| model.cost(Tokens::default()).is_none());
        if let (Some(_), Some(model)) = (self.spending.budget, unpriced) {
            bail!(
                "{}: {} has no price, so a budget could not hold. Give it an input_price and an output_price, 0 if it is free.",
                self.settings_file,
                model.name
            );
        }
        Ok(())
    }

    /// What the decisions of a stage that asks these models depend on, besides its prompts.
    pub fn recipe(&self, used: &[&Model]) -> String {
        let of = |it: &&Model| json!([it.fingerprint, it.max_tokens(&Request::default()), it.settings.images]);
        json!([used.iter().map(of).collect::<Vec<_>>(), self.roles.asks, question::FRAME]).to_string()
    }

    /// How many records a stage should have under way to keep every provider busy.
    pub fn concurrency(&self) -> usize {
        2 * self.models.values().map(Model::concurrency).max().unwrap_or(1)
    }

    pub fn is_dry_run(&self) -> bool {
        self.spending.is_dry_run
    }

    /// Whether the budget is spent or a server has failed for good. Nothing more is called then.
    pub fn is_stopped(&self) -> bool {
        self.ledger.bill.borrow().stopped.is_some()
    }

    /// `cause` says why and what to do, without a full stop.
    pub fn stop(&self, cause: String) {
        self.ledger.stop(cause);
    }

    pub fn has_reply(&self, model: &Model, request: &Request) -> Result<bool> {
        Ok(self.store.cached::<Reply>("reply", &model.key_for(request))?.is_some())
    }

    pub fn bill(&self) -> Bill {
        self.ledger.bill.borrow().clone()
    }

    /// Work that fails never comes to its report, so what it spent is shown here.
    pub fn billing<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().inspect_err(|_| self.bill().say_if_spent())
    }

    /// For a dry run: adds calls of this size to the estimate.
    pub fn add_estimate(&self, stage: &str, model: &Model, calls: f64, each: Tokens) {
        let output = each.output + if model.settings.reasoning && each.output > 0 { THINKING_TOKENS } else { 0 };
        let times = |count: u64| (count as f64 * calls).round() as u64;
        let tokens = Tokens { input: times(each.input), output: times(output) };
        if calls > 0.0 {
            self.ledger.add(stage, calls.ceil() as u64, tokens, model.cost(tokens).ok_or(model.name.as_str()));
        }
    }

    /// The reply as it came, whatever it says. It never gives [`Halt::Drop`].
    pub async fn chat(&self, stage: &str, model: &Model, request: &Request) -> Result<Reply, Halt> {
        let most = Tokens { input: request.input_tokens(), output: model.max_tokens(request).into() };
        let key = model.key_for(request);
        if let Some(batch) = &self.batch {
            return self.replies.get_or(&key, async { batch.chat(self, stage, model, request) }).await;
        }
        let chat =
            async |client: &ApiClient| client.chat(model, request).await.map(|reply| (reply.clone(), reply.tokens));
        self.replies.get_or(&key, self.call(stage, model, &key, most, chat)).await
    }

    /// `key` stands for the request, and `most` is what it could take.
    async fn call<T>(
        &self,
        stage: &str,
        model: &Model,
        key: &str,
        most: Tokens,
        call: impl AsyncFn(&ApiClient) -> Result<(T, Tokens), CallFailure>,
    ) -> Result<T, Halt> {
        if self.spending.is_dry_run || self.spending.is_offline {
            return Err(Halt::Pending(format!("the work store has no reply from {} yet", model.name)));
        }
        self.await_probes().await?;
        let _permit = model.provider.permit().await;
        let called = self.billed(stage, model, most, call).await;
        let value = called.map_err(|fault| self.halt(model, key, fault).unwrap_or_else(Halt::Stop))?;
        model.failures.set(0);
        Ok(value)
    }

    /// Makes a call and its retries. Each try needs room in the budget, since one that fails may be billed too.
    async fn billed<T>(
        &self,
        stage: &str,
        model: &Model,
        most: Tokens,
        call: impl AsyncFn(&ApiClient) -> Result<(T, Tokens), CallFailure>,
    ) -> Result<T, CallFailure> {
        let attempt = || async {
            let _room = self.ledger.reserve(model.cost(most).unwrap_or(0.0)).await.map_err(CallFailure::Stopped)?;
            let result = model.provider.send(most, &call).await;
            let spent = match &result {
                Ok((_, tokens)) => Some((stage, *tokens)),
                Err(CallFailure::Unanswered(_)) => Some((UNANSWERED, most)),
                Err(failure) => failure.tokens().map(|tokens| (stage, tokens)),
            };
            if let Some((stage, tokens)) = spent {
                self.ledger.add(stage, 1, tokens, model.cost(tokens).ok_or(model.name.as_str()));
            }
            result.map(|(value, _)| value)
        };
        model.provider.with_retries(attempt).await
    }

    /// Counts a failure, unless this request has failed before: a resumed command meets those first, and must get past them.
    fn is_one_too_many(&self, in_a_row: &Cell<u32>, most: u32, key: &str) -> Result<bool> {
        if self.store.cached::<bool>(FAILED, key)?.is_none() {
            self.store.put_cached(FAILED, key, &true)?;
            in_a_row.update(|count| count + 1);
        }
        Ok(in_a_row.get() >= most)
    }

    fn halt(&self, model: &Model, key: &str, fault: CallFailure) -> Result<Halt> {
        let who = format!("{} at the provider {}", model.name, model.provider.name);
        Ok(match fault {
            CallFailure::WrongKey(cause) => bail!("{who}: {cause}. {}", model.provider.key_remedy()),
            CallFailure::UnknownModel(cause) => {
                bail!("{who}: {cause}. Check the model's id and the provider's url in {}.", self.settings_file)
            }
            CallFailure::NoCredit(cause) => bail!(Unfinished(format!("{who}: {cause}. Add credit and run again."))),
            CallFailure::Passing(cause, Some(wait)) if wait > provider::LONGEST_WAIT => Halt::Pending(
                self.ledger.stop(format!("{who}: {cause}. Run again in {} s, as it asks", wait.as_secs())),
            ),
            CallFailure::Unfit { cause, remedy, .. } => bail!("{who}: {cause}. {remedy}"),
            CallFailure::Stopped(cause) => Halt::Pending(cause),
            other => {
                let cause = other.cause();
                if self.is_one_too_many(&model.failures, MOST_FAILURES, key)? {
                    self.ledger.stop(format!(
                        "{who} failed {MOST_FAILURES} calls in a row; at last {cause}. Check the server and the model's settings"
                    ));
                }
                Halt::Pending(format!("{who}: {cause}"))
            }
        })
    }
}
