//! A canvas as a one-page vector PDF. It embeds the letters of Noto Sans that it uses, as publishers require.

use std::collections::BTreeMap;

use pdf_writer::types::{CidFontType, FontFlags, LineJoinStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref, Str};
use serde::{Deserialize, Serialize};
use subsetter::GlyphRemapper;
use ttf_parser::{Face, GlyphId};

use super::canvas::{Anchor, Canvas, Colour, FONT_SIZE, GRID, Point, Shape};
use crate::base::json::json_bytes;
use crate::base::{digest, modules};
use crate::{Error, Result};

/// Sets the text at 7 points.
pub const POINTS_PER_UNIT: f64 = 7.0 / FONT_SIZE;
const FONT: Name = Name(b"F");
const IDENTITY: SystemInfo = SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// The glyphs that a page has used so far.
struct Font {
    face: Face<'static>,
    subset: GlyphRemapper,
    /// By their number in the subset.
    letters: BTreeMap<u16, char>,
}

#[derive(Serialize, Deserialize)]
enum Request<C> {
    /// Gives those of the letters that the font lacks.
    Lacking(String),
    Page(Vec<Shape<C>>, Point),
}

fn ask(request: &Request<Colour>) -> Result<Vec<u8>> {
    let request = json_bytes(request, false)?;
    if modules::ON_DEMAND { modules::call("pdf", &request) } else { answer(&request) }
}

/// Also the site's module.
pub fn answer(request: &[u8]) -> Result<Vec<u8>> {
    let face = Face::parse(notosans::REGULAR_TTF, 0).map_err(Error::new)?;
    match serde_json::from_slice(request).map_err(Error::new)? {
        Request::Lacking(letters) => Ok(letters.replace(|letter| face.glyph_index(letter).is_some(), "").into()),
        Request::Page(shapes, size) => page(face, &shapes, size),
    }
}

pub(crate) fn lacking(letters: impl IntoIterator<Item = char>) -> Result<String> {
    String::from_utf8(ask(&Request::Lacking(letters.into_iter().collect()))?).map_err(Error::new)
}

pub(super) fn write(canvas: &Canvas, size: Point) -> Result<Vec<u8>> {
    ask(&Request::Page(canvas.0.clone(), size))
}

fn page(face: Face<'static>, shapes: &[Shape<&str>], (width, height): Point) -> Result<Vec<u8>> {
    let (mut font, mut content) =
        (Font { face, subset: GlyphRemapper::new(), letters: BTreeMap::new() }, Content::new());
    let [scale, width, height] = [1.0, width, height].map(|units| (units * POINTS_PER_UNIT) as f32);
    // A canvas counts downwards.
    content.transform([scale, 0.0, 0.0, -scale, 0.0, height]).set_line_join(LineJoinStyle::RoundJoin);
    shapes.iter().for_each(|shape| draw(shape, &mut font, &mut content));

    let (mut pdf, [catalog, pages, page, stream, font_id]) = (Pdf::new(), [1, 2, 3, 4, 5].map(Ref::new));
    // pdfLaTeX warns of a later version than its own.
    pdf.set_version(1, 4);
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    let mut writer = pdf.page(page);
    writer.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(stream);
    writer.resources().fonts().pair(FONT, font_id);
    writer.finish();
    pdf.stream(stream, &content.finish());
    font.embed(&mut pdf, font_id)?;
    Ok(pdf.finish())
}

/// On white paper, without transparency.
fn rgb(colour: &str, strength: f64) -> [f32; 3] {
    let channel =
        |at: usize| colour.get(at..at + 2).filter(|_| colour.len() == 7).and_then(|it| u8::from_str_radix(it, 16).ok());
    [1, 3, 5].map(|at| (1.0 - strength * (1.0 - f64::from(channel(at).unwrap_or(255)) / 255.0)) as f32)
}

fn draw(shape: &Shape<&str>, font: &mut Font, content: &mut Content) {
    let rounded = |&(x, y): &Point| [x, y].map(|own| (own * 100.0).round() as f32 / 100.0);
    let ink = |content: &mut Content, fill: [f32; 3], stroke: &str| {
        let [red, green, blue] = rgb(stroke, 1.0);
        content.set_fill_rgb(fill[0], fill[1], fill[2]).set_stroke_rgb(red, green, blue);
    };
    let path = |content: &mut Content, points: &[Point]| {
        for (position, [x, y]) in points.iter().map(rounded).enumerate() {
            if position == 0 {
                content.move_to(x, y)
            } else {
                content.line_to(x, y)
            };
        }
    };
    content.save_state();
    match shape {
        Shape::Text { at: (x, y), anchor, fill, text } => {
            let (glyphs, width) = font.encode(text);
            let (start, [a, b, c, d]) = match anchor {
                Anchor::Start => ((*x, *y), [1.0, 0.0, 0.0, -1.0]),
                Anchor::Middle => ((x - width / 2.0, *y), [1.0, 0.0, 0.0, -1.0]),
                Anchor::End => ((x - width, *y), [1.0, 0.0, 0.0, -1.0]),
                Anchor::Upright => ((*x, y + width / 2.0), [0.0, -1.0, -1.0, 0.0]),
            };
            let [x, y] = rounded(&start);
            ink(content, rgb(fill, 1.0), fill);
            content.begin_text().set_font(FONT, FONT_SIZE as f32).set_text_matrix([a, b, c, d, x, y]);
            content.show(Str(&glyphs)).end_text();
        }
        Shape::Line { points, stroke, width, is_dashed } => {
            ink(content, rgb(stroke, 1.0), stroke);
            content.set_line_width(*width as f32).set_dash_pattern([5.0, 3.0].into_iter().filter(|_| *is_dashed), 0.0);
            path(content, points);
            content.stroke();
        }
        Shape::Circle { at: (x, y), radius, fill, stroke } => {
            // With handles of this length, a Bézier curve is a quarter of a circle.
            const HANDLE: f64 = 0.5523;
            let at = |right: f64, down: f64| rounded(&(x + right * radius, y + down * radius));
            ink(content, rgb(fill, 1.0), stroke);
            path(content, &[(x + radius, *y)]);
            for (right, down) in [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)] {
                let [first, second, end] = [
                    at(right - HANDLE * down, down + HANDLE * right),
                    at(HANDLE * right - down, HANDLE * down + right),
                    at(-down, right),
                ];
                content.cubic_to(first[0], first[1], second[0], second[1], end[0], end[1]);
            }
            content.close_fill_nonzero_and_stroke();
        }
        Shape::Polygon { points, fill, stroke } => {
            ink(content, rgb(fill, 1.0), stroke);
            path(content, points);
            content.close_fill_nonzero_and_stroke();
        }
        Shape::Rectangle { at, size, fill, strength } => {
            let ([x, y], [width, height]) = (rounded(at), rounded(size));
            ink(content, rgb(fill, *strength), GRID);
            content.rect(x, y, width, height);
            if *strength < 1.0 {
                content.fill_nonzero_and_stroke()
            } else {
                content.fill_nonzero()
            };
        }
    }
    content.restore_state();
}

impl Font {
    fn thousandths(&self, units: impl Into<f32>) -> f32 {
        units.into() * 1000.0 / f32::from(self.face.units_per_em())
    }

    fn advance(&self, glyph: u16) -> f32 {
        self.thousandths(self.face.glyph_hor_advance(GlyphId(glyph)).unwrap_or(0))
    }

    /// Two bytes for each letter, and the width. A letter that the font lacks is an empty box.
    fn encode(&mut self, text: &str) -> (Vec<u8>, f64) {
        let (mut bytes, mut width) = (Vec::new(), 0.0);
        for letter in text.chars() {
            let glyph = self.face.glyph_index(letter).map_or(0, |glyph| glyph.0);
            let number = self.subset.remap(glyph);
            self.letters.extend((glyph > 0).then_some((number, letter)));
            bytes.extend(number.to_be_bytes());
            width += f64::from(self.advance(glyph));
        }
        (bytes, width * FONT_SIZE / 1000.0)
    }

    fn embed(self, pdf: &mut Pdf, id: Ref) -> Result<()> {
        let [glyphs, descriptor, file, letters] = [1, 2, 3, 4].map(|next| Ref::new(id.get() + next));
        let subset = subsetter::subset(notosans::REGULAR_TTF, 0, &self.subset).map_err(Error::new)?;
        // Subsets of one font must differ in their name, or a document with several figures may mix them up.
        let tag = digest::of_parts([&subset[..]]).map(|byte| b'A' + byte % 26);
        let name = [&tag[..6], b"+NotoSans"].concat();
        let name = Name(&name);
        pdf.type0_font(id)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(glyphs)
            .to_unicode(letters);
        let mut writer = pdf.cid_font(glyphs);
        writer.subtype(CidFontType::Type2).base_font(name).system_info(IDENTITY).font_descriptor(descriptor);
        writer.cid_to_gid_map_predefined(Name(b"Identity"));
        writer.widths().consecutive(0, self.subset.remapped_gids().map(|glyph| self.advance(glyph)));
        writer.finish();
        let (face, bounds) = (&self.face, self.face.global_bounding_box());
        let [left, bottom, right, top] =
            [bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max].map(|it| self.thousandths(it));
        pdf.font_descriptor(descriptor)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(left, bottom, right, top))
            .italic_angle(0.0)
            .ascent(self.thousandths(face.ascender()))
            .descent(self.thousandths(face.descender()))
            .cap_height(self.thousandths(face.capital_height().unwrap_or(face.ascender())))
            .stem_v(90.0)
            .font_file2(file);
        pdf.stream(file, &subset).pair(Name(b"Length1"), subset.len() as i32);
        let mut map = UnicodeCmap::new(Name(b"Letters"), IDENTITY);
        self.letters.iter().for_each(|(&number, &letter)| map.pair(number, letter));
        pdf.cmap(letters, &map.finish());
        Ok(())
    }
}
