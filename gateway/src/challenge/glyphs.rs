//! The stroke font of the `image` CAPTCHA.
//!
//! A glyph is the path of a pen on a grid about 8 wide and 12 high, with y pointing down. It has no
//! outline, so it can be bent freely and still be inked at an even width.

use Step::{Curve as C, Line as L, Move as M};

pub(super) const HEIGHT: f32 = 12.0;

/// How many straight pieces stand for one line or curve. Lines are cut too, so that waves bend them.
const PIECES: u8 = 5;

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub x: f32,
    pub y: f32,
}

/// The points that the pen joins without being lifted.
pub(super) type Stroke = Vec<Point>;

#[derive(Clone, Copy)]
enum Step {
    Move(i8, i8),
    Line(i8, i8),
    /// A quadratic Bézier curve: its control point, then its end.
    Curve(i8, i8, i8, i8),
}

/// Leaves out whatever passes for another character when bent, touched or crossed by a curve:
/// 0, 1, 4, 7, B, D, F, G, I, J, L, M, O, Q, S, V, W, Y and Z.
#[rustfmt::skip]
const FONT: [(char, &[Step]); 17] = [
    ('A', &[M(0, 12), L(4, 0), L(8, 12), M(1, 9), L(7, 9)]),
    ('C', &[M(8, 2), C(7, 0, 5, 0), C(0, 0, 0, 6), C(0, 12, 5, 12), C(7, 12, 8, 10)]),
    ('E', &[M(7, 0), L(0, 0), L(0, 12), L(7, 12), M(0, 6), L(5, 6)]),
    ('H', &[M(0, 0), L(0, 12), M(8, 0), L(8, 12), M(0, 6), L(8, 6)]),
    ('K', &[M(0, 0), L(0, 12), M(7, 0), L(0, 7), M(2, 5), L(8, 12)]),
    ('N', &[M(0, 12), L(0, 0), L(8, 12), L(8, 0)]),
    ('P', &[M(0, 12), L(0, 0), L(4, 0), C(8, 0, 8, 3), C(8, 7, 4, 7), L(0, 7)]),
    ('R', &[M(0, 12), L(0, 0), L(4, 0), C(7, 0, 7, 3), C(7, 6, 4, 6), L(0, 6), M(3, 6), L(8, 12)]),
    ('T', &[M(0, 0), L(8, 0), M(4, 0), L(4, 12)]),
    ('U', &[M(0, 0), L(0, 8), C(0, 12, 4, 12), C(8, 12, 8, 8), L(8, 0)]),
    ('X', &[M(0, 0), L(8, 12), M(8, 0), L(0, 12)]),
    ('2', &[M(0, 3), C(1, 0, 4, 0), C(7, 0, 7, 3), C(7, 6, 0, 12), L(8, 12)]),
    ('3', &[M(0, 2), C(1, 0, 4, 0), C(7, 0, 7, 3), C(7, 5, 3, 6), C(8, 6, 8, 9), C(8, 12, 4, 12),
            C(1, 12, 0, 10)]),
    ('5', &[M(7, 0), L(1, 0), L(1, 5), C(8, 3, 8, 8), C(8, 12, 4, 12), C(1, 12, 0, 10)]),
    ('6', &[M(6, 0), C(0, 1, 0, 8), C(0, 12, 4, 12), C(8, 12, 8, 8), C(8, 5, 4, 5), C(1, 5, 0, 8)]),
    ('8', &[M(4, 5), C(1, 4, 1, 2), C(1, 0, 4, 0), C(7, 0, 7, 2), C(7, 4, 4, 5), C(0, 7, 0, 9),
            C(0, 12, 4, 12), C(8, 12, 8, 9), C(8, 7, 4, 5)]),
    ('9', &[M(2, 12), C(8, 11, 8, 4), C(8, 0, 4, 0), C(0, 0, 0, 4), C(0, 7, 4, 7), C(7, 7, 8, 4)]),
];

/// Every character that has a glyph.
pub(super) fn alphabet() -> [char; FONT.len()] {
    FONT.map(|(character, _)| character)
}

/// The strokes of `character` in grid units, or `None` if it is not in the alphabet.
pub(super) fn strokes(character: char) -> Option<Vec<Stroke>> {
    let (_, steps) = FONT.iter().find(|(known, _)| *known == character)?;
    let at = |x: i8, y: i8| Point { x: x.into(), y: y.into() };
    let mut strokes: Vec<Stroke> = Vec::new();
    let mut pen = at(0, 0);
    for &step in *steps {
        let (control, end) = match step {
            M(x, y) => {
                pen = at(x, y);
                strokes.push(vec![pen]);
                continue;
            }
            L(x, y) => (pen.towards(at(x, y), 0.5), at(x, y)),
            C(control_x, control_y, x, y) => (at(control_x, control_y), at(x, y)),
        };
        strokes.last_mut()?.extend((1..=PIECES).map(|piece| {
            let t = f32::from(piece) / f32::from(PIECES);
            pen.towards(control, t).towards(control.towards(end, t), t)
        }));
        pen = end;
    }
    Some(strokes)
}

impl Point {
    fn towards(self, other: Self, t: f32) -> Self {
        Self { x: self.x + (other.x - self.x) * t, y: self.y + (other.y - self.y) * t }
    }
}
