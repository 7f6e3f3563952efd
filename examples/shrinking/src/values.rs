//! Problems of our own, over values that are not integers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oracle_core::prelude::*;

use crate::Problem;

pub fn standard() -> Vec<Problem> {
    vec![
        Problem::new("a capital, then a digit", capital_then_digit_suite(), &[r#""A0""#]),
        Problem::new("bytes are not chars", bytes_are_chars_suite(), &[r#""\u{80}""#]),
        Problem::new("case changes length", case_keeps_length_suite(), &[r#""ß""#]),
        Problem::new("one string inside another", not_inside_suite(), &[r#""aa", "aaa""#]),
        Problem::new("nested brackets", shallow_brackets_suite(), &[r#""(())""#]),
        Problem::new("an address by pattern", short_host_suite(), &[r#""a@aaaa.com""#]),
        Problem::new("a word twice", no_word_twice_suite(), &[r#"["a", "a"]"#]),
        Problem::new("a float over a bound", under_1000_suite(), &["1001.0"]),
        Problem::new("a fraction", is_whole_suite(), &["0.1"]),
        Problem::new("a float in a narrow range", outside_the_gap_suite(), &["0.62"]),
        Problem::new("NaN in a list", sorts_suite(), &["[0.0, NaN]"]),
        Problem::new("floats that sum past a bound", sum_under_100_suite(), &["[100.0]"]),
        Problem::new("a map with a value twice", is_injective_suite(), &[r#"{"": 0, "a": 0}"#]),
        Problem::new("a hash map with a cycle", has_no_swap_suite(), &["{0: 1, 1: 0}"]),
        Problem::new("sets that overlap", share_under_two_suite(), &["{0, 1}, {0, 1}"]),
    ]
}

#[invariant]
fn capital_then_digit(text: &str) -> bool {
    !text.chars().skip_while(|c| !c.is_ascii_uppercase()).any(|c| c.is_ascii_digit())
}

#[invariant]
fn bytes_are_chars(text: &str) -> bool {
    text.len() == text.chars().count()
}

#[invariant]
fn case_keeps_length(text: &str) -> bool {
    text.to_uppercase().chars().count() == text.chars().count()
}

#[invariant]
fn not_inside(needle: &str, haystack: &str) -> bool {
    needle.chars().count() < 2 || needle == haystack || !haystack.contains(needle)
}

#[invariant]
fn shallow_brackets(#[matching("[a-z()]{0,20}")] text: &str) -> bool {
    let depths = text.chars().scan(0, |depth, c| {
        *depth += i32::from(c == '(') - i32::from(c == ')');
        Some(*depth)
    });
    let depths: Vec<_> = depths.collect();
    depths.iter().any(|&depth| depth < 0) || depths.last() != Some(&0) || !depths.contains(&2)
}

#[invariant]
fn short_host(#[matching(r"[a-z0-9.]{1,12}@[a-z]{1,12}\.(com|org|net)")] address: &str) -> bool {
    address.split_once('@').is_some_and(|(_, host)| host.len() < 8)
}

#[invariant]
fn no_word_twice(#[matching("[a-z]{1,8}")] words: &[String]) -> bool {
    BTreeSet::from_iter(words).len() == words.len()
}

#[invariant]
fn under_1000(x: f64) -> bool {
    x.is_nan() || x <= 1000.0
}

#[invariant]
fn is_whole(x: f64) -> bool {
    !x.is_finite() || x.fract() == 0.0
}

#[invariant]
fn outside_the_gap(#[within(0.0..=1.0)] x: f32) -> bool {
    !(0.615..0.69).contains(&x)
}

#[invariant]
fn sorts(items: &[f64]) -> bool {
    items.windows(2).all(|pair| pair[0].partial_cmp(&pair[1]).is_some())
}

#[invariant]
fn sum_under_100(#[within(0.0..=1000.0)] items: &[f64]) -> bool {
    items.iter().sum::<f64>() < 100.0
}

#[invariant]
fn is_injective(map: &BTreeMap<String, u32>) -> bool {
    BTreeSet::from_iter(map.values()).len() == map.len()
}

#[invariant]
fn has_no_swap(map: &HashMap<u8, u8>) -> bool {
    map.iter().all(|(key, value)| key == value || map.get(value) != Some(key))
}

#[invariant]
fn share_under_two(a: &BTreeSet<i64>, b: &BTreeSet<i64>) -> bool {
    a.intersection(b).count() < 2
}

pub fn derived() -> Vec<Problem> {
    let order = r#"Order { id: 0, customer: "aaa", weight: 11.0, gift: None }"#;
    let tree = "Node(Leaf, 0, Node(Leaf, 0, Node(Leaf, 0, Leaf)))";
    let mirrored = "Node(Node(Node(Leaf, 0, Leaf), 0, Leaf), 0, Leaf)";
    let bent = [
        "Node(Leaf, 0, Node(Node(Leaf, 0, Leaf), 0, Leaf))",
        "Node(Node(Leaf, 0, Node(Leaf, 0, Leaf)), 0, Leaf)",
    ];
    vec![
        Problem::new("a struct", light_or_anonymous_suite(), &[order]),
        Problem::new("a list of commands", never_undoes_suite(), &["[Put(0, 0), Remove(0)]"]),
        Problem::new("a deep tree", under_three_deep_suite(), &[tree, mirrored, bent[0], bent[1]]),
        Problem::new("a value deep in a tree", all_small_suite(), &["Node(Leaf, 1000, Leaf)"]),
        Problem::new("a string in a document", has_no_space_suite(), &[r#"Text(" ")"#]),
        Problem::new("a map in a struct", no_equal_values_suite(), &["Stock({0: 0, 1: 0})"]),
        Problem::new("a list in a struct", is_sorted_suite(), &[r#"Names(["a", ""])"#]),
    ]
}

#[derive(Arbitrary, Debug)]
#[allow(dead_code, reason = "fields that do not matter must shrink too")]
struct Order {
    id: u64,
    customer: String,
    weight: f64,
    gift: Option<char>,
}

#[invariant]
fn light_or_anonymous(order: &Order) -> bool {
    order.weight.is_nan() || order.weight <= 10.0 || order.customer.chars().count() < 3
}

#[derive(Arbitrary, Debug)]
#[allow(dead_code, reason = "fields that do not matter must shrink too")]
enum Command {
    Put(u16, i64),
    Remove(u16),
    Rename(String),
    Flush,
}

#[invariant]
fn never_undoes(commands: &[Command]) -> bool {
    let mut keys = BTreeSet::new();
    commands.iter().all(|command| match command {
        Command::Put(key, _) => {
            keys.insert(key);
            true
        }
        Command::Remove(key) => !keys.contains(key),
        Command::Rename(_) | Command::Flush => true,
    })
}

#[derive(Arbitrary, Debug)]
enum Tree {
    Leaf,
    Node(Box<Tree>, i32, Box<Tree>),
}

impl Tree {
    fn fold(&self, node: fn(i32, i32, i32) -> i32) -> i32 {
        match self {
            Tree::Leaf => 0,
            Tree::Node(left, value, right) => node(left.fold(node), *value, right.fold(node)),
        }
    }
}

#[invariant]
fn under_three_deep(tree: &Tree) -> bool {
    tree.fold(|left, _, right| 1 + left.max(right)) < 3
}

#[invariant]
fn all_small(tree: &Tree) -> bool {
    tree.fold(|left, value, right| left.max(value).max(right)) < 1000
}

#[derive(Arbitrary, Debug)]
#[allow(dead_code, reason = "fields that do not matter must shrink too")]
enum Document {
    Null,
    Number(f64),
    Text(String),
    List(Vec<Document>),
    Record(BTreeMap<String, Document>),
}

#[invariant]
fn has_no_space(document: &Document) -> bool {
    match document {
        Document::Null | Document::Number(_) => true,
        Document::Text(text) => !text.contains(' '),
        Document::List(items) => items.iter().all(has_no_space),
        Document::Record(fields) => fields.values().all(has_no_space),
    }
}

#[derive(Arbitrary, Debug)]
struct Stock(BTreeMap<u32, u16>);

#[invariant]
fn no_equal_values(stock: &Stock) -> bool {
    BTreeSet::from_iter(stock.0.values()).len() == stock.0.len()
}

#[derive(Arbitrary, Debug)]
struct Names(Vec<String>);

#[invariant]
fn is_sorted(names: &Names) -> bool {
    names.0.is_sorted()
}
