//! The visitor's predictions: held as files, and read for whichever release is open.

use std::collections::BTreeMap;
use std::rc::Rc;

use claimbench_core::base::progress;
use claimbench_core::formats::evidence_scores;
use claimbench_core::formats::run_table::{self, RunFacts};
use claimbench_core::input::stem;
use claimbench_core::model::Setting;
use claimbench_core::scoring::synthetic::{SAMPLE_RUNS, simulated_csv};
use claimbench_core::{Error, Input, ReadOptions, Result, Run, read_predictions};
use claimbench_web::{Problem, Upload, UploadId, UploadedSystem};

use crate::{Opened, Releases, fit};

#[derive(Default)]
pub struct Uploads {
    held: BTreeMap<UploadId, Held>,
    /// The last search for a better release, so that changing a filter does not repeat it.
    searched: Option<(Vec<Upload>, Option<String>)>,
    /// The last runs together, so that changing a filter does not copy them.
    gathered: Option<(Rc<Opened>, Vec<Upload>, Rc<Gathered>)>,
}

#[derive(Default)]
pub struct Gathered {
    pub runs: Vec<Run>,
    pub systems: Vec<UploadedSystem>,
    pub problems: Vec<Problem>,
    pub parts: Option<[UploadId; 2]>,
}

struct Held {
    files: Vec<Input>,
    /// The last reading, so that adding another run does not read the files again.
    last: Option<(Rc<Opened>, ReadOptions, Result<Vec<Run>>)>,
}

impl Uploads {
    pub fn add(&mut self, name: &str, files: Vec<Input>) -> Upload {
        // Another tab's uploads are kept beside these, so ids come from the clock.
        let id = (js_sys::Date::now() as UploadId).max(self.held.last_key_value().map_or(0, |(last, _)| last + 1));
        let paths = files.iter().map(|file| file.name().to_owned()).collect();
        self.hold(id, files);
        Upload { id, name: name.to_owned(), files: paths, ..Upload::default() }
    }

    pub fn hold(&mut self, id: UploadId, files: Vec<Input>) {
        self.held.insert(id, Held { files, last: None });
    }

    /// A file is a run, but LiveFact files whose names differ only in their setting are one together.
    pub fn add_files(&mut self, files: Vec<Input>, as_one_run: bool, is_livefact: bool) -> Vec<Upload> {
        if as_one_run {
            let folder = files.first().and_then(|file| file.name().split('/').next()).unwrap_or_default().to_owned();
            return vec![self.add(stem(&folder), files)];
        }
        let mut runs: BTreeMap<(String, &str), Vec<Input>> = BTreeMap::new();
        for file in &files {
            let shared = shared_name(file.stem()).filter(|_| is_livefact);
            let key = shared.map_or_else(|| (file.stem().to_owned(), file.name()), |name| (name, ""));
            runs.entry(key).or_default().push(file.clone());
        }
        let add = |((name, _), files): ((String, _), Vec<Input>)| match &files[..] {
            [only] => self.add(only.stem(), files.clone()),
            _ => self.add(&name, files),
        };
        runs.into_iter().map(add).collect()
    }

    pub fn add_sample(&mut self) -> Vec<Upload> {
        SAMPLE_RUNS.map(|(name, _)| Upload { is_simulated: true, ..self.add(name, Vec::new()) }).into()
    }

    fn held(&mut self, id: UploadId) -> Result<&mut Held> {
        self.held.get_mut(&id).ok_or_else(|| Error::new("the file is gone").remedy("Add it again."))
    }

    pub fn files(&mut self, id: UploadId) -> Result<&[Input]> {
        Ok(&self.held(id)?.files)
    }

    pub fn read(&mut self, opened: &Rc<Opened>, upload: &Upload) -> Result<Vec<Run>> {
        let held = self.held(upload.id)?;
        let last =
            held.last.take().filter(|(release, options, _)| Rc::ptr_eq(release, opened) && *options == upload.reading);
        let read = || {
            // The sample is made afresh for each release, so that it fits whichever is open.
            let sample = SAMPLE_RUNS.into_iter().find(|&(name, _)| upload.is_simulated && name == upload.name);
            let sample = sample.map(|(name, skill)| {
                [Input::from_bytes(format!("{name}.csv"), simulated_csv(&opened.release, name, skill))]
            });
            let files = sample.as_ref().map_or(&held.files[..], |files| files);
            read_predictions(opened.for_reading(), &upload.name, files, &upload.reading)
        };
        let last = last.unwrap_or_else(|| (opened.clone(), upload.reading.clone(), read()));
        progress::check()?;
        let mut runs = held.last.insert(last).2.clone()?;
        if let Some((id, _)) = upload.evidence_scores {
            for file in self.files(id)? {
                evidence_scores::apply(&opened.release, file, &mut runs, true)?;
            }
        }
        if !upload.cutoff.is_empty() {
            runs.iter_mut().try_for_each(|run| run.set_cutoff(&upload.cutoff))?;
        }
        run_table::apply(&upload.listed, &upload.name, &mut runs)?;
        Ok(runs)
    }

    /// Each upload with what a table of runs says of it, and what the table's reader must be told.
    pub fn described(
        &mut self,
        opened: &Rc<Opened>,
        uploads: &[Upload],
        file: &Input,
    ) -> Result<(Vec<Upload>, Vec<String>)> {
        let ((table, notes), mut uploads) = (run_table::read(file)?, uploads.to_vec());
        let (mut used, mut names) = (Vec::new(), Vec::new());
        for upload in &mut uploads {
            // One that cannot be read says so itself.
            let Ok(mut runs) = self.read(opened, upload) else { continue };
            used.extend(run_table::apply(&table, &upload.name, &mut runs)?);
            names.extend(runs.iter().map(|run| run.name().to_owned()));
            upload.listed = runs.iter().map(RunFacts::of).collect();
            // The page shows a single system's cutoff as the upload's own.
            if run_table::systems_in(&runs).len() == 1
                && upload.listed.iter().all(|own| own.cutoff == upload.listed[0].cutoff)
            {
                upload.listed.iter_mut().for_each(|own| upload.cutoff = std::mem::take(&mut own.cutoff));
            }
        }
        Ok((uploads, notes.into_iter().chain(run_table::unused(&table, &used, &names)).collect()))
    }

    pub fn forget_readings(&mut self) {
        self.gathered = None;
        self.held.values_mut().for_each(|held| held.last = None);
    }

    pub fn gather(&mut self, opened: &Rc<Opened>, uploads: &[Upload]) -> Result<Rc<Gathered>> {
        if let Some((.., gathered)) = self.gathered.as_ref().filter(|it| Rc::ptr_eq(&it.0, opened) && it.1 == uploads) {
            return Ok(gathered.clone());
        }
        let (mut gathered, mut single) = (Gathered::default(), Vec::new());
        progress::begin("Reading the predictions", uploads.len());
        for upload in uploads {
            match self.read(opened, upload) {
                Ok(read) => {
                    let systems = run_table::systems_in(&read).into_iter();
                    gathered.systems.extend(systems.map(|(name, runs)| UploadedSystem {
                        upload: upload.id,
                        name,
                        runs,
                    }));
                    if let [run] = &read[..] {
                        let first = single.iter().find(|&&(_, at)| run.complements(&gathered.runs[at]));
                        gathered.parts = gathered.parts.or(first.map(|&(first, _)| [first, upload.id]));
                        single.push((upload.id, gathered.runs.len()));
                    }
                    gathered.runs.extend(read);
                }
                Err(error) => gathered.problems.push(problem(upload, &error)),
            }
            progress::advance();
            progress::check()?;
        }
        Ok(self.gathered.insert((opened.clone(), uploads.to_vec(), Rc::new(gathered))).2.clone())
    }

    pub async fn best_release(&mut self, releases: &mut Releases, uploads: &[Upload]) -> Option<String> {
        if let Some((_, best)) = self.searched.as_ref().filter(|(searched, _)| searched == uploads) {
            return best.clone();
        }
        let runs = uploads.iter().filter_map(|upload| Some((upload, self.held.get(&upload.id)?.files.as_slice())));
        // The search is a courtesy, so its own faults are not the user's concern.
        progress::begin("Looking for the predictions' release", 1);
        let best = fit::best_release(releases, &Vec::from_iter(runs)).await.ok()?;
        progress::check().ok()?;
        self.searched.insert((uploads.to_vec(), best)).1.clone()
    }
}

pub fn problem(upload: &Upload, error: &Error) -> Problem {
    Problem { upload: upload.id, message: error.to_string(), question: error.question().cloned() }
}

/// `mine_-3_cls` gives `mine`. Nothing if the name says no window.
fn shared_name(stem: &str) -> Option<String> {
    let setting = Setting::from_name(stem, true);
    setting.window?;
    let is_setting = |word: &str| Setting::from_word(word).is_some_and(|said| said.or(setting) == setting);
    let parts = stem.split(['_', ' ']).filter(|part| !is_setting(part));
    let stays = |word: &&str| word.starts_with(char::is_numeric) || !is_setting(word);
    let name = Vec::from_iter(parts.map(|part| Vec::from_iter(part.split('-').filter(stays)).join("-"))).join("_");
    Some(if name.is_empty() { "run".to_owned() } else { name })
}

#[cfg(all(test, target_arch = "wasm32"))]
mod tests {
    use super::*;

    #[wasm_bindgen_test::wasm_bindgen_test]
    fn files_are_one_run_only_when_they_differ_in_their_livefact_setting() {
        let names = ["a-3_-3_cls.csv", "a-3_0_cls.csv", "a-3_+3_inf.csv", "b-before.csv", "b-after.csv", "c.csv"];
        let runs = |is_livefact| {
            let uploads =
                Uploads::default().add_files(names.map(|name| Input::from_bytes(name, "")).into(), false, is_livefact);
            uploads.into_iter().map(|upload| upload.name).collect::<Vec<_>>()
        };
        assert_eq!(runs(true), ["a-3", "b", "c"]);
        assert_eq!(runs(false).len(), names.len());
    }
}
