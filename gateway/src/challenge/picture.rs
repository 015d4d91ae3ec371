//! The text and the picture of the `image` CAPTCHA.
//!
//! Both are pure, so any node can check an answer, and drawing one challenge again shows a solver
//! nothing new. Distortion moves the pen's path, not pixels: there are far fewer points than pixels,
//! and the strokes stay sharp.

use std::f32::consts::TAU;
use std::ops::Range;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::glyphs::{self, Point, Stroke};

const LENGTH: usize = 6;

// Lengths are in pixels.
const WIDTH: usize = 240;
const HEIGHT: usize = 80;
/// Between the frame and the pen's path; wider than the pen, so that no character is clipped.
const MARGIN: f32 = 6.0;
const TEXT_PEN_RADIUS: f32 = 1.9;
/// Thinner than the text's pen, or a curve would pass for a character's bar.
const CURVE_PEN_RADIUS: f32 = 0.8;

const PAPER: u8 = 250;
const INK: u8 = 30;

/// The characters that `secret` stands for. `secret` must be uniformly random, as an HMAC is.
pub(super) fn text(secret: &[u8; 32]) -> String {
    let alphabet = glyphs::alphabet();
    let base = alphabet.len() as u128;
    // The digits of one 128-bit number are even to within 2^-100; a byte modulo the base is not.
    let mut number = u128::from_le_bytes(std::array::from_fn(|index| secret[index]));
    (0..LENGTH)
        .map(|_| {
            let digit = number % base;
            number /= base;
            alphabet[digit as usize]
        })
        .collect()
}

/// A greyscale PNG of `text`, distorted as `seed` dictates. Whoever knows `seed` can undo the
/// distortion, so it must be secret. Characters that [`text`] never returns are left out.
pub(super) fn render(text: &str, seed: [u8; 32]) -> Vec<u8> {
    let mut rng = StdRng::from_seed(seed);
    let mut canvas = Canvas::blank();
    for stroke in lettering(text, &mut rng) {
        canvas.draw(&stroke, TEXT_PEN_RADIUS);
    }
    for _ in 0..rng.random_range(1..=2) {
        canvas.draw(&crossing_curve(&mut rng), CURVE_PEN_RADIUS);
    }
    canvas.to_png()
}

/// The strokes of the whole text, all at least [`MARGIN`] inside the frame.
fn lettering(text: &str, rng: &mut StdRng) -> Vec<Stroke> {
    let mut line: Vec<Stroke> = Vec::new();
    let mut previous_start = 0;
    for mut glyph in text.chars().filter_map(glyphs::strokes) {
        distort(&mut glyph, rng);
        let shift = shift_to_touch(&line[previous_start..], &glyph);
        transform(&mut glyph, |Point { x, y }| Point { x: x + shift, y });
        previous_start = line.len();
        line.append(&mut glyph);
    }

    let sway = Wave::random(rng, 1.0..2.0, 50.0..80.0);
    let swell = Wave::random(rng, 3.0..6.0, 110.0..190.0);
    transform(&mut line, |Point { x, y }| Point { x: x + sway.at(y), y: y + swell.at(x) });
    fit_to_frame(&mut line, rng);
    line
}

/// Scales a glyph from grid units to pixels, then shears, turns and lifts it.
fn distort(glyph: &mut [Stroke], rng: &mut StdRng) {
    let (scale_x, scale_y) = (rng.random_range(3.1..3.8), rng.random_range(3.1..3.9));
    let shear = rng.random_range(-0.15..0.15);
    let (sin, cos) = f32::sin_cos(rng.random_range(-0.22..0.22));
    let lift = rng.random_range(-5.0..5.0);
    transform(glyph, |point| {
        let y = (point.y - glyphs::HEIGHT / 2.0) * scale_y;
        let x = point.x * scale_x + y * shear;
        Point { x: x * cos - y * sin, y: x * sin + y * cos + lift }
    });
}

/// How far right `glyph` must move to touch `previous` at one spot. A gap would show a program where
/// to cut, but two stems that touch along their length read as one, so those are kept apart.
fn shift_to_touch(previous: &[Stroke], glyph: &[Stroke]) -> f32 {
    /// Points no further apart in height than this are taken to collide.
    const BAND: f32 = 5.0;
    /// How many of the glyph's points may come closer to `previous` than `STEM_GAP`.
    const SPOT: usize = 3;
    const STEM_GAP: f32 = 4.5;
    /// How far a glyph may slide under or over its neighbour, as under the bar of a T.
    const TUCK: f32 = 3.0;

    let overlap = |right: Point| {
        let level = points(previous).filter(|left| (left.y - right.y).abs() < BAND);
        level.map(|left| left.x - right.x + 2.0 * TEXT_PEN_RADIUS).reduce(f32::max)
    };
    let mut overlaps: Vec<f32> = points(glyph).filter_map(overlap).collect();
    overlaps.sort_unstable_by(|a, b| b.total_cmp(a));
    let touching = overlaps.first().copied().unwrap_or(0.0);
    let stems_apart = overlaps.get(SPOT).map_or(touching, |overlap| overlap + STEM_GAP);

    let previous_end = points(previous).map(|point| point.x).fold(0.0, f32::max);
    let start = points(glyph).map(|point| point.x).fold(f32::INFINITY, f32::min);
    touching.max(stems_apart).max(previous_end - start - TUCK)
}

/// Puts `line` somewhere within the margins, shrinking it only if it must.
fn fit_to_frame(line: &mut [Stroke], rng: &mut StdRng) {
    let mut fit = |coordinate: fn(Point) -> f32, side: usize| {
        let low = points(line).map(coordinate).fold(f32::INFINITY, f32::min);
        let extent = points(line).map(|point| coordinate(point) - low).fold(0.0, f32::max);
        let room = side as f32 - 2.0 * MARGIN;
        let scale = (room / extent).min(1.0);
        let start = MARGIN + (room - extent * scale) * rng.random_range(0.2..0.8);
        move |value: f32| start + (value - low) * scale
    };
    let (fit_x, fit_y) = (fit(|point| point.x, WIDTH), fit(|point| point.y, HEIGHT));
    transform(line, |Point { x, y }| Point { x: fit_x(x), y: fit_y(y) });
}

/// A curve from side to side, through the band that the text occupies.
fn crossing_curve(rng: &mut StdRng) -> Stroke {
    let middle = HEIGHT as f32 / 2.0 + rng.random_range(-8.0..8.0);
    let sweep = Wave::random(rng, 12.0..20.0, 150.0..320.0);
    let ripple = Wave::random(rng, 1.5..3.5, 45.0..80.0);
    let columns = (0..=WIDTH).step_by(4).map(|x| x as f32);
    columns.map(|x| Point { x, y: middle + sweep.at(x) + ripple.at(x) }).collect()
}

fn points(strokes: &[Stroke]) -> impl Iterator<Item = Point> {
    strokes.iter().flatten().copied()
}

fn transform(strokes: &mut [Stroke], moved: impl Fn(Point) -> Point) {
    for point in strokes.iter_mut().flatten() {
        *point = moved(*point);
    }
}

struct Wave {
    amplitude: f32,
    wavelength: f32,
    phase: f32,
}

impl Wave {
    fn random(rng: &mut StdRng, amplitude: Range<f32>, wavelength: Range<f32>) -> Self {
        Self {
            amplitude: rng.random_range(amplitude),
            wavelength: rng.random_range(wavelength),
            phase: rng.random_range(0.0..TAU),
        }
    }

    fn at(&self, position: f32) -> f32 {
        self.amplitude * (position / self.wavelength * TAU + self.phase).sin()
    }
}

/// One grey byte a pixel, row by row.
struct Canvas(Vec<u8>);

impl Canvas {
    fn blank() -> Self {
        Self(vec![PAPER; WIDTH * HEIGHT])
    }

    fn draw(&mut self, stroke: &[Point], pen_radius: f32) {
        for ends in stroke.windows(2) {
            self.draw_segment(ends[0], ends[1], pen_radius);
        }
    }

    /// Shades each pixel by its distance from the segment, which rounds ends and joins and smooths
    /// edges. The darker shade wins, so crossings are no darker and do not give the curves away.
    fn draw_segment(&mut self, from: Point, to: Point, pen_radius: f32) {
        let reach = pen_radius + 0.5;
        let span = |a: f32, b: f32, side: usize| {
            (a.min(b) - reach + 1.0) as usize..side.min((a.max(b) + reach + 1.0) as usize)
        };
        let (run, rise) = (to.x - from.x, to.y - from.y);
        let length_squared = (run * run + rise * rise).max(f32::EPSILON);
        for row in span(from.y, to.y, HEIGHT) {
            for column in span(from.x, to.x, WIDTH) {
                let (x, y) = (column as f32 - from.x, row as f32 - from.y);
                let along = ((x * run + y * rise) / length_squared).clamp(0.0, 1.0);
                let distance = ((x - along * run).powi(2) + (y - along * rise).powi(2)).sqrt();
                let coverage = (reach - distance).clamp(0.0, 1.0);
                let pixel = &mut self.0[row * WIDTH + column];
                *pixel = (*pixel).min(PAPER - (coverage * f32::from(PAPER - INK)) as u8);
            }
        }
    }

    fn to_png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, WIDTH as u32, HEIGHT as u32);
        encoder.set_color(png::ColorType::Grayscale);
        encoder.set_compression(png::Compression::Fast);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(&self.0).and_then(|()| writer.finish()))
            .expect("the canvas has the header's size, and writing to memory cannot fail");
        file
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};
    use std::io::Cursor;

    use super::*;

    fn secrets(count: usize) -> impl Iterator<Item = [u8; 32]> {
        let mut rng = StdRng::seed_from_u64(1);
        (0..count).map(move |_| rng.random())
    }

    #[test]
    fn every_character_has_a_picture_of_its_own() {
        let mut pictures = HashSet::from([render("", [0; 32])]);
        for character in glyphs::alphabet() {
            assert!(glyphs::strokes(character).is_some(), "{character} has no glyph");
            assert!(pictures.insert(render(&character.to_string(), [0; 32])), "{character}");
        }
    }

    #[test]
    fn the_alphabet_is_used_evenly_at_every_position() {
        let texts = 40_000;
        let mut counts: HashMap<(usize, char), f64> = HashMap::new();
        for secret in secrets(texts) {
            for cell in text(&secret).char_indices() {
                *counts.entry(cell).or_default() += 1.0;
            }
        }
        assert_eq!(counts.len(), LENGTH * glyphs::alphabet().len());
        let expected = (texts * LENGTH) as f64 / counts.len() as f64;
        let chi_squared: f64 = counts.values().map(|n| (n - expected).powi(2) / expected).sum();
        // The 99.9th percentile for 96 degrees of freedom.
        assert!(chi_squared < 145.0, "{chi_squared}");
    }

    #[test]
    fn no_character_is_clipped() {
        let reach = TEXT_PEN_RADIUS + 1.0;
        let inside = |value: f32, side: usize| (reach..side as f32 - reach).contains(&value);
        for seed in secrets(500) {
            for text in [&text(&seed), "HHHHHHHH"] {
                for Point { x, y } in points(&lettering(text, &mut StdRng::from_seed(seed))) {
                    assert!(inside(x, WIDTH) && inside(y, HEIGHT), "{text} reaches ({x}, {y})");
                }
            }
        }
    }

    #[test]
    fn the_seed_alone_decides_the_distortion() {
        assert_eq!(render("ACE235", [1; 32]), render("ACE235", [1; 32]));
        assert_ne!(render("ACE235", [1; 32]), render("ACE235", [2; 32]));
    }

    #[test]
    fn the_file_is_small_and_holds_nothing_but_pixels() {
        for seed in secrets(20) {
            let file = render(&text(&seed), seed);
            assert!(file.len() < 8 * 1024, "{} bytes", file.len());
            assert_eq!(chunk_names(&file), [b"IHDR", b"IDAT", b"IEND"]);

            let mut pixels = vec![0; WIDTH * HEIGHT];
            let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
            let frame = reader.next_frame(&mut pixels).unwrap();
            assert_eq!((frame.width, frame.height), (WIDTH as u32, HEIGHT as u32));
            assert_eq!(frame.color_type, png::ColorType::Grayscale);
            let inked = pixels.iter().filter(|&&shade| shade < 128).count();
            assert!((1_500..4_500).contains(&inked), "{inked} pixels are inked");
        }
    }

    fn chunk_names(file: &[u8]) -> Vec<&[u8]> {
        let mut names = Vec::new();
        let mut after_signature = &file[8..];
        while let Some((length, chunk)) = after_signature.split_first_chunk() {
            names.push(&chunk[..4]);
            after_signature = &chunk[4 + u32::from_be_bytes(*length) as usize + 4..];
        }
        names
    }
}
