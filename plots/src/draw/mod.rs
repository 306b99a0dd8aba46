//! Turns a [`Figure`], which says what to show, into SVG, PNG and PDF. Knows nothing of chess.
//!
//! Lengths are pixels of a PNG of the usual size.

mod axis;
mod convert;
mod figure;
mod font;
mod lettering;
mod page;
mod panel;
mod pen;
mod style;
mod svg;

use std::fs;
use std::path::{Path, PathBuf};

pub use axis::Axis;
pub use figure::{Figure, Mark, Panel, Shape, Symbol, palette};
pub use font::font_faces;
pub use style::{Format, Size, Style, Theme};
pub use svg::Fonts;

use self::page::Page;
use crate::Error;

impl Figure {
    pub fn to_svg(&self, fonts: Fonts) -> Result<String, Error> {
        svg::render(&Page::lay_out(self, &Style::default()), &self.title, fonts, Theme::Light)
    }

    /// The same laid out for a phone, as a part of an HTML page.
    pub fn to_narrow_svg(&self) -> Result<String, Error> {
        let page = Page::lay_out(self, &Style { size: Some(Size::NARROWEST), ..Style::default() });
        svg::render(&page, &self.title, Fonts::OfThePage, Theme::Light)
    }

    /// Writes `<stem>.svg` and `<stem>.png` into `folder`, each atomically.
    pub fn save(&self, folder: &Path, stem: &str) -> Result<[PathBuf; 2], Error> {
        let paths = self.save_as(&Style::default(), folder, stem)?;
        Ok(paths.try_into().expect("the default style has two formats"))
    }

    /// Writes a file for each of the style's formats that is a picture.
    pub fn save_as(&self, style: &Style, folder: &Path, stem: &str) -> Result<Vec<PathBuf>, Error> {
        let page = Page::lay_out(self, style);
        let title = style.title.as_ref().filter(|title| !title.is_empty()).unwrap_or(&self.title);
        let svg = |fonts| svg::render(&page, title, fonts, style.theme);
        style.save(folder, stem, |format| {
            Ok(Some(match format {
                Format::Svg => svg(Fonts::Outlined)?.into_bytes(),
                Format::Png => {
                    convert::png(&svg(Fonts::OfThePage)?, page.shown.pixels(page.size()))?
                }
                Format::Pdf => convert::pdf(&svg(Fonts::OfThePage)?)?,
                Format::Csv | Format::Markdown | Format::Latex => return Ok(None),
            }))
        })
    }
}

impl Style {
    /// Atomically writes `<stem>` into `folder` in each format for which there is `content`.
    pub(crate) fn save(
        &self,
        folder: &Path,
        stem: &str,
        content: impl Fn(Format) -> Result<Option<Vec<u8>>, Error>,
    ) -> Result<Vec<PathBuf>, Error> {
        fs::create_dir_all(folder).map_err(store::Error::io("create", folder))?;
        let mut paths = Vec::new();
        for &format in &self.formats {
            if let Some(content) = content(format)? {
                let path = folder.join(format!("{stem}.{}", format.extension()));
                store::write_atomically(&path, content)?;
                paths.push(path);
            }
        }
        Ok(paths)
    }
}
