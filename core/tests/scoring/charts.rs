//! What the charts draw, read back from their SVG.

use claimbench_core::render::charts::{Chart, draw};

use crate::outputs::hostile_sample;
use crate::samples;
use crate::support::*;

fn attribute(element: &str, name: &str) -> f64 {
    element.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap().parse().unwrap()
}

fn elements<'a>(chart: &'a Chart, name: &str) -> Vec<&'a str> {
    chart.svg.lines().filter(|line| line.starts_with(&format!("<{name} "))).collect()
}

#[test]
fn each_protocol_has_its_charts_and_they_stay_inside_their_frames() {
    let expected =
        [&["primary-metric.svg", "over-time.svg"][..], &["primary-metric.svg", "windows.svg", "reasoning-gap.svg"]];
    for ((release, runs), expected) in samples::all(["a", "b"]).into_iter().zip([0, 1, 0].map(|at| expected[at])) {
        let charts = draw(&report(&release, &runs, &penalize()));
        let main = charts.iter().filter(|chart| !chart.file_name.starts_with("confusion"));
        assert_eq!(main.map(|chart| chart.file_name.as_str()).collect::<Vec<_>>(), expected);
        for chart in &charts {
            let (width, height) = (attribute(&chart.svg, "width"), attribute(&chart.svg, "height"));
            for (name, x, y) in [("circle", "cx", "cy"), ("text", "x", "y")] {
                let is_inside = |one: &&str| {
                    (0.0..width).contains(&attribute(one, x)) && (0.0..height).contains(&attribute(one, y))
                };
                assert!(elements(chart, name).iter().all(is_inside), "{}", chart.file_name);
            }
        }
    }
}

#[test]
fn a_dot_stands_at_its_value() {
    let release = lettered("RRRFFFFFFF");
    let runs = [letters(&release, "a", "RRRFFFFFFF"), letters(&release, "b", "RRRFRRRRRR")];
    let chart = &draw(&report(&release, &runs, &options(|options| options.resamples = 0)))[0];
    let tick = |label: &str| {
        attribute(elements(chart, "text").iter().find(|text| text.contains(&format!(">{label}<"))).unwrap(), "x")
    };
    let dots: Vec<f64> = elements(chart, "circle").iter().map(|dot| attribute(dot, "cx")).collect();
    assert_eq!(dots[..2], [tick("100"), tick("40")]);
    assert!(!chart.title.contains("intervals"));
}

#[test]
fn many_runs_with_long_names_can_be_told_apart() {
    let release = livefact(2, "RF", ["AA"; 3]);
    let name = |at: usize| format!("results/examplia-laboratories/a-model-with-a-long-name/step {at}");
    let runs: Vec<_> = (1..=9).map(|at| sheets(&release, &name(at), &[("before", "RF")])).collect();
    let charts = draw(&report(&release, &runs, &penalize()));
    assert_eq!(charts[0].file_name, "windows.svg");
    assert!((1..=9).all(|at| charts[0].svg.contains(&format!("step {at}<"))));
}

#[test]
fn users_text_reaches_neither_markup_nor_file_names() {
    let (release, runs, options) = hostile_sample();
    for chart in draw(&report(&release, &runs, &options)) {
        assert!(chart.file_name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte)));
        let tags =
            chart.svg.split('<').skip(1).map(|tag| tag.trim_start_matches('/').split([' ', '>']).next().unwrap());
        let known = ["svg", "title", "rect", "text", "circle", "polyline", "polygon"];
        assert!(tags.into_iter().all(|tag| known.contains(&tag)), "{}", chart.svg);
    }
}
