//! One thing that an input may have, in words that a person can read and write.

use std::fmt;

use super::facts::{Facts, Number, Subject};
use crate::text::{Kind, tokens};
use crate::vecs::{CollectVec, PushAll};

/// How many of an input's characters, numbers or words give conditions.
const MOST_ATOMS: usize = 12;

/// Its name, and who belongs.
type Class = (&'static str, fn(char) -> bool);

pub(super) const CLASSES: [Class; 7] = [
    ("a lower-case letter", |c| c.is_ascii_lowercase()),
    ("a capital", |c| c.is_ascii_uppercase()),
    ("a digit", |c| c.is_ascii_digit()),
    ("punctuation", |c| c.is_ascii_punctuation()),
    ("white space", char::is_whitespace),
    ("a control character", char::is_control),
    ("a non-ASCII character", |c| !c.is_ascii()),
];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Condition {
    /// An argument, or `argument.field`.
    pub subject: String,
    pub test: Test,
}

/// Of a subject with several texts or numbers, any one will do.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    Contains(String),
    Starts(String),
    Ends(String),
    Lacks(String),
    /// By its place in `CLASSES`.
    Class(usize),
    Word(String),
    Equals(Number),
    AtLeast(Number),
    AtMost(Number),
    Negative,
    Repeats,
    LongerThan(usize),
    Length(usize),
    /// What is left over when the length is divided by the first.
    Remainder(usize, usize),
}

impl Condition {
    pub fn holds(&self, facts: &Facts) -> bool {
        let Some(Subject { texts, numbers, words, length, .. }) = facts.subject(&self.subject)
        else {
            return false;
        };
        match &self.test {
            Test::Contains(part) => texts.iter().any(|text| text.contains(part)),
            Test::Starts(part) => texts.iter().any(|text| text.starts_with(part)),
            Test::Ends(part) => texts.iter().any(|text| text.ends_with(part)),
            Test::Lacks(part) => !texts.iter().any(|text| text.contains(part)),
            Test::Class(class) => texts.iter().any(|text| text.contains(CLASSES[*class].1)),
            Test::Word(word) => words.contains(word),
            Test::Equals(value) => numbers.contains(value),
            Test::AtLeast(least) => numbers.iter().any(|number| number >= least),
            Test::AtMost(most) => numbers.iter().any(|number| number <= most),
            Test::Negative => numbers.iter().any(|number| *number < Number::ZERO),
            Test::Repeats => repeats(numbers) || repeats(texts),
            Test::LongerThan(bound) => length.is_some_and(|length| length > *bound),
            Test::Length(own) => *length == Some(*own),
            Test::Remainder(by, rest) => length.is_some_and(|length| length % by == *rest),
        }
    }

    /// Whether it asks for this character, alone or among others.
    pub fn mentions(&self, letter: char) -> bool {
        match &self.test {
            Test::Contains(part) | Test::Starts(part) | Test::Ends(part) => part.contains(letter),
            Test::Class(class) => CLASSES[*class].1(letter),
            _ => false,
        }
    }

    pub fn is_of_numbers(&self) -> bool {
        matches!(self.test, Test::Equals(_) | Test::AtLeast(_) | Test::AtMost(_))
    }

    /// Whether it is about a mark, a word or a class of characters, and not just any letter.
    pub fn is_of_text(&self) -> bool {
        match &self.test {
            Test::Contains(part) | Test::Starts(part) | Test::Ends(part) => {
                let letters = part.chars().filter(char::is_ascii_alphanumeric).count();
                letters == 0 || letters > 2
            }
            test => matches!(test, Test::Class(1..)),
        }
    }

    /// Whether `other` holds of every input that this does.
    pub fn implies(&self, other: &Condition) -> bool {
        use Test::{AtLeast, AtMost, Class, Contains, Ends, Equals, LongerThan, Negative, Starts};
        self.subject == other.subject
            && match (&self.test, &other.test) {
                (Contains(own) | Starts(own) | Ends(own), Contains(part)) => own.contains(part),
                (Contains(own) | Starts(own) | Ends(own), Class(at)) => {
                    own.contains(CLASSES[*at].1)
                }
                (Equals(own) | AtLeast(own), AtLeast(least)) => own >= least,
                (Equals(own) | AtMost(own), AtMost(most)) => own <= most,
                (Equals(own) | AtMost(own), Negative) => *own < Number::ZERO,
                (LongerThan(own), LongerThan(bound)) => own >= bound,
                (own, other) => own == other,
            }
    }

    /// A condition that this one implies, and that holds of `facts`.
    pub fn loosened(&self, facts: &Facts) -> Option<Condition> {
        // A bound that gave way would do so a step at a time.
        let is_bound =
            matches!(self.test, Test::AtLeast(_) | Test::AtMost(_) | Test::LongerThan(_));
        let is_wider =
            |it: &Condition| !(is_bound && it.test != Test::Negative) && self.implies(it);
        let mut wider = Condition::all_of(facts, &[]).into_iter().filter(is_wider);
        if self.holds(facts) {
            Some(self.clone())
        } else {
            wider.find(|it| it.test != Test::AtLeast(Number::ZERO))
        }
    }

    /// Those for each of its characters, if it is about several.
    pub fn letters(&self) -> Vec<Condition> {
        let Test::Contains(part) = &self.test else { return Vec::new() };
        let test = |letter: char| Test::Contains(letter.to_string());
        part.chars()
            .map(|it| Condition { subject: self.subject.clone(), test: test(it) })
            .collect_vec()
    }

    /// Those that hold of `facts`, the narrower of two first. `passing` is any input that passes.
    pub fn all_of(facts: &Facts, passing: &[&Facts]) -> Vec<Condition> {
        let mut all = Vec::new();
        for subject in &facts.0 {
            let others = passing.iter().filter_map(|it| it.subject(&subject.name)).collect_vec();
            for test in tests(subject, &others) {
                let condition = Condition { subject: subject.name.clone(), test };
                if !all.contains(&condition) && condition.holds(facts) {
                    all.push(condition);
                }
            }
        }
        all
    }

    pub fn parse(text: &str) -> Option<Condition> {
        let (subject, rest) = text.split_once(' ')?;
        let after = |words: &str| rest.trim().strip_prefix(words).map(str::trim);
        let quoted = |words: &str| match &tokens(after(words)?)[..] {
            [text] if text.kind == Kind::Str => Some(String::from_iter(text.chars())),
            _ => None,
        };
        let number = |words: &str| Number::parse(after(words)?);
        let count = |words: &str| after(words)?.parse().ok();
        let word = after("has ").filter(|word| !word.contains(' '));
        let tests = [
            quoted("contains ").map(Test::Contains),
            quoted("starts with ").map(Test::Starts),
            quoted("ends with ").map(Test::Ends),
            quoted("lacks ").map(Test::Lacks),
            CLASSES.iter().position(|it| after("contains ") == Some(it.0)).map(Test::Class),
            word.map(|word| Test::Word(word.to_owned())),
            number("==").map(Test::Equals),
            number(">=").map(Test::AtLeast),
            number("<=").map(Test::AtMost),
            (after("<") == Some("0")).then_some(Test::Negative),
            (after("repeats") == Some("a value")).then_some(Test::Repeats),
            count("is longer than ").map(Test::LongerThan),
            count("has length ").map(Test::Length),
            after("has length ").and_then(|it| it.split_once("n + ")).and_then(|(by, rest)| {
                Some(Test::Remainder(by.parse().ok().filter(|&by| by > 0)?, rest.parse().ok()?))
            }),
        ];
        Some(Condition { subject: subject.to_owned(), test: tests.into_iter().flatten().next()? })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.subject)?;
        match &self.test {
            Test::Contains(part) => write!(f, "contains {part:?}"),
            Test::Starts(part) => write!(f, "starts with {part:?}"),
            Test::Ends(part) => write!(f, "ends with {part:?}"),
            Test::Lacks(part) => write!(f, "lacks {part:?}"),
            Test::Class(class) => write!(f, "contains {}", CLASSES[*class].0),
            Test::Word(word) => write!(f, "has {word}"),
            Test::Equals(value) => write!(f, "== {value}"),
            Test::AtLeast(least) => write!(f, ">= {least}"),
            Test::AtMost(most) => write!(f, "<= {most}"),
            Test::Negative => f.write_str("< 0"),
            Test::Repeats => f.write_str("repeats a value"),
            Test::LongerThan(bound) => write!(f, "is longer than {bound}"),
            Test::Length(length) => write!(f, "has length {length}"),
            Test::Remainder(by, rest) => write!(f, "has length {by}n + {rest}"),
        }
    }
}

/// Only near neighbours are compared, so that a long list is not slow.
fn repeats<T: PartialEq>(items: &[T]) -> bool {
    (1..items.len()).any(|at| items[at.saturating_sub(64)..at].contains(&items[at]))
}

/// Some of them may not hold.
fn tests(subject: &Subject, passing: &[&Subject]) -> Vec<Test> {
    let mut tests = Vec::new();
    for text in subject.texts.iter().take(3) {
        let chars = text.chars().collect_vec();
        // The reducer fills with `a` what does not matter, and the rest is the more telling.
        let telling = |part: &&[char]| part.iter().any(|&letter| letter != 'a');
        for width in 1..=3 {
            let parts = chars.windows(width).filter(telling).take(2 * MOST_ATOMS);
            tests.push_all(parts.map(|part| Test::Contains(String::from_iter(part))));
        }
        tests.extend((chars.len() <= MOST_ATOMS).then(|| Test::Contains(text.clone())));
        tests.extend(chars.first().map(|first| Test::Starts(first.to_string())));
        tests.extend(chars.last().map(|last| Test::Ends(last.to_string())));
    }
    if !subject.texts.is_empty() {
        tests.push_all((0..CLASSES.len()).map(Test::Class));
        let marks = passing.last().into_iter().flat_map(|it| &it.texts).flat_map(|it| it.chars());
        for mark in marks.filter(char::is_ascii_punctuation).take(MOST_ATOMS) {
            if passing.iter().all(|it| it.texts.iter().any(|text| text.contains(mark))) {
                tests.push(Test::Lacks(mark.to_string()));
            }
        }
    }
    tests.push_all(subject.words.iter().take(MOST_ATOMS).cloned().map(Test::Word));
    for &number in subject.numbers.iter().take(MOST_ATOMS) {
        tests.extend([Test::Equals(number), Test::AtLeast(number)]);
        tests.push_all(
            (number < Number::ZERO)
                .then_some([Test::Negative, Test::AtMost(number)])
                .into_iter()
                .flatten(),
        );
    }
    if let [number] = subject.numbers[..] {
        // A range of values that fail ends at the nearest that passes.
        let one = Number::parse("1").unwrap_or(Number::ZERO);
        let values = || passing.iter().filter_map(|it| it.numbers.first().copied());
        let above = values().filter(|it| *it > number).reduce(|a, b| if a < b { a } else { b });
        tests.extend(above.map(|above| Test::AtMost(above.minus(one))));
    }
    tests.push(Test::Repeats);
    if let Some(length) = subject.length {
        tests.extend((length < 2).then_some(Test::Length(length)));
        tests.extend(length.checked_sub(1).map(Test::LongerThan));
        // Code that takes its input in blocks has a way of its own with what is left.
        tests.push_all(
            [8, 4, 3, 2]
                .map(|by| Test::Remainder(by, length % by))
                .into_iter()
                .filter(|_| length > 0),
        );
    }
    tests
}

#[test]
fn every_condition_reads_back_and_holds_of_its_input() {
    let inputs = [
        ("text", format!("{:?}", "A \"é\\\t1,")),
        ("point", "P { x: -3, y: [1.5, 1.5, 1e300, -inf, NaN], z: Some(Kind(7)) }".to_owned()),
        ("wide", u128::MAX.to_string()),
        ("none", "[]".to_owned()),
    ];
    let facts = Facts::of(&mut inputs.iter().map(|(name, text)| (*name, text.as_str())));
    let passing = Facts::of(&mut [("text", "\"a:\"")].into_iter());
    let all = Condition::all_of(&facts, &[&passing]);
    let texts = all.iter().map(Condition::to_string).collect_vec();
    for (condition, text) in all.iter().zip(&texts) {
        assert_eq!(Condition::parse(text).as_ref(), Some(condition), "{text}");
    }
    let some = ["text lacks \":\"", "point.x < 0", "point.y has NaN", "point.Kind == 7"];
    for text in some.into_iter().chain(["point.y repeats a value", "none has length 0"]) {
        assert!(texts.iter().any(|it| it == text), "{text} in {texts:?}");
    }
    assert_eq!(Condition::parse("text contains tab"), None);
}
