//! A canvas as SVG.

use super::canvas::{Anchor, Canvas, FONT_SIZE, GRID, INK, MUTED, PAPER, Point, SERIES, Shape, within};
use super::pdf::POINTS_PER_UNIT;
use crate::render::html::escape_markup;

/// The room for the title of a chart on a screen.
const HEAD: f64 = 40.0;

pub fn screen_style() -> String {
    let inks =
        [(INK, "#e6e9ef"), (MUTED, "#a3adbf"), (GRID, "#343c4a"), (SERIES[0], "#2f93d0"), (SERIES[6], "#e6e9ef")];
    let rules = inks.map(|(light, dark)| format!("[fill='{light}']{{fill:{dark}}}[stroke='{light}']{{stroke:{dark}}}"));
    format!("<style>[fill='{PAPER}']{{fill:none}}@media (prefers-color-scheme:dark){{{}}}</style>", rules.concat())
}

/// `subject` stands at the foot, so that a chart still says what it is about when it is shown alone.
pub fn titled(canvas: &Canvas, (width, height): Point, title: &str, subject: &str) -> String {
    let [heading, subject] =
        [within(title, (width - 32.0) / 1.2), within(subject, width - 70.0)].map(|it| escape_markup(&it));
    let (foot, height) = (HEAD + height + 14.0, HEAD + height + 26.0);
    format!(
        "{} width=\"{width:.0}\" height=\"{height:.0}\" role=\"img\">\n<title>{}</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"{PAPER}\"/>\n\
         <text x=\"16\" y=\"24\" font-size=\"14\" font-weight=\"600\" fill=\"{INK}\">{heading}</text>\n{}\
         <text x=\"16\" y=\"{foot:.1}\" fill=\"{MUTED}\">{subject}</text>\n</svg>\n",
        opening(width, height),
        escape_markup(title),
        shapes(canvas, HEAD)
    )
}

/// At the size of its PDF.
pub fn for_paper(canvas: &Canvas, (width, height): Point) -> String {
    let [wide, high] = [width, height].map(|units| units * POINTS_PER_UNIT);
    format!(
        "{} width=\"{wide:.1}pt\" height=\"{high:.1}pt\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"{PAPER}\"/>\n{}</svg>\n",
        opening(width, height),
        shapes(canvas, 0.0)
    )
}

fn opening(width: f64, height: f64) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width:.0} {height:.0}\" \
         font-family=\"Noto Sans, Helvetica, Arial, sans-serif\" font-size=\"{FONT_SIZE}\""
    )
}

fn shapes(canvas: &Canvas, down: f64) -> String {
    let place =
        |[across, along]: [&str; 2], &(x, y): &Point| format!("{across}=\"{x:.1}\" {along}=\"{:.1}\"", y + down);
    let list =
        |points: &[Point]| Vec::from_iter(points.iter().map(|(x, y)| format!("{x:.1},{:.1}", y + down))).join(" ");
    let element = |shape: &Shape| match shape {
        Shape::Text { at, anchor, fill, text } => {
            let anchor = match anchor {
                Anchor::Start => "start\"".to_owned(),
                Anchor::Middle => "middle\"".to_owned(),
                Anchor::End => "end\"".to_owned(),
                Anchor::Upright => format!("middle\" transform=\"rotate(-90 {:.1} {:.1})\"", at.0, at.1 + down),
            };
            format!(
                "<text {} text-anchor=\"{anchor} fill=\"{fill}\">{}</text>\n",
                place(["x", "y"], at),
                escape_markup(text)
            )
        }
        Shape::Line { points, stroke, width, is_dashed } => {
            let dashes = if *is_dashed { " stroke-dasharray=\"5 3\"" } else { "" };
            format!(
                "<polyline points=\"{}\" fill=\"none\" stroke=\"{stroke}\" stroke-width=\"{width}\" \
                 stroke-linejoin=\"round\"{dashes}/>\n",
                list(points)
            )
        }
        Shape::Circle { at, radius, fill, stroke } => {
            format!("<circle {} r=\"{radius:.1}\" fill=\"{fill}\" stroke=\"{stroke}\"/>\n", place(["cx", "cy"], at))
        }
        Shape::Polygon { points, fill, stroke } => {
            format!("<polygon points=\"{}\" fill=\"{fill}\" stroke=\"{stroke}\"/>\n", list(points))
        }
        Shape::Rectangle { at, size: (width, height), fill, strength } => {
            let pale = if *strength < 1.0 {
                format!(" fill-opacity=\"{strength:.3}\" stroke=\"{GRID}\"")
            } else {
                String::new()
            };
            format!(
                "<rect {} width=\"{width:.1}\" height=\"{height:.1}\" fill=\"{fill}\"{pale}/>\n",
                place(["x", "y"], at)
            )
        }
    };
    canvas.0.iter().map(element).collect()
}
