//! What kept inputs were compared with, until each comparison has been tried the other way.

use crate::generate::edit::Editor;
use crate::generate::edit::tree::Tree;
use crate::sys::coverage::Operands;

/// Beyond this many inputs, the oldest is forgotten.
const MAX_INPUTS: usize = 1024;

/// How many pairs of operands may be looked for in vain for one case.
const TRIES: usize = 4;

#[derive(Default)]
pub(super) struct Hints {
    /// The newest input is last, and so is the pair that chance is least likely to make equal.
    inputs: Vec<(Tree, Vec<Operands>)>,
    ready: Vec<Tree>,
}

impl Hints {
    pub fn add(&mut self, input: &Tree, operands: Vec<Operands>) {
        let is_long = |pair: &Operands| pair.both()[0].iter().skip(1).any(|&byte| byte != 0);
        let (long, mut operands): (Vec<_>, Vec<_>) = operands.into_iter().partition(is_long);
        operands.extend(long);
        if self.inputs.len() == MAX_INPUTS {
            self.inputs.remove(0);
        }
        self.inputs.extend((!operands.is_empty()).then(|| (input.clone(), operands)));
    }

    pub fn next(&mut self, editor: &mut Editor) -> Option<Tree> {
        for _ in 0..TRIES {
            if !self.ready.is_empty() {
                break;
            }
            // The newest has got furthest, but one with many operands must not starve the others.
            let (rng, count) = (editor.rng(), self.inputs.len());
            let at = if rng.one_in(2) { count.checked_sub(1)? } else { rng.below(count) };
            let (input, operands) = self.inputs.get_mut(at)?;
            let pair = operands.pop()?;
            let [first, second] = pair.both();
            self.ready = editor.replace(input, [second, first], pair.are_numbers);
            if !pair.is_first_constant {
                self.ready.extend(editor.replace(input, [first, second], pair.are_numbers));
            }
            if operands.is_empty() {
                self.inputs.remove(at);
            }
        }
        self.ready.pop()
    }
}
