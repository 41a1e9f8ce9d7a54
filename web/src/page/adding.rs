//! Takes in the visitor's files, as runs or as gold.

use claimbench_core::formats::run_table::RunFacts;
use claimbench_web::{Added, Request, Taken, Upload, UploadId};
use js_sys::Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::Blob;

use crate::{Page, Site, client, kept, transfer};

/// Files that wait for the visitor to say whether some of them are gold.
#[derive(Clone)]
pub struct Doubt {
    files: Array,
    gold: Array,
}

impl Site {
    pub fn add_files(self, files: Array, taken: Taken) {
        // A link that waits for a file says what that file is, and the open gold may come again.
        let (needed, is_open) =
            (untrack(|| self.needed_files()), |own: &Array| transfer::are_same(own, &self.gold.get_value()));
        let is_awaited = |own: &Array| needed == Some(transfer::names(own)) || is_open(own);
        let mut parts = [files.clone()].into_iter().chain(files.iter().map(|pair| Array::of1(&pair)));
        let files = match parts.find(is_awaited).filter(|_| taken == Taken::AsTheyLook) {
            Some(gold) if !is_open(&gold) && self.local.read_untracked().is_some() => {
                return self.doubt.set(Some(Doubt { files, gold }));
            }
            Some(gold) => {
                let others = files.filter(&mut |pair, _, _| !gold.includes(&pair, 0));
                self.open_local(gold);
                others
            }
            None => files,
        };
        if files.length() > 0 {
            self.add(&Request::AddFiles { release: untrack(|| self.release()), taken }, files);
        }
    }

    pub fn add_text(self, text: String) {
        let Ok(blob) = Blob::new_with_str_sequence(&Array::of1(&text.into())) else { return };
        self.add(&Request::AddText, Array::of1(&Array::of2(&"the pasted text".into(), &blob)));
    }

    pub fn add_sample(self) {
        self.add(&Request::AddSample, Array::new());
    }

    /// The sample must not enter a real comparison, where it would change the corrected p-values.
    pub fn takes_sample(self) -> bool {
        self.release().is_some() && self.uploads.read().iter().all(|upload| upload.is_simulated)
    }

    fn add(self, request: &Request, files: Array) {
        let (reply, page) = (client::send::<Added>(request, &files), self.route.read_untracked().page);
        spawn_local(async move {
            let (Added { uploads: mut added, gold, is_in_doubt }, _) = match reply.await {
                Ok(reply) => reply,
                Err(message) => {
                    // The worker may have opened another release before it stopped.
                    client::refresh();
                    return self.fail(Some(message));
                }
            };
            let gold = transfer::among(&files, &gold);
            if is_in_doubt {
                return self.doubt.set(Some(Doubt { files, gold }));
            }
            if page != Page::Leaderboard && (page != Page::Browse || !added.is_empty()) {
                self.go(|_| untrack(|| self.way_to(Page::Score)));
            }
            if gold.length() > 0 {
                self.show_local(gold, true);
            }
            // A file that is dropped again must not compete with itself.
            added.retain(|upload| !self.holds(&transfer::among(&files, &upload.files)));
            for upload in added.iter().filter(|upload| !upload.is_simulated) {
                kept::keep_files(self, upload.id, &transfer::among(&files, &upload.files));
            }
            // The sample gives way to whatever comes next.
            self.uploads.update(|uploads| {
                uploads.retain(|upload| !upload.is_simulated);
                uploads.extend(added);
            });
        });
    }

    fn holds(self, files: &Array) -> bool {
        self.uploads.read_untracked().iter().any(|upload| transfer::are_same(&self.files_of(upload.id), files))
    }

    pub fn files_of(self, id: UploadId) -> Array {
        self.files.read_value().get(&id).cloned().unwrap_or_default()
    }

    /// Makes one run of two. It is read in one way, so that must have been the way of both.
    pub fn join(self, [first, second]: [UploadId; 2]) {
        let Some((one, other)) = untrack(|| self.upload(first).zip(self.upload(second))) else { return };
        if (&one.reading, &one.cutoff, &one.evidence_scores) != (&other.reading, &other.cutoff, &other.evidence_scores)
        {
            let fault =
                "Their columns, scales, cutoffs or evidence scores differ. Make them the same, or join the files.";
            return self.fail(Some(fault.to_owned()));
        }
        if other.listed.iter().any(|own| !(own.name.is_empty() && own.group.is_empty() || is_listed(&one, own))) {
            return self.fail(Some("Their display names or groups differ. Make them the same first.".to_owned()));
        }
        let files = self.files_of(first).concat(&self.files_of(second));
        drop(client::send::<()>(&Request::Hold(first), &files));
        kept::keep_files(self, first, &files);
        self.uploads.update(|uploads| uploads.retain(|upload| upload.id != second));
        self.change_upload(first, |Upload { name, files, listed, facts, .. }| {
            let shared =
                String::from_iter(name.chars().zip(other.name.chars()).map_while(|(a, b)| (a == b).then_some(a)));
            let shared = shared.strip_suffix(['_', '-', ' ', '.']).filter(|shared| !shared.is_empty());
            if let Some(shared) = shared.filter(|_| listed.is_empty()) {
                *name = shared.to_owned();
            }
            if facts.is_empty() {
                *facts = other.facts;
            }
            files.extend(other.files);
        });
    }
}

fn is_listed(upload: &Upload, facts: &RunFacts) -> bool {
    upload.listed.iter().any(|own| (&own.name, &own.group) == (&facts.name, &facts.group))
}

pub fn question(site: Site) -> AnyView {
    let element = NodeRef::<leptos::html::Dialog>::new();
    Effect::new(move || {
        let (Some(element), is_open) = (element.get(), site.doubt.read().is_some()) else { return };
        if is_open { drop(element.show_modal()) } else { element.close() }
    });
    let as_gold = move |_| {
        let Some(Doubt { files, gold }) = site.doubt.write().take() else { return };
        let runs = files.filter(&mut |pair, _, _| !gold.includes(&pair, 0));
        site.uploads.set(Vec::new());
        site.open_local(gold);
        site.add_files(runs, Taken::AsRuns);
    };
    let as_run = move |_| {
        let doubt = site.doubt.write().take();
        if let Some(doubt) = doubt {
            site.add_files(doubt.files, Taken::AsRuns);
        }
    };
    let asked = move || {
        let (new, open) = (transfer::names(&site.doubt.get()?.gold), site.local.get()?.names);
        Some(view! {
            <h2 id="doubt">"Which gold should be used?"</h2>
            <p>{format!("{new} looks like gold, and {open} is open. If you change the gold, the earlier runs are removed.")}</p>
            <div class="row">
                <button name="new-gold" on:click=as_gold>{format!("Use {new}")}</button>
                <button name="old-gold" on:click=as_run>{format!("Keep {open}, and score {new} as a run")}</button>
                <button on:click=move |_| site.doubt.set(None)>"Cancel"</button>
            </div>
        })
    };
    view! {
        <dialog class="question" node_ref=element aria-labelledby="doubt" on:close=move |_: web_sys::Event| site.doubt.set(None)>{asked}</dialog>
    }
    .into_any()
}
