//! PNG and PDF, made from a chart's SVG.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use ab_glyph::{Font as _, FontRef};
use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::{Database, ID};
use resvg::usvg::{Options, Tree};
use svg2pdf::ConversionOptions;

use super::font::{self, BOLD_TTF, REGULAR_TTF};
use crate::error::Error;

const POINTS_PER_INCH: f32 = 72.0;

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
    let mut options = Options { fontdb: Arc::clone(fonts), ..Options::default() };
    options.font_resolver.select_fallback =
        Box::new(|letter, tried, all| lender(letter, tried, all));
    Tree::from_str(svg, &options).map_err(Error::drawing)
}

/// The face with `letter` that is most like the first of those `tried`. usvg would take any, such
/// as a bold one, and then set the whole line in it.
fn lender(letter: char, tried: &[ID], fonts: &Database) -> Option<ID> {
    let own = fonts.face(*tried.first()?)?;
    let mut faces = Vec::from_iter(fonts.faces().filter(|face| !tried.contains(&face.id)));
    faces.sort_by_key(|face| {
        let name = &face.post_script_name;
        let shape = (face.stretch != own.stretch, face.monospaced, !name.contains("Sans"));
        (face.style != own.style, face.weight.0.abs_diff(own.weight.0), shape, name)
    });
    let has_letter = |data: &[u8], index| {
        FontRef::try_from_slice_and_index(data, index).is_ok_and(|it| it.glyph_id(letter).0 != 0)
    };
    faces.iter().map(|face| face.id).find(|&id| fonts.with_face_data(id, has_letter) == Some(true))
}

pub fn parse_with_own_fonts(svg: &str) -> Result<Tree, Error> {
    parse_with(&EMBEDDED, svg)
}

pub fn parse(svg: &str) -> Result<Tree, Error> {
    parse_with(if font::covers(svg) { &EMBEDDED } else { &WITH_SYSTEM }, svg)
}

pub fn png(svg: &str, [width, height]: [u32; 2], per_metre: Option<u32>) -> Result<Vec<u8>, Error> {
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
    let unit = png::Unit::Meter;
    encoder.set_pixel_dims(per_metre.map(|it| png::PixelDimensions { xppu: it, yppu: it, unit }));
    let mut writer = encoder.write_header().map_err(Error::drawing)?;
    writer
        .write_image_data(bitmap.data())
        .and_then(|()| writer.finish())
        .map_err(Error::drawing)?;
    Ok(file)
}

/// svg2pdf's own page draws two warnings from pdflatex: it says that it is version 1.7, and it has
/// a transparency group, of which a page of the paper can hold only one.
pub fn pdf(svg: &str) -> Result<Vec<u8>, Error> {
    const CHART: Name = Name(b"Chart");
    let tree = parse(svg)?;
    let (drawing, root) =
        svg2pdf::to_chunk(&tree, ConversionOptions::default()).map_err(Error::drawing)?;
    let [width, height] = [tree.size().width(), tree.size().height()]
        .map(|pixels| pixels * POINTS_PER_INCH / Options::default().dpi);

    let mut next = Ref::new(1);
    let [catalog, pages, page, contents] = [(); 4].map(|()| next.bump());
    let mut renumbered = HashMap::new();
    let drawing = drawing.renumber(|old| *renumbered.entry(old).or_insert_with(|| next.bump()));
    let mut file = Pdf::new();
    file.set_version(1, 5);
    file.catalog(catalog).pages(pages);
    file.pages(pages).count(1).kids([page]);
    let mut sheet = file.page(page);
    sheet.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(contents);
    sheet.resources().x_objects().pair(CHART, renumbered[&root]);
    sheet.finish();
    // The drawing is one point square.
    let mut content = Content::new();
    content.transform([width, 0.0, 0.0, height, 0.0, 0.0]).x_object(CHART);
    file.stream(contents, &content.finish());
    file.extend(&drawing);
    Ok(file.finish())
}
