//! A sequence of calls on the tape: a count, and for each call its method and then its arguments.

use std::ops::Range;

use super::Tape;
use crate::generate::lengths::MAX_LENGTH;
use crate::generate::trace::{COUNT_WIDTH, List, Scalar, count_bytes};
use crate::generate::{Drawn, Part, Rejection};

/// The most calls in a generated sequence. Longer ones are left to the climb in size.
const USUAL_STEPS: usize = 100;

/// What the tape knows of a method.
pub(crate) struct Shape {
    /// The memo of its first argument.
    pub first_slot: usize,
    /// It gives something to compare.
    pub answers: bool,
}

/// The state of the tape inside a sequence.
#[derive(Default)]
pub(crate) struct Calls {
    pub is_inside: bool,
    /// The sequence is fresh, though the argument in hand may be replaying an earlier one.
    is_fresh: bool,
    /// Out of four, how many arguments are taken from earlier ones.
    reuse: usize,
    /// The slot and the bytes in `taken` of each argument so far.
    earlier: Vec<(usize, Range<usize>)>,
    /// The slot of the argument in hand, and where it starts.
    open: Option<(usize, usize)>,
    /// The values for the call being loaded: the one in hand, and the rest from last to first.
    pub stored: Option<Part>,
    waiting: Vec<Part>,
}

/// Draws the arguments of a method, and keeps the call.
type DrawCall<'a> = &'a mut dyn FnMut(&mut Tape, usize) -> Drawn<()>;

impl Tape {
    /// Moves on to a suite's only argument. If it is stored by value, gives that.
    pub(crate) fn begin_sequence(&mut self) -> Option<Part> {
        self.calls.is_inside = false;
        let stored = if self.generates() { None } else { self.part().cloned() };
        self.calls = Calls { is_inside: true, is_fresh: self.fresh, ..Calls::default() };
        stored
    }

    /// Draws calls, up to `steps` if that is declared. One whose arguments can't be made is left out, so that any bytes
    /// give a sequence.
    pub(crate) fn calls(
        &mut self,
        methods: &[Shape],
        steps: Option<usize>,
        draw: DrawCall,
    ) -> Drawn<()> {
        let most =
            steps.unwrap_or(if self.fresh { USUAL_STEPS } else { MAX_LENGTH }).min(MAX_LENGTH);
        let count = if self.fresh { self.plan_calls(most) } else { self.read_count().min(most) };
        self.recording |= self.fresh;
        self.record_count(0);
        let (mut fences, mut bag) = (vec![COUNT_WIDTH], Vec::new());
        // The last calls look at what the others did. Some states show all of it only when drained.
        let ending = self.mix.rng.pick(&[methods.len().min(count / 3), count / 4, count / 3]);
        for step in 0..count {
            let method = if self.fresh {
                self.mix.held = 0;
                let is_ending = step == count - ending;
                if step == 0 || is_ending || (step < count - ending && self.mix.rng.one_in(count)) {
                    self.vary_methods(&mut bag, methods, is_ending);
                }
                self.mix.rng.pick(&bag)
            } else if let [byte] = self.next_bytes(1) {
                *byte as usize % methods.len()
            } else {
                break;
            };
            let traced = self.trace.as_ref().map(|trace| trace.mark());
            if self.recording {
                self.record(&[method as u8], || Scalar::Choice);
            }
            self.begun = methods[method].first_slot;
            let drawn = draw(self, method);
            self.close_argument();
            match drawn {
                Ok(()) => fences.push(self.taken.len()),
                Err(Rejection::Skipped(_)) => {
                    let start = fences[fences.len() - 1];
                    self.taken.truncate(start);
                    self.echoes.clear();
                    self.calls.earlier.retain(|(_, bytes)| bytes.end <= start);
                    self.trace.iter_mut().zip(traced).for_each(|(trace, mark)| trace.undo(mark));
                }
                broken => return broken,
            }
        }
        self.taken[..COUNT_WIDTH].copy_from_slice(&count_bytes(fences.len() - 1));
        if let Some(trace) = &mut self.trace {
            trace
                .lists
                .insert(0, List { argument: 0, fences, least: 0, most: None, item_type: "call" });
        }
        Ok(())
    }

    /// Sets the character of a fresh sequence, and gives its length.
    fn plan_calls(&mut self, most: usize) -> usize {
        self.calls.reuse = self.mix.rng.pick(&[0, 1, 1, 2, 2, 3]);
        // Some states take many calls to reach, so long sequences are commoner than long lists.
        match self.mix.rng.below(6) {
            0 => most,
            1 | 2 => most.min(1 + self.mix.rng.below(most)),
            _ => self.mix.length(most.min(1), Some(most)),
        }
    }

    /// Puts in `bag` each method as often as it is to be picked. An even mix would never fill or
    /// drain a container, so most mixes favour some methods and leave others out.
    fn vary_methods(&mut self, bag: &mut Vec<usize>, methods: &[Shape], is_ending: bool) {
        let rng = &mut self.mix.rng;
        bag.clear();
        let is_even = rng.one_in(4);
        for (method, shape) in methods.iter().enumerate() {
            let weight = match is_ending {
                true => usize::from(shape.answers),
                false if is_even => 1,
                false => rng.pick(&[0, 0, 1, 1, 4, 16]),
            };
            bag.resize(bag.len() + weight, method);
        }
        if bag.is_empty() {
            bag.push(rng.below(methods.len()));
        }
    }

    /// What [`generates`](Self::generates) does inside a call.
    pub(crate) fn turn_to_argument(&mut self) -> bool {
        if !self.calls.is_fresh {
            self.calls.stored = self.calls.waiting.pop().filter(|it| !matches!(it, Part::Bytes(_)));
            return self.calls.stored.is_none();
        }
        self.close_argument();
        self.calls.open = Some((self.slot(), self.taken.len()));
        if self.mix.rng.below(4) < self.calls.reuse {
            self.reuse_argument();
        }
        true
    }

    fn close_argument(&mut self) {
        if let Some((slot, start)) = self.calls.open.take() {
            self.calls.earlier.push((slot, start..self.taken.len()));
            self.fresh = true;
        }
    }

    /// Has the generator read the bytes of an earlier argument of its type, of any method, as they
    /// are or nudged. Whatever it makes of them is inside its own domain.
    fn reuse_argument(&mut self) {
        let (wanted, earlier) = (&self.memos[self.slot()], &self.calls.earlier);
        let rng = &mut self.mix.rng;
        let mut found = None;
        // A few tries for one of the same name, since a key is more use as a key than as a value.
        for _ in 0..earlier.len().min(4) {
            let reach = if rng.one_in(2) { earlier.len().min(3) } else { earlier.len() };
            let (slot, bytes) = &earlier[earlier.len() - 1 - rng.below(reach)];
            let other = &self.memos[*slot];
            if other.owned_type == wanted.owned_type && !bytes.is_empty() {
                found = Some(bytes.clone());
                if other.name == wanted.name {
                    break;
                }
            }
        }
        let Some(bytes) = found else { return };
        self.ahead.clear();
        self.ahead.extend_from_slice(&self.taken[bytes]);
        if rng.one_in(3) {
            // The first byte is the low end of a number, or the length of a collection.
            let (last, anywhere) = (self.ahead.len() - 1, rng.below(self.ahead.len()));
            let (from, step) = (rng.pick(&[0, 0, 0, 0, last, anywhere]), rng.pick(&[1, 1, -1]));
            for byte in &mut self.ahead[from..] {
                let carries;
                (*byte, carries) = byte.overflowing_add_signed(step);
                if !carries {
                    break;
                }
            }
            // For a collection that grew.
            self.ahead.push(self.ahead[last]);
        }
        (self.read, self.fresh) = (0, false);
    }

    /// If the input is traced, how many bytes it has so far.
    pub(crate) fn traced_length(&self) -> Option<usize> {
        self.trace.as_ref().map(|_| self.taken.len())
    }

    pub(crate) fn taken_since(&self, start: usize) -> &[u8] {
        &self.taken[start..]
    }

    /// Readies the tape for the arguments of one stored call: their values, or else their bytes.
    pub(crate) fn stored_call(&mut self, method: &Shape, mut values: Vec<Part>, bytes: &[u8]) {
        values.reverse();
        self.calls.waiting = values;
        bytes.clone_into(&mut self.ahead);
        (self.read, self.begun) = (0, method.first_slot);
        // They are not the recipe's bytes, so the reducer must not hear of them.
        (self.recording, self.trace) = (false, None);
    }

    /// Readies the tape for one call on its own. The part at `position` may be bytes, and is traced.
    pub(crate) fn traced_call(&mut self, method: &Shape, parts: Vec<Part>, position: usize) {
        let bytes = parts[position].bytes().to_vec();
        self.start(&crate::generate::Recipe::Parts([Part::Bytes(Vec::new())].into()), true);
        self.begin_sequence();
        self.stored_call(method, parts, &bytes);
        (self.recording, self.trace) = (true, Some(Default::default()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::__private::{Argument, Lengths, within};
    use crate::generate::Recipe;
    use crate::generate::rng::Rng;
    use crate::generate::tape::Memo;
    use crate::generate::tape::strategy::strategy;

    type Calls = Vec<(usize, String)>;

    /// The calls of two methods, of which one often has no arguments, and the bytes that replay them.
    fn decode(recipe: &Recipe) -> (Calls, Recipe) {
        let argument = Argument::plain::<u8>("");
        let mut tape = Tape::new(0, (0..4).map(|_| Memo::new(&argument)).collect());
        tape.start(recipe, true);
        tape.begin_sequence();
        let mut calls = Vec::new();
        let shapes = [1, 3].map(|first_slot| Shape { first_slot, answers: true });
        let mut draw = |tape: &mut Tape, method| {
            tape.generates();
            let text = if method == 0 {
                let items: Vec<u8> = within(tape, Lengths::ANY, 3..9)?;
                tape.generates();
                format!("{items:?} {}", within::<usize>(tape, Lengths::ANY, 0..items.len())?)
            } else {
                strategy(tape, || 0..99_u8)?.to_string()
            };
            calls.push((method, text));
            Ok(())
        };
        tape.calls(&shapes, Some(20), &mut draw).unwrap();
        (calls, Recipe::Parts(tape.finish().0.into()))
    }

    fn replays(recipe: &Recipe) -> bool {
        let (calls, recorded) = decode(recipe);
        calls.len() <= 20 && decode(&recorded).0 == calls
    }

    #[test]
    fn any_bytes_are_a_sequence() {
        let mut rng = Rng::new(0, 0);
        for length in 0..1_000 {
            let most = [3, 16, 256][length % 3];
            let bytes: Vec<_> = (0..length % 200).map(|_| rng.below(most) as u8).collect();
            assert!(replays(&Recipe::Parts([Part::Bytes(bytes.clone())].into())), "{bytes:?}");
        }
    }

    #[test]
    fn a_fresh_sequence_replays() {
        assert_eq!((0..300).find(|&number| !replays(&Recipe::Fresh(number))), None);
    }
}
