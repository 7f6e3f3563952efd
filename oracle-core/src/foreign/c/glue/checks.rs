//! The checks that C's types are those of the signature. Each is code that compiles only if it holds.

use super::{CHECK, Check, GLUE, Glue, Written};
use crate::foreign::c::values::Shape;

/// What the length of a struct's only slice may be called, beside names that have the slice's in them.
const LENGTHS: [&str; 5] = ["len", "length", "size", "count", "n"];

/// A port often has `max_len` for `maxLen`, and `type_` for `type`.
#[inline]
fn spellings(name: &str) -> [String; 4] {
    let capital = |word: &str| {
        word.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect::<String>()
    };
    let (first, rest) = name.split_once('_').unwrap_or((name, ""));
    let rest: String = rest.split('_').map(capital).collect();
    [
        name.into(),
        name.trim_end_matches('_').into(),
        format!("{first}{rest}"),
        capital(first) + &rest,
    ]
}

impl Glue<'_> {
    /// The first check that the compiler's `errors` name.
    #[inline]
    pub fn failed(&self, errors: &str) -> Option<&Check> {
        let first = errors.lines().skip_while(|line| !line.contains("error: "));
        let mut lines = first.filter_map(|line| line.strip_prefix(CHECK)?.split(':').nth(1));
        let line: usize = lines.find_map(|line| line.parse().ok())?;
        self.checks.get(line.checked_sub(1)?)
    }

    /// What C may call a field of the struct `name`.
    #[inline]
    pub(super) fn field(&self, name: &'static str, field: &str) -> Option<String> {
        spellings(field).into_iter().find(|it| !self.absent.contains(&(name, it.clone())))
    }

    /// The same for the length that C has beside the slice `field`.
    #[inline]
    pub(super) fn length(
        &self,
        name: &'static str,
        field: &str,
        all: &[(&str, Shape)],
    ) -> Option<String> {
        let is_only = all.iter().filter(|it| matches!(it.1, Shape::Slice(_))).count() == 1;
        let bare = LENGTHS.map(str::to_owned).into_iter().filter(|_| is_only);
        let before = ["n", "num"].map(|start| format!("{start}_{field}"));
        let names = bare.chain(LENGTHS.map(|end| format!("{field}_{end}"))).chain(before);
        names.filter(|it| all.iter().all(|own| own.0 != it)).find_map(|it| self.field(name, &it))
    }

    #[inline]
    fn check_struct(
        &mut self,
        value: &str,
        name: &'static str,
        fields: &[(&str, Shape)],
    ) -> Written {
        self.check(&format!("ORACLE_STRUCT({value})"), &format!("be a struct, as `{name}` is"));
        let (whole, mut parts) = (self.name.clone(), Vec::new());
        for (field, shape) in fields {
            let mut part = |glue: &mut Glue, found: Option<String>, wanted: String| {
                let found = found.ok_or_else(|| format!("in C, {whole} must have {wanted}"))?;
                glue.add(
                    &format!("(void)sizeof &{value}.{found};"),
                    Check::HasField((name, found.clone())),
                );
                parts.push(format!("{value}.{found}"));
                Ok::<_, String>(format!("{value}.{found}"))
            };
            let own =
                part(self, self.field(name, field), format!("a field `{field}`, as `{name}` has"))?;
            self.name = format!("the field `{field}` of `{name}`");
            if let Shape::Slice(item) = shape {
                let wanted = format!("a field such as `{field}_len`, for the length of `{field}`");
                let length = part(self, self.length(name, field, fields), wanted)?;
                self.check_slice(&own, &length, item)?;
            } else {
                self.check_value(&own, shape)?;
            }
        }
        self.name = whole;
        let no_more = format!("have no field that `{name}` lacks");
        match &parts[..] {
            // One zero is taken to be meant for all the fields.
            [only] => self.check(&format!("sizeof {value} == sizeof {only}"), &no_more),
            _ => {
                let zeros = "ORACLE_ZERO, ".repeat(parts.len());
                self.checked(
                    &format!("{{ __typeof__({value}) oracle_whole = {{ {zeros} }}; }}"),
                    &no_more,
                );
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn check_slice(&mut self, pointer: &str, length: &str, item: &Shape) -> Written {
        self.check_pointer(pointer, item)?;
        self.check(
            &format!("ORACLE_NUMBER({length})"),
            "be followed by an integer, for its length",
        );
        Ok(())
    }

    #[inline]
    pub(super) fn check_pointer(&mut self, pointer: &str, item: &Shape) -> Written {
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
    pub(super) fn check_value(&mut self, value: &str, shape: &Shape) -> Written {
        match shape {
            Shape::Unit => return Err(format!("{} is `()`, which C has no type for", self.name)),
            Shape::Slice(_) => {
                return Err(format!(
                    "{} is a `Vec`, whose length C has no place for; put it in a struct",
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
            Shape::Struct(name, fields) => self.check_struct(value, name, fields)?,
        }
        Ok(())
    }

    #[inline]
    pub(super) fn check(&mut self, holds: &str, wanted: &str) {
        self.checked(&format!("ORACLE_CHECK({holds});"), wanted);
    }

    /// Code that compiles only if the value in hand does what is `wanted`.
    #[inline]
    pub(super) fn checked(&mut self, code: &str, wanted: &str) {
        self.add(code, Check::Wants(format!("in C, {} must {wanted}", self.name)));
    }

    #[inline]
    fn add(&mut self, code: &str, check: Check) {
        self.checks.push(check);
        self.line(&format!("#line {} \"{CHECK}\"\n{code}\n#line 1 \"{GLUE}\"", self.checks.len()));
    }
}
