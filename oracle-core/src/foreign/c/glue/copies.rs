//! The code that copies a value into C's variables, or out of them.

use super::Glue;
use crate::foreign::c::values::Shape;

#[derive(Clone, Copy)]
pub(super) enum Way {
    In,
    Out,
}

impl Way {
    #[inline]
    fn function(self) -> &'static str {
        if matches!(self, Way::In) { "oracle_get" } else { "oracle_put" }
    }
}

impl Glue<'_> {
    /// Gives the variable that holds the length.
    #[inline]
    pub(super) fn copy_slice(
        &mut self,
        way: Way,
        pointer: &str,
        length: &str,
        item: &Shape,
    ) -> String {
        let count = self.variable();
        if matches!(way, Way::In) {
            self.line(&format!(
                "long long {count} = oracle_get_integer(); oracle_set(ORACLE_AT({length}), sizeof {length}, \
                 {count} < 0 ? 0 : {count}, 8 * sizeof {length} - ORACLE_SIGNED({length}));"
            ));
            self.allocate(pointer, &count, item);
        } else {
            self.line(&format!("long long {count} = {pointer} ? oracle_length({length}) : -1; oracle_put_integer({count});"));
            self.copy_items(way, pointer, &count, item);
        }
        count
    }

    /// Points at so many items, and copies them in.
    #[inline]
    pub(super) fn allocate(&mut self, pointer: &str, count: &str, item: &Shape) {
        // Bytes may be behind a `void *`, which has no size.
        let size = if let Shape::Number(_, size) = item {
            size.to_string()
        } else {
            format!("sizeof *{pointer}")
        };
        let argument = self.argument;
        self.line(&format!(
            "oracle_allocate(ORACLE_AT({pointer}), {count} * (long long){size}, {argument});"
        ));
        self.copy_items(Way::In, pointer, count, item);
    }

    #[inline]
    pub(super) fn copy_items(&mut self, way: Way, pointer: &str, count: &str, item: &Shape) {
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
    pub(super) fn copy(&mut self, way: Way, value: &str, shape: &Shape) {
        let (at, argument) = (format!("ORACLE_AT({value})"), self.argument);
        let line = match (shape, way) {
            (Shape::Array(item, count), _) => {
                return self.copy_items(way, value, &count.to_string(), item);
            }
            (Shape::Struct(name, fields), _) => {
                for (field, shape) in fields {
                    let part =
                        |found: Option<String>| format!("{value}.{}", found.unwrap_or_default());
                    let own = part(self.field(name, field));
                    match shape {
                        Shape::Slice(item) => {
                            _ = self.copy_slice(
                                way,
                                &own,
                                &part(self.length(name, field, fields)),
                                item,
                            )
                        }
                        _ => self.copy(way, &own, shape),
                    }
                }
                return;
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
}
