//! Takes out of an input what sets off a symptom, and as little else as may be.
//!
//! It edits the bytes of the generators, as the reducer does, so what is left is inside the domain.

use crate::call::case::{Case, Origin};
use crate::cause::Symptom;
use crate::cause::condition::{Condition, Test};
use crate::engine::evaluate::input_maker::InputMaker;
use crate::generate::trace::{Scalar, Span, Trace, count_bytes};
use crate::generate::{Part, Recipe};
use crate::vecs::{CollectVec, PushAll};

/// The most bytes to decode in looking for fewer edits, with a few for each try.
const BUDGET: usize = 8192;
const FOR_A_TRY: usize = 200;

#[derive(Clone)]
enum Edit {
    /// By the places of a list and of its item.
    Delete(usize, usize),
    /// Of a character, or else of any bytes.
    Blank(Span, bool),
}

impl InputMaker<'_> {
    /// `None` if no edit will do, as when the symptom is about what an input lacks.
    pub fn without(&mut self, case: &Case, symptom: &Symptom) -> Option<Case> {
        let can_go = |it: &&Condition| !matches!(it.test, Test::Lacks(_) | Test::Length(0));
        symptom.when.iter().find(can_go)?;
        let (parts, trace) = self.trace_to_edit(case)?;
        let mut conditions = symptom.when.iter().filter(can_go);
        conditions.find_map(|condition| self.without_one(case.index, &parts, &trace, condition))
    }

    fn without_one(
        &mut self,
        index: u64,
        parts: &[Part],
        trace: &Trace,
        condition: &Condition,
    ) -> Option<Case> {
        let mut rid_by = |edits: &[Edit], filler: u8| {
            let recipe = Recipe::Parts(edited(parts, trace, edits, filler).into());
            let case = Case { index, origin: Origin::Generated, recipe };
            let input = self.open(&case)?;
            let is_rid = !condition.holds(&self.facts(&self.texts(&*input, 0)));
            (is_rid && !self.names_a_file(&case, &*input)).then_some(case)
        };
        let mut starts = starts(parts, trace, condition).into_iter();
        let (mut edits, filler, mut best) = starts.find_map(|edits| {
            let (filler, case) =
                (0..2).find_map(|filler| Some((filler, rid_by(&edits, filler)?)))?;
            Some((edits, filler, case))
        })?;
        let is_one_letter = match &condition.test {
            Test::Contains(part) => part.chars().count() == 1,
            test => matches!(test, Test::Class(_)),
        };
        // Then each edit is of such a letter, and none can be spared.
        if is_one_letter && starts.len() == 2 {
            return Some(best);
        }
        let bytes: usize = parts.iter().map(|part| part.bytes().len()).sum();
        let (mut size, mut tries) = (edits.len(), (BUDGET / (FOR_A_TRY + bytes)).max(2));
        while size > 1 {
            size = size.div_ceil(2);
            let mut at = 0;
            while at < edits.len() && edits.len() > size && tries > 0 {
                tries -= 1;
                let fewer = [&edits[..at], edits.get(at + size..).unwrap_or_default()].concat();
                match rid_by(&fewer, filler) {
                    Some(case) => (edits, best) = (fewer, case),
                    None => at += size,
                }
            }
        }
        Some(best)
    }
}

/// Sets of edits that may do, the gentlest first: to replace the letters that the condition names, to
/// replace any value, and to delete items too.
fn starts(parts: &[Part], trace: &Trace, condition: &Condition) -> Vec<Vec<Edit>> {
    let (mut named, mut values) = (Vec::new(), Vec::new());
    for field in &trace.fields {
        let is_char = matches!(field.scalar, Scalar::Char(_));
        let bytes = parts[field.span.argument].bytes().get(field.span.bytes.clone());
        let text = bytes.and_then(|bytes| str::from_utf8(bytes).ok()).filter(|_| is_char);
        if text.is_some_and(|text| text.contains(|letter| condition.mentions(letter))) {
            named.push(Edit::Blank(field.span.clone(), true));
        }
        values.push(Edit::Blank(field.span.clone(), is_char));
    }
    for blob in &trace.blobs {
        let each = blob.span.bytes.clone().take(blob.used.front);
        values.push_all(each.map(|at| Edit::Blank(blob.span.at(at..at + 1), false)));
    }
    let lists = trace.lists.iter().enumerate();
    let items = lists
        .flat_map(|(at, list)| (list.least..list.len()).map(move |item| Edit::Delete(at, item)));
    let all = items.chain(values.iter().cloned()).collect_vec();
    vec![named, values, all]
}

/// `filler` is 0 for the simplest values, and 1 for the next, in case it is the simplest that is to go.
fn edited(parts: &[Part], trace: &Trace, edits: &[Edit], filler: u8) -> Vec<Part> {
    let bytes = |part: &Part| part.bytes().iter().copied().map(Some).collect_vec();
    let mut new = parts.iter().map(bytes).collect_vec();
    let mut write = |span: &Span, start: &[u8], rest: Option<u8>| {
        let bytes = new[span.argument].get_mut(span.bytes.clone()).unwrap_or_default();
        for (at, byte) in bytes.iter_mut().enumerate().filter(|(_, byte)| byte.is_some()) {
            *byte = start.get(at).copied().or(rest);
        }
    };
    let mut lengths = trace.lists.iter().map(|list| list.len()).collect_vec();
    for edit in edits {
        match *edit {
            Edit::Blank(ref span, true) => write(span, &[b"a1"[usize::from(filler)]], None),
            Edit::Blank(ref span, false) => write(span, &[filler], Some(0)),
            Edit::Delete(at, item) => {
                lengths[at] -= 1;
                write(&trace.lists[at].items(item..item + 1), &[], None);
                write(&trace.lists[at].count(), &count_bytes(lengths[at]), None);
            }
        }
    }
    let rewritten = parts.iter().zip(new).map(|(part, bytes)| match part {
        Part::Bytes(_) => Part::Bytes(bytes.into_iter().flatten().collect_vec()),
        Part::Editable(_) => Part::Editable(bytes.into_iter().flatten().collect_vec()),
        value => value.clone(),
    });
    rewritten.collect_vec()
}
