//! The scoring page: a release, some runs, and what they score.

use claimbench_core::{Missing, ScoreOptions};
use claimbench_web::{Job, Overview, Request, Scored, UploadedSystem};
use leptos::prelude::*;

use crate::controls::{self, capitalised};
use crate::{Load, Route, Site, client, document, drill_down, evidence, picker, prompts, results, run_table, runs};

/// The uploads' systems, the names that the results give them, and the metrics.
type Choices = (Vec<UploadedSystem>, Vec<String>, Vec<(String, String, bool)>);

fn listed(route: &Route, key: &str) -> Vec<String> {
    route.all(key).iter().flat_map(|values| values.split(',')).map(str::to_owned).collect()
}

/// The keys are the command line's flags.
fn score_options(route: &Route) -> Result<ScoreOptions, String> {
    fn number<T: std::str::FromStr>(route: &Route, key: &str, default: T) -> Result<T, String> {
        let unusable = |text| format!("The value \"{text}\" of {key} cannot be used. Give a whole number from 0.");
        route.get(key).map_or(Ok(default), |text| text.parse().map_err(|_| unusable(text)))
    }
    let mut options = ScoreOptions::default();
    options.missing = match route.get("missing").as_deref() {
        None | Some("penalize") => Missing::Penalize,
        Some("skip") => Missing::Skip,
        Some(it) => return Err(format!("\"{it}\" is not a policy for unanswered claims. Choose one from the list.")),
    };
    options.resamples = number(route, "resamples", options.resamples)?;
    options.seed = number(route, "seed", options.seed)?;
    [options.by, options.metrics, options.compare] = ["by", "metrics", "compare"].map(|key| listed(route, key));
    options.reference = route.get("reference");
    options.slice_intervals = route.get("slice-intervals").is_some_and(|value| value != "no");
    let unusable = |text| format!("The threshold \"{text}\" cannot be used. Give a number from 0 to 1.");
    let threshold = route.get("evidence-threshold").map(|text| text.parse().map_err(|_| unusable(text)));
    options.evidence_threshold = threshold.transpose()?;
    options.filters = route.all("where");
    Ok(options)
}

pub fn page(site: Site) -> AnyView {
    let overview = picker::overview(site);
    let job = Memo::new(move |_| {
        let (route, uploads) = (site.route.get(), site.uploads.get());
        let (is_chosen, options) = (site.is_chosen(), score_options(&route).ok()?);
        let is_known = is_chosen || *site.index.read() != Load::Waiting;
        (is_known && !uploads.is_empty()).then(|| Job { release: site.release(), is_chosen, uploads, options })
    });
    let scored = client::watch::<Scored>(move || job.get().map(Request::Score));
    site.follow_fit(move || scored.read().ready()?.better_release.clone());
    let problems = move || scored.read().ready().map(|scored| scored.problems.clone()).unwrap_or_default();
    // These stay while new numbers are on their way, so that no control vanishes under the visitor's hands.
    let choices = Memo::new(move |last: Option<&Choices>| match scored.read().ready() {
        Some(scored) => (scored.systems.clone(), scored.names.clone(), scored.metrics.clone()),
        None => last.cloned().unwrap_or_default(),
    });
    let systems = Memo::new(move |_| choices.read().0.clone());
    let titles = move || {
        let with_download = |shown| [document::titles(shown), vec![results::DOWNLOAD.into()]].concat();
        Some(scored.read().ready()?.results.as_ref().map(with_download).unwrap_or_default())
    };
    let has_runs = Memo::new(move |_| !site.uploads.read().is_empty());
    let results = NodeRef::new();
    keep_in_view(site, scored, results);
    let outcome = picker::once_open(overview, move |overview| {
        let overview = overview.clone();
        let shown = move || {
            let contents = document::contents(titles);
            let side = view! { {picker::notices(site, &overview)}{contents}{slicer(site, &overview)}{comparing(site, choices)}{picker::filters(site, &overview)}{options(site)} };
            let main = view! {
                {move || score_options(&site.route.read()).err().map(controls::error)}
                {controls::loaded(scored, "Scoring…", move |scored| results::all(site, job, scored))}
            };
            controls::beside(side.into_any(), main.into_any())
        };
        (move || has_runs.get().then(|| untrack(&shown))).into_any()
    });
    view! {
        <h1>"Score predictions"</h1>
        <div class="setup">
            <section>
                <h2>"Benchmark"</h2>
                {picker::release(site, None, overview)}
                {picker::once_open(overview, move |overview| prompts::form(site, overview))}
            </section>
            <section>
                <h2>"Predictions"</h2>
                {runs::adder(site)}{runs::list(site, problems, systems, evidence::controls)}{run_table::loader(site, job)}
            </section>
        </div>
        <div node_ref=results>{outcome}</div>
        {drill_down::dialog(site, job)}
    }
    .into_any()
}

/// Results start below the fold, so a new run brings its first ones into view. Other numbers come where the old were.
fn keep_in_view(site: Site, scored: RwSignal<Load<Scored>>, results: NodeRef<leptos::html::Div>) {
    let (newest_shown, height) = (StoredValue::new(None), StoredValue::new(0.0));
    Effect::new(move || {
        let Some(element) = results.get() else { return };
        let style = web_sys::HtmlElement::style(&element);
        let Load::Ready(Scored { results: shown, problems, is_interim, .. }) = &*scored.read() else {
            let held = if site.uploads.read_untracked().is_empty() { 0.0 } else { height.get_value() };
            return drop(style.set_property("min-height", &format!("{held}px")));
        };
        let newest = site.uploads.read_untracked().last().map(|upload| upload.id);
        // A run that could not be read must not be scrolled out of sight.
        let is_new = shown.is_some() && problems.is_empty() && newest > newest_shown.get_value();
        if is_new {
            newest_shown.set_value(newest);
        }
        let is_whole = !*is_interim;
        request_animation_frame(move || {
            if is_whole {
                drop(style.remove_property("min-height"));
                height.try_set_value(element.get_bounding_client_rect().height());
            }
            if is_new {
                element.scroll_into_view();
            }
        });
    });
}

fn slicer(site: Site, overview: &Overview) -> AnyView {
    let names = Vec::from_iter(overview.fields.iter().map(|(field, _)| (field, capitalised(&field.replace('_', " ")))));
    let fields = [("", "Nothing")].into_iter().chain(names.iter().map(|(field, name)| (field.as_str(), name.as_str())));
    picker::choice(site, "Slice by", "by", &Vec::from_iter(fields))
}

fn comparing(site: Site, choices: Memo<Choices>) -> AnyView {
    let names = Memo::new(move |_| choices.read().1.clone());
    let metrics =
        Memo::new(move |_| Vec::from_iter(choices.read().2.iter().map(|(key, name, _)| (key.clone(), name.clone()))));
    let reference = move || {
        let names = names.get();
        let options = [("", "Each other")].into_iter().chain(names.iter().map(|name| (name.as_str(), name.as_str())));
        picker::choice(site, "Test the systems against", "reference", &Vec::from_iter(options))
    };
    let compare = move || {
        let metrics = metrics.get();
        let options =
            [("", "No other metric")].into_iter().chain(metrics.iter().skip(1).map(|(key, name)| (&**key, &**name)));
        picker::choice(site, "Also test", "compare", &Vec::from_iter(options))
    };
    // In the order in which they were chosen, since the first ranks.
    let shown = move || match listed(&site.route.read(), "metrics") {
        chosen if chosen.is_empty() => {
            Vec::from_iter(choices.read().2.iter().filter(|own| own.2).map(|own| own.0.clone()))
        }
        chosen => chosen,
    };
    let column = move |(key, name): (String, String)| {
        let own = key.clone();
        let toggle = move |event| {
            let mut keys = untrack(shown);
            keys.retain(|other| *other != key);
            keys.extend(event_target_checked(&event).then(|| key.clone()));
            site.go(|route| route.with("metrics", &keys.join(",")));
        };
        let (value, is_shown) = (own.clone(), move || shown().contains(&own));
        let input =
            view! { <input type="checkbox" name="metrics" value=value prop:checked=is_shown on:change=toggle/> };
        view! { <label class="check">{input}{name}</label> }
    };
    let reset = move |_| site.go(|route| route.with("metrics", ""));
    let fields = view! {
        {reference}{compare}
        <details class="columns">
            <summary>"Columns of the results"</summary>
            {move || metrics.get().into_iter().map(column).collect_view()}
            <button name="own-columns" on:click=reset>"Reset to the default columns"</button>
        </details>
    };
    controls::group("Compare", fields.into_any())
}

fn options(site: Site) -> AnyView {
    let defaults = ScoreOptions::default();
    let fields = view! {
        {picker::choice(site, "Slices' intervals", "slice-intervals", &[("", "No"), ("yes", "Yes")])}
        {picker::choice(site, "Unanswered claims", "missing", &[("", "Count as wrong"), ("skip", "Leave out")])}
        {picker::entry(site, "Evidence must score above", "number", "evidence-threshold", String::new())}
        {picker::entry(site, "Resamples", "number", "resamples", defaults.resamples.to_string())}
        {picker::entry(site, "Seed", "number", "seed", defaults.seed.to_string())}
    };
    controls::group("Options", fields.into_any())
}
