//! Confusion matrices, in files named after their runs.

use super::canvas::{Anchor, Canvas, INK, MUTED, Shape, WIDTH, colour, labels, text_width, widest, within};
use super::{COLUMN_WIDTH, Drawing, row};
use crate::base::phrases::grouped;
use crate::model::{Bins, Window};
use crate::protocols;
use crate::render::fit::{slug, slugs};
use crate::scoring::{Confusion, Report};

/// A larger matrix is left to its table.
const MOST_CLASSES: usize = 12;
const ROW_HEIGHT: f64 = 26.0;

/// By run and matrix.
pub fn of_runs(report: &Report) -> Vec<Vec<Option<Drawing>>> {
    let runs = report.runs.iter().zip(slugs(report.runs.iter().map(|run| run.name.as_str())));
    runs.map(|(run, file)| run.confusion.0.iter().map(|(key, own)| draw([&run.name, &file, key], own, WIDTH)).collect())
        .collect()
}

/// With their repeats' answers added up: the matrix of three classes or of the labels, and in LiveFact those before the
/// event, where the modes differ most.
pub fn of_systems(report: &Report) -> Vec<Drawing> {
    let mut matrices = protocols::named(report.release.protocol).matrices();
    matrices.retain(|own| own.bins == Bins::Three && own.scope.setting.window.is_none_or(|it| it == Window::Before));
    let systems = report.systems.iter().zip(slugs(report.systems.iter().map(|system| system.name.as_str())));
    let drawings = systems.flat_map(|(system, file)| {
        matrices.iter().filter_map(move |matrix| {
            let mut repeats = system.positions.iter().filter_map(|&at| report.runs[at].confusion.get(&matrix.key));
            let mut sum = repeats.next()?.clone();
            for repeat in repeats {
                sum.matrix.iter_mut().flatten().zip(repeat.matrix.iter().flatten()).for_each(|(sum, own)| *sum += own);
            }
            draw([&system.name, &file, &matrix.key], &sum, COLUMN_WIDTH)
        })
    });
    drawings.collect()
}

/// It is wider than `width` if its classes need that.
fn draw(
    [run, file, key]: [&str; 3],
    confusion @ Confusion { name, labels: classes, matrix, .. }: &Confusion,
    width: f64,
) -> Option<Drawing> {
    if classes.len() > MOST_CLASSES {
        return None;
    }
    let answers = Vec::from_iter(classes.iter().map(String::as_str).chain(["No answer"]));
    let width = if classes.len() > 4 { width.max(WIDTH) } else { width };
    let golds = labels(&answers[..classes.len()], width / 3.3);
    let left = widest(&golds) + if width < WIDTH { 26.0 } else { 40.0 };
    let cell_width = ((width - left - 4.0) / answers.len() as f64).min(110.0);
    let lines = |label: &str| -> Vec<String> {
        let words = if text_width(label) > cell_width { label.splitn(3, [' ', '/']).collect() } else { vec![label] };
        words.into_iter().map(|word| within(word, cell_width)).collect()
    };
    let mut headings = Vec::from_iter(answers.iter().map(|label| lines(label)));
    if (0..headings.len()).any(|at| headings[..at].contains(&headings[at])) {
        headings = labels(&answers, cell_width).into_iter().map(|label| vec![label]).collect();
    }
    if width < WIDTH && headings.iter().flatten().chain(&golds).any(|label| label.contains('…')) {
        return draw([run, file, key], confusion, WIDTH);
    }
    let (mut canvas, top) = (Canvas::default(), 22.0 + 14.0 * headings.iter().map(Vec::len).max()? as f64);
    let (middle, bottom) =
        (|column: usize| left + (column as f64 + 0.5) * cell_width, top + ROW_HEIGHT * golds.len() as f64);
    canvas.text((left + cell_width * answers.len() as f64 / 2.0, 8.0), Anchor::Middle, INK, "Answer");
    canvas.text((left - widest(&golds) - 18.0, (top + bottom) / 2.0), Anchor::Upright, INK, "Gold");
    for (column, lines) in headings.iter().enumerate() {
        for (from_bottom, line) in lines.iter().rev().enumerate() {
            canvas.text((middle(column), top - 10.0 - 14.0 * from_bottom as f64), Anchor::Middle, MUTED, line);
        }
    }
    for (row, (label, counts)) in golds.iter().zip(matrix).enumerate() {
        let (top, total) = (top + ROW_HEIGHT * row as f64, counts.iter().sum::<usize>().max(1) as f64);
        canvas.text((left - 6.0, top + ROW_HEIGHT / 2.0), Anchor::End, MUTED, label);
        for (column, &count) in counts.iter().enumerate() {
            // Short of full strength, so that dark digits stay readable.
            let (at, strength) = ((left + column as f64 * cell_width, top), 0.6 * count as f64 / total);
            canvas.0.push(Shape::Rectangle { at, size: (cell_width, ROW_HEIGHT), fill: colour(0), strength });
            canvas.text((middle(column), top + ROW_HEIGHT / 2.0), Anchor::Middle, INK, &grouped(count));
        }
    }
    let data = classes.iter().zip(matrix).flat_map(|(gold, counts)| {
        answers.iter().zip(counts).map(move |(answer, &count)| row(&[run, gold, answer], [Some(count as f64)]))
    });
    let (file_name, title) =
        (format!("confusion-{file}-{}", slug(key)), format!("Confusion of {}: {name}", within(run, 300.0)));
    let drawing = Drawing::new(&file_name, title, canvas, (width, bottom + 4.0));
    Some(drawing.described(
        "Cells count answers, and are shaded by their share of the row.",
        "system,gold,answer,answers",
        data,
    ))
}
