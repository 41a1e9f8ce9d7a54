//! AVeriTeC's official layout.

use serde_json::Value;

use crate::base::dates::{DayOrder, parse_date};
use crate::base::digest::{hex, of_parts};
use crate::base::phrases::{Examples, quoted};
use crate::input::table::column_key;
use crate::model::fields::list_text;
use crate::model::{Claim, Contents, Detail, Gold, Manifest, Protocol, QuestionAnswers, ids};
use crate::protocols::official::{check_json_size_ahead, each_claim, text_of, unusable};
use crate::{Error, Input, Result};

/// Each field with its key in the file.
const FIELDS: [(&str, &str); 3] =
    [("claim_types", "claim_types"), ("location", "location_ISO_code"), ("strategies", "fact_checking_strategies")];
const LABELS: [&str; 4] = ["Supported", "Refuted", "Not Enough Evidence", "Conflicting Evidence/Cherrypicking"];

pub fn read(file: &Input) -> Result<Contents> {
    let (mut rows, mut undated) = (Vec::new(), Examples::default());
    each_claim(file, &mut |raw, _| {
        check_json_size_ahead(rows.len(), &[file])?;
        let record: Value = raw.parse().map_err(unusable)?;
        let label = text_of(&record, "label").ok_or_else(|| {
            Error::new("the claim has no label").remedy("Give a split that includes its gold, such as dev.json.")
        })?;
        let Some(label) = LABELS.iter().position(|known| column_key(known) == column_key(&label)) else {
            return Err(unusable(format!("{} is not an AVeriTeC label", quoted(&label))));
        };
        let written = text_of(&record, "claim_date");
        let date = written.as_ref().and_then(|text| parse_date(text, Some(DayOrder::DayFirst)).ok());
        if let (Some(written), None) = (&written, date) {
            undated.add(|| quoted(written));
        }
        let detail = Detail {
            text: text_of(&record, "claim").unwrap_or_default(),
            claimant: text_of(&record, "speaker"),
            review_url: text_of(&record, "fact_checking_article"),
            justifications: text_of(&record, "justification")
                .map(|text| ("label".to_owned(), text))
                .into_iter()
                .collect(),
            questions: QuestionAnswers::all_of(&record),
            ..Detail::default()
        };
        // The official files have no ids, but a sample that was drawn from them may have kept its positions.
        let stated = text_of(&record, "claim_id").or_else(|| text_of(&record, "id"));
        let id = stated.map_or_else(|| rows.len().to_string(), |id| ids::normalise(&id).to_owned());
        // Claims that one article checks share its evidence. Its address is hashed, as it may quote the claim.
        let cluster = detail.review_url.as_ref().map(|article| hex(&of_parts([article])[..6]));
        let fields = FIELDS.into_iter().filter_map(|(field, key)| {
            Some((field.to_owned(), text_of(&record, key).or_else(|| list_text(&record[key]))?))
        });
        rows.push((Claim { id, cluster, date, fields: fields.collect(), gold: Gold::Label(label as u16) }, detail));
        Ok(())
    })?;
    let mut manifest =
        Manifest::imported(&format!("averitec-{}", file.stem()), Protocol::Labels, None, "AVeriTeC layout");
    manifest.notices.extend(undated.sentence("unreadable date", "left out"));
    let (claims, details) = rows.into_iter().unzip();
    Contents::in_file_order(manifest, LABELS.map(str::to_owned).into(), claims, details)
}

pub fn recognises(record: &Value) -> bool {
    let has = |key: &str| record.get(key).is_some();
    has("claim")
        && (has("questions") || has("fact_checking_article") || has("claim_date") && !has("id") && !has("claim_id"))
}
