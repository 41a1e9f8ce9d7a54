//! Accuracy as evidence arrives and as confidence grows, in a panel for each system.

use super::canvas::{MUTED, Sample, colour};
use super::panels::{self, Axes, MOST_PANELS, Panel};
use super::{Drawing, Name, in_parts, row};
use crate::model::{Mode, Window};
use crate::protocols::livefact::metrics::accuracy;
use crate::protocols::metric::Unit;
use crate::scoring::calibration::Calibration;
use crate::scoring::systems::Mean;
use crate::scoring::{Report, SystemResult};

fn of_accuracy<'a>(range: Vec<f64>, x_ticks: Vec<(f64, String)>, x_label: &'a str) -> Axes<'a> {
    Axes { range, unit: Unit::Share, y_label: "Accuracy (%)".into(), x_ticks, x_label, legend: Vec::new() }
}

fn percent_ticks() -> Vec<(f64, String)> {
    [0, 50, 100].map(|percent| (f64::from(percent) / 100.0, percent.to_string())).into()
}

/// Each point is at a share of the panel's width.
fn curve(panel: &mut Panel, points: impl Iterator<Item = (f64, f64)>, series: usize, radius: f64) {
    let points = Vec::from_iter(points.map(|(share, value)| panel.point(share, value)));
    panel.canvas.line(&points, colour(series), 1.4, series == 1);
    points.into_iter().for_each(|point| panel.canvas.marker_of(point, series, radius));
}

/// LiveFact's two modes.
pub fn windows(report: &Report, width: f64) -> Vec<Drawing> {
    let systems = Vec::from_iter(report.in_table_order().into_iter().filter(|own| own.behaviour.is_some()));
    let share = |window: Window| (window as u8 as f64 + 0.5) / 3.0;
    let ticks = Window::ALL.map(|window| (share(window), window.offset().to_owned()));
    let legend = vec![
        (Sample::Both { series: 0, is_dashed: false }, "CLS"),
        (Sample::Both { series: 1, is_dashed: true }, "INF"),
    ];
    let axes = Axes { legend, ..of_accuracy(vec![0.0, 1.0], ticks.into(), "Evidence up to this day from the event") };
    in_parts(&systems, MOST_PANELS, |part| {
        let names = Vec::from_iter(part.iter().map(|own| Name::of(own)));
        let (canvas, height) = panels::draw(&names, &axes, width, |at, panel| {
            for mode in Mode::ALL {
                let point = |window| Some((share(window), part[at].metrics.value(accuracy(mode, window))?));
                curve(panel, Window::ALL.into_iter().filter_map(point), mode as usize, 3.2 + 0.6 * mode as u8 as f64);
            }
        });
        let data = part.iter().flat_map(|system| {
            Mode::with_windows().map(|(mode, window)| {
                let Mean { value, low, high, .. } = system.metrics.get(accuracy(mode, window)).unwrap_or_default();
                row(&[&system.name, mode.key(), window.key()], [value, low, high])
            })
        });
        let caption = "CLS is scored against what is true, and INF against what the evidence so far shows.";
        Drawing::new("windows", "Accuracy in CLS and INF by window".into(), canvas, (width, height)).described(
            caption,
            "system,mode,window,accuracy,low,high",
            data,
        )
    })
}

fn calibrated(report: &Report) -> Vec<(&SystemResult, &Calibration)> {
    report.in_table_order().into_iter().filter_map(|own| Some((own, own.calibration.as_ref()?))).collect()
}

pub fn reliability(report: &Report, width: f64) -> Vec<Drawing> {
    let axes = of_accuracy(vec![0.0, 1.0], percent_ticks(), "Confidence (%)");
    in_parts(&calibrated(report), MOST_PANELS, |part| {
        let names = Vec::from_iter(part.iter().map(|(own, _)| Name::of(own)));
        let (canvas, height) = panels::draw(&names, &axes, width, |at, panel| {
            let (Calibration { answers, bins, .. }, diagonal) =
                (part[at].1, [0.0, 1.0].map(|end| panel.point(end, end)));
            let points = Vec::from_iter(
                bins.iter().filter_map(|bin| Some((panel.point(bin.confidence?, bin.accuracy?), bin.answers))),
            );
            panel.canvas.line(&diagonal, MUTED, 1.0, true);
            // A line through bins of a few answers would give their noise weight.
            let filled = points.iter().filter(|point| 50 * point.1 >= *answers).map(|point| point.0);
            panel.canvas.line(&Vec::from_iter(filled), colour(0), 1.0, false);
            for (point, own) in points {
                panel.canvas.marker_of(point, 0, 1.0 + 5.0 * (own as f64 / *answers as f64).sqrt());
            }
        });
        let data = part.iter().flat_map(|(system, calibration)| {
            calibration.bins.iter().map(|bin| {
                row(
                    &[&system.name],
                    [Some(bin.low), Some(bin.high), Some(bin.answers as f64), bin.confidence, bin.accuracy],
                )
            })
        });
        let caption = "Each dot is one of ten bins of equal width, and grows with its share of the answers. \
                       A system that lies below the diagonal is too sure.";
        Drawing::new("reliability", "Accuracy against confidence".into(), canvas, (width, height)).described(
            caption,
            "system,bin_low,bin_high,answers,confidence,accuracy",
            data,
        )
    })
}

pub fn selective(report: &Report, width: f64) -> Vec<Drawing> {
    let systems = calibrated(report);
    let range = systems.iter().flat_map(|(_, own)| &own.selective).map(|point| point.accuracy).collect();
    let axes = of_accuracy(range, percent_ticks(), "Answers kept, the surest first (%)");
    in_parts(&systems, MOST_PANELS, |part| {
        let names = Vec::from_iter(part.iter().map(|(own, _)| Name::of(own)));
        let (canvas, height) = panels::draw(&names, &axes, width, |at, panel| {
            curve(panel, part[at].1.selective.iter().map(|point| (point.kept, point.accuracy)), 0, 2.0);
        });
        let data = part.iter().flat_map(|(system, own)| {
            own.selective.iter().map(|point| row(&[&system.name], [Some(point.kept), Some(point.accuracy)]))
        });
        let title = "Accuracy as the least sure answers are left out".into();
        Drawing::new("selective-accuracy", title, canvas, (width, height)).described("", "system,kept,accuracy", data)
    })
}
