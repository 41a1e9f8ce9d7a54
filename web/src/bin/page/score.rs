//! The scoring page: a release, some runs, and what they score.

use claimbench_core::{Missing, ScoreOptions};
use claimbench_web::{Job, Overview, Request, Scored};
use leptos::prelude::*;

use crate::client::{self, Load};
use crate::controls::{self, capitalised};
use crate::route::Route;
use crate::site::Site;
use crate::{picker, prompts, results, runs};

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
        Some(other) => {
            return Err(format!("\"{other}\" is not a policy for unanswered claims. Choose one from the list."));
        }
    };
    options.resamples = number(route, "resamples", options.resamples)?;
    options.seed = number(route, "seed", options.seed)?;
    options.by = route.all("by").iter().flat_map(|fields| fields.split(',')).map(str::to_owned).collect();
    options.slice_intervals = route.get("slice-intervals").is_some();
    options.filters = route.all("where");
    Ok(options)
}

pub fn page(site: Site) -> AnyView {
    let overview = picker::overview(site);
    let job = Memo::new(move |_| {
        let (route, uploads) = (site.route.get(), site.uploads.get());
        let (is_chosen, options) = (route.get("release").is_some(), score_options(&route).ok()?);
        let is_known = is_chosen || *site.index.read() != Load::Waiting;
        (is_known && !uploads.is_empty()).then(|| Job { release: site.release(), is_chosen, uploads, options })
    });
    let scored = client::watch::<Scored>(site.local_version, move || job.get().map(Request::Score));
    Effect::new(move || {
        if let Load::Ready(Scored { better_release: Some(release), .. }) = scored.get()
            && site.route.read_untracked().get("release").is_none()
        {
            site.implied_release.set(Some(release));
        }
    });
    // Results start below the fold, so a new run brings its first results into view.
    let (runs_heading, newest_shown) = (NodeRef::<leptos::html::H2>::new(), StoredValue::new(None));
    Effect::new(move || {
        let newest = site.uploads.read_untracked().last().map(|upload| upload.id);
        if matches!(*scored.read(), Load::Ready(Scored { results: Some(_), .. })) && newest > newest_shown.get_value() {
            newest_shown.set_value(newest);
            request_animation_frame(move || {
                runs_heading.try_get_untracked().flatten().map_or((), |heading| heading.scroll_into_view())
            });
        }
    });
    let has_runs = Memo::new(move |_| !site.uploads.read().is_empty() && !matches!(*overview.read(), Load::Failed(_)));
    let choices = move || {
        let Load::Ready(overview) = &*overview.read() else { return None };
        Some(view! { {picker::filters(site, overview)}{options(site, overview)} })
    };
    let prompts = move || {
        let Load::Ready(overview) = &*overview.read() else { return None };
        Some(prompts::form(site, overview))
    };
    let outcome = move || {
        has_runs.get().then(|| {
            view! {
                <h2>"3. Results"</h2>
                {choices}
                {move || score_options(&site.route.read()).err().map(controls::error)}
                {controls::loaded(scored, "Scoring…", move |scored| results::all(site, job, scored))}
            }
        })
    };
    view! {
        <h1>"Score predictions"</h1>
        <h2>"1. Release"</h2>
        {picker::release(site, overview)}
        {prompts}
        <h2 node_ref=runs_heading>"2. Predictions"</h2>
        {runs::adder(site)}
        {runs::list(site, scored)}
        {outcome}
    }
    .into_any()
}

fn options(site: Site, overview: &Overview) -> AnyView {
    let read = move |key: &'static str| move || site.route.read().get(key).unwrap_or_default();
    let write = move |key: &'static str| move |value: String| site.go(|route| route.with(key, &value));
    let select = |label: &str, key: &'static str, options| {
        controls::select(label.into(), key.into(), options, read(key), write(key))
    };
    let pairs = |pairs: &[(&str, &str)]| {
        pairs.iter().map(|&(value, label)| (value.to_owned(), label.to_owned())).collect::<Vec<_>>()
    };
    let mut fields = pairs(&[("", "Nothing")]);
    fields.extend(overview.fields.iter().map(|(field, _)| (field.clone(), capitalised(&field.replace('_', " ")))));
    let defaults = ScoreOptions::default();
    let number = |label, key: &'static str, default: u64| {
        controls::input(
            label,
            "number",
            key,
            move || site.route.read().get(key).unwrap_or(default.to_string()),
            write(key),
        )
    };
    view! {
        <div class="row">
            {select("Unanswered claims", "missing", pairs(&[("", "Count as wrong"), ("skip", "Leave out")]))}
            {select("Slice by", "by", fields)}
            {select("Slices' intervals", "slice-intervals", pairs(&[("", "No"), ("yes", "Yes")]))}
            {number("Resamples", "resamples", defaults.resamples.into())}
            {number("Seed", "seed", defaults.seed)}
        </div>
    }
    .into_any()
}
