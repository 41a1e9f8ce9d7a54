//! Gzip, zip and xlsx: how the tests write them, and what is read from them.

use std::io::Write;

use flate2::write::{DeflateEncoder, GzEncoder};
use flate2::{Compression, Crc};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::support::*;

pub const CLEAN: &str = "id,prediction\nc1,Real\nc2,Fake\nc3,Ambiguous\nc4,Real\n";

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zip<N: AsRef<str>, B: AsRef<[u8]>>(members: &[(N, B)]) -> Vec<u8> {
    zip_with(members, 8, |bytes| {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    })
}

/// Each member in several frames, as Inspect writes large ones.
pub fn zstd_zip<N: AsRef<str>, B: AsRef<[u8]>>(members: &[(N, B)]) -> Vec<u8> {
    let frame = |chunk: &[u8]| compress_to_vec(chunk, CompressionLevel::Fastest);
    zip_with(members, 93, |bytes| bytes.chunks(100).flat_map(frame).collect())
}

/// By hand, since the zip crate is built without a zstd writer.
pub fn zip_with<N: AsRef<str>, B: AsRef<[u8]>>(
    members: &[(N, B)],
    method: u8,
    pack: impl Fn(&[u8]) -> Vec<u8>,
) -> Vec<u8> {
    let (short, long) = (|n: usize| (n as u16).to_le_bytes(), |n: usize| (n as u32).to_le_bytes());
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    for (name, bytes) in members {
        let (name, bytes, mut crc) = (name.as_ref().as_bytes(), bytes.as_ref(), Crc::new());
        crc.update(bytes);
        let packed = pack(bytes);
        let sizes = [crc.sum().to_le_bytes(), long(packed.len()), long(bytes.len())].concat();
        let shared = [&[20, 0, 0, 0, method, 0, 0, 0, 33, 0][..], &sizes, &short(name.len()), &[0, 0]].concat();
        directory.extend([&b"PK\x01\x02\x14\0"[..], &shared, &[0; 10], &long(body.len()), name].concat());
        body.extend([&b"PK\x03\x04"[..], &shared, name, &packed].concat());
    }
    let count = short(members.len());
    let end = [&b"PK\x05\x06\0\0\0\0"[..], &count, &count, &long(directory.len()), &long(body.len()), &[0, 0]].concat();
    [body, directory, end].concat()
}

/// Each sheet is its name, its cells as plain CSV, and any merged areas such as `A2:A4`.
pub fn workbook(sheets: &[(&str, &str, &[&str])]) -> Vec<u8> {
    const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let (mut members, mut list, mut links) = (Vec::new(), String::new(), String::new());
    for (number, (name, table, merged)) in sheets.iter().enumerate() {
        let mut xml = String::from("<worksheet><sheetData>");
        for (line, row) in table.lines().zip(1..) {
            xml += &format!(r#"<row r="{row}">"#);
            for (text, column) in line.split(',').zip('A'..).filter(|(text, _)| !text.is_empty()) {
                xml += &match text.parse::<f64>() {
                    Ok(_) => format!(r#"<c r="{column}{row}"><v>{text}</v></c>"#),
                    Err(_) => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{text}</t></is></c>"#),
                };
            }
            xml += "</row>";
        }
        let areas: String = merged.iter().map(|area| format!(r#"<mergeCell ref="{area}"/>"#)).collect();
        xml += &format!("</sheetData><mergeCells>{areas}</mergeCells></worksheet>");
        members.push((format!("xl/worksheets/{number}.xml"), xml));
        list += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>"#);
        links +=
            &format!(r#"<Relationship Id="r{number}" Type="{RELATION}/worksheet" Target="worksheets/{number}.xml"/>"#);
    }
    let root = format!(r#"<Relationship Id="r" Type="{RELATION}/officeDocument" Target="xl/workbook.xml"/>"#);
    members.extend([
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
        ("xl/workbook.xml".into(), format!(r#"<workbook xmlns:r="{RELATION}"><sheets>{list}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
    ]);
    zip(&members)
}

#[test]
fn packing_changes_nothing() {
    let (start, end) = CLEAN.split_at(20);
    let sheet = workbook(&[("Answers", CLEAN, &[])]);
    for bytes in [
        gzip(CLEAN),
        gzip(gzip(CLEAN)),
        [gzip(start), gzip(end)].concat(),
        zip(&[("run/answers.csv", CLEAN)]),
        zip(&[("answers.csv.gz", gzip(CLEAN))]),
        zip(&[("inner.zip", zip(&[("answers.csv", CLEAN)]))]),
        zip(&[("answers.xlsx", &sheet)]),
        sheet,
    ] {
        run(&labels(), bytes).is_clean();
    }
}

#[test]
fn stale_copies_that_editors_leave_are_not_read() {
    let stale = "id,prediction\nc4,Fake\n";
    let names = ["__MACOSX/run/answers.csv", "run/.answers.csv", "run/.ipynb_checkpoints/answers.csv", "run/~$a.xlsx"];
    let members: Vec<_> = names.into_iter().map(|name| (name, stale)).chain([("run/answers.csv", CLEAN)]).collect();
    run(&labels(), zip(&members)).is_clean();
}

#[test]
fn shards_make_one_run_and_other_files_are_named() {
    let members = [
        ("part1.csv", "id,prediction\nc1,Real\nc2,Fake\n"),
        ("part2.json", r#"{"c3": "Ambiguous", "c4": "Real"}"#),
        ("config.json", r#"{"temperature": 0, "prompt": "Judge the claim."}"#),
        ("README.md", "# Notes"),
    ];
    run(&labels(), zip(&members)).is_clean().warns("config.json").warns("README.md");
}

#[test]
fn damaged_archives_are_errors_and_not_shorter_runs() {
    let (packed, zipped) = (gzip(CLEAN), zip(&[("answers.csv", CLEAN)]));
    assert_says(&refusal(&labels(), &packed[..packed.len() - 12]), &["answers", "cannot be read", "whole"]);
    assert_says(&refusal(&labels(), &zipped[..zipped.len() - 30]), &["answers", "damaged", "again"]);
    let altered = zip_with(&[("answers.csv", CLEAN)], 0, |_| CLEAN.replace("c4,Real", "c4,Fake").into());
    assert_says(&refusal(&labels(), altered), &["answers.csv", "checksum"]);
}

#[test]
fn formats_that_are_not_read_are_named() {
    assert_says(&refusal(&labels(), b"PAR1\x15\x04"), &["cannot be read as Parquet", "save it as CSV"]);
    assert_says(&refusal(&labels(), b"\xd0\xcf\x11\xe0\xa1"), &[".xls", "Save it as CSV"]);
    assert_says(&refusal(&labels(), "<!DOCTYPE html>\n<p>Sign in"), &["HTML", "raw file"]);
}

#[test]
fn a_workbook_is_read_from_the_sheet_that_has_the_answers() {
    let table = "Results for Examplia\n\n,id,prediction\n,c1,Real,,checked twice\n,c2,Fake\n,c3,Ambiguous\n,c4,Real";
    let legend = "id,prediction,error\nthe key,the verdict,the fault";
    run(&labels(), workbook(&[("Legend", legend, &[]), ("Answers", table, &[])])).is_clean().warns("\"Legend\"");
}

#[test]
fn a_workbooks_numbers_are_ids_and_scores() {
    let sheet = workbook(&[("Sheet1", "id,integrity\n701,1\n702,-0.5\n703,0\n704,-5E-1", &[])]);
    run(&veritas(), sheet).covers("4 answered").has("mse", 0.25 / 4.0);
}

#[test]
fn merged_cells_hold_for_each_of_their_rows() {
    let table = "model,id,prediction\nowl,c1,Real\n,c2,Fake\nwren,c1,Real\n,c2,Real";
    let sheet = file("answers.xlsx", workbook(&[("Sheet1", table, &["A2:A3", "A4:A5"])]));
    let runs = try_runs(&labels(), &[sheet], &[]).unwrap();
    runs[0].has("accuracy", 0.5);
    runs[1].has("accuracy", 0.25).covers("2 answered, 2 missing");
}
