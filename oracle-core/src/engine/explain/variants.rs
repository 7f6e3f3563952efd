//! The inputs that differ from one in a single value or item. They show what about it matters.

use crate::call::case::{Case, Origin};
use crate::engine::evaluate::input_maker::InputMaker;
use crate::generate::trace::{Field, Scalar, Span, Trace, count_bytes};
use crate::generate::{Part, Recipe};
use crate::vecs::{CollectVec, PushAll};

/// Of the values of an input, and of the items of each list.
const MOST_PLACES: usize = 16;
const MOST_LISTS: usize = 4;

/// New bytes for some spans of one argument, from its back to its front.
type Splices = Vec<(Span, Vec<u8>)>;

impl InputMaker<'_> {
    pub fn variants(&mut self, case: &Case) -> Vec<Case> {
        let Some((parts, trace)) = self.trace_to_edit(case) else { return Vec::new() };
        let variant = |splices: Splices| {
            let mut parts = parts.clone();
            for (span, new) in splices {
                if let Part::Bytes(bytes) | Part::Editable(bytes) = &mut parts[span.argument] {
                    bytes.get(span.bytes.clone())?;
                    bytes.splice(span.bytes, new);
                }
            }
            let recipe = Recipe::Parts(parts.into());
            Some(Case { index: case.index, origin: Origin::Generated, recipe })
        };
        let mut variants = edits(&parts, &trace).into_iter().filter_map(variant).collect_vec();
        variants.retain(|it| self.open(it).is_some_and(|input| !self.names_a_file(it, &*input)));
        variants
    }
}

fn some_of(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count.div_ceil(MOST_PLACES).max(1))
}

fn edits(parts: &[Part], trace: &Trace) -> Vec<Splices> {
    let bytes =
        |span: &Span| parts[span.argument].bytes().get(span.bytes.clone()).unwrap_or_default();
    let mut edits = Vec::new();
    for Field { span, scalar } in some_of(trace.fields.len()).map(|at| &trace.fields[at]) {
        edits
            .push_all(others(scalar, bytes(span)).into_iter().map(|new| vec![(span.clone(), new)]));
    }
    for blob in trace.blobs.iter().take(MOST_LISTS) {
        for at in some_of(blob.used.front).map(|at| blob.span.bytes.start + at) {
            let span = blob.span.at(at..at + 1);
            let others = others(&Scalar::Choice, bytes(&span));
            edits.push_all(others.into_iter().map(|new| vec![(span.clone(), new)]));
        }
    }
    for list in trace.lists.iter().take(MOST_LISTS) {
        let (length, is_text) = (list.len(), list.item_type == std::any::type_name::<char>());
        let with = |span: Span, new: &[u8], length| {
            vec![(span, new.to_vec()), (list.count(), count_bytes(length).to_vec())]
        };
        for at in some_of(length) {
            let item = list.items(at..at + 1);
            edits.push(with(item.clone(), &[], length - 1));
            edits.push(with(list.items(at..at), bytes(&item), length + 1));
        }
        for (at, copies) in [0, length.saturating_sub(1)]
            .into_iter()
            .flat_map(|at| [2, 3, 4, 8].map(|it| (at, it)))
            .filter(|_| length > 0)
        {
            edits.push(with(
                list.items(at..at),
                &bytes(&list.items(at..at + 1)).repeat(copies),
                length + copies,
            ));
        }
        for at in some_of(length + 1).filter(|_| is_text) {
            edits.push(with(list.items(at..at), b"b", length + 1));
        }
    }
    edits
}

/// Other values for a field, near and far.
fn others(scalar: &Scalar, bytes: &[u8]) -> Vec<Vec<u8>> {
    let added = |at: usize, step: u8| {
        let mut new = bytes.to_vec();
        new.get_mut(at).into_iter().for_each(|byte| *byte = byte.wrapping_add(step));
        new
    };
    let last = bytes.len().saturating_sub(1);
    match scalar {
        Scalar::Char(_) => {
            let letter = String::from_utf8_lossy(bytes).chars().next().unwrap_or_default();
            let next = char::from_u32(u32::from(letter) + 1).unwrap_or('c');
            [next, 'b', 'k', 'Z', '7', '-', 'é'].map(|it| it.to_string().into_bytes()).into()
        }
        Scalar::Float(floats) => {
            let value = floats.decode(bytes);
            [0.0, 1.0, 0.5, -value, value * 3.0, value + 1.0, 1e9]
                .map(|it| floats.encode(it).to_vec())
                .into()
        }
        Scalar::Choice => [1, 2, 37].map(|step| added(0, step)).into(),
        Scalar::Int(_) | Scalar::Offset(_) | Scalar::CodePoint => {
            let near = [1, 255, 2, 5, 37].map(|step| added(0, step));
            near.into_iter()
                .chain([added(last, 0x40), added(last, 0x80), vec![0; bytes.len()]])
                .collect_vec()
        }
    }
}
