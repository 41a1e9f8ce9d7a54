//! The second pass over a file: each row's claim, setting and outcome.

use std::cell::LazyCell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::chooser::SUSPICIOUSLY_PERFECT;
use super::ending::{Ending, ending, has_stopped};
use super::grades::Grades;
use super::layout::Layout;
use super::profile::Target;
use super::readings::contradicts;
use super::roles::Role;
use super::texts::TextCheck;
use super::{evidence, support, which_window};
use crate::base::phrases::{Examples, count, excerpt, quoted, some_of};
use crate::input::records::Record;
use crate::input::table::column_key;
use crate::model::{
    Answer, ColumnsUsed, Gold, Identity, Mode, Outcome, Prediction, PropertyAnswer, Score, Setting, Step, Variant,
    Window, ids, last_day,
};
use crate::protocols::{Circumstances, Reading, Vocabulary};
use crate::{Error, Input, Result};

const MOST_KEPT_BYTES: usize = 2000;

/// What a file splits into runs by. A part that a row does not give is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RunKey {
    pub provider: String,
    pub model: String,
    pub epoch: String,
    /// What tells further repeats apart, each in words such as `seed 2`: the file's name, `repeat` and `seed`.
    pub repeats: [String; 3],
}

/// By bytes, since `memcmp` can take a hundred times as long on an empty string, and every row looks up its key.
impl Ord for RunKey {
    fn cmp(&self, other: &Self) -> Ordering {
        let [own, its] =
            [self, other].map(|key| [&key.provider, &key.model, &key.epoch].into_iter().chain(&key.repeats));
        own.zip(its).fold(Ordering::Equal, |order, (own, its)| order.then_with(|| own.bytes().cmp(its.bytes())))
    }
}

impl PartialOrd for RunKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub struct Entry {
    /// Counts up through all files, so that the last row can win after runs are joined.
    pub order: usize,
    pub claim: usize,
    pub setting: Setting,
    /// If the row answers a question about one property.
    pub step: Option<Step>,
    pub reply: Prediction,
}

#[derive(Default)]
pub struct Rows {
    pub entries: Vec<Entry>,
    pub unknown_ids: Vec<String>,
}

impl Rows {
    pub fn append(&mut self, other: Self) {
        if self.entries.is_empty() {
            self.entries = other.entries
        } else {
            self.entries.extend(other.entries)
        }
        self.unknown_ids.extend(other.unknown_ids);
    }
}

/// The rows of all of a run's files.
#[derive(Default)]
pub struct Gathered {
    pub by_run: BTreeMap<RunKey, Rows>,
    pub columns: Vec<ColumnsUsed>,
    pub warnings: Vec<String>,
    pub wants_texts: bool,
    entries: usize,
}

#[derive(Default)]
struct Oddities {
    misshapen: Examples,
    other_gold: Examples,
    other_window: Examples,
    bad_properties: Examples,
    bad_confidence: Examples,
    support: support::Faults,
    right: usize,
    wrong: usize,
}

impl Gathered {
    /// `of_file` and `repeat` are what the file's name says, and `default` what the user said.
    pub fn read(
        &mut self,
        target: Target,
        file: &Input,
        layout: &Layout,
        [of_file, default]: [Setting; 2],
        repeat: &str,
    ) -> Result<()> {
        let release = target.release;
        let has_settings = target.features.has_windows;
        let (mut oddities, mut from_name) = (Oddities::default(), Setting::default());
        let no_column = [(String::new(), Setting::default())];
        let answers = if layout.answers.is_empty() { &no_column[..] } else { &layout.answers };
        let (mut shifted_by_name, mut has_shifted_ids) = (BTreeSet::new(), false);
        let (mut texts, mut grades, mut graded_down) = (TextCheck::default(), Grades::default(), BTreeMap::new());
        let could_grade = layout.roles.iter().any(|(_, role)| matches!(role, Role::Status | Role::Success));
        // `text` is a reply's name too.
        let unread = Some("text").filter(|name| answers.iter().all(|(answer, _)| answer != name));
        let text_columns = Vec::from_iter(layout.with_role(&Role::Text).chain(unread));
        let checkers = LazyCell::new(|| release.fact_checkers());
        let remarks = target.read(file, &mut |record| {
            let row = RowReader { record: &record, layout, target };
            if let Some(fault) = &record.fault {
                oddities.misshapen.add(|| format!("{}, where {fault}", record.place));
            }
            let rows = self.by_run.entry(row.run_key(file, repeat)).or_default();
            let id = record.get(&layout.id);
            let Some((claim, of_id)) = target.locate(id) else {
                rows.unknown_ids.push(excerpt(id, 80));
                return Ok(());
            };
            let (listed, step) = (evidence::listed(&record), row.step(claim));
            let identity = release.identities.get(claim);
            let own_texts = || text_columns.iter().map(|name| record.get(name)).filter(|text| !text.is_empty());
            if identity.is_some() && record.fault.is_none() {
                texts.observe(release, claim, own_texts());
            }
            self.wants_texts |= identity.is_none()
                && (own_texts().next().is_some()
                    || layout.support.text.is_some()
                    || listed.as_ref().is_some_and(|items| !items.is_empty()));
            let support =
                layout.support.read(&record, release, claim, &mut oddities.support).filter(|_| record.fault.is_none());
            for (column, of_column) in answers {
                let (mut setting, mut is_shifted_by_name) = (Setting::default(), false);
                if has_settings {
                    let of_row = match row.setting() {
                        Err(_) if record.fault.is_some() => return Ok(()),
                        other => other?,
                    };
                    let said = of_row.or(of_id).or(row.setting_in_other_id(claim)).or(*of_column);
                    if said.window.zip(of_file.window).is_some_and(|(own, named)| own != named) {
                        oddities.other_window.add(|| format!("{} ({})", said.describe(), record.place));
                    }
                    setting = said.or(of_file).or(default);
                    has_shifted_ids |= of_id.variant == Some(Variant::Shifted);
                    is_shifted_by_name = said.variant.is_none() && of_file.variant == Some(Variant::Shifted);
                    from_name.window = from_name.window.or(of_file.window.filter(|_| said.window.is_none()));
                    from_name.mode = from_name.mode.or(of_file.mode.filter(|_| said.mode.is_none()));
                    from_name.variant = from_name.variant.or(of_file.variant.filter(|_| said.variant.is_none()));
                    setting.variant.get_or_insert(Variant::Original);
                    if setting.window.is_none() {
                        let error =
                            Error::new("neither a column, the id nor the file's name tells this answer's window");
                        return Err(which_window(error.at(record.place)));
                    }
                }
                // An empty cell of a wide table stands for a row that a long table would not have.
                if answers.len() > 1 && record.get(column).is_empty() && ending(&record, layout).is_none() {
                    continue;
                }
                let evidence = listed.as_ref().map(|items| {
                    let last = release.claims[claim].date.and_then(|day| last_day(day, setting.window));
                    evidence::exposure(items, last, &checkers, identity.and_then(Identity::review_url))
                });
                let (gold, mut read) = (&release.claims[claim].gold, |ending| {
                    let reply = row.reply(column, step, ending, &mut oddities);
                    let confidence = reply.outcome.answer().filter(|_| step.is_none()).and_then(|answer| {
                        layout.confidence.read(&record, *of_column, answer, &mut oddities.bad_confidence)
                    });
                    Prediction { evidence, confidence, support: support.clone(), ..reply }
                });
                let reply = read(ending(&record, layout));
                self.entries += 1;
                if could_grade {
                    let if_graded = Grades::says_fail(&record, layout).then(|| read(None));
                    if let Some(answer) = if_graded.as_ref().unwrap_or(&reply).outcome.answer() {
                        grades.observe(&record, layout, contradicts(gold, setting, answer));
                        graded_down.extend(if_graded.map(|reply| (self.entries, reply)));
                    }
                }
                row.check_gold(gold, setting, &reply, &mut oddities);
                shifted_by_name.extend(is_shifted_by_name.then_some(self.entries));
                rows.entries.push(Entry { order: self.entries, claim, setting, step, reply });
            }
            Ok(())
        })?;
        // Some scores on another scale make all of them doubtful.
        if oddities.support.scores.count > 0 {
            let entries = self.by_run.values_mut().flat_map(|rows| &mut rows.entries);
            entries.filter_map(|entry| entry.reply.support.as_mut()).for_each(|support| support.score = None);
        }
        let grading = grades.are_grades().then(|| {
            let rows = count(graded_down.len(), "row");
            for entry in self.by_run.values_mut().flat_map(|rows| &mut rows.entries) {
                graded_down.remove(&entry.order).into_iter().for_each(|reply| entry.reply = reply);
            }
            format!("its status grades the answers, so {rows} that it fails count as answered, not as failed calls.")
        });
        let grading = grading.or_else(|| grades.doubt());
        // A batch marks only the ids of its shifted half, and its results may well be saved as `with_shifted`.
        if has_shifted_ids {
            let entries = self.by_run.values_mut().flat_map(|rows| &mut rows.entries);
            let unmarked = entries.filter(|entry| shifted_by_name.contains(&entry.order));
            unmarked.for_each(|entry| entry.setting.variant = Some(Variant::Original));
            from_name.variant = from_name.variant.filter(|&variant| variant != Variant::Shifted);
        }
        let properties = layout.roles.iter().filter(|(_, role)| matches!(role, Role::Property(..)));
        let mut read: Vec<String> = layout.answers.iter().map(|(name, _)| name.clone()).collect();
        read.extend(layout.confidence.names().into_iter().filter(|_| layout.takes_likeliest));
        read.extend(without_media(properties.map(|(name, _)| name)));
        let carried = without_media(layout.carried.iter());
        let name = file.file_name();
        let perfect = (oddities.wrong == 0 && oddities.right >= SUSPICIOUSLY_PERFECT).then(|| {
            format!("every answer equals the gold. Check that the column {} is not the gold.", quoted(&read.join(", ")))
        });
        let sentences = [
            remarks.broken_lines.sentence("line", "could not be read, so any answer there is missing"),
            oddities.misshapen.sentence("row", "could not be split into cells and counted as unparsed"),
            oddities.other_window.sentence("answer", "counted for another window than the file's name says"),
            oddities.bad_properties.sentence("property value", "unparsed"),
            oddities.bad_confidence.sentence("confidence value", "left out of the calibration, not being a number"),
            layout.confidence.warning.clone(),
            layout.overruled_ids.as_ref().map(|name| {
                format!(
                    "the column {} holds the release's ids in another order, so pairing by position is likely wrong.",
                    quoted(name)
                )
            }),
            oddities.support.scores.sentence("evidence score", "not from 0 to 1, so none of them was read"),
            oddities.support.sentences.sentence("row", "with evidence that is no list of pairs of page and line"),
            oddities.support.copied.sentence("row", "with the gold's own evidence, which was not read as the run's"),
            oddities
                .other_gold
                .sentence("row", "with gold that contradicts the release, so the run was made against other gold"),
            (!carried.is_empty()).then(|| format!("taken as gold and not read: {}.", some_of(&carried, 4))),
            perfect.filter(|_| grading.is_none()),
            grading,
            texts.warning(),
        ];
        self.warnings.extend(remarks.notes);
        self.warnings.extend(sentences.into_iter().flatten().map(|sentence| format!("{name}: {sentence}")));
        self.columns.push(ColumnsUsed {
            file: name.to_owned(),
            id: layout.id.clone(),
            answers: read,
            setting: from_name.describe(),
            confidence: layout.confidence.names(),
        });
        Ok(())
    }
}

fn without_media<'a>(columns: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut names = Vec::new();
    for name in columns.filter_map(|name| name.split(super::tools::OF_MEDIUM).next()).map(str::to_owned) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

struct RowReader<'a> {
    record: &'a Record<'a>,
    layout: &'a Layout,
    target: Target<'a>,
}

impl RowReader<'_> {
    /// The first cell of a role that says anything.
    fn cell(&self, role: &Role) -> Option<&str> {
        let says_something = |text: &&str| {
            !text.is_empty() && !["nan", "none", "null"].iter().any(|word| word.eq_ignore_ascii_case(text))
        };
        self.layout.with_role(role).map(|name| self.record.get(name)).find(says_something)
    }

    fn run_key(&self, file: &Input, repeat: &str) -> RunKey {
        if self.record.fault.is_some() {
            return RunKey::default();
        }
        let part = |role| self.cell(&role).map(|text| excerpt(ids::normalise(text), 100));
        let named = |word: &str, role| part(role).map(|value| format!("{word} {value}")).unwrap_or_default();
        // lm-eval names the model only by the folder that it writes to.
        let folder = file.folder().rsplit('/').nth(1).filter(|folder| {
            self.cell(&Role::Model).is_none()
                && self.record.cells.iter().any(|(name, _)| name == "resps")
                && Setting::from_name(folder, true) == Setting::default()
        });
        RunKey {
            provider: part(Role::Provider).unwrap_or_default(),
            model: part(Role::Model).or(folder.map(str::to_owned)).unwrap_or_default(),
            epoch: part(Role::Epoch).unwrap_or_default(),
            repeats: [repeat.to_owned(), named("repeat", Role::Repeat), named("seed", Role::Seed)],
        }
    }

    fn setting(&self) -> Result<Setting> {
        Ok(Setting {
            window: self.part(&Role::Window, Window::parse, "window", "-3, 0 or +3, or before, during or after")?,
            mode: self.part(&Role::Mode, Mode::parse, "mode", "cls or inf, or leave it empty")?,
            variant: self.part(&Role::Variant, Variant::parse, "variant", "original or shifted")?,
        })
    }

    /// A row may have the request's `custom_id` beside the plain `claim_id`.
    fn setting_in_other_id(&self, claim: usize) -> Setting {
        let ids = self.layout.roles.iter().filter(|(_, role)| matches!(role, Role::Id { .. }));
        let located = ids.filter_map(|(name, _)| self.target.locate(self.record.get(name)));
        located.filter(|&(own, _)| own == claim).map(|(_, setting)| setting).fold(Setting::default(), Setting::or)
    }

    fn step(&self, claim: usize) -> Option<Step> {
        let others = self.layout.roles.iter().filter(|(_, role)| matches!(role, Role::Id { .. })).map(|(name, _)| name);
        let ids = [&self.layout.id].into_iter().chain(others).map(|name| self.record.get(name));
        ids.filter_map(|id| self.target.about_property(id)).find(|asked| asked.claim == claim)?.step
    }

    fn part<T>(&self, role: &Role, parse: fn(&str) -> Option<T>, noun: &str, choices: &str) -> Result<Option<T>> {
        let unknown = |text| {
            Error::new(format!("{} is not a {noun}", quoted(text)))
                .at(self.record.place)
                .remedy(format!("Write {choices}."))
        };
        self.cell(role).map(|text| parse(text).ok_or_else(|| unknown(text))).transpose()
    }

    fn reply(
        &self,
        column: &str,
        step: Option<Step>,
        ending: Option<(Ending, &str)>,
        oddities: &mut Oddities,
    ) -> Prediction {
        let text = self.record.get(column);
        let with = |outcome, text| Prediction { text: kept(text).into(), ..Prediction::of(outcome) };
        let raw = self.layout.raw_reply.as_ref().map(|name| self.record.get(name)).filter(|raw| !raw.is_empty());

        match ending {
            _ if self.record.fault.is_some() => return with(Outcome::Unparsed, text),
            Some((Ending::Failed, message)) => return with(Outcome::Failed, message),
            Some((Ending::NoAnswer, status)) => return with(Outcome::Unparsed, raw.unwrap_or(status)),
            _ => {}
        }
        let vocabulary = step.map_or(self.target.vocabulary, |step| Vocabulary::Property(step.property));
        let (properties, implied) = self.properties(oddities);
        let mut certainties = self.layout.with_role(&Role::Certainty).map(|name| self.record.get(name));
        let graded = certainties.find_map(|certainty| vocabulary.graded(text, certainty));
        let is_cut_off = matches!(ending, Some((Ending::CutOff, _)));
        let circumstances = Circumstances {
            is_cut_off: (is_cut_off || has_stopped(self.record, self.layout)).then_some(is_cut_off),
            starts_in_reasoning: self.layout.starts_in_reasoning,
        };
        let Reading { outcome, has_other_verdict } = vocabulary.read_reply(text, circumstances);
        let outcome = match (graded.unwrap_or(outcome), self.cell(&Role::Fallback)) {
            (Outcome::Unparsed, Some(filtered)) => vocabulary.read(filtered),
            (Outcome::Unparsed, None) if self.layout.takes_likeliest => {
                self.layout.confidence.likeliest(self.record).map_or(Outcome::Unparsed, Outcome::Answered)
            }
            (Outcome::Unparsed, None) if self.layout.is_implied => implied.map_or(Outcome::Unparsed, Outcome::Answered),
            (outcome, _) => outcome,
        };
        let outcome = match (outcome, ending) {
            (Outcome::Unparsed, Some((Ending::CutOff, _))) => Outcome::Truncated,
            (Outcome::Unparsed, Some(_)) => Outcome::Failed,
            _ => outcome,
        };
        // A cell that cannot be read is shown itself, since that is what must be mended.
        let shown = raw.filter(|_| outcome.answer().is_some() || text.is_empty()).unwrap_or(text);
        Prediction { properties: properties.into(), has_other_verdict, ..with(outcome, shown) }
    }

    /// Also gives the Integrity that they imply, unless one that bounds it is unreadable.
    fn properties(&self, oddities: &mut Oddities) -> (Vec<PropertyAnswer>, Option<Answer>) {
        let (mut answers, mut is_complete) = (Vec::new(), true);
        for (name, role) in &self.layout.roles {
            let (Role::Property(property, medium), text) = (role, self.record.get(name)) else { continue };
            match Vocabulary::Property(*property).read(text).answer() {
                Some(answer) => answers.push(PropertyAnswer { property: *property, medium: medium.clone(), answer }),
                None if ["", "nan", "none", "null", "na"].contains(&column_key(text).as_str())
                    && !text.contains('?') => {}
                None => {
                    is_complete &= !property.bounds_integrity();
                    oddities.bad_properties.add(|| format!("{} under {name} ({})", quoted(text), self.record.place));
                }
            }
        }
        let value = |answer: &Answer| answer.score().map_or(0.0, Score::get);
        let bounds = answers.iter().filter(|given| given.property.bounds_integrity()).map(|given| given.answer);
        let lowest = bounds.min_by(|a, b| value(a).total_cmp(&value(b)));
        (answers, lowest.filter(|_| is_complete))
    }

    fn check_gold(&self, gold: &Gold, setting: Setting, reply: &Prediction, oddities: &mut Oddities) {
        let mut carried = self.layout.with_role(&Role::Gold).map(|name| self.record.get(name));
        // A window's file may carry the gold of either mode.
        let any_mode = Setting { mode: None, ..setting };
        let is_other = |text: &&str| {
            self.target.vocabulary.read(text).answer().is_some_and(|stated| contradicts(gold, any_mode, stated))
        };
        if let Some(text) = carried.find(is_other).filter(|_| self.record.fault.is_none()) {
            oddities.other_gold.add(|| format!("{} ({})", quoted(text), self.record.place));
        }
        match reply.outcome.answer().filter(|_| self.layout.could_be_gold && oddities.wrong == 0) {
            Some(answer) if !contradicts(gold, setting, answer) => oddities.right += 1,
            _ => oddities.wrong += 1,
        }
    }
}

/// A long reply loses its middle, since its answer usually comes last.
fn kept(text: &str) -> String {
    let text = text.trim();
    if text.len() <= MOST_KEPT_BYTES {
        return excerpt(text, MOST_KEPT_BYTES);
    }
    let start = &text[..text.floor_char_boundary(MOST_KEPT_BYTES / 2)];
    let end = &text[text.ceil_char_boundary(text.len() - MOST_KEPT_BYTES / 2)..];
    excerpt(&format!("{start} […] {end}"), usize::MAX)
}
