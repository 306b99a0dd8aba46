//! PNG and PDF, made from a chart's SVG.

use std::sync::{Arc, LazyLock};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Database;
use resvg::usvg::{Options, Tree};
use svg2pdf::{ConversionOptions, PageOptions};

use super::font::{self, BOLD_TTF, REGULAR_TTF};
use crate::error::Error;

static EMBEDDED: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut fonts = Database::new();
    [REGULAR_TTF, BOLD_TTF].iter().for_each(|ttf| fonts.load_font_data(ttf.to_vec()));
    Arc::new(fonts)
});
/// Listing the system's fonts takes a while, so only a chart that needs one does it.
static WITH_SYSTEM: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut fonts = Database::clone(&EMBEDDED);
    fonts.load_system_fonts();
    Arc::new(fonts)
});

fn parse_with(fonts: &Arc<Database>, svg: &str) -> Result<Tree, Error> {
    let options = Options { fontdb: Arc::clone(fonts), ..Options::default() };
    Tree::from_str(svg, &options).map_err(Error::drawing)
}

pub fn parse_with_own_fonts(svg: &str) -> Result<Tree, Error> {
    parse_with(&EMBEDDED, svg)
}

fn parse(svg: &str) -> Result<Tree, Error> {
    parse_with(if font::covers(svg) { &EMBEDDED } else { &WITH_SYSTEM }, svg)
}

pub fn png(svg: &str, [width, height]: [u32; 2]) -> Result<Vec<u8>, Error> {
    let tree = parse(svg)?;
    let mut bitmap = Pixmap::new(width, height).ok_or_else(|| Error::drawing("it is too large"))?;
    let (across, down) = (width as f32 / tree.size().width(), height as f32 / tree.size().height());
    resvg::render(&tree, Transform::from_scale(across, down), &mut bitmap.as_mut());

    // The bitmap's own encoder makes files three times the size.
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Default);
    encoder.set_filter(png::FilterType::NoFilter);
    let mut writer = encoder.write_header().map_err(Error::drawing)?;
    writer
        .write_image_data(bitmap.data())
        .and_then(|()| writer.finish())
        .map_err(Error::drawing)?;
    Ok(file)
}

pub fn pdf(svg: &str) -> Result<Vec<u8>, Error> {
    let page = PageOptions { dpi: Options::default().dpi };
    svg2pdf::to_pdf(&parse(svg)?, ConversionOptions::default(), page).map_err(Error::drawing)
}
