//! What can be called, and how a finding is printed.

use super::{briefly, committed, difference, named};

/// Every function's result depends on `K`.
const LIBRARY: &str = r#"
use std::collections::{HashMap, hash_map::RandomState};
use std::{borrow::Borrow, fmt, hash::*, io, net::IpAddr, num::NonZeroU8, ops::*, time::*};
const K: u8 = 1;

mod inner { pub fn hidden_away(n: u8) -> u8 { n.max(super::K) } }
pub use inner::hidden_away as renamed;
pub type Outcome<T> = Result<T, String>;
pub const LIMIT: u8 = K;
pub fn aliased(n: u8) -> Outcome<u8> { n.checked_sub(K).ok_or(String::new()) }
pub fn nth<T: Ord + Copy>(items: &[T]) -> Option<T> { items.get(K as usize).copied() }
pub fn words<I: IntoIterator>(all: I) -> usize where I::Item: AsRef<str> { all.into_iter().skip(K as _).count() }
pub fn filled<const N: usize>() -> [u8; N] { [K; N] }
pub fn apply(f: impl Fn(u8) -> u8) -> u8 { f(K) }
pub fn visit(mut f: impl FnMut(&u8)) { f(&K) }
pub fn adder(n: u8) -> impl Fn(u8) -> u8 { move |m| n ^ m ^ K }
pub async fn later(n: u8) -> u8 { n ^ K }
pub fn after(time: SystemTime, gap: Duration) -> Option<SystemTime> { time.checked_add(gap.checked_mul(K as _)?) }
pub fn share(parts: NonZeroU8) -> u8 { K / parts.get() }
pub fn holds(range: impl RangeBounds<u8>) -> bool { range.contains(&K) }
pub fn is_near(address: IpAddr) -> bool { address.is_ipv4() == (K == 1) }
pub fn copy(from: &mut dyn io::Read, mut to: impl io::Write) -> bool {
    io::copy(&mut io::Read::take(from, K as _), &mut to).is_ok()
}
pub fn fill(bytes: &mut [u8]) { bytes.fill(K) }

pub trait Area { fn area(&self) -> u32; fn doubled(&self) -> u32 { self.area() + K as u32 } }
pub struct Square { pub side: u8 }
impl Area for Square { fn area(&self) -> u32 { self.side as u32 + K as u32 } }
pub fn area_of(shape: &impl Area) -> u32 { shape.area() }
impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { f.pad(&(self.side ^ K).to_string()) }
}
pub enum Tree { Leaf, Fork(Vec<Tree>) }
pub fn depth(tree: &Tree) -> u8 {
    match tree { Tree::Leaf => 0, Tree::Fork(all) => all.iter().map(depth).max().map_or(0, |it| it + K) }
}

pub struct Table<Key, S = RandomState>(HashMap<Key, u8, S>, Vec<Key>);
pub struct Ticket(usize);
pub struct Keys<'a, Key>(std::slice::Iter<'a, Key>);
impl<Key: Hash + Eq + Clone> Table<Key> { pub fn new() -> Self { Self(HashMap::new(), Vec::new()) } }
impl<Key: Hash + Eq + Clone, S: BuildHasher> Table<Key, S> {
    pub fn add(&mut self, key: Key) -> Ticket {
        *self.0.entry(key.clone()).or_default() += 1;
        self.1.push(key);
        Ticket(self.1.len() - 1)
    }
    pub fn is_popular<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool where Key: Borrow<Q> {
        self.0.get(key).is_some_and(|&count| count > K)
    }
    pub fn before(&self, ticket: &Ticket) -> Option<&Key> { self.1.get(ticket.0.checked_sub(K as _)?) }
    pub fn keys(&self) -> Keys<'_, Key> { Keys(self.1.iter()) }
}
impl<'a, Key> Iterator for Keys<'a, Key> {
    type Item = &'a Key;
    fn next(&mut self) -> Option<&'a Key> { self.0.nth(K as usize - 1) }
}
pub enum Entry { Free(Slot), Taken }
pub struct Slot(u8);
pub fn entry(n: u8) -> Entry { if n > 3 { Entry::Free(Slot(n)) } else { Entry::Taken } }
impl Slot { pub fn claim(self) -> u8 { self.0 ^ K } }
#[repr(transparent)] pub struct Word(str);
impl Word {
    pub fn of(text: &str) -> &Self { unsafe { &*(text as *const str as *const Self) } }
    pub fn rest(&self, n: u8) -> Option<&str> { self.0.get(usize::from(n ^ K)..) }
}
pub fn crashes(n: u8) -> u8 { if n == K + 40 { std::process::abort() } n }
"#;

#[test]
fn every_kind_of_function_is_called_and_each_finding_is_a_test_that_compiles() {
    let project = committed("kinds", "", &[("src/lib.rs", LIBRARY)]);
    let listed = named(project.oracle_json(&["diff", "HEAD", "--list"]).exits(3), "callable");
    let run = briefly(&project, 300, &["HEAD", "--all", "--format=json"]);
    assert_eq!(named(run.exits(0), "same"), listed);
    assert_eq!((listed.len(), named(&run, "not-compared").len()), (32, 0));

    project.edit("src/lib.rs", "K: u8 = 1", "K: u8 = 2");
    let run = briefly(&project, 1000, &["HEAD", "--format=json"]);
    let mut expected = listed;
    expected.retain(|it| {
        !["Table::new", "Table::add", "Table::keys", "entry", "Word::of"].contains(&&**it)
    });
    let mut diverged = named(run.exits(1), "diverged");
    // It only shows what the iterator's own function does.
    diverged.retain(|it| it != "Table::keys");
    assert_eq!(diverged, expected);
    assert_eq!(
        difference(&run, "Table::is_popular")[0],
        "let mut table = kinds::Table::<i32>::new();\nlet _ = table.add(0);\nlet _ = table.add(0);\n\
         assert_eq!(table.is_popular::<i32>(&0), true);"
    );
    assert_eq!(
        difference(&run, "fill")[1..],
        ["(), leaving bytes = [1]", "(), leaving bytes = [2]"]
    );

    let findings =
        expected.iter().filter(|it| *it != "crashes").map(|name| difference(&run, name)[0].clone());
    let tests = findings.enumerate().map(|(at, code)| match code.contains(".await") {
        true => format!("async fn finding{at}() {{ {code} }}\n"),
        false => format!("#[test] fn finding{at}() {{ {code} }}\n"),
    });
    let tests: String = tests.collect();
    project.write("tests/findings.rs", &tests);
    let asserting = tests
        .lines()
        .collect::<String>()
        .split("fn finding")
        .filter(|it| it.contains("assert_eq") && !it.contains(".await"))
        .count();
    project.cargo(&["test", "--test=findings"]).says(&format!("{asserting} failed"));
    project.edit("src/lib.rs", "K: u8 = 2", "K: u8 = 1");
    project.cargo(&["test", "--test=findings"]).exits(0);
}

#[test]
fn a_type_that_breaks_a_bound_leaves_the_other_functions_to_be_compared() {
    let library = "use std::{ops::Deref, rc::Rc};
        pub trait Stable: Deref {}
        impl<T: ?Sized> Stable for Rc<T> {}
        pub struct Bytes<T: Stable<Target = [u8]>>(T, pub u8);
        pub fn wrap<T: Stable<Target = [u8]>>(bytes: T) -> Bytes<T> { Bytes(bytes, level()) }
        pub fn level() -> u8 { 1 }";
    let project = committed("bounds", "", &[("src/lib.rs", library)]);
    project.edit("src/lib.rs", "{ 1 }", "{ 2 }");
    let run = briefly(&project, 50, &["HEAD", "--format=json"]);
    assert!(named(run.exits(1), "diverged").contains(&"level".to_owned()));
}
