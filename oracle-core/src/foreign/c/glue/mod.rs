//! The C that reads a call's arguments, makes the call, and writes its results.
//!
//! It follows the user's source in one file, so it can call a `static` function. It never assumes a
//! layout: each value is checked against the type that it is copied to, and a field is found by name.

mod checks;
mod copies;

use super::function::{CFunction, Passed};
use super::prototype::Prototype;
use super::values::Shape;
use copies::Way;

/// All that decides what is written.
pub(super) const WRITERS: [&str; 4] = [
    include_str!("glue.h"),
    include_str!("mod.rs"),
    include_str!("checks.rs"),
    include_str!("copies.rs"),
];

/// The file that a failed check is said to be in. Its line is its place among the checks, from 1.
pub(super) const CHECK: &str = "oracle-check";
/// And the file of the rest.
pub(super) const GLUE: &str = "oracle-glue";

#[derive(Default)]
pub(super) struct Glue<'a> {
    pub code: String,
    checks: Vec<Check>,
    /// What earlier tries have shown that C does not have.
    absent: &'a [Field],
    /// What the value in hand is called in a check.
    name: String,
    /// The argument in hand.
    argument: usize,
    variables: usize,
}

/// A struct's name in Rust, and a field's in C.
pub(super) type Field = (&'static str, String);

pub(super) enum Check {
    /// In words.
    Wants(String),
    /// Otherwise it may have another name.
    HasField(Field),
}

type Written = Result<(), String>;

impl<'a> Glue<'a> {
    /// The error says why no call can be written.
    #[inline]
    pub fn new(
        function: &CFunction,
        prototype: &Prototype,
        absent: &'a [Field],
    ) -> Result<Glue<'a>, String> {
        let slices =
            function.parameters.iter().filter(|it| matches!(it.2, Shape::Slice(_))).count();
        let returns_slice = matches!(function.returned, Shape::Slice(_));
        let wanted = function.parameters.len() + slices + usize::from(returns_slice);
        if prototype.parameters.len() != wanted {
            let how = match (slices, returns_slice) {
                (_, true) => {
                    ", with a length after each slice, and last a `size_t *` for that of the result"
                }
                _ if prototype.parameters.is_empty() => ", which a prototype must declare",
                (0, _) => "",
                _ => ", with a length after each slice",
            };
            let wanted = crate::text::counted(wanted as u64, "parameter");
            return Err(format!("C must take {wanted}{how}"));
        }
        let mut glue = Glue { absent, ..Glue::default() };
        glue.line(&format!("#line 1 \"{GLUE}\"\n{}", include_str!("glue.h")));
        glue.code += "#pragma GCC diagnostic error \"-Wmissing-field-initializers\"\n";
        glue.code +=
            "__attribute__((no_sanitize(\"address\", \"undefined\"))) void oracle_call(void) {\n";
        glue.call(function, prototype)?;
        glue.code += "}\n";
        Ok(glue)
    }

    #[inline]
    fn call(&mut self, function: &CFunction, prototype: &Prototype) -> Written {
        let mut slots = Vec::new();
        for (place, parameter) in prototype.parameters.iter().enumerate() {
            self.name = format!("parameter {}", place + 1);
            self.checked(
                &format!("typedef __typeof__({parameter}) oracle_type{place};"),
                "have a type that crosses",
            );
            self.line(&format!("ORACLE_SPACE(oracle_space{place}, oracle_type{place});"));
            slots.push(format!("(*(oracle_type{place} *)oracle_space{place})"));
        }
        // Through a pointer, so that it is never inlined into code that has no sanitizer.
        let name = function.file_and_name().1;
        self.line(&format!("__typeof__(&{name}) volatile oracle_function = &{name};"));
        let call = format!("oracle_function({})", slots.join(", "));
        let (mut slots, mut left) = (slots.into_iter(), Vec::new());
        for (argument, (name, passed, shape)) in function.parameters.iter().enumerate() {
            (self.name, self.argument) = (format!("`{name}`"), argument);
            let slot = slots.next().unwrap_or_default();
            let count = self.argument(&slot, *passed, shape, &mut slots)?;
            left.extend((*passed == Passed::Mutable).then_some((slot, count, shape)));
        }
        self.name = "the result".into();
        let length = slots.next().unwrap_or_default();
        if !length.is_empty() {
            self.check(
                &format!("ORACLE_POINTER({length}) && ORACLE_NUMBER(*{length})"),
                "have its length put in a last parameter, such as a `size_t *`",
            );
            let start = format!(
                "oracle_allocate(ORACLE_AT({length}), sizeof *{length}, {})",
                function.parameters.len()
            );
            self.line(&format!("oracle_set({start}, sizeof *{length}, 0, 63);"));
        }
        self.line("if (!oracle_enter()) return;");
        if function.returned == Shape::Unit {
            self.check(
                &format!("ORACLE_IS({call}, void)"),
                "be `void`, or else be in the signature",
            );
            self.line(&format!("{call}; oracle_leave();"));
        } else {
            self.checked(
                &format!("__typeof__({call}) oracle_result = {call}; oracle_leave();"),
                "not be `void`",
            );
        }
        match &function.returned {
            Shape::Unit => {}
            Shape::Array(..) => {
                return Err("C can't return an array; fill a `&mut` argument".into());
            }
            Shape::Slice(item) => {
                self.check_pointer("oracle_result", item)?;
                self.copy_slice(Way::Out, "oracle_result", &format!("*{length}"), item);
            }
            shape => {
                self.check_value("oracle_result", shape)?;
                self.copy(Way::Out, "oracle_result", shape);
            }
        }
        for (slot, count, shape) in left {
            match shape {
                Shape::Slice(item) => {
                    self.line(&format!("oracle_put_integer({count});"));
                    self.copy_items(Way::Out, &slot, &count, item);
                }
                Shape::Array(item, _) => self.copy_items(Way::Out, &slot, &count, item),
                _ => self.copy_items(Way::Out, &slot, &count, shape),
            }
        }
        Ok(())
    }

    /// Fills the parameter `slot`, and the next too for a slice. Gives the count of what it points at.
    #[inline]
    fn argument(
        &mut self,
        slot: &str,
        passed: Passed,
        shape: &Shape,
        slots: &mut dyn Iterator<Item = String>,
    ) -> Result<String, String> {
        let (item, count) = match shape {
            Shape::Text if passed == Passed::Mutable => {
                return Err(format!("{} can't be a `&mut` string; use a `&mut [u8]`", self.name));
            }
            Shape::Slice(item) => {
                let length = slots.next().unwrap_or_default();
                self.check_slice(slot, &length, item)?;
                return Ok(self.copy_slice(Way::In, slot, &length, item));
            }
            Shape::Array(item, count) => (&**item, count.to_string()),
            _ if passed == Passed::Value || *shape == Shape::Text => {
                self.check_value(slot, shape)?;
                self.copy(Way::In, slot, shape);
                return Ok(String::new());
            }
            _ => (shape, "1".to_owned()),
        };
        self.check_pointer(slot, item)?;
        self.allocate(slot, &count, item);
        Ok(count)
    }

    #[inline]
    fn variable(&mut self) -> String {
        self.variables += 1;
        format!("oracle_count{}", self.variables)
    }

    #[inline]
    fn line(&mut self, code: &str) {
        self.code += code;
        self.code += "\n";
    }
}
