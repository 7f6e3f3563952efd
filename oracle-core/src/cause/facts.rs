//! An input, taken apart into what conditions ask about.

use std::fmt;

use crate::text::{Kind, Token, tokens};

/// Integers of any width and floats, in one order.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Number {
    near: f64,
    /// Tells apart integers that round to one float.
    exact: i128,
}

impl Number {
    pub const ZERO: Number = Number { near: 0.0, exact: 0 };

    pub fn parse(text: &str) -> Option<Number> {
        let near = text.parse::<f64>().ok().filter(|near| !near.is_nan())?;
        Some(Number { near, exact: text.parse().unwrap_or(near as i128) })
    }

    /// Exact for integers.
    pub fn minus(self, other: Number) -> Number {
        match self.exact.checked_sub(other.exact) {
            Some(exact) if self.is_whole() && other.is_whole() => {
                Number { near: exact as f64, exact }
            }
            _ => Number { near: self.near - other.near, exact: (self.near - other.near) as i128 },
        }
    }

    fn is_whole(self) -> bool {
        self.near == self.exact as f64 && self.near.abs() < i128::MAX as f64
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_whole() { write!(f, "{}", self.exact) } else { write!(f, "{:?}", self.near) }
    }
}

/// An argument, or all that one name stands for inside it: a field, a variant, a method or a tuple's member.
#[derive(Clone, Debug, Default)]
pub(crate) struct Subject {
    pub name: String,
    pub texts: Vec<String>,
    pub numbers: Vec<Number>,
    /// Variants, methods, `true`, `NaN` and the like.
    pub words: Vec<String>,
    /// Of its first text or list.
    pub length: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Facts(pub Vec<Subject>);

impl Facts {
    /// Takes the name and the text of each argument.
    pub fn of(arguments: &mut dyn Iterator<Item = (&str, &str)>) -> Facts {
        let mut facts = Facts::default();
        arguments.for_each(|(name, text)| facts.add(name, &tokens(text)));
        facts
    }

    pub fn subject(&self, name: &str) -> Option<&Subject> {
        self.0.iter().find(|subject| subject.name == name)
    }

    fn place_of(&mut self, name: String) -> usize {
        self.0.iter().position(|subject| subject.name == name).unwrap_or_else(|| {
            self.0.push(Subject { name, ..Subject::default() });
            self.0.len() - 1
        })
    }

    fn add(&mut self, argument: &str, tokens: &[Token]) {
        let whole = self.place_of(argument.to_owned());
        let (mut part, mut outer, mut member) = (whole, Vec::new(), 0);
        for (at, token) in tokens.iter().enumerate() {
            let next = tokens.get(at + 1).map_or("", |next| next.text);
            if tokens[0].text == "("
                && outer.len() == 1
                && ["(", ","].contains(&tokens[at - 1].text)
            {
                (part, member) = (self.place_of(format!("{argument}.{member}")), member + 1);
            }
            match token.kind {
                Kind::Punct => continue,
                Kind::Close => part = outer.pop().unwrap_or(whole),
                Kind::Word if next == ":" => {
                    part = self.place_of(format!("{argument}.{}", token.text));
                    continue;
                }
                _ => {}
            }
            self.0[whole].note(&tokens[at..]);
            if part != whole {
                self.0[part].note(&tokens[at..]);
            }
            if token.kind == Kind::Open {
                outer.push(part);
                let before = tokens[..at].last().filter(|it| it.kind == Kind::Word);
                if let Some(name) = before.filter(|it| token.text == "(" && it.text != "Some") {
                    part = self.place_of(format!("{argument}.{}", name.text));
                }
            }
        }
    }
}

impl Subject {
    /// Notes the first of `rest`.
    fn note(&mut self, rest: &[Token]) {
        let token = &rest[0];
        match token.kind {
            Kind::Str | Kind::Char => {
                let chars = token.chars();
                self.length = self.length.or(Some(chars.len()));
                self.texts.push(String::from_iter(chars));
            }
            Kind::Int | Kind::Float | Kind::Word => {
                match Number::parse(token.text).filter(|_| token.kind != Kind::Word) {
                    Some(number) => self.numbers.push(number),
                    None => self.words.push(token.text.to_owned()),
                }
            }
            Kind::Open if token.text == "[" && self.length.is_none() => {
                self.length = Some(items(rest).0.len());
            }
            _ => {}
        }
    }
}

/// The items inside the bracket that `tokens` start with, and how many tokens that bracket spans.
pub(super) fn items<'a, 't>(tokens: &'a [Token<'t>]) -> (Vec<&'a [Token<'t>]>, usize) {
    let (mut items, mut depth, mut start) = (Vec::new(), 0, 1);
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Open => depth += 1,
            Kind::Close => depth -= 1,
            _ => {}
        }
        if depth == 0 || (depth == 1 && token.text == ",") {
            items.extend(tokens.get(start..at).filter(|item| !item.is_empty()));
            start = at + 1;
        }
        if depth == 0 {
            return (items, at + 1);
        }
    }
    (items, 0)
}
