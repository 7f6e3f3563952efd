//! How large the sampled inputs were, and a few of them. The spreads of two stretches of a run add up
//! to that of both, in either order.

use crate::json::Json;
use crate::text::layout::shortened;
use crate::vecs::CollectVec;

/// The most characters of an argument that a sample keeps.
const MAX_TEXT: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Json)]
#[json(default)]
pub(crate) struct Spread {
    sizes: Vec<Sizes>,
    /// In order.
    samples: Vec<Sample>,
}

#[derive(Clone, Debug, PartialEq, Json)]
struct Sizes {
    argument: String,
    /// How many of its texts fell in each band of length.
    #[json(with = bands)]
    lengths: Vec<u64>,
}

/// A generated case, and the text of each argument.
#[derive(Clone, Debug, PartialEq, Json)]
struct Sample {
    number: u64,
    inputs: Vec<String>,
}

/// There are two bands to each doubling: they start at 0, 1, 2, 3, 4, 6, 8, 12, 16 and so on.
fn band_of(length: u64) -> usize {
    let shift = length.max(2).ilog2() - 1;
    2 * shift as usize + (length >> shift) as usize
}

fn start_of(band: usize) -> u64 {
    if band < 2 { band as u64 } else { (2 + band as u64 % 2) << (band / 2 - 1) }
}

impl Spread {
    pub fn measure(&mut self, argument: usize, name: &str, text: &str) {
        self.count(argument, name, band_of(text.chars().count() as u64), 1);
    }

    pub fn keep(&mut self, number: u64, texts: impl Iterator<Item = String>) {
        self.insert(Sample {
            number,
            inputs: texts.map(|text| shortened(&text, MAX_TEXT)).collect_vec(),
        });
    }

    pub fn has_arguments(&self) -> bool {
        !self.sizes.is_empty()
    }

    pub fn absorb(&mut self, other: Spread) {
        for (argument, sizes) in other.sizes.iter().enumerate() {
            for (band, &count) in sizes.lengths.iter().enumerate() {
                self.count(argument, &sizes.argument, band, count);
            }
        }
        other.samples.into_iter().for_each(|sample| self.insert(sample));
    }

    fn insert(&mut self, sample: Sample) {
        self.samples
            .insert(self.samples.partition_point(|known| known.number < sample.number), sample);
    }

    fn count(&mut self, argument: usize, name: &str, band: usize, count: u64) {
        while self.sizes.len() <= argument {
            self.sizes.push(Sizes { argument: name.to_owned(), lengths: Vec::new() });
        }
        add(&mut self.sizes[argument].lengths, band, count);
    }
}

fn add(bands: &mut Vec<u64>, band: usize, count: u64) {
    bands.resize(bands.len().max(band + 1), 0);
    bands[band] = bands[band].saturating_add(count);
}

/// In JSON, each band has its bounds, and the list starts at the first that is not empty.
mod bands {
    use serde_json::Value;

    use super::{add, band_of, start_of};
    use crate::json::{Json, JsonError};

    #[derive(Json)]
    struct Band {
        from: u32,
        #[json(default)]
        to: u64,
        count: u64,
    }

    pub fn to_value(counts: &[u64]) -> Value {
        let counts = counts.iter().enumerate().skip_while(|(_, count)| **count == 0);
        let band = |(band, &count)| Band {
            from: start_of(band) as u32,
            to: start_of(band + 1) - 1,
            count,
        };
        counts.map(band).collect::<Vec<_>>().to_value()
    }

    pub fn from_value(json: &Value) -> Result<Vec<u64>, JsonError> {
        let mut counts = Vec::new();
        for band in Vec::<Band>::from_value(json)? {
            add(&mut counts, band_of(band.from.into()), band.count);
        }
        Ok(counts)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn of(lengths: impl Iterator<Item = usize>) -> Spread {
        let mut spread = Spread::default();
        for length in lengths {
            let text = "é".repeat(length);
            spread.measure(0, "text", &text);
            spread.keep(length as u64, [text].into_iter());
        }
        spread
    }

    #[test]
    fn each_length_is_in_its_band() {
        for length in (0..5_000).chain([u64::from(u32::MAX)]) {
            let band = band_of(length);
            assert!((start_of(band)..start_of(band + 1)).contains(&length), "{length}");
        }
    }

    #[test]
    fn parts_add_up_to_the_whole_which_reads_back() {
        let (whole, mut sum) = (of(5..300), of((6..300).step_by(2)));
        assert_ne!(sum, whole);
        sum.absorb(of((5..300).step_by(2)));
        assert_eq!(sum, whole);
        let json = whole.to_value();
        assert_eq!(json["sizes"][0]["lengths"][1], json!({ "from": 6, "to": 7, "count": 2 }));
        assert_eq!(Spread::from_value(&json).unwrap(), whole);
    }
}
