//! Bytes for an opaque generator whose layout is known, so that the mix can fill in each field.

use super::{Decoder, read};
use crate::generate::layout::{self, ByteRole, Layout, Read};
use crate::generate::mix::chars::Class;
use crate::generate::mix::ints::Ints;
use crate::generate::mix::{Flavour, Mix};
use crate::generate::rng::Rng;
use crate::generate::trace::Scalar;
use crate::text::{Kind, tokens};
use crate::vecs::CollectVec;

/// How many bytes of a template are probed. Each costs a decode.
const PROBED: usize = 160;
/// The most decodes for a template that is used once, and how seldom one is made.
const IMPROVISED_READS: usize = 96;
const IMPROVISED_ONE_IN: usize = 12;

pub(crate) struct Template {
    bytes: Vec<u8>,
    layout: Layout,
    has_fields: bool,
}

impl Template {
    pub fn learn(bytes: Vec<u8>, read: Read) -> Template {
        let mut layout = layout::learn(&bytes, PROBED, read);
        let mut measured: Vec<(Ints, Ints)> = Vec::new();
        layout.retain_mut(|(place, role)| match role {
            ByteRole::Scalar(Scalar::Offset(ints)) => {
                // The items of a collection share a range, so measure each kind a few times only.
                let known = measured.iter().filter(|pair| pair.0 == *ints).collect_vec();
                let range = match known[..] {
                    [a, b, c, ..] if a.1 == b.1 && b.1 == c.1 => Some(a.1),
                    _ => layout::measure_span(&bytes, place.clone(), *ints, read),
                };
                measured.extend(range.map(|range| (*ints, range)));
                range.map(|range| *ints = range).is_some()
            }
            _ => true,
        });
        let has_fields =
            layout.iter().any(|(place, role)| place.len() > 1 || *role == ByteRole::Text);
        Template { bytes, layout, has_fields }
    }

    /// It has text, or a number of several bytes. Patterned bytes serve the others as well.
    pub fn has_fields(&self) -> bool {
        self.has_fields
    }

    pub fn fill(&self, bytes: &mut Vec<u8>, mix: &mut Mix) {
        let mood = mix.mood;
        let mut climbs = false;
        if !mix.is_opening() && !mix.is_sloped() {
            match mix.rng.below(12) {
                // A field of one variant is in few cases, so round numbers need a larger share.
                ..4 => mix.mood = [Flavour::Round; 8],
                4 => {
                    mix.start_slope(self.layout.len() + 1);
                    climbs = true;
                }
                _ => {}
            }
        }
        bytes.clone_from(&self.bytes);
        let mut last_text = 0..0;
        for (place, role) in &self.layout {
            let width = place.len();
            let field = &mut bytes[place.clone()];
            match role {
                ByteRole::Scalar(Scalar::Int(ints)) => {
                    field.copy_from_slice(&mix.int(ints).to_le_bytes()[..width]);
                }
                ByteRole::Scalar(Scalar::Offset(ints)) => {
                    let offset = mix.int(ints).wrapping_sub(ints.low);
                    field.copy_from_slice(&offset.to_be_bytes()[16 - width..]);
                }
                ByteRole::Scalar(Scalar::Float(floats)) => {
                    field.copy_from_slice(&floats.encode(mix.float(floats)));
                }
                ByteRole::Scalar(Scalar::CodePoint) => {
                    field.copy_from_slice(&u32::from(mix.char(&Class::Any)).to_le_bytes());
                }
                ByteRole::Text if mix.echoes() && last_text.len() == width => {
                    bytes.copy_within(last_text.clone(), place.start);
                }
                ByteRole::Text => {
                    fill_text(field, mix);
                    last_text = place.clone();
                }
                ByteRole::Unknown | ByteRole::PartOf(_) => field[0] = mix.rng.next() as u8,
                ByteRole::Shape | ByteRole::Scalar(_) => {}
            }
            if climbs && *role != ByteRole::Shape {
                mix.climb();
            }
        }
        mix.mood = mood;
    }
}

fn fill_text(mut field: &mut [u8], mix: &mut Mix) {
    while !field.is_empty() {
        let c = Some(mix.char(&Class::Any)).filter(|c| c.len_utf8() <= field.len());
        let written = c.unwrap_or('a').encode_utf8(field).len();
        field = &mut field[written..];
    }
}

/// For a generator that changes from case to case: now and then, learns the first fields of the
/// bytes in hand, and fills those.
#[inline(never)]
pub(crate) fn improvise(bytes: &mut Vec<u8>, mix: &mut Mix, decoder: &mut dyn Decoder) {
    if mix.is_opening() || !mix.rng.one_in(IMPROVISED_ONE_IN) {
        return;
    }
    let mut reads = 0;
    let mut read = |bytes: &[u8]| {
        reads += 1;
        if reads <= IMPROVISED_READS { read(decoder, bytes) } else { None }
    };
    Template::learn(bytes.clone(), &mut read).fill(bytes, mix);
}

/// Bytes that are kept to ASCII for the sake of text choose only the earlier variants of an enum.
/// This gives a random top bit to each byte where that changes a name before anything else.
pub(crate) fn free_variants(bytes: &mut [u8], rng: &mut Rng, read: Read) {
    let Some(mut base) = read(bytes) else { return };
    for at in 0..PROBED {
        if at >= base.used.front {
            return;
        }
        if rng.one_in(2) {
            continue;
        }
        bytes[at] ^= 0x80;
        match read(bytes) {
            Some(new) if differs_first_in_a_name(&base.text, &new.text) => base = new,
            _ => bytes[at] ^= 0x80,
        }
    }
}

fn differs_first_in_a_name(old: &str, new: &str) -> bool {
    let same = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let tokens = tokens(old);
    let first = tokens.get(tokens.partition_point(|token| token.end() <= same));
    first.is_some_and(|token| token.kind == Kind::Word)
}
