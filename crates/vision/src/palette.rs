//! Reduces a screenshot to a palette, which makes its PNG a few times smaller.
//!
//! An interface has a few colours that fill areas, and many shades that only smooth the edges of letters. The former
//! are kept exactly, and the latter rounded.

use image::RgbImage;

use crate::pixels::contrast;

const MAX_COLOURS: usize = 256;
/// Colours are counted in bins of this many bits for each channel.
const BITS: usize = 6;
/// A colour that fills an area is kept if it differs this much from those before it, and any other if it differs by
/// the second value.
const AREA_CONTRAST: u8 = 4;
const EDGE_CONTRAST: u8 = 18;
/// The most pixels that may be rounded further than that, once the palette is full.
const MAX_MISFIT_PERCENT: usize = 1;
/// A colour fills an area if it covers a run of this many pixels in a row.
const MIN_RUN: usize = 12;

/// A picture whose pixels are positions in a list of colours.
pub(crate) struct Indexed {
    pub palette: Vec<[u8; 3]>,
    pub pixels: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Bin {
    /// The colour of its longest run.
    colour: [u8; 3],
    longest_run: u32,
    count: u32,
}

fn bin_of(colour: [u8; 3]) -> usize {
    colour.iter().fold(0, |bin, &channel| bin << BITS | usize::from(channel) >> (8 - BITS))
}

/// Reduces `picture`, or returns `None` if it has too many colours for that, as a photo does.
pub(crate) fn reduce(picture: &RgbImage) -> Option<Indexed> {
    let runs =
        || picture.as_raw().as_chunks::<3>().0.chunk_by(|one, next| contrast(*one, *next) == 0);
    let mut bins = vec![Bin::default(); 1 << (3 * BITS)];
    for run in runs() {
        let bin = &mut bins[bin_of(run[0])];
        if run.len() as u32 > bin.longest_run {
            (bin.colour, bin.longest_run) = (run[0], run.len() as u32);
        }
        bin.count += run.len() as u32;
    }
    let mut used: Vec<_> = bins.iter().filter(|bin| bin.count > 0).collect();
    used.sort_by_key(|bin| std::cmp::Reverse((bin.longest_run as usize >= MIN_RUN, bin.count)));
    let (mut palette, mut places) = (Vec::<[u8; 3]>::new(), vec![0; bins.len()]);
    let mut misfits = 0;
    for bin in used {
        let is_area = bin.longest_run as usize >= MIN_RUN && palette.len() < MAX_COLOURS / 2;
        let distances = palette.iter().map(|&known| contrast(known, bin.colour));
        let nearest = distances.zip(0..=u8::MAX).min();
        places[bin_of(bin.colour)] = match nearest {
            Some((distance, place))
                if distance < if is_area { AREA_CONTRAST } else { EDGE_CONTRAST } =>
            {
                place
            }
            Some((_, place)) if palette.len() == MAX_COLOURS => {
                misfits += bin.count as usize;
                place
            }
            _ => {
                palette.push(bin.colour);
                (palette.len() - 1) as u8
            }
        };
    }
    if misfits * 100 > picture.len() / 3 * MAX_MISFIT_PERCENT {
        return None;
    }
    let mut pixels = Vec::with_capacity(picture.len() / 3);
    runs().for_each(|run| pixels.resize(pixels.len() + run.len(), places[bin_of(run[0])]));
    Some(Indexed { palette, pixels })
}
