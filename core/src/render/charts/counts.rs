//! What a release is made of, and what was dropped on the way to it.

use super::canvas::{Anchor, Canvas, INK, MUTED, Sample, WIDTH, colour, labels, text_width, within};
use super::{Chart, Drawing};
use crate::base::phrases::grouped;
use crate::model::StageCount;

/// Those beyond are summed.
pub const MOST_BARS: usize = 15;
const TOP: f64 = 6.0;

/// `counts` are drawn in their order.
pub fn bars(title: &str, subject: &str, counts: &[(String, usize)]) -> Chart {
    const ROW: f64 = 24.0;
    let (shown, rest) = counts.split_at(if counts.len() > MOST_BARS + 1 { MOST_BARS } else { counts.len() });
    let names = labels(&Vec::from_iter(shown.iter().map(|(name, _)| name.as_str())), 250.0);
    let mut rows: Vec<_> = names.into_iter().zip(shown).map(|(name, (_, claims))| (name, *claims, colour(0))).collect();
    let others = rest.iter().map(|(_, claims)| claims).sum();
    rows.extend((others > 0).then(|| (format!("{} others", grouped(rest.len())), others, MUTED)));
    let left = rows.iter().map(|(name, ..)| text_width(name)).fold(60.0, f64::max) + 28.0;
    let most = rows.iter().map(|row| row.1).max().unwrap_or(0).max(1) as f64;
    let mut canvas = Canvas::default();
    for (row, (name, claims, fill)) in rows.iter().enumerate() {
        let (y, width) = (TOP + ROW * row as f64, *claims as f64 / most * (WIDTH - left - 80.0));
        canvas.text((left - 10.0, y + 8.0), Anchor::End, INK, name);
        canvas.bar((left, y), (width, 16.0), fill);
        canvas.text((left + width + 8.0, y + 8.0), Anchor::Start, INK, &grouped(*claims));
    }
    Drawing::new("composition", title.to_owned(), canvas, (WIDTH, TOP + ROW * rows.len() as f64 + 8.0)).chart(subject)
}

/// A bar for each stage, with its commonest reasons under it.
pub fn funnel(subject: &str, stages: &[StageCount]) -> Chart {
    const LEFT: f64 = 120.0;
    let most = stages.iter().map(|stage| stage.entered).max().unwrap_or(0).max(1) as f64;
    let (mut canvas, mut y) = (Canvas::default(), TOP);
    for stage in stages {
        let mut x = LEFT;
        canvas.text((LEFT - 10.0, y + 8.0), Anchor::End, INK, &within(&stage.name, LEFT - 12.0));
        for (series, records) in [stage.kept, stage.dropped.values().sum(), stage.pending].into_iter().enumerate() {
            let width = records as f64 / most * (WIDTH - LEFT - 150.0);
            canvas.bar((x, y), (width, 16.0), colour(series));
            x += width;
        }
        let kept = format!("{} of {}", grouped(stage.kept), grouped(stage.entered));
        canvas.text((x + 8.0, y + 8.0), Anchor::Start, INK, &kept);
        let named = stage.reasons().into_iter().take(3);
        let more = (stage.dropped.len() > 3).then(|| "and more".to_owned());
        let out = stage.out.filter(|&out| out != stage.kept).map(|out| format!("those kept became {}", grouped(out)));
        let remarks = Vec::from_iter(named.chain(more).chain(out));
        if !remarks.is_empty() {
            canvas.text((LEFT, y + 27.0), Anchor::Start, MUTED, &within(&remarks.join(", "), WIDTH - LEFT - 10.0));
        }
        y += if remarks.is_empty() { 28.0 } else { 44.0 };
    }
    let is_pending = stages.iter().any(|stage| stage.pending > 0);
    let names = ["kept", "dropped", "pending"].into_iter().take(2 + usize::from(is_pending));
    let legend = names.enumerate().map(|(series, name)| (Sample::Bar(colour(series)), name));
    let height = canvas.legend(y + 12.0, WIDTH, &Vec::from_iter(legend));
    Drawing::new("funnel", "Records kept at each stage".to_owned(), canvas, (WIDTH, height)).chart(subject)
}
