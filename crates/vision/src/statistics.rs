//! Picks the typical one of many measurements.

/// The value that `parts` in `whole` of the sorted `values` come before, or `None` if there are no values.
pub(crate) fn quantile<T: Ord + Copy>(
    values: impl IntoIterator<Item = T>,
    parts: usize,
    whole: usize,
) -> Option<T> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_unstable();
    values.get(values.len() * parts / whole).copied()
}

/// The middle one of `values`, or the greater of the two in the middle.
pub(crate) fn median<T: Ord + Copy>(values: impl IntoIterator<Item = T>) -> Option<T> {
    quantile(values, 1, 2)
}

/// The most common of `colours`, or white if there is none.
pub(crate) fn commonest(colours: impl IntoIterator<Item = [u8; 3]>) -> [u8; 3] {
    let mut all: Vec<_> = colours
        .into_iter()
        .map(|[red, green, blue]| u32::from_be_bytes([0, red, green, blue]))
        .collect();
    all.sort_unstable();
    let most = all.chunk_by(u32::eq).max_by_key(|alike| alike.len());
    let [_, red, green, blue] = most.map_or(u32::MAX, |alike| alike[0]).to_be_bytes();
    [red, green, blue]
}
