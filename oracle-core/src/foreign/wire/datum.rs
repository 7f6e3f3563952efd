//! A value that a worker sent, before it is given a Rust type.

use std::fmt;

#[derive(Debug)]
pub(crate) enum Datum {
    Null,
    Bool(bool),
    Unsigned(u128),
    Negative(i128),
    Float(f64),
    Text(String),
    List(Vec<Datum>),
    Map(Vec<(Datum, Datum)>),
    /// What no Rust type holds, in words.
    Unfit(String),
}

impl Datum {
    /// From decimal digits. Beyond 128 bits, only a float may hold it.
    #[inline]
    pub fn integer(digits: &str) -> Option<Datum> {
        let magnitude = digits.strip_prefix('-').unwrap_or(digits);
        if magnitude.is_empty() || !magnitude.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        Some(match (digits.parse(), digits.parse()) {
            (Ok(unsigned), _) => Datum::Unsigned(unsigned),
            (_, Ok(0)) => Datum::Float(-0.0),
            (_, Ok(negative)) => Datum::Negative(negative),
            _ => exact_float(digits).map_or_else(
                || Datum::Unfit(format!("an integer of {} digits", magnitude.len())),
                Datum::Float,
            ),
        })
    }

    /// Takes out the value of a key.
    #[inline]
    pub fn take(&mut self, key: &str) -> Option<Datum> {
        let Datum::Map(entries) = self else { return None };
        let place = entries.iter().position(|entry| entry.0.text() == Some(key))?;
        Some(entries.swap_remove(place).1)
    }

    #[inline]
    pub fn take_text(&mut self, key: &str) -> Option<String> {
        if let Datum::Text(text) = self.take(key)? { Some(text) } else { None }
    }

    #[inline]
    pub fn take_list(&mut self, key: &str) -> Option<Vec<Datum>> {
        if let Datum::List(items) = self.take(key)? { Some(items) } else { None }
    }

    #[inline]
    pub fn text(&self) -> Option<&str> {
        if let Datum::Text(text) = self { Some(text) } else { None }
    }
}

/// The float that is this integer, if one is.
#[inline]
pub(super) fn exact_float(digits: &str) -> Option<f64> {
    digits.parse().ok().filter(|float: &f64| format!("{float:.0}") == digits)
}

/// Two values print alike only if they are the same.
impl fmt::Display for Datum {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |place| if place == 0 { "" } else { ", " };
        match self {
            Datum::Null => f.write_str("null"),
            Datum::Bool(flag) => write!(f, "{flag}"),
            Datum::Unsigned(int) => write!(f, "{int}"),
            Datum::Negative(int) => write!(f, "{int}"),
            Datum::Float(float) => write!(f, "{float:?}"),
            Datum::Text(text) => write!(f, "{text:?}"),
            Datum::Unfit(what) => write!(f, "({what})"),
            Datum::List(items) => {
                f.write_str("[")?;
                for (place, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(place))?;
                }
                f.write_str("]")
            }
            Datum::Map(entries) => {
                f.write_str("{")?;
                for (place, (key, value)) in entries.iter().enumerate() {
                    write!(f, "{}{key}: {value}", comma(place))?;
                }
                f.write_str("}")
            }
        }
    }
}
