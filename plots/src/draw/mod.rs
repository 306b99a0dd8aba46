//! Turns a [`Figure`], which says what to show, into SVG and PNG. Knows nothing of chess.
//!
//! Lengths are pixels of the PNG. The SVG is displayed at half that size.

mod axis;
mod figure;
mod font;
mod lettering;
mod page;
mod panel;
mod pen;
mod png;
mod smooth;
mod svg;

use std::fs;
use std::path::{Path, PathBuf};

pub use axis::Axis;
pub use figure::{Figure, Mark, Panel, Shape, Symbol, palette};
pub use font::font_faces;
pub use svg::Fonts;

use crate::Error;

impl Figure {
    pub fn to_svg(&self, fonts: Fonts) -> Result<String, Error> {
        svg::render(&page::Page::lay_out(self), &self.title, fonts)
    }

    /// Writes `<stem>.svg` and `<stem>.png` into `folder`, each atomically.
    pub fn save(&self, folder: &Path, stem: &str) -> Result<[PathBuf; 2], Error> {
        fs::create_dir_all(folder).map_err(store::Error::io("create", folder))?;
        let paths = ["svg", "png"].map(|extension| folder.join(format!("{stem}.{extension}")));
        store::write_atomically(&paths[0], self.to_svg(Fonts::Outlined)?)?;
        store::write_atomically(&paths[1], png::render(&page::Page::lay_out(self))?)?;
        Ok(paths)
    }
}
