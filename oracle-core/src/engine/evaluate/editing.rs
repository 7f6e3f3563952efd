//! What has to be known before an input is edited.

use super::input_maker::InputMaker;
use crate::call::case::Case;
use crate::generate::tape::editable;
use crate::generate::trace::{COUNT_WIDTH, Trace};
use crate::generate::{Part, Recipe};
use crate::literals::names_a_file;
use crate::suite::definition::InputBatch;
use crate::text::{Kind, Token, tokens};

/// In bytes of a recipe.
const LONGEST_PATH: usize = 1024;

impl InputMaker<'_> {
    /// Whether an edit has come on the path of something that exists, which the code may write to.
    pub fn names_a_file(&self, case: &Case, input: &dyn InputBatch) -> bool {
        let Recipe::Parts(parts) = &case.recipe else { return false };
        if parts.iter().any(|part| part.bytes().len() > LONGEST_PATH) {
            return false;
        }
        let is_path = |token: &Token| {
            token.kind == Kind::Str && names_a_file(String::from_iter(token.chars()).as_bytes())
        };
        let mut bytes = parts.iter().filter_map(|part| part.bytes().get(COUNT_WIDTH..));
        bytes.any(names_a_file) || tokens(&self.texts(input, 0).join(" ")).iter().any(is_path)
    }

    /// The recipe in which most of an input can be edited, and its trace.
    pub fn trace_to_edit(&mut self, case: &Case) -> Option<(Vec<Part>, Trace)> {
        let (_, mut parts, mut trace) = self.trace(case)?;
        if let Some(editable) = self.made_editable(case, parts.clone()) {
            (_, parts, trace) = self.trace(&case.with_recipe(Recipe::Parts(editable.into())))?;
        }
        Some((parts, trace))
    }

    /// The same input with its values open to editing wherever that is safe, if it is anywhere.
    pub fn made_editable(&mut self, case: &Case, mut parts: Vec<Part>) -> Option<Vec<Part>> {
        let input = self.open(&case.with_recipe(Recipe::Parts(parts.as_slice().into())))?;
        let mut changed = false;
        for (position, argument) in self.harness.outline.arguments.iter().enumerate().rev() {
            let is_value = !matches!(parts[position], Part::Bytes(_));
            if argument.editable || (is_value && argument.unconstrained) {
                if let Some(value) = self.value(&*input, position) {
                    parts[position] = Part::Editable(editable::encode(&value));
                    changed = true;
                }
            } else if is_value && argument.dependent {
                // A fixed value would not follow the earlier arguments that it depends on.
                break;
            }
        }
        changed.then_some(parts)
    }
}
