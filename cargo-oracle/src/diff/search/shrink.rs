//! Smaller programs, to try in the place of one that shows a difference.

use std::collections::BTreeSet;

use oracle_core::__cli::Leaf;

use super::program::{Program, Value, fit, magnitude, node_count};
use crate::diff::calls::Plan;
use crate::diff::calls::shape::{Extent, Shape};

/// In a longer list or text, single items are not tried.
const LONG: usize = 64;

/// The places where `program` may shrink are numbered. `None` past the last.
pub fn candidates(program: &Program, plan: &Plan, place: usize) -> Option<Vec<Program>> {
    let edited = |edit: &dyn Fn(&mut Program)| {
        let mut copy = program.clone();
        edit(&mut copy);
        copy
    };
    let Some(mut place) = place.checked_sub(1) else {
        let mut all: Vec<_> = shorter(&program.0).into_iter().map(Program).collect();
        let observed =
            (0..program.0.len().saturating_sub(1)).filter(|&at| program.0[at].is_observed);
        all.extend(observed.map(|at| edited(&|it| it.0[at].is_observed = false)));
        all.extend(without_a_shared_byte(program, plan));
        return Some(all);
    };
    for (at, statement) in program.0.iter().enumerate() {
        let nodes = statement.nodes(plan);
        let (mut places, mut next) = (Vec::new(), 0);
        while let Some(&(shape, value)) = nodes.get(next) {
            places.push(next);
            next += if matches!(value, Value::List(items) if items.len() > LONG) {
                node_count(shape, value)
            } else {
                1
            };
        }
        if let Some(&place) = places.get(place) {
            let values: Vec<_> = match nodes[place] {
                (Shape::Variable { ty, .. }, &Value::Variable(own)) => {
                    let earlier = program.0.iter().take_while(|it| it.label != own.0);
                    let parts = earlier.flat_map(|it| {
                        plan.calls[it.call].parts.iter().enumerate().map(|part| (it.label, part))
                    });
                    parts
                        .filter(|(_, (_, part))| part.ty == *ty)
                        .map(|(label, (part, _))| Value::Variable((label, part)))
                        .take(4)
                        .collect()
                }
                (shape, value) => simpler(shape, value),
            };
            // A key that recurs has to change everywhere at once.
            let own = nodes[place].1;
            let is_own = |shape: &Shape, value: &Value| match own {
                Value::Leaf(_) => (shape, value) == nodes[place],
                _ => matches!(own, Value::Variable(_)) && value == own,
            };
            let recurs = program
                .0
                .iter()
                .flat_map(|it| it.nodes(plan))
                .filter(|it| is_own(it.0, it.1))
                .count()
                > 1;
            let everywhere = |value: &Value| {
                edited(&|it| {
                    let mut replace = |shape: &Shape, old: &mut Value| {
                        if is_own(shape, old) {
                            *old = value.clone();
                        }
                        true
                    };
                    it.0.iter_mut().for_each(|statement| statement.each_node(plan, &mut replace));
                })
            };
            let alone =
                values.iter().map(|value| edited(&|it| it.0[at].set(plan, place, value.clone())));
            return Some(values.iter().filter(|_| recurs).map(everywhere).chain(alone).collect());
        }
        place -= places.len();
    }
    None
}

/// Texts that have to match can only lose a character, or get a plainer one for it, together.
fn without_a_shared_byte(program: &Program, plan: &Plan) -> Vec<Program> {
    let texts = program.0.iter().flat_map(|it| it.nodes(plan)).filter_map(|node| match node {
        (Shape::Leaf(_, Extent::Any), Value::Leaf(Leaf::Text { value, .. }))
            if value.len() <= LONG =>
        {
            Some(BTreeSet::from_iter(value))
        }
        _ => None,
    });
    let bytes: Vec<_> = texts.flatten().filter(|it| it.is_ascii()).collect();
    let shared = BTreeSet::from_iter(
        bytes.iter().filter(|byte| bytes.iter().filter(|it| it == byte).count() > 1),
    );
    let replaced = |byte: u8, by: Option<u8>| {
        let mut copy = program.clone();
        let mut remove = |shape: &Shape, value: &mut Value| {
            if let (Shape::Leaf(_, Extent::Any), Value::Leaf(Leaf::Text { value, .. })) =
                (shape, value)
            {
                *value =
                    value.iter().filter_map(|&it| if it == byte { by } else { Some(it) }).collect();
            }
            true
        };
        copy.0.iter_mut().for_each(|statement| statement.each_node(plan, &mut remove));
        copy
    };
    let letter = b"abcd".iter().find(|it| !bytes.contains(it)).copied();
    let odd = shared.iter().filter(|it| letter.is_some() && !b"abcd01".contains(it));
    shared
        .iter()
        .map(|it| replaced(***it, None))
        .chain(odd.map(|it| replaced(***it, letter)))
        .collect()
}

/// Without one run of items, the longest runs first.
fn shorter<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let mut all = Vec::new();
    let sizes = std::iter::successors(Some(items.len()), |size| {
        Some(size.div_ceil(2)).filter(|_| *size > 1)
    });
    for size in sizes.filter(|&size| size > 0) {
        let last = items.len() - size;
        let starts: Vec<_> = match items.len() > LONG {
            true => vec![last, 0, last / 2],
            false => (0..=last).rev().step_by(if size <= 2 { 1 } else { size }).collect(),
        };
        all.extend(
            starts.into_iter().map(|start| [&items[..start], &items[start + size..]].concat()),
        );
    }
    all
}

/// `None` if it needs a variable.
fn simplest(shape: &Shape) -> Option<Value> {
    Some(match shape {
        Shape::Leaf(leaf, extent) => {
            let mut leaf = leaf.clone();
            fit(&mut leaf, *extent);
            Value::Leaf(leaf)
        }
        Shape::List(item, length) => {
            Value::List((0..length.unwrap_or(0)).map(|_| simplest(item)).collect::<Option<_>>()?)
        }
        Shape::Choice(forms) => {
            Value::Form(0, forms[0].fields.iter().map(simplest).collect::<Option<_>>()?)
        }
        Shape::Variable { .. } => return None,
    })
}

fn simpler(shape: &Shape, value: &Value) -> Vec<Value> {
    let mut all = Vec::from_iter(simplest(shape));
    match (shape, value) {
        (Shape::Leaf(_, extent), Value::Leaf(leaf)) => {
            all.extend(simpler_leaves(leaf, *extent).into_iter().map(Value::Leaf))
        }
        (Shape::List(item, length), Value::List(items)) => {
            if items.len() > LONG && items.iter().any(|it| *it != items[0]) {
                let ends = [&items[0], &items[items.len() - 1]].map(Clone::clone);
                all.extend(ends.map(|it| Value::List(vec![it; items.len()])));
            } else if items.len() > LONG {
                let firsts = match (&**item, &items[0]) {
                    (Shape::Choice(forms), Value::Form(0, only))
                        if forms.len() == 1 && only.len() == 1 =>
                    {
                        simpler(&forms[0].fields[0], &only[0])
                            .into_iter()
                            .map(|it| Value::Form(0, vec![it]))
                            .collect()
                    }
                    (item, first) => simpler(item, first),
                };
                all.extend(firsts.into_iter().take(8).map(|it| Value::List(vec![it; items.len()])));
            }
            all.extend(shorter(items).into_iter().filter(|_| length.is_none()).map(Value::List));
        }
        (Shape::Choice(forms), Value::Form(at, _)) => {
            let fields = |at: usize| forms[at].fields.iter().map(simplest).collect::<Option<_>>();
            all.extend((1..*at).filter_map(|at| Some(Value::Form(at, fields(at)?))));
        }
        _ => {}
    }
    all.retain(|it| it != value);
    all
}

fn simpler_leaves(leaf: &Leaf, extent: Extent) -> Vec<Leaf> {
    match *leaf {
        Leaf::Int { bytes, is_signed, value } => {
            let size = magnitude(is_signed, value);
            let lower_bits = size - (1 << size.max(1).ilog2()).min(size);
            let nearer = (1..128).map(|shift| size - (size >> shift));
            let sizes = (1..4)
                .chain([lower_bits])
                .chain(nearer)
                .chain([size.saturating_sub(2)])
                .filter(|&it| it < size);
            let signed = sizes.map(|it| if value == size { it } else { it.wrapping_neg() });
            let positive = (value != size && size < 1 << (8 * bytes - 1)).then_some(size);
            positive
                .into_iter()
                .chain(signed)
                .map(|value| Leaf::Int { bytes, is_signed, value })
                .collect()
        }
        Leaf::Float { is_single, value } => {
            let rounded = (0..8).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
            let all = [1.0, 2.0, -1.0, 0.5, value.abs(), value.trunc(), (value / 2.0).trunc()]
                .into_iter()
                .chain(rounded);
            let rank = |it: f64| {
                (
                    !it.is_finite(),
                    if is_single {
                        format!("{:?}", it as f32).len()
                    } else {
                        format!("{it:?}").len()
                    },
                    it.abs(),
                )
            };
            let all = all.map(|it| if is_single { f64::from(it as f32) } else { it });
            all.filter(|&it| rank(it) < rank(value))
                .map(|value| Leaf::Float { is_single, value })
                .collect()
        }
        Leaf::Text { is_utf8, ref value } => {
            let units: Vec<u32> = match is_utf8 {
                true => String::from_utf8_lossy(value).chars().map(u32::from).collect(),
                false => value.iter().map(|&it| it.into()).collect(),
            };
            let plain: &[u32] = if is_utf8 { &[0x61, 0x30, 0x31, 0x20] } else { &[0, 1, 0x61] };
            let plainer = |unit: u32| plain.iter().copied().take_while(move |&it| it != unit);
            let mut all = Vec::new();
            if units.len() > LONG && units.iter().any(|it| *it != units[0]) {
                all.extend(plain.iter().chain(&units[..1]).map(|&unit| vec![unit; units.len()]));
            }
            let kind = |unit: &u32| {
                char::from_u32(*unit).map(|it| (it.is_ascii_digit(), it.is_alphabetic()))
            };
            let words: Vec<_> = units.chunk_by(|a, b| kind(a) == kind(b)).take(LONG).collect();
            for size in (1..=4).rev().filter(|_| extent == Extent::Any && words.len() < LONG) {
                all.extend(
                    (size..=words.len())
                        .map(|end| [&words[..end - size], &words[end..]].concat().concat()),
                );
            }
            // A code such as base 85 stays valid only if it loses whole groups.
            let widths = [1, 3, 4, 5, 6, 7, 8].into_iter().filter(|_| extent == Extent::Any);
            for width in widths.filter(|width| units.len().is_multiple_of(*width)) {
                all.extend(
                    shorter(&Vec::from_iter(units.chunks(width))).iter().map(|it| it.concat()),
                );
            }
            for (at, &own) in
                units.iter().enumerate().take(if units.len() > LONG { 1 } else { LONG })
            {
                let is_alike = |unit: &u32| {
                    (0x30..0x3a).contains(unit) == (0x30..0x3a).contains(&own) || !is_utf8
                };
                for unit in plainer(own).filter(is_alike).take(2) {
                    all.extend((!units[..at].contains(&own)).then(|| {
                        units.iter().map(|&it| if it == own { unit } else { it }).collect()
                    }));
                    all.extend(
                        units[at + 1..]
                            .contains(&own)
                            .then(|| [&units[..at], &[unit], &units[at + 1..]].concat())
                            .filter(|_| units.len() <= LONG),
                    );
                }
            }
            let bytes = |units: Vec<u32>| match is_utf8 {
                true => {
                    String::from_iter(units.into_iter().filter_map(char::from_u32)).into_bytes()
                }
                false => units.into_iter().map(|it| it as u8).collect(),
            };
            all.into_iter().map(|units| Leaf::Text { is_utf8, value: bytes(units) }).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_of_groups_shrinks_to_one_group() {
        for width in 2..=8 {
            let shows = |leaf: &Leaf| matches!(leaf, Leaf::Text { value, .. } if value.len() % width == 0 && value.ends_with(b"z"));
            let text = |length: usize| Leaf::Text {
                is_utf8: true,
                value: ("a".repeat(length - 1) + "z").into(),
            };
            let smaller = |leaf: &Leaf| simpler_leaves(leaf, Extent::Any).into_iter().find(shows);
            let last = std::iter::successors(Some(text(25 * width)), smaller).last();
            assert_eq!(last, Some(text(width)));
        }
    }
}
