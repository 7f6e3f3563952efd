//! Where two outputs differ, and in what way.

use super::condition::CLASSES;
use super::facts::{Number, items};
use crate::order::Arrange;
use crate::text::{Kind, Token, canonical, tokens};
use crate::vecs::{CollectVec, PushAll};

const DEEPEST: usize = 8;

/// The longest text or list of which more is said than its length, and the longest value that is quoted.
const LONGEST: usize = 2000;
const LONGEST_QUOTED: usize = 24;

const OR: &str = " / ";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Difference {
    /// Such as `output.port`, or `output.port is None / Some`.
    pub place: String,
    /// Phrases with no `, ` in them. The first is the broadest.
    pub traits: Vec<String>,
    /// What the two sides have there. It is not stored.
    pub values: [String; 2],
}

impl Difference {
    pub fn is_of_variants(&self) -> bool {
        self.place.contains(OR)
    }

    /// Whether `other` is at this place, and has the broadest of these traits.
    pub fn is_like(&self, other: &Difference) -> bool {
        self.place == other.place && self.traits.first().is_none_or(|it| other.traits.contains(it))
    }

    /// Between each pair of `outputs`. There is at least one for each, even if they print alike.
    pub fn all(outputs: &[String], pairs: &[(usize, usize)]) -> Vec<Difference> {
        let mut all = Vec::new();
        for &(a, b) in pairs {
            let place = match outputs.len() {
                2 => "output".to_owned(),
                _ => format!("outputs({},{})", a + 1, b + 1),
            };
            let ([left, right], known) = ([a, b].map(|at| canonical(&outputs[at])), all.len());
            compare(&place, [&tokens(&left), &tokens(&right)], 0, &mut all);
            if all.len() == known {
                all.push(Difference { place, traits: Vec::new(), values: [left, right] });
            }
        }
        all
    }
}

/// A value with its brackets opened.
struct Parts<'a, 't> {
    /// The name of a struct or a variant.
    name: &'t str,
    bracket: &'t str,
    items: Vec<&'a [Token<'t>]>,
}

fn parts<'a, 't>(value: &'a [Token<'t>]) -> Option<Parts<'a, 't>> {
    let is_named =
        value.first()?.text.starts_with(char::is_uppercase) && value[0].kind == Kind::Word;
    let (name, rest) = if is_named { (value[0].text, &value[1..]) } else { ("", value) };
    let Some(open) = rest.first() else {
        return Some(Parts { name, bracket: "", items: Vec::new() });
    };
    let (items, span) = items(rest);
    (open.kind == Kind::Open && span == rest.len()).then_some(Parts {
        name,
        bracket: open.text,
        items,
    })
}

fn spelled(value: &[Token]) -> String {
    value.iter().map(|token| token.text).collect_vec().join(" ")
}

fn are_same([left, right]: [&[Token]; 2]) -> bool {
    left.len() == right.len() && left.iter().zip(right).all(|(a, b)| a.text == b.text)
}

/// Its name, if it has one, and its value.
fn field<'a, 't>(item: &'a [Token<'t>]) -> (Option<&'t str>, &'a [Token<'t>]) {
    match item {
        [name, colon, value @ ..] if name.kind == Kind::Word && colon.text == ":" => {
            (Some(name.text), value)
        }
        _ => (None, item),
    }
}

fn compare(place: &str, both: [&[Token]; 2], depth: usize, all: &mut Vec<Difference>) {
    if are_same(both) {
        return;
    }
    let (mut place, mut traits) = (place.to_owned(), Vec::new());
    match (both.map(parts), both) {
        ([Some(left), Some(right)], _) if left.name != right.name => {
            place += &format!(" is {}{OR}{}", left.name, right.name);
            for (side, value) in [("left", left), ("right", right)] {
                let words = error_of(&value);
                traits.push_all(
                    (1..=words.len()).map(|end| format!("{side} says {}", words[..end].join(" "))),
                );
            }
        }
        ([Some(left), Some(right)], _) => {
            let is_record = left.bracket == "(" || (left.bracket == "{" && !left.name.is_empty());
            let pairs = left.items.iter().zip(&right.items);
            if is_record && left.items.len() == right.items.len() && depth < DEEPEST {
                for (at, (a, b)) in pairs.enumerate() {
                    let ((name, a), (_, b)) = (field(a), field(b));
                    let inner = match name {
                        Some(name) => format!("{place}.{name}"),
                        None if left.name == "Err" => format!("{place}.Err"),
                        None if left.items.len() == 1 => place.clone(),
                        None => format!("{place}.{at}"),
                    };
                    compare(&inner, [a, b], depth + 1, all);
                }
                return;
            }
            traits = of_lists([&left.items, &right.items], depth);
        }
        (_, [[left], [right]]) if left.kind == right.kind && left.kind == Kind::Str => {
            traits = of_texts([left.chars(), right.chars()]);
        }
        (_, [[left], [right]]) => traits = of_scalars([left.text, right.text]),
        _ => {}
    }
    all.push(Difference { place, traits, values: both.map(spelled) });
}

/// The first words of an error, which tell it from others.
fn error_of<'t>(value: &Parts<'_, 't>) -> Vec<&'t str> {
    let inside = value.items.first().filter(|_| value.name == "Err").copied().unwrap_or_default();
    let words = inside.iter().flat_map(|token| match token.kind {
        Kind::Word => vec![token.text],
        Kind::Str => token.text[1..token.text.len() - 1].split(' ').collect_vec(),
        _ => Vec::new(),
    });
    let words = words.map(|word| word.trim_end_matches([':', ',']));
    let is_word = |word: &&str| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(|it| it.is_alphanumeric() || it == '_')
    };
    words.take_while(is_word).take(4).collect_vec()
}

fn of_scalars(both: [&str; 2]) -> Vec<String> {
    let mut traits = Vec::new();
    if let [Some(left), Some(right)] = both.map(Number::parse) {
        traits.push(format!("left is {}", if left < right { "less" } else { "greater" }));
        traits.push(format!("left - right is {}", left.minus(right)));
    }
    traits.extend([format!("left is {}", both[0]), format!("right is {}", both[1])]);
    traits
}

fn of_texts(both: [Vec<char>; 2]) -> Vec<String> {
    let mut traits = of_sequences(
        &both.each_ref().map(|it| it.iter().map(|&c| c.into()).collect_vec()),
        &|item| {
            let letter = char::from_u32(item as u32).unwrap_or_default();
            let class =
                CLASSES.iter().rev().find(|class| class.1(letter)).map(|class| class.0.to_owned());
            class
                .into_iter()
                .chain((!letter.is_alphanumeric()).then(|| format!("{:?}", letter.to_string())))
                .collect_vec()
        },
    );
    let [left, right] = both.map(String::from_iter);
    traits.extend((left.to_lowercase() == right.to_lowercase()).then(|| "only in case".into()));
    for (side, text) in [("left", left), ("right", right)] {
        let is_quoted = text.len() <= LONGEST_QUOTED && !text.contains(", ");
        traits.extend(is_quoted.then(|| format!("{side} is {text:?}")));
    }
    traits
}

fn of_lists(both: [&[&[Token]]; 2], depth: usize) -> Vec<String> {
    let hashes = both.map(|list| {
        list.iter().map(|item| crate::text::stable_hash(spelled(item).as_bytes())).collect_vec()
    });
    let mut traits = of_sequences(&hashes, &|_| Vec::new());
    let first = both[0].iter().zip(both[1]).find(|(a, b)| !are_same([a, b]));
    if let Some((a, b)) = first.filter(|_| both[0].len() == both[1].len() && depth < DEEPEST) {
        let mut inner = Vec::new();
        compare("an item", [a, b], depth + 1, &mut inner);
        for Difference { place, traits: own, .. } in inner.into_iter().take(2) {
            traits.push_all(own.iter().take(2).map(|it| format!("in {place} {it}")));
            traits.push(format!("in {place}"));
        }
    }
    traits
}

/// `describe` gives the names of an item that only one side has.
fn of_sequences(both: &[Vec<u64>; 2], describe: &dyn Fn(u64) -> Vec<String>) -> Vec<String> {
    let lengths = ["shorter", "as long", "longer"];
    let length = lengths[(both[0].len().cmp(&both[1].len()) as isize + 1) as usize];
    let mut traits = vec![format!("left is {length}")];
    let [mut left, mut right] = [&both[0][..], &both[1][..]];
    while let ([a, later @ ..], [b, others @ ..]) = (left, right)
        && a == b
    {
        (left, right) = (later, others);
    }
    while let ([earlier @ .., a], [others @ .., b]) = (left, right)
        && a == b
    {
        (left, right) = (earlier, others);
    }
    let mut surplus = 0;
    for (side, own, other) in [("left", left, right), ("right", right, left)] {
        let mut rest = own.iter();
        if other.iter().all(|item| rest.any(|it| it == item)) {
            traits.push(format!("{side} only adds"));
        }
        let more = more_than(own, other);
        surplus += more.len();
        for name in more.into_iter().take(LONGEST).flat_map(describe) {
            let phrase = format!("{side} adds {name}");
            traits.extend((!traits.contains(&phrase)).then_some(phrase));
        }
    }
    traits.extend((surplus == 0).then(|| "only in order".into()));
    traits
}

/// The items that `own` has more often than `other` has.
fn more_than(own: &[u64], other: &[u64]) -> Vec<u64> {
    let (mut own, mut other) = (own.to_vec(), other.to_vec());
    own.arrange();
    other.arrange();
    let mut other = other.into_iter().peekable();
    own.retain(|item| {
        while other.next_if(|it| it < item).is_some() {}
        other.next_if_eq(item).is_none()
    });
    own.dedup();
    own
}

#[test]
fn a_difference_has_a_place_and_traits() {
    let of = |left: &str, right: &str| {
        let all = Difference::all(&[left.into(), right.into()], &[(0, 1)]);
        all.iter().map(|it| format!("{}: {}", it.place, it.traits.join(", "))).collect_vec()
    };
    assert_eq!(
        of("Ok(U { port: None, n: (1, 5) })", "Ok(U { port: Some(80), n: (1, 3) })"),
        [
            "output.port is None / Some: ",
            "output.n.1: left is greater, left - right is 2, left is 5, right is 3"
        ]
    );
    assert_eq!(
        of("Err(\"bad port: '9x'\")", "Ok(1)"),
        ["output is Err / Ok: left says bad, left says bad port"]
    );
    assert!(of("[1, 2]", "[2, 1]")[0].starts_with("output: left is as long, only in order"));
    assert!(of("\"a\"", "\"a/\"")[0].contains("right only adds, right adds punctuation"));
    assert_eq!(of("it's (", "it's ("), ["output: "]);
    assert_eq!(of("] x", ""), ["output: "]);
}
