//! A picture with one bit for each pixel.

use deskhand_geometry::Rect;

use crate::regions::Run;

pub(super) const WORD: usize = u64::BITS as usize;

#[derive(Clone)]
pub(crate) struct Mask {
    width: i32,
    height: i32,
    /// The rows, each padded to whole words. The least significant bit is the leftmost pixel.
    words: Vec<u64>,
}

impl Mask {
    pub(super) fn new(width: i32, height: i32) -> Self {
        Self { width, height, words: vec![0; (width as usize).div_ceil(WORD) * height as usize] }
    }

    fn stride(&self) -> usize {
        (self.width as usize).div_ceil(WORD)
    }

    pub(super) fn row(&self, y: i32) -> &[u64] {
        &self.words[y as usize * self.stride()..][..self.stride()]
    }

    pub(super) fn row_mut(&mut self, y: i32) -> &mut [u64] {
        let stride = self.stride();
        &mut self.words[y as usize * stride..][..stride]
    }

    /// Whether the pixel is set. One outside the picture is not.
    pub(crate) fn get(&self, x: i32, y: i32) -> bool {
        (0..self.width).contains(&x)
            && (0..self.height).contains(&y)
            && self.row(y)[x as usize / WORD] >> (x as usize % WORD) & 1 == 1
    }

    /// How many pixels of `area` are set.
    pub(crate) fn count(&self, area: Rect) -> i32 {
        let in_row = |y| (area.x..area.right()).filter(|&x| self.get(x, y)).count() as i32;
        (area.y..area.bottom()).map(in_row).sum()
    }

    pub(super) fn fill(&mut self, area: Rect) {
        for y in area.y..area.bottom() {
            let row = self.row_mut(y);
            (area.x as usize..area.right() as usize).for_each(|x| row[x / WORD] |= 1 << (x % WORD));
        }
    }

    /// Combines two masks of one size, word by word.
    pub(super) fn with(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        let pairs = self.words.iter().zip(&other.words);
        Self { words: pairs.map(|(&own, &other)| combine(own, other)).collect(), ..*self }
    }

    /// The same mask, mirrored at its diagonal, so that its columns can be read as runs.
    pub(super) fn transposed(&self) -> Self {
        let mut turned = Self::new(self.height, self.width);
        for Run { y, start, end } in self.runs() {
            turned.fill(Rect { x: y, y: start, width: 1, height: end - start });
        }
        turned
    }

    /// The runs of set pixels, in reading order.
    pub(super) fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        for y in 0..self.height {
            let (mut start, mut carry) = (None, 0);
            for (base, &word) in (0..).step_by(WORD).zip(self.row(y).iter().chain([&0])) {
                let mut changes = word ^ (word << 1 | carry);
                carry = word >> (WORD - 1);
                while changes != 0 {
                    let x = (base + changes.trailing_zeros() as i32).min(self.width);
                    changes &= changes - 1;
                    match start.take() {
                        Some(start) => runs.extend((start < x).then_some(Run { y, start, end: x })),
                        None => start = Some(x),
                    }
                }
            }
        }
        runs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cross_words_and_end_at_the_edge() {
        let mut mask = Mask::new(130, 2);
        mask.fill(Rect { x: 60, y: 0, width: 70, height: 1 });
        let runs = |mask: &Mask| -> Vec<_> {
            mask.runs().iter().map(|run| (run.y, run.start, run.end)).collect()
        };
        assert_eq!(runs(&mask), [(0, 60, 130)]);
        assert_eq!(runs(&mask.with(&mask, |word, _| !word)), [(0, 0, 60), (1, 0, 130)]);
        assert_eq!(runs(&mask.transposed())[..2], [(60, 0, 1), (61, 0, 1)]);
    }
}
