//! Adding runs, and answering what their files leave open.

use claimbench_core::{Question, ReadOptions, Topic};
use claimbench_web::{LOCAL_RELEASE, Problem, Taken, Upload, UploadId, UploadedSystem};
use leptos::prelude::*;

use crate::{Site, controls, run_table};

pub fn adder(site: Site) -> AnyView {
    let pasted = RwSignal::new(String::new());
    let add_pasted = move |_| site.add_text(std::mem::take(&mut *pasted.write()));
    view! {
        <div class="drop">
            <p>"Drop files here, as your tools wrote them: CSV, xlsx, Parquet, JSON, JSONL, batch results or evaluation logs."</p>
            <div class="row">
                {controls::file_button("Choose files", "predictions", move |files| site.add_files(files, Taken::AsTheyLook))}
                {controls::folder_button("Choose a folder as one run", "predictions-folder", move |files| site.add_files(files, Taken::AsOneRun))}
                <button name="sample" disabled=move || !site.takes_sample() on:click=move |_| site.add_sample()>
                    "Try a simulated sample"
                </button>
            </div>
            <details>
                <summary>"Paste text instead"</summary>
                <textarea name="pasted" rows="6" aria-label="Predictions" placeholder="id,prediction" bind:value=pasted></textarea>
                <button name="add-pasted" disabled=move || pasted.read().trim().is_empty() on:click=add_pasted>"Add as a run"</button>
            </details>
        </div>
    }
    .into_any()
}

/// Without it, one half of a run could be declared better than the other.
pub fn offer_to_join(site: Site, parts: [UploadId; 2]) -> Option<AnyView> {
    let [one, other] = untrack(|| parts.map(|id| site.upload(id)));
    let said = format!("{} and {} answer different prompts. Are they parts of one run? ", one?.name, other?.name);
    let button = view! { <button class="link" name="join" on:click=move |_| site.join(parts)>"Join them"</button> };
    Some(view! { <p class="notices">{said}{button}</p> }.into_any())
}

/// What a page adds to each run.
type Further = fn(Site, &Upload) -> Option<AnyView>;

pub fn list(
    site: Site,
    problems: impl Fn() -> Vec<Problem> + Send + Sync + 'static,
    systems: Memo<Vec<UploadedSystem>>,
    further: Further,
) -> AnyView {
    let problems = Memo::new(move |_| problems());
    view! {
        <ul class="runs">
            <For each=move || site.uploads.get() key=|upload| upload.id children=move |upload| item(site, problems, systems, upload, further)/>
        </ul>
    }
    .into_any()
}

fn item(
    site: Site,
    problems: Memo<Vec<Problem>>,
    systems: Memo<Vec<UploadedSystem>>,
    upload: Upload,
    further: Further,
) -> AnyView {
    let (further, Upload { id, is_simulated, .. }) = (further(site, &upload), upload);
    let own = Memo::new(move |_| site.upload(id));
    let problem = move || {
        let problem = problems.read().iter().find(|problem| problem.upload == id)?.clone();
        let as_gold = view! { <p class="note">"Is this file the benchmark itself? "<button class="link" name="use-as-gold" on:click=move |_| site.use_as_gold(id)>"Use it as the gold"</button></p> };
        let remedy = problem.question.map_or(as_gold.into_any(), |question| ask(site, id, question));
        let pair = move |_| site.change_upload(id, |upload| upload.reading.by_position = true);
        let in_order = view! { <p class="note">"Are its rows in the order of the gold's? "<button class="link" name="by-position" on:click=pair>"Pair them by position"</button></p> };
        let in_order =
            (site.release().as_deref() == Some(LOCAL_RELEASE) && !own.get()?.reading.by_position).then_some(in_order);
        Some((controls::error(problem.message), remedy, in_order))
    };
    let undo = move || {
        let forget = move |_| site.change_upload(id, |upload| upload.reading = ReadOptions::default());
        (own.get()?.reading != ReadOptions::default())
            .then(|| view! { <button on:click=forget>"Reset how it is read"</button> })
    };
    let cutoff = move || own.get().map(|upload| upload.cutoff).unwrap_or_default();
    let systems = Memo::new(move |_| Vec::from_iter(systems.read().iter().filter(|own| own.upload == id).cloned()));
    let has_several = Memo::new(move |_| systems.read().len() > 1);
    let set_cutoff = move |day| site.change_upload(id, |upload| upload.cutoff = day);
    let cutoff =
        move || (!has_several.get()).then(|| controls::input("Knowledge cutoff", "date", "cutoff", cutoff, set_cutoff));
    let of_only =
        move || systems.get().pop().filter(|_| !has_several.get()).map(|system| run_table::names(site, system));
    let of_each = move || {
        has_several.get().then(|| systems.get().into_iter().map(|own| run_table::row(site, own)).collect_view())
    };
    let remove = move |_| site.uploads.update(|uploads| uploads.retain(|upload| upload.id != id));
    view! {
        <li>
            <div class="row">
                <span class="name"><bdi>{move || own.get().map(|upload| upload.name)}</bdi>{is_simulated.then(|| view! { " "<span class="tag plain">"simulated"</span> })}</span>
                {undo}
                {of_only}{cutoff}
                <button name="remove" on:click=remove>"Remove"</button>
            </div>
            {of_each}
            {problem}
            {further}
        </li>
    }
    .into_any()
}

fn ask(site: Site, id: UploadId, question: Question) -> AnyView {
    let topic = question.topic;
    let label = match topic {
        Topic::IdColumn => "The column with the ids",
        Topic::AnswerColumn => "The column with the answers",
        Topic::Scale => "The numbers' scale",
        Topic::Window => "The window",
        _ => "The model",
    };
    let choices = question.choices.into_iter().map(|choice| (choice.clone(), choice));
    let options = [(String::new(), "Choose…".to_owned())].into_iter().chain(choices).collect();
    controls::select(label.into(), "answer".into(), options, String::new, move |choice| {
        site.change_upload(id, |upload| {
            site.fault.set(upload.reading.answer(topic, &choice).err().map(|error| error.to_string()))
        });
    })
}
