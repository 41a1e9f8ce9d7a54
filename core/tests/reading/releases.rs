//! The official layouts and plain tables, opened unchanged.

use std::cell::Cell;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::rc::Rc;

use claimbench_core::model::Contents;
use claimbench_core::{Error, Input, Release};
use serde_json::{Value, json};

use crate::packing::{CLEAN, gzip, workbook, zip};
use crate::runners::averitec_claims;
use crate::support::*;

#[track_caller]
fn open<N: AsRef<str>, B: AsRef<[u8]>>(files: &[(N, B)]) -> Release {
    match Release::open(&inputs(files)) {
        Ok(release) => release,
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn refused<N: AsRef<str>, B: AsRef<[u8]>>(files: &[(N, B)]) -> Error {
    Release::open(&inputs(files)).unwrap_err()
}

fn notices(release: &Release) -> String {
    release.manifest().notices.join(" ")
}

fn fields(release: &Release, name: &str) -> Vec<String> {
    release.claims().iter().map(|claim| release.field(claim, name).into_owned()).collect()
}

fn website_claims() -> Vec<Value> {
    let converted = veritas_claims().into_iter().map(|claim| {
        let has_picture = claim["id"] == 702;
        let medium = json!([{"reference": "<image:8>", "type": "image", "id": 8, "file_name": "8.jpg"}]);
        let rated =
            json!([{"reference": "<image:8>", "authenticity": {"score": 0.5}, "contextualization": {"score": -1}}]);
        json!({
            "claim_id": claim["id"], "text": claim["text"], "date": claim["date"], "added_later": {"tags": []},
            "media": has_picture.then_some(medium), "reviews": [{"url": claim["review_url"]}],
            "verdict": {
                "integrity": {"score": claim["integrity"]["score"], "explanation": "Checked."},
                "veracity": claim["veracity"], "media_verdicts": has_picture.then_some(rated),
            },
        })
    });
    converted.collect()
}

fn legacy_claims() -> Value {
    let converted = veritas_claims().into_iter().map(|claim| {
        let verdict =
            json!({"integrity": claim["integrity"]["score"], "veracity": claim["veracity"]["score"], "media": []});
        let text = format!("{}{}", if claim["id"] == 702 { "<image:8> " } else { "" }, claim["text"].as_str().unwrap());
        json!({"id": claim["id"], "data": text, "date": claim["date"], "verdict": verdict})
    });
    json!({"metadata": {"total_claims": 4}, "claims": converted.collect::<Vec<_>>()})
}

#[test]
fn the_three_veritas_layouts_give_the_same_gold_as_a_file_folder_or_zip() {
    let layouts = [claims_file(&veritas_claims()), json!(website_claims()).to_string(), legacy_claims().to_string()];
    for (text, picture) in layouts.iter().zip(["images/8.jpg", "images/8.jpg", "media/image/8.jpg"]) {
        let folder =
            [("q/claims.json", text.as_str()), ("q/meta.json", "{}"), ("q/readme.txt", "Hi"), ("q/images/8.jpg", "")];
        for files in [vec![file("renamed", text)], inputs(&folder), vec![file("q.zip", zip(&folder))]] {
            let Contents { release, details } = Contents::open(&files).unwrap();
            assert_eq!((release.protocol(), release.id()), ("veritas", "imported-veritas-2024-Q1"));
            assert_eq!(fields(&release, "media"), ["text", "image", "text", "text"]);
            assert_eq!(
                (&*details[1].text, details[1].media_paths.get("image:8").unwrap().as_str()),
                ("Claim 702 about Examplia.", picture)
            );
            let scored = run(&release, "id,integrity,veracity\n701,-1,-1\n702,-1,-1\n703,-1,-1\n704,-1,-1\n");
            scored.has("mse", 5.25 / 4.0).has("veracity.mse", 5.25 / 3.0);
        }
    }
}

#[test]
fn quarters_open_as_one_set_with_repeats_merged() {
    let mut later = veritas_claims();
    (later[0]["id"], later[0]["date"]) = (json!(801), json!("2024-05-01"));
    let (first, second) = (claims_file(&veritas_claims()), claims_file(&later[..2]));
    let zips = [("q1.zip", zip(&[("claims.json", &first)])), ("q2.zip", zip(&[("claims.json", &second)]))];
    for release in [
        open(&zips),
        open(&[("all.zip", zip(&zips))]),
        open(&[("q1.json", &first), ("q2.json", &second)]),
        open(&[("claims.json", &first), ("claims (1).json", &second)]),
        open(&[("q1/claims.json", &first), ("q2/claims_benchmark.json", &second)]),
    ] {
        assert_eq!(release.claim_ids().collect::<Vec<_>>(), ["701", "702", "703", "704", "801"]);
        assert_eq!(release.id(), "imported-veritas-2024-Q1-to-2024-Q2");
        assert!(notices(&release).contains("1 repeat"));
    }
    assert!(notices(&open(&[("claims.json", &first), ("q2.json", &second)])).contains("q2.json"));
}

#[test]
fn a_repeat_keeps_its_unrounded_score_whichever_file_comes_first() {
    let (mut rounded, mut exact) = (veritas_claims(), website_claims());
    (rounded[2]["integrity"]["score"], exact[2]["verdict"]["integrity"]["score"]) = (json!(0.17), json!(1.0 / 6.0));
    let (rounded, exact) = (("a/claims.json", claims_file(&rounded)), ("b/claims.json", json!(exact).to_string()));
    for release in [open(&[rounded.clone(), exact.clone()]), open(&[exact, rounded])] {
        run(&release, "id,verdict\n703,Unknown\n").has("accuracy_7", 0.25);
        assert_eq!(fields(&release, "language"), ["en"; 4]);
    }
}

#[test]
fn faulty_gold_is_an_error_that_names_its_place() {
    let with = |key: &str, value: Value| {
        let mut claims = veritas_claims();
        claims[2][key] = value;
        refused(&[("claims.json", claims_file(&claims))])
    };
    assert_says(&with("integrity", json!(85)), &["claims.json, record 3", "85", "download"]);
    assert_says(&with("date", json!("soon")), &["record 3", "\"soon\""]);
    assert_says(&with("id", json!(701)), &["\"701\"", "different gold"]);
    let whole = claims_file(&veritas_claims());
    assert_says(&refused(&[("claims.json", &whole[..whole.len() - 60])]), &["claims.json, line", "cut off"]);
}

#[test]
fn claims_without_gold_are_left_out_and_named() {
    let mut claims = website_claims();
    claims[0] = json!({"claim_id": 701, "text": "Not checked yet.", "date": null});
    let release = open(&[("claims.json", json!(claims).to_string())]);
    assert_eq!(release.claim_ids().len(), 3);
    assert!(notices(&release).contains("\"701\""));
}

#[test]
fn twins_share_a_cluster_even_if_only_one_names_the_other() {
    let mut claims = veritas_claims();
    claims[0]["variant_id"] = json!(704);
    let release = open(&[("claims.json", claims_file(&claims))]);
    let clusters: Vec<_> = release.claims().iter().map(|claim| claim.cluster.as_deref()).collect();
    assert_eq!(clusters, [Some("701"), None, None, Some("701")]);
}

struct Counted(Cursor<Rc<[u8]>>, Rc<Cell<usize>>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).inspect(|read| self.1.set(self.1.get() + read))
    }
}

impl Seek for Counted {
    fn seek(&mut self, position: SeekFrom) -> std::io::Result<u64> {
        self.0.seek(position)
    }
}

#[test]
fn the_media_in_a_zip_are_never_read() {
    let noise = (0..500_000_u64).flat_map(|at| at.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_le_bytes()).collect();
    let members: [(_, Vec<u8>); 2] = [("videos/1.mp4", noise), ("claims.json", claims_file(&veritas_claims()).into())];
    let (bytes, read): (Rc<[u8]>, _) = (zip(&members).into(), Rc::new(Cell::new(0)));
    let (size, counter) = (bytes.len(), read.clone());
    Release::open(&[Input::new("q.zip", move || Ok(Counted(Cursor::new(bytes.clone()), counter.clone())))]).unwrap();
    assert!(read.get() < size / 20, "{} of {size} bytes", read.get());
}

#[test]
fn livefact_opens_as_a_folder_or_zip_with_its_events() {
    let mut files = livefact_files();
    files.push(("README.md".into(), "# A month".into()));
    for release in [open(&files), open(&[("month.zip", zip(&files))])] {
        assert_eq!((release.protocol(), release.id()), ("livefact", "imported-livefact-2030-01"));
        let events: Vec<_> = release.claims().iter().map(|claim| claim.cluster.as_deref().unwrap()).collect();
        assert_eq!(events, ["EV20300105-1", "EV20300105-1", "EV20300106-2"]);
        assert_eq!((fields(&release, "class").join(" "), notices(&release)), ("Real Fake Ambiguous".into(), "".into()));
    }
}

#[test]
fn some_of_livefacts_files_score_their_own_settings() {
    let release = open(&livefact_files()[..2]);
    assert!(notices(&release).contains("cls.during"));
    let answers = |window| format!("{},{window},Real\n", EVENT_CLAIMS[0]);
    let scored = run(&release, format!("id,window,label\n{}{}", answers("before"), answers("after")));
    scored.covers("1 answered, 2 missing, 1 unknown_id").has("reasoning_gap", -1.0 / 3.0).warns("no gold");
    assert_eq!(scored.metric("overall"), None);
    assert_says(&refusal(&release, format!("id,window,label\n{}", answers("after"))), &["no gold", "window"]);
}

#[test]
fn a_damaged_or_renamed_livefact_file_is_named() {
    let with = |change: fn(&str) -> String| {
        let mut files = livefact_files();
        files[3].1 = change(&files[3].1);
        refused(&files)
    };
    assert_says(&with(|_| String::new()), &["livefact_0_inf.jsonl", "empty"]);
    assert_says(&with(|text| text[..text.len() - 9].into()), &["livefact_0_inf.jsonl, line 3", "cut off"]);
    assert_says(&with(|text| text.replacen("\"real\"", "real", 1)), &["livefact_0_inf.jsonl, line 1", "not valid"]);
    assert_says(&with(|text| text.replace("\"fake\"", "\"false\"")), &["line 2", "\"false\""]);
    assert_says(&refused(&[("test.jsonl", &livefact_files()[0].1)]), &["test.jsonl", "livefact_-3_cls.jsonl"]);
}

#[test]
fn averitec_ids_are_positions_unless_the_claims_state_theirs() {
    let mut claims = averitec_claims();
    let release = open(&[("dev.json", json!(claims).to_string())]);
    assert_eq!(release.claim_ids().collect::<Vec<_>>(), ["0", "1", "2", "3"]);
    assert_eq!(fields(&release, "month"), ["2020-10"; 4]);
    claims.iter_mut().zip([9, 2, 5, 7]).for_each(|(claim, id)| claim["claim_id"] = json!(id));
    let sample = open(&[("sample.json", json!(claims).to_string())]);
    run(&sample, "claim_id,pred_label\n9,Supported\n2,Refuted\n").has("accuracy", 0.5);
}

#[test]
fn any_table_of_id_claim_and_label_is_a_release() {
    let text = "id,claim,label\nc1,A,Real\nc2,B,Fake\nc3,C,Ambiguous\nc4,D,FAKE\n";
    let gold = [("c1", "Real"), ("c2", "Fake"), ("c3", "Ambiguous"), ("c4", "Fake")];
    let dated =
        gold.map(|(id, label)| json!({"claim_id": id, "claim": "A", "claim_date": "2030-01-05", "label": label}));
    let events = gold.map(|(id, label)| json!({"claim_id": id, "event_id": 1, "claim": "A", "label": label}));
    let verdicts = [("c0", None)].into_iter().chain(gold.map(|(id, label)| (id, Some(label))));
    for bytes in [
        text.into(),
        gzip(text),
        text.replace("FAKE", "Fake.").into(),
        text.replace("FAKE", "=\"Fake\"").into(),
        format!("Gold labels\r\n\r\n{}", text.replace(',', ";").replace("id;claim", "Claim ID;Statement")).into(),
        format!("{text}c5,E,\nc6,F,NA\n").into(),
        workbook(&[("Gold", text, &[])]),
        json!(dated).to_string().into(),
        lines(events).into(),
        lines(verdicts.map(|(id, label)| json!({"id": id, "text": "A", "verdict": label}))).into(),
    ] {
        run(&open(&[("gold", bytes)]), CLEAN).is_clean();
    }
}

#[test]
fn a_label_that_only_one_of_many_claims_has_is_named() {
    let rows: String = (0..20).map(|id| format!("{id},A,{}\n", ["Real", "Fake"][id % 2])).collect();
    assert_eq!(notices(&open(&[("gold.csv", format!("id,claim,label\n{rows}"))])), "");
    assert!(notices(&open(&[("gold.csv", format!("id,claim,label\n{rows}20,A,Fkae\n"))])).contains("\"Fkae\""));
}

#[test]
fn an_accent_is_the_same_however_it_is_encoded() {
    let release = open(&[("gold.csv", "id,claim,label\nc1,A,Avéré\nc2,B,Ave\u{301}re\u{301}\nc3,C,Faux\n")]);
    run(&release, "id,prediction\nc1,ave\u{301}re\u{301}\nc2,Avéré\nc3,Faux\n").has("macro_f1", 1.0);
}

#[test]
fn slices_that_differ_only_in_spelling_are_named() {
    let table = |last: &str| format!("id,claim,label,topic\n1,A,Real,Health\n2,B,Fake,Health\n3,C,Fake,{last}\n");
    assert_eq!(notices(&open(&[("gold.csv", table("Sport"))])), "");
    assert!(notices(&open(&[("gold.csv", table("health."))])).contains("\"Health\", \"health.\""));
}

#[test]
fn a_table_that_cannot_be_trusted_is_refused() {
    for (text, parts) in [
        ("id,claim,label\nc1,Big, old,Real\n", ["gold.csv, line 2", "quotes"]),
        ("id,claim,label\nc1,\"We,Real\nc2,B,Fake\nc3,Say \"no\",Fake\n", ["gold.csv, line 2", "quote"]),
        ("id,claim,label\nc1,\"We,Real\nc2,B,Fake\nc3,A 5\" nail,Fake\n", ["gold.csv, line 2", "quote"]),
        ("id,claim,label\nc1,A,Real\nid,claim,label,lang\nc2,B,Fake,en\n", ["gold.csv, line 3", "4 cells"]),
        ("id,claim,label,\nc1,A,Real,\nid,claim,label,lang\nc2,B,Fake,en\n", ["gold.csv, line 3", "second header"]),
        ("id,claim,label,date\nc1,A,Real,24-01-15\nc2,B,Fake,24-02-20\n", ["line 2", "2024-12-31"]),
        ("id,claim,label,date\nc1,A,Real,01/02/2024\n", ["line 2", "2024-12-31"]),
        ("id,claim,label\nc1,A,Real\nc1,A,Fake\n", ["\"c1\"", "different gold"]),
        ("id,claim,label\n", ["gold.csv", "no claims"]),
        (CLEAN, ["gold.csv", "The release comes first"]),
    ] {
        assert_says(&refused(&[("gold.csv", text)]), &parts);
    }
}
