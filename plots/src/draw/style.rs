//! How the user wants the charts: their formats, title, size and theme.

use std::str::FromStr;

use super::theme::Theme;

const PIXELS: (u32, u32) = (200, 8000);
const MILLIMETRES: (u32, u32) = (20, 600);
/// 300 to the inch, as printers ask.
const PIXELS_PER_MILLIMETRE: f64 = 300.0 / 25.4;
/// This sets the labels at about 8 points.
const UNITS_PER_MILLIMETRE: f64 = 9.5;
/// On a narrower page the words would leave no room for the data.
const NARROWEST_PAGE: i32 = 800;
pub const USUAL_PAGE: i32 = 1800;

/// How charts are written. The default is SVG and PNG, light, with the finding as the title.
#[derive(Clone, Debug)]
pub struct Style {
    /// A file of each is written.
    pub formats: Vec<Format>,
    /// In place of the finding. An empty one leaves the title out.
    pub title: Option<String>,
    /// Without one, a PNG is 1800 pixels wide and as tall as its content needs.
    pub size: Option<Size>,
    /// The colours.
    pub theme: Theme,
    /// Whether the title, the subtitle and the footer are left to the caption of a paper.
    pub is_bare: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            formats: vec![Format::Svg, Format::Png],
            title: None,
            size: None,
            theme: Theme::Light,
            is_bare: false,
        }
    }
}

/// A kind of file. It is parsed from its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    /// With its text as outlines.
    Svg,
    /// A bitmap.
    Png,
    /// With real text, and its fonts embedded.
    Pdf,
    /// The chart's numbers, for a spreadsheet.
    Csv,
    /// The same as a Markdown table.
    Markdown,
    /// The same as a LaTeX table.
    Latex,
}

impl Format {
    /// Such as "svg".
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
            Self::Csv => "csv",
            Self::Markdown => "md",
            Self::Latex => "tex",
        }
    }
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_named = |it: &Self| it.extension().eq_ignore_ascii_case(text.trim());
        let all = [Self::Svg, Self::Png, Self::Pdf, Self::Csv, Self::Markdown, Self::Latex];
        all.into_iter()
            .find(is_named)
            .ok_or("the formats are svg, png and pdf for charts, and csv, md and tex for tables")
    }
}

/// Parsed from `1600x900` in pixels or `85x100mm`. A width alone leaves the height to the content.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    width: f64,
    height: Option<f64>,
    is_in_millimetres: bool,
}

impl Size {
    pub(crate) const USUAL: Self =
        Self { width: USUAL_PAGE as f64, height: None, is_in_millimetres: false };
    pub(crate) const NARROWEST: Self = Self { width: NARROWEST_PAGE as f64, ..Self::USUAL };

    pub(crate) fn on_paper(width_mm: f64, height_mm: Option<f64>) -> Self {
        Self { width: width_mm, height: height_mm, is_in_millimetres: true }
    }

    /// The width and any height, unless it is in pixels.
    pub(crate) fn millimetres(self) -> Option<(f64, Option<f64>)> {
        self.is_in_millimetres.then_some((self.width, self.height))
    }

    /// What a PNG records, so that it prints at this size.
    pub(super) fn pixels_per_metre(self) -> Option<u32> {
        self.is_in_millimetres.then(|| (PIXELS_PER_MILLIMETRE * 1000.0).round() as u32)
    }

    /// The width of the page to lay out, on which the text has its own fixed size.
    pub(super) fn page_width(self) -> i32 {
        match self.is_in_millimetres {
            true => ((self.width * UNITS_PER_MILLIMETRE) as i32).max(NARROWEST_PAGE),
            false => (self.width as i32).clamp(NARROWEST_PAGE, USUAL_PAGE),
        }
    }

    /// The height of a page of this shape, if it has one.
    pub(super) fn page_height(self, page_width: i32) -> Option<i32> {
        self.height.map(|height| (f64::from(page_width) * height / self.width).round() as i32)
    }

    fn sides(self, (page_width, page_height): (u32, u32)) -> [f64; 2] {
        let following = self.width * f64::from(page_height) / f64::from(page_width);
        [self.width, self.height.unwrap_or(following)]
    }

    /// The PNG's width and height.
    pub(super) fn pixels(self, page: (u32, u32)) -> [u32; 2] {
        let scale = if self.is_in_millimetres { PIXELS_PER_MILLIMETRE } else { 1.0 };
        self.sides(page).map(|side| (side * scale).round() as u32)
    }

    /// The SVG's width and height. It is shown at half the PNG's size, which is for dense screens.
    pub(super) fn lengths(self, page: (u32, u32)) -> [String; 2] {
        self.sides(page).map(|side| match self.is_in_millimetres {
            true => format!("{side:.2}mm"),
            false => (side.round() / 2.0).to_string(),
        })
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FORMS: &str = "write pixels as 1600x900, millimetres as 85x100mm, or a width as 85mm";
        let text = text.trim().to_lowercase();
        let is_in_millimetres = text.ends_with("mm");
        let (unit, (least, most)) =
            if is_in_millimetres { ("mm", MILLIMETRES) } else { ("px", PIXELS) };
        let side = |side: &str| match side.trim().parse::<f64>() {
            Ok(length) if (f64::from(least)..=f64::from(most)).contains(&length) => Ok(length),
            Ok(_) => Err(format!("each side is from {least} to {most} {unit}")),
            Err(_) => Err(FORMS.to_owned()),
        };
        match text.replace(unit, "").split(['x', '×']).map(side).collect::<Result<Vec<_>, _>>()?[..]
        {
            [width] => Ok(Self { width, height: None, is_in_millimetres }),
            [width, height] => Ok(Self { width, height: Some(height), is_in_millimetres }),
            _ => Err(FORMS.to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_type_them_and_absurd_ones_are_refused() {
        let pixels = |text: &str| text.parse::<Size>().map(|size| size.pixels((1000, 500)));
        for text in ["1600x900", " 1600 X 900 ", "1600×900", "1600px x 900px"] {
            assert_eq!(pixels(text), Ok([1600, 900]), "{text}");
        }
        assert_eq!(
            [pixels("254mm"), pixels("254mm x 127mm")],
            [Ok([3000, 1500]), Ok([3000, 1500])]
        );
        for text in ["0x0", "99999x900", "NaN", "-800x600", "5x5mm"] {
            assert!(pixels(text).unwrap_err().starts_with("each side"), "{text}");
        }
        for text in ["", "big", "800x", "800x800x800", "8cm"] {
            assert!(pixels(text).unwrap_err().starts_with("write"), "{text}");
        }
    }
}
