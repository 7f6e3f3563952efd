//! The C that reads a call's arguments, makes the call, and writes its results.
//!
//! It follows the user's source in one file, so it can call a `static` function. It never assumes a
//! layout: each value is checked against the type that it is copied to, and a field is found by name.

use super::function::{CFunction, Passed};
use super::prototype::Prototype;
use super::values::Shape;

/// The file that a failed check is said to be in. Its line is its place among the checks, from 1.
pub(super) const CHECK: &str = "oracle-check";
/// And the file of the rest.
pub(super) const GLUE: &str = "oracle-glue";

#[derive(Default)]
pub(super) struct Glue {
    pub code: String,
    /// What each check asks for, in words.
    checks: Vec<String>,
    /// What the value in hand is called in those.
    name: String,
    /// The argument in hand.
    argument: usize,
    variables: usize,
}

#[derive(Clone, Copy)]
enum Way {
    In,
    Out,
}

impl Way {
    #[inline]
    fn function(self) -> &'static str {
        if matches!(self, Way::In) { "oracle_get" } else { "oracle_put" }
    }
}

type Written = Result<(), String>;

impl Glue {
    /// The error says why no call can be written.
    #[inline]
    pub fn new(function: &CFunction, prototype: &Prototype) -> Result<Glue, String> {
        let slices =
            function.parameters.iter().filter(|it| matches!(it.2, Shape::Slice(_))).count();
        let returns_slice = matches!(function.returned, Shape::Slice(_));
        let wanted = function.parameters.len() + slices + usize::from(returns_slice);
        if prototype.parameters.len() != wanted {
            let how = match (slices, returns_slice) {
                (_, true) => {
                    ", with a length after each slice, and last a `size_t *` for that of the result"
                }
                (0, _) => "",
                _ => ", with a length after each slice",
            };
            let wanted = crate::text::counted(wanted as u64, "parameter");
            return Err(format!("C must take {wanted}{how}"));
        }
        let mut glue = Glue::default();
        glue.line(&format!("#line 1 \"{GLUE}\"\n{}", include_str!("glue.h")));
        glue.code += "#pragma GCC diagnostic error \"-Wmissing-field-initializers\"\n";
        glue.code +=
            "__attribute__((no_sanitize(\"address\", \"undefined\"))) void oracle_call(void) {\n";
        glue.call(function, prototype)?;
        glue.code += "}\n";
        Ok(glue)
    }

    /// What the first check that the compiler's `errors` name has asked for.
    #[inline]
    pub fn failed(&self, errors: &str) -> Option<&str> {
        let first = errors.lines().skip_while(|line| !line.contains("error: "));
        let mut lines = first.filter_map(|line| line.strip_prefix(CHECK)?.split(':').nth(1));
        let line: usize = lines.find_map(|line| line.parse().ok())?;
        Some(self.checks.get(line.checked_sub(1)?)?)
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
                self.line(&format!("oracle_put_integer(oracle_result ? (long long)*{length} : -1); if (oracle_result)"));
                self.copy_items(Way::Out, "oracle_result", &format!("*{length}"), item);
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
                let (length, count) = (slots.next().unwrap_or_default(), self.variable());
                self.check_pointer(slot, item)?;
                self.check(
                    &format!("ORACLE_NUMBER({length})"),
                    "be followed by an integer, for its length",
                );
                self.line(&format!(
                    "long long {count} = oracle_get_integer(); oracle_set(ORACLE_AT({length}), sizeof {length}, \
                     {count} < 0 ? 0 : {count}, 8 * sizeof {length} - ORACLE_SIGNED({length}));"
                ));
                (&**item, count)
            }
            Shape::Array(item, count) => (&**item, count.to_string()),
            _ if passed == Passed::Value || *shape == Shape::Text => {
                self.check_value(slot, shape)?;
                self.copy(Way::In, slot, shape);
                return Ok(String::new());
            }
            _ => (shape, "1".to_owned()),
        };
        if !matches!(shape, Shape::Slice(_)) {
            self.check_pointer(slot, item)?;
        }
        let (size, argument) = (size_of_item(slot, item), self.argument);
        self.line(&format!(
            "oracle_allocate(ORACLE_AT({slot}), {count} * (long long){size}, {argument});"
        ));
        self.copy_items(Way::In, slot, &count, item);
        Ok(count)
    }

    #[inline]
    fn check_pointer(&mut self, pointer: &str, item: &Shape) -> Written {
        let (byte, name) = match item {
            Shape::Number("u8", _) => ("unsigned char", "uint8_t"),
            Shape::Number("i8", _) => ("signed char", "int8_t"),
            _ => {
                self.check(&format!("ORACLE_POINTER({pointer})"), "be a pointer");
                return self.check_part(
                    &format!("(*{pointer})"),
                    item,
                    format!("what {} points at", self.name),
                );
            }
        };
        self.check(
            &format!("ORACLE_BYTES({pointer}, {byte})"),
            &format!("be a pointer to `{name}`, `char` or `void`"),
        );
        Ok(())
    }

    #[inline]
    fn check_part(&mut self, value: &str, shape: &Shape, name: String) -> Written {
        let whole = std::mem::replace(&mut self.name, name);
        self.check_value(value, shape)?;
        self.name = whole;
        Ok(())
    }

    #[inline]
    fn check_value(&mut self, value: &str, shape: &Shape) -> Written {
        match shape {
            Shape::Unit => return Err(format!("{} is `()`, which C has no type for", self.name)),
            Shape::Slice(_) => {
                return Err(format!(
                    "{} is a `Vec` inside another value; pass it as an argument of its own",
                    self.name
                ));
            }
            Shape::Bool => {
                self.check(&format!("ORACLE_INTEGER({value})"), "be a `bool` or an integer")
            }
            Shape::Enum => {
                self.check(&format!("ORACLE_NUMBER({value})"), "be an enum or an integer")
            }
            Shape::Number("f32", _) => {
                self.check(&format!("ORACLE_IS({value}, float)"), "be a `float`")
            }
            Shape::Number("f64", _) => {
                self.check(&format!("ORACLE_IS({value}, double)"), "be a `double`")
            }
            Shape::Number(name, size) => {
                let is_signed = name.starts_with('i');
                let kind = if is_signed { "a signed" } else { "an unsigned" };
                let wanted = format!("be {kind} integer of {} bits, as `{name}` is", 8 * size);
                self.check(
                    &format!("ORACLE_SIZED({value}, {size}, {})", u8::from(is_signed)),
                    &wanted,
                );
            }
            Shape::Text => self.check(
                &format!("ORACLE_TO({value}, char) || ORACLE_TO({value}, unsigned char)"),
                "be a `char *`",
            ),
            Shape::Array(item, count) => {
                let holds =
                    format!("ORACLE_ARRAY({value}) && sizeof {value} == {count} * sizeof *{value}");
                self.check(&holds, &format!("be an array of {count}"));
                self.check_part(&format!("(*{value})"), item, format!("an item of {}", self.name))?;
            }
            Shape::Struct(name, fields) => {
                self.check(
                    &format!("ORACLE_STRUCT({value})"),
                    &format!("be a struct, as `{name}` is"),
                );
                for (field, shape) in fields {
                    self.check(
                        &format!("sizeof &{value}.{field}"),
                        &format!("have a field `{field}`, as `{name}` has"),
                    );
                    self.check_part(
                        &format!("{value}.{field}"),
                        shape,
                        format!("the field `{field}` of `{name}`"),
                    )?;
                }
                let no_more = format!("have no field that `{name}` lacks");
                match &fields[..] {
                    // One zero is taken to be meant for all the fields.
                    [(only, _)] => {
                        self.check(&format!("sizeof {value} == sizeof {value}.{only}"), &no_more)
                    }
                    _ => {
                        let zeros = "ORACLE_ZERO, ".repeat(fields.len());
                        self.checked(
                            &format!("{{ __typeof__({value}) oracle_whole = {{ {zeros} }}; }}"),
                            &no_more,
                        );
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn copy_items(&mut self, way: Way, pointer: &str, count: &str, item: &Shape) {
        if let Shape::Number(_, size) = item {
            let copy = way.function();
            return self.line(&format!(
                "if ({count} > 0) {copy}((void *){pointer}, {count} * (__SIZE_TYPE__){size});"
            ));
        }
        let at = self.variable();
        self.line(&format!(
            "{{ long long {at}; for ({at} = 0; {at} < (long long){count}; {at}++) {{"
        ));
        self.copy(way, &format!("{pointer}[{at}]"), item);
        self.line("} }");
    }

    #[inline]
    fn copy(&mut self, way: Way, value: &str, shape: &Shape) {
        let (at, argument) = (format!("ORACLE_AT({value})"), self.argument);
        let line = match (shape, way) {
            (Shape::Array(item, count), _) => {
                return self.copy_items(way, value, &count.to_string(), item);
            }
            (Shape::Struct(_, fields), _) => {
                return fields
                    .iter()
                    .for_each(|(field, it)| self.copy(way, &format!("{value}.{field}"), it));
            }
            (Shape::Bool | Shape::Enum, Way::In) => {
                format!("oracle_set({at}, sizeof {value}, oracle_get_integer(), 63);")
            }
            (Shape::Bool | Shape::Enum, Way::Out) => {
                format!("oracle_put_integer((long long){value});")
            }
            (Shape::Text, Way::In) => format!(
                "{{ long long oracle_size = oracle_get_integer(); \
                 if (oracle_allocate({at}, oracle_size, {argument})) oracle_get((void *){value}, oracle_size); }}"
            ),
            (Shape::Text, Way::Out) => format!("oracle_put_text((const char *){value});"),
            _ => format!("{}({at}, sizeof {value});", way.function()),
        };
        self.line(&line);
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

    #[inline]
    fn check(&mut self, holds: &str, wanted: &str) {
        self.checked(&format!("ORACLE_CHECK({holds});"), wanted);
    }

    /// Code that compiles only if the value in hand does what is `wanted`.
    #[inline]
    fn checked(&mut self, code: &str, wanted: &str) {
        self.checks.push(format!("in C, {} must {wanted}", self.name));
        self.line(&format!("#line {} \"{CHECK}\"\n{code}\n#line 1 \"{GLUE}\"", self.checks.len()));
    }
}

/// Bytes may be behind a `void *`, which has no size.
#[inline]
fn size_of_item(pointer: &str, item: &Shape) -> String {
    if let Shape::Number(_, size) = item { size.to_string() } else { format!("sizeof *{pointer}") }
}
