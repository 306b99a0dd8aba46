//! Anti-aliasing for plotters' bitmap back end, whose own wide lines are jagged and whose text
//! ignores side bearings.

use std::f32::consts::TAU;

use ab_glyph::{Font as _, Point, ScaleFont as _, point};
use ab_glyph_rasterizer::Rasterizer;
use plotters::prelude::BitMapBackend;

use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
};

use super::font::Font;

/// Few enough that a whole chart fits a palette, which makes its PNG small.
const COVERAGE_LEVELS: f32 = 12.0;
const CIRCLE_SIDES: u8 = 40;

type Failure = <BitMapBackend<'static> as DrawingBackend>::ErrorType;
type Drawn = Result<(), DrawingErrorKind<Failure>>;

pub struct Smooth<'a>(pub BitMapBackend<'a>);

impl Smooth<'_> {
    fn cover(&mut self, corner: Point, x: u32, y: u32, coverage: f32, colour: BackendColor) {
        if coverage < 0.5 / COVERAGE_LEVELS {
            return;
        }
        let coverage = (coverage.min(1.0) * COVERAGE_LEVELS).round() / COVERAGE_LEVELS;
        let at = (corner.x as i32 + x as i32, corner.y as i32 + y as i32);
        let alpha = colour.alpha * f64::from(coverage);
        // A pixel of a buffer in memory cannot fail.
        _ = self.0.draw_pixel(at, BackendColor { alpha, ..colour });
    }

    /// Fills closed outlines; one that turns the other way is a hole.
    fn fill(&mut self, outlines: &[&[Point]], colour: BackendColor) {
        let corners = || outlines.iter().copied().flatten().copied();
        let least = corners().reduce(|a, b| point(a.x.min(b.x), a.y.min(b.y)));
        let most = corners().reduce(|a, b| point(a.x.max(b.x), a.y.max(b.y)));
        let (Some(least), Some(most)) = (least, most) else { return };
        let origin = point(least.x.floor() - 1.0, least.y.floor() - 1.0);
        let size = most - origin;
        let mut rasterizer = Rasterizer::new(size.x as usize + 2, size.y as usize + 2);
        for outline in outlines {
            for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                rasterizer.draw_line(from - origin, to - origin);
            }
        }
        rasterizer.for_each_pixel_2d(|x, y, coverage| self.cover(origin, x, y, coverage, colour));
    }
}

fn exact((x, y): BackendCoord) -> Point {
    point(x as f32, y as f32)
}

fn circle(centre: BackendCoord, radius: f32) -> Vec<Point> {
    let angles = (0..CIRCLE_SIDES).map(|side| TAU * f32::from(side) / f32::from(CIRCLE_SIDES));
    angles.map(|angle| exact(centre) + point(radius * angle.cos(), radius * angle.sin())).collect()
}

impl DrawingBackend for Smooth<'_> {
    type ErrorType = Failure;

    fn get_size(&self) -> (u32, u32) {
        self.0.get_size()
    }

    fn ensure_prepared(&mut self) -> Drawn {
        self.0.ensure_prepared()
    }

    fn present(&mut self) -> Drawn {
        self.0.present()
    }

    fn draw_pixel(&mut self, at: BackendCoord, colour: BackendColor) -> Drawn {
        self.0.draw_pixel(at, colour)
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        upper_left: BackendCoord,
        bottom_right: BackendCoord,
        style: &S,
        fill: bool,
    ) -> Drawn {
        self.0.draw_rect(upper_left, bottom_right, style, fill)
    }

    fn draw_line<S: BackendStyle>(&mut self, a: BackendCoord, b: BackendCoord, style: &S) -> Drawn {
        if a != b {
            let (from, to) = (exact(a), exact(b));
            let along = to - from;
            let scale = style.stroke_width() as f32 / 2.0 / along.x.hypot(along.y);
            let side = point(-along.y * scale, along.x * scale);
            self.fill(&[&[from + side, to + side, to - side, from - side]], style.color());
        }
        Ok(())
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Drawn {
        let path: Vec<_> = path.into_iter().collect();
        for bend in path.windows(3) {
            self.fill(&[&circle(bend[1], style.stroke_width() as f32 / 2.0)], style.color());
        }
        path.windows(2).try_for_each(|leg| self.draw_line(leg[0], leg[1], style))
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        centre: BackendCoord,
        radius: u32,
        style: &S,
        fill: bool,
    ) -> Drawn {
        let half_width = if fill { 0.0 } else { style.stroke_width() as f32 / 2.0 };
        let mut hole = if fill { Vec::new() } else { circle(centre, radius as f32 - half_width) };
        hole.reverse();
        self.fill(&[&circle(centre, radius as f32 + half_width), &hole], style.color());
        Ok(())
    }

    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        style: &S,
    ) -> Drawn {
        self.fill(&[&corners.into_iter().map(exact).collect::<Vec<_>>()], style.color());
        Ok(())
    }

    fn draw_text<S: BackendTextStyle>(&mut self, line: &str, style: &S, at: BackendCoord) -> Drawn {
        let (font, origin) = Font::and_origin(line, style, at);
        let mut position = exact(origin);
        let face = font.face().as_scaled(font.pixels_per_unit() * font.face().height_unscaled());
        let colour = style.color();
        for character in line.chars() {
            let glyph = ab_glyph::Glyph { position, ..face.scaled_glyph(character) };
            if let Some(outline) = face.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, coverage| self.cover(corner, x, y, coverage, colour));
            }
            position.x += font.advance(character);
        }
        Ok(())
    }
}
