//! Names the common icons of toolbars, such as save, print and search.
//!
//! An icon is reduced to a small grey square that does not depend on its size or its colours (`glyph`), and a small
//! network (`network`) tells which name fits it, if any. `packaging/icon_names` trains that network and writes the file.

mod file;
mod glyph;
mod network;

use deskhand_geometry::Rect;
use image::RgbImage;
use network::Network;

use crate::{Error, Result, crop};

/// The least probability at which a name is given. A wrong name does more harm than none.
const MIN_PROBABILITY: f32 = 0.8;
/// The fewest red pixels that make an icon red.
const MIN_RED_PIXELS: usize = 10;

/// The network that names icons, and the names that it knows.
pub struct IconNames {
    names: Vec<String>,
    /// It has an output for each name, and a last one for everything else.
    network: Network,
}

impl IconNames {
    /// Loads the content of `icon-names.bin`.
    pub fn load(bytes: &[u8]) -> Result<Self> {
        file::parse(bytes).map_err(|cause| {
            Error(format!("icon-names.bin is damaged: {cause}. Delete it and build it again."))
        })
    }

    /// Guesses the name of the icon in `area`, which is the box of its ink or a whole button.
    ///
    /// Returns `None` for an icon that is not one of the common ones, and when the guess is unsure.
    pub fn name(&self, picture: &RgbImage, area: Rect) -> Option<&str> {
        let probabilities = self.network.probabilities(glyph::extract(picture, area)?);
        let mut guesses = self.names.iter().zip(probabilities);
        let (name, _) = guesses.find(|&(_, probability)| probability >= MIN_PROBABILITY)?;
        // A red cross often deletes, so it must not pass for a harmless "close".
        (name != "close" || !has_red(picture, area)).then_some(name)
    }
}

fn has_red(picture: &RgbImage, area: Rect) -> bool {
    let is_red = |[red, green, blue]: [u8; 3]| red.saturating_sub(green.max(blue)) > 70;
    crop(picture, area).pixels().filter(|pixel| is_red(pixel.0)).count() >= MIN_RED_PIXELS
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::glyph::SIDE;
    use super::*;
    use crate::area_of;

    /// A file of one layer. Ink at the left means "remove", at the top "more", and in a corner something else.
    fn file(names: &str) -> Vec<u8> {
        let mut weights = vec![[0; 3]; SIDE * SIDE];
        weights[SIDE / 2 * SIDE + 4][0] = 10;
        weights[4 * SIDE + SIDE / 2][1] = 10;
        weights[4 * SIDE + 4][2] = 40;
        let mut body = (names.len() as u16).to_le_bytes().to_vec();
        body.extend(names.as_bytes());
        body.extend([SIDE as u16, 1, 3].map(u16::to_le_bytes).as_flattened());
        body.extend([1.0, 0.0, 0.0, 0.0].map(f32::to_le_bytes).as_flattened());
        body.extend(weights.as_flattened());
        [file::SIGNATURE, &file::adler32(&body).to_le_bytes(), &body].concat()
    }

    #[test]
    fn only_a_sure_guess_gives_a_name() {
        let names = IconNames::load(&file("remove,more")).unwrap();
        let name = |is_ink: fn(u32, u32) -> bool| {
            let picture = RgbImage::from_fn(40, 40, |x, y| {
                let is_inside = (12..28).contains(&x) && (12..28).contains(&y);
                Rgb([if is_inside && is_ink(x, y) { 0 } else { 255 }; 3])
            });
            names.name(&picture, area_of(&picture))
        };
        assert_eq!(name(|_, y| y / 4 == 4), Some("remove"));
        assert_eq!(name(|x, _| x / 4 == 4), Some("more"));
        assert_eq!(name(|x, y| (18..22).contains(&x) || (18..22).contains(&y)), None);
        assert_eq!(name(|_, _| true), None);
        assert_eq!(name(|_, _| false), None);
    }

    #[test]
    fn a_red_icon_is_never_called_close() {
        let bar = |ink| {
            let is_ink = |x, y| (2..18).contains(&x) && (8..12).contains(&y);
            RgbImage::from_fn(20, 20, |x, y| Rgb(if is_ink(x, y) { ink } else { [255; 3] }))
        };
        let (grey, red) = (bar([60; 3]), bar([200, 40, 40]));
        let [close, remove] =
            ["close,more", "remove,more"].map(|names| IconNames::load(&file(names)).unwrap());
        assert_eq!(close.name(&grey, area_of(&grey)), Some("close"));
        assert_eq!(close.name(&red, area_of(&red)), None);
        assert_eq!(remove.name(&red, area_of(&red)), Some("remove"));
    }

    #[test]
    fn a_damaged_file_is_refused() {
        let whole = file("remove,more");
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 0x10;
            assert!(IconNames::load(&changed).is_err(), "changed at {at}");
            assert!(IconNames::load(&whole[..at]).is_err(), "cut at {at}");
        }
        assert_eq!(
            IconNames::load(&file("remove")).err().unwrap().to_string(),
            "icon-names.bin is damaged: its layers do not fit its names. Delete it and build it again."
        );
    }
}
