//! What the page shows of a release: its fields, and its claims a page at a time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use claimbench_core::base::random::Random;
use claimbench_core::base::similarity::{DEFAULT_THRESHOLD, Groups, near_duplicates};
use claimbench_core::formats::withdrawal;
use claimbench_core::model::selection::{Filter, slices};
use claimbench_core::model::{Bins, Claim, Detail, Mode, Property, Setting, Window};
use claimbench_core::protocols::{self, Vocabulary};
use claimbench_core::{Release, Result};
use claimbench_web::{CLAIMS_PER_PAGE, ClaimPage, Overview, Selection, ShownClaim, Sort};

use crate::{Audits, Opened, Releases, search};

/// A field with more values is an id or a text, and no use in a list.
const MOST_VALUES: usize = 500;
const MARKS: [(&str, &str); 2] =
    [("rectified", "Rectified"), ("contradicts_publisher", "Contradicts the publisher's rating")];

pub fn overview(release: &Release) -> Overview {
    let everything = Filter::default().select(release);
    let fields = release.field_names().into_iter().map(|field| {
        let values = slices(release, &field, &everything).into_iter().map(|(value, claims)| (value, claims.len()));
        (field, values.collect::<Vec<_>>())
    });
    Overview {
        manifest: release.manifest().clone(),
        revision: release.revision().map(str::to_owned),
        has_dates: release.claims().iter().any(|claim| claim.date.is_some()),
        classes: Vocabulary::of(release).classes(Bins::Three).into_iter().map(str::to_owned).collect(),
        fields: fields.filter(|(_, values)| (2..=MOST_VALUES).contains(&values.len())).collect(),
    }
}

/// Claims' positions in the order that is shown, each with its [`ShownClaim::group`].
type Listed = Vec<(usize, Option<usize>)>;

/// The last selection, since scrolling asks for page after page of it.
#[derive(Default)]
pub struct Browser(Option<(Selection, (Rc<Opened>, Listed))>);

impl Browser {
    pub async fn page(
        &mut self,
        releases: &mut Releases,
        audits: &mut Audits,
        selection: Selection,
        page: usize,
    ) -> Result<ClaimPage> {
        let opened = releases.open(&selection.release).await?;
        let last = match self.0.take().filter(|(own, (release, _))| Rc::ptr_eq(release, &opened) && *own == selection) {
            Some(last) => last,
            None => (selection.clone(), select(releases, audits, &selection).await?),
        };
        let (release, (_, (_, listed))) = (&opened.release, self.0.insert(last));
        let page = page.min(listed.len().saturating_sub(1) / CLAIMS_PER_PAGE);
        let own = listed.chunks(CLAIMS_PER_PAGE).nth(page).unwrap_or_default();
        let details = opened.details(&Vec::from_iter(own.iter().map(|&(position, _)| position))).await?;
        let shown = |(&(at, group), detail)| ShownClaim { group, ..shown(release, &release.claims()[at], detail) };
        Ok(ClaimPage { total: listed.len(), page, claims: own.iter().zip(details).map(shown).collect() })
    }
}

pub async fn select(releases: &mut Releases, audits: &mut Audits, asked: &Selection) -> Result<(Rc<Opened>, Listed)> {
    let opened = releases.open(&asked.release).await?;
    let (claims, ids) = (opened.release.claims(), BTreeSet::from_iter(&asked.ids));
    let mut selected = Filter::parse(&opened.release, &asked.filters)?.select(&opened.release);
    selected.retain(|&position| ids.is_empty() || ids.contains(&claims[position].id));
    search::narrow(&opened, &asked.search, &mut selected).await?;
    match asked.sort {
        Sort::Newest => selected.sort_by_key(|&position| Reverse(claims[position].date)),
        Sort::Oldest => selected.sort_by_key(|&position| (claims[position].date.is_none(), claims[position].date)),
        Sort::AsReleased => {}
        Sort::Shuffled => Random::new(0, 0).shuffle(&mut selected),
    }
    let Some(check) = &asked.finding else {
        return Ok((opened.clone(), selected.into_iter().map(|position| (position, None)).collect()));
    };
    let findings = audits.of(releases, &asked.release).await?.findings.iter().filter(|it| it.check == *check);
    let found = BTreeSet::from_iter(findings.flat_map(|finding| &finding.claims));
    selected.retain(|&position| found.contains(&claims[position].id));
    Ok((opened.clone(), with_twins_together(&opened, &selected).await?))
}

async fn with_twins_together(opened: &Opened, selected: &[usize]) -> Result<Listed> {
    let (details, mut groups) = (opened.details(selected).await?, Groups::new(selected.len()));
    let texts = Vec::from_iter(details.iter().map(|detail| detail.text.as_str()));
    near_duplicates(&texts, DEFAULT_THRESHOLD).into_iter().for_each(|[one, other]| groups.join(one, other));
    let mut firsts = BTreeMap::new();
    for (at, claim) in selected.iter().map(|&position| &opened.release.claims()[position]).enumerate() {
        groups.join(at, *firsts.entry(claim.cluster.as_ref().unwrap_or(&claim.id)).or_insert(at));
    }
    let groups = groups.members().into_iter().enumerate();
    Ok(groups.flat_map(|(number, own)| own.into_iter().map(move |at| (selected[at], Some(number)))).collect())
}

fn shown(release: &Release, claim: &Claim, detail: Detail) -> ShownClaim {
    let mut gold = Vec::new();
    if let Some(scores) = claim.gold.veritas() {
        gold.push(("integrity".to_owned(), format!("{:.2}", scores.integrity.get())));
        for property in Property::ALL {
            gold.extend(scores.ratings(property).map(|(medium, score)| {
                (Detail::justification_key(property.key(), medium), format!("{:.2}", score.get()))
            }));
        }
    }
    let inf = |window| {
        let label = claim.gold.labels_in(Setting { window: Some(window), mode: Some(Mode::Inf), variant: None }).next();
        label.map(|label| release.labels()[usize::from(label)].clone())
    };
    let marks = MARKS.into_iter().filter(|(field, _)| claim.fields.get(*field).is_some_and(|value| value == "true"));
    ShownClaim {
        id: claim.id.clone(),
        date: claim.date.map(|date| date.to_string()),
        language: claim.fields.get("language").filter(|language| *language != "unknown").cloned(),
        publisher: claim.fields.get("publisher").cloned(),
        class: claim.gold.class_name(release.labels()).to_owned(),
        gold,
        inf: protocols::of(release).features().has_windows.then(|| Window::ALL.map(inf)),
        marks: marks.map(|(_, mark)| mark.to_owned()).collect(),
        withdrawn: withdrawal::reason(&detail).map(str::to_owned),
        group: None,
        detail,
    }
}
