//! PNG output, with a palette: a chart has few colours, and the file is half the size.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use plotters::prelude::BitMapBackend;

use super::page::Page;
use super::smooth::Smooth;
use crate::Error;

type Rgb = [u8; 3];

pub fn render(page: &Page) -> Result<Vec<u8>, Error> {
    let (width, height) = page.size();
    let mut bitmap = vec![0; width as usize * height as usize * 3];
    page.draw(Smooth(BitMapBackend::with_buffer(&mut bitmap, (width, height))))?;
    let (palette, indices) = index_colours(bitmap.as_chunks().0);

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.as_flattened());
    encoder.set_compression(png::Compression::Default);
    encoder.set_filter(png::FilterType::NoFilter);
    let mut writer = encoder.write_header().map_err(Error::drawing)?;
    writer.write_image_data(&indices).and_then(|()| writer.finish()).map_err(Error::drawing)?;
    Ok(file)
}

/// The 256 commonest colours, and for each pixel the nearest of them.
fn index_colours(pixels: &[Rgb]) -> (Vec<Rgb>, Vec<u8>) {
    let runs: Vec<&[Rgb]> = pixels.chunk_by(|a, b| a == b).collect();
    let mut counts = BTreeMap::<Rgb, usize>::new();
    for run in &runs {
        *counts.entry(run[0]).or_default() += run.len();
    }
    let mut palette: Vec<Rgb> = counts.keys().copied().collect();
    palette.sort_by_key(|colour| Reverse(counts[colour]));
    palette.truncate(256);

    let nearest = |colour: Rgb| {
        let distance = |other: &Rgb| -> u32 {
            colour.iter().zip(other).map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2)).sum()
        };
        palette.iter().zip(0..=u8::MAX).min_by_key(|(other, _)| distance(other)).map_or(0, |n| n.1)
    };
    let index: BTreeMap<Rgb, u8> = counts.keys().map(|&colour| (colour, nearest(colour))).collect();
    let mut indices = Vec::with_capacity(pixels.len());
    for run in runs {
        indices.resize(indices.len() + run.len(), index[&run[0]]);
    }
    (palette, indices)
}
