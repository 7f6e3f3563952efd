//! The attributes of `oracle-core`, which re-exports them.
//!
//! Each is parsed into one model, validated, and expanded into calls of `oracle-core`.

#![warn(missing_docs)]

mod definitions;
mod expand;
mod features;
mod json;
mod model;
mod parse;
mod tokens;
mod validate;

use proc_macro::TokenStream;

use model::{Form, Suite};

/// Checks that implementations of one signature agree.
///
/// List the implementations as paths or closures. oracle calls each on the same generated inputs,
/// and compares what they return and what they leave in `&mut` arguments. If the function has a
/// body, that is one more implementation, which reports call `model`.
///
/// ```
/// use oracle_core::prelude::*;
///
/// #[differential(<[i32]>::sort, <[i32]>::sort_unstable)]
/// fn sort(items: &mut [i32]);
/// ```
///
/// This writes the test `sort_oracle`, and a function `sort_suite()` that returns the `Suite`. A
/// doctest does not run the tests that it defines, so there call `sort_suite().run().assert_pass()`.
///
/// If the signature is `async`, so are the implementations. List one that is not as `sync(f)`.
///
/// # On a trait
///
/// List a constructor for each type. Every type gets the same sequences of calls, and the results
/// are compared. A method whose precondition fails calls `oracle_core::skip`, which leaves that call
/// out for all of them.
///
/// ```
/// use oracle_core::prelude::*;
///
/// #[differential(u8::default, Vec::new, steps = 30)]
/// trait Flags {
///     fn set(&mut self, #[within(0..8)] bit: u8);
///     fn has(&self, #[within(0..8)] bit: u8) -> bool;
/// }
///
/// impl Flags for u8 {
///     fn set(&mut self, bit: u8) { *self |= 1 << bit }
///     fn has(&self, bit: u8) -> bool { self & (1 << bit) != 0 }
/// }
///
/// impl Flags for Vec<u8> {
///     fn set(&mut self, bit: u8) { self.push(bit) }
///     fn has(&self, bit: u8) -> bool { self.contains(&bit) }
/// }
/// ```
///
/// # Inputs
///
/// | On an argument | Values come from |
/// |---|---|
/// | nothing | `Arbitrary` of the owned type |
/// | `#[within(0..=28)]` | a range of numbers or chars |
/// | `#[matching("[a-z]{0,10}")]` | a regular expression |
/// | `#[with(path)]` | your own `fn(&mut Unstructured) -> arbitrary::Result<T>` |
/// | `#[len(1..=100)]` | a length or range of lengths |
/// | `#[strategy(expr)]` | any proptest `Strategy` |
/// | `#[seeds("1.2.3", "^0.4")]` | the usual source, and also these examples and edits of them |
/// | `#[editable]` | the usual source, but a failing input may be shrunk to any value of the type |
///
/// On a slice or a `Vec`, the attributes `within`, `matching` and `with` describe each item. An
/// attribute can use the arguments before it.
///
/// ```
/// use oracle_core::prelude::*;
///
/// fn separator(u: &mut Unstructured) -> arbitrary::Result<char> {
///     u.choose(&[',', ';']).copied()
/// }
///
/// fn padded_field(words: &[String], at: usize, by: char, width: usize, end: &str) -> String {
///     let line = words.join(&by.to_string());
///     format!("{:width$}{end}", line.split(by).nth(at).unwrap())
/// }
///
/// #[differential(padded_field)]
/// fn field(
///     #[len(1..=5)] #[matching("[a-z]{0,8}")] words: &[String],
///     #[within(0..words.len())] at: usize,
///     #[with(separator)] by: char,
///     #[strategy(prop_oneof![Just(0_usize), 4..12_usize])] width: usize,
///     #[seeds("\r\n")] #[editable] end: &str,
/// ) -> String {
///     words[at].clone() + &" ".repeat(width.saturating_sub(words[at].len())) + end
/// }
/// ```
///
/// # Options
///
/// Options go in the same list as the implementations.
///
/// | Option | Meaning |
/// |---|---|
/// | `cases`, `seed`, `threads` | How many inputs to generate, which ones, and on how many threads. By default 10,000, 0 and every core. |
/// | `timeout = "10s"` | How long one call may take. |
/// | `tolerance = 1e-9` | How far floats anywhere in the output may differ. |
/// | `errors = "any"` | Every `Err` agrees with every other. The signature may say `Result<T, _>`. |
/// | `panics = "agree"` | An input on which every implementation panics is no failure. |
/// | `allow(constant_output, mostly_err, mostly_skipped)` | The run may pass although all outputs were alike, nearly all were `Err`, or nearly all inputs were skipped. |
/// | `allow(thread_panics)` | A thread or a task that an implementation starts may panic. |
/// | `data = "path"` | Real inputs, which run first: a file of JSON Lines, or a folder with a file for each. |
/// | `steps = 100` | For a trait, the most calls in a sequence. By default there is no bound. |
/// | `runtime = "tokio"` | What `async` code runs on. It may also be any expression whose value has `block_on`. |
/// | `isolate` | Runs in a child process, so that the input of a hang or an abort is shrunk too. |
/// | `crate = path` | Where `oracle_core` is, if it is renamed and its prelude is not imported. |
///
/// ```
/// use oracle_core::prelude::*;
///
/// #[differential(u8::try_from, errors = "any", cases = 1_000)]
/// fn narrow(#[within(0..1000)] n: u32) -> Result<u8, _> {
///     if n < 256 { Ok(n as u8) } else { Err("too large") }
/// }
/// ```
///
/// # Other languages
///
/// The list may also name functions in other languages, by paths from the package root. Except in C,
/// the arguments need `Serialize` and the output needs `Deserialize`.
///
/// | Implementation | Meaning |
/// |---|---|
/// | `c = "file.c:function"` | C or C++, compiled with sanitizers. The options `c_sources`, `c_include`, `c_flags` and `c_libraries` each take a string or an array. |
/// | `python = "file.py:function"` | Python. It may also be `"module:function"`, and words before it name an interpreter. |
/// | `node = "file.mjs:function"` | The same, for an ES or CommonJS module. The function may return a promise. |
/// | `command = "program args"` | Any program that speaks oracle's protocol, in lines of JSON. |
#[proc_macro_attribute]
pub fn differential(arguments: TokenStream, item: TokenStream) -> TokenStream {
    run(Form::Differential, arguments, item)
}

/// Checks a property of all inputs or, in a [`macro@suite`], a rule for every output.
///
/// The function returns `bool` or `Result<(), E>`, or returns nothing and asserts. It may be `async`.
///
/// ```
/// use oracle_core::prelude::*;
///
/// #[invariant]
/// fn round_trips(n: i64) -> bool {
///     n.to_string().parse() == Ok(n)
/// }
/// ```
///
/// This writes the test `round_trips_oracle` and the function `round_trips_suite()`. It takes the
/// same [input attributes](macro@differential#inputs) and [options](macro@differential#options) as
/// `#[differential]`.
///
/// # In a suite
///
/// There it gets the inputs and a reference to the output, and must hold for every implementation.
/// In the suite of a trait it is `fn(&impl Trait)`, and must hold after every call.
///
/// ```
/// use oracle_core::prelude::*;
///
/// #[suite]
/// mod root {
///     #[differential(u32::isqrt)]
///     fn root(n: u32) -> u32;
///
///     #[invariant]
///     fn is_rounded_down(n: u32, root: &u32) -> bool {
///         let root = u64::from(*root);
///         (root.pow(2)..(root + 1).pow(2)).contains(&u64::from(n))
///     }
/// }
/// ```
///
/// If two people have each written invariants for one requirement, name their sets with
/// `#[invariant(spec = "name")]`. The test then fails on any output that one set accepts and the
/// other rejects.
#[proc_macro_attribute]
pub fn invariant(arguments: TokenStream, item: TokenStream) -> TokenStream {
    run(Form::Property, arguments, item)
}

/// Makes a module into a suite: one signature, its implementations, and the checks that they share.
///
/// ```
/// use oracle_core::prelude::*;
///
/// #[suite(cases = 2_000)]
/// mod distance {
///     #[differential(u32::abs_diff)]
///     fn distance(a: u32, b: u32) -> u32 {
///         a.max(b) - a.min(b)
///     }
///
///     #[relation]
///     fn symmetric(f: impl Fn(u32, u32) -> u32, a: u32, b: u32) -> bool {
///         f(a, b) == f(b, a)
///     }
///
///     #[mutant(caught_by(differential, symmetric))]
///     fn forgets_to_swap(a: u32, b: u32) -> u32 {
///         a.saturating_sub(b)
///     }
/// }
/// ```
///
/// This writes the test `distance::oracle`, and a function `distance::suite()` that returns the
/// `Suite`. It takes the same [options](macro@differential#options) as `#[differential]`.
///
/// | Item | What it adds |
/// |---|---|
/// | [`macro@differential`], [`macro@implementation`] | Implementations that live elsewhere, or one that is written here |
/// | [`macro@invariant`], [`macro@relation`], [`macro@example`] | A check of each output, of several calls, or of known answers |
/// | [`macro@mutant`] | A wrong implementation, which proves that the checks can fail |
/// | [`macro@assume`] | A condition on the inputs |
/// | [`macro@normalize`], [`macro@compare`], [`macro@waive`] | Ways for outputs to differ and still agree |
///
/// Other items are left as they are. The module is an ordinary one, so it needs `use super::*;` to
/// see the names around it.
#[proc_macro_attribute]
pub fn suite(arguments: TokenStream, item: TokenStream) -> TokenStream {
    run(Form::Module, arguments, item)
}

#[doc(hidden)]
#[proc_macro_derive(Json, attributes(json))]
pub fn __json(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(json::derive).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn run(form: Form, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let suite = parse::suite(form, arguments.clone().into(), item.clone().into());
    match suite.and_then(|suite: Suite| validate::suite(&suite).map(|()| suite)) {
        Ok(suite) => expand::suite(&suite, &format!("#[{}({arguments})] {item}", form.attribute())),
        Err(error) => expand::fallback(form, arguments.into(), item.into(), &error),
    }
    .into()
}

/// `#[suite]` consumes these. They exist to be documented, and to say so when used elsewhere.
macro_rules! suite_items {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[proc_macro_attribute]
        pub fn $name(_: TokenStream, item: TokenStream) -> TokenStream {
            expand::stray(stringify!($name), item.into()).into()
        }
    )*};
}

suite_items! {
    /// Adds an implementation that is written in the [`macro@suite`] itself.
    ///
    /// ```
    /// use oracle_core::prelude::*;
    ///
    /// #[suite]
    /// mod triangle {
    ///     #[implementation]
    ///     fn by_formula(#[within(0..1000)] n: u32) -> u32 {
    ///         n * (n + 1) / 2
    ///     }
    ///
    ///     #[implementation]
    ///     fn by_adding(n: u32) -> u32 {
    ///         (1..=n).sum()
    ///     }
    /// }
    /// ```
    ///
    /// If the suite has no `#[differential]`, the first implementation gives the signature and carries
    /// the input attributes. In the suite of a trait, it is a constructor: `fn() -> impl Trait`.
    implementation

    /// Adds a check to a [`macro@suite`] that relates several calls of one implementation.
    ///
    /// Use it where you can't say what the right output is, but can say how it changes with the input.
    /// The function gets the implementation, and then the inputs.
    ///
    /// ```
    /// use oracle_core::prelude::*;
    ///
    /// #[suite]
    /// mod words {
    ///     #[implementation]
    ///     fn count(text: &str) -> usize {
    ///         text.split_whitespace().count()
    ///     }
    ///
    ///     #[relation]
    ///     fn one_more_word(count: impl Fn(&str) -> usize, text: &str) -> bool {
    ///         count(&format!("{text} word")) == count(text) + 1
    ///     }
    /// }
    /// ```
    ///
    /// It returns `bool` or `Result<(), E>`, or returns nothing and asserts. An `async` relation takes
    /// `impl AsyncFn`.
    relation

    /// Adds known answers to a [`macro@suite`]. They catch what all implementations get wrong alike.
    ///
    /// The function gets each implementation in turn, before any input is generated.
    ///
    /// ```
    /// use oracle_core::prelude::*;
    ///
    /// #[suite]
    /// mod ones {
    ///     #[differential(u8::count_ones, |n| 8 - n.count_zeros())]
    ///     fn ones(n: u8) -> u32;
    ///
    ///     #[example]
    ///     fn known_answers(ones: impl Fn(u8) -> u32) {
    ///         assert_eq!(ones(0), 0);
    ///         assert_eq!(ones(0b1011), 3);
    ///     }
    /// }
    /// ```
    ///
    /// In the suite of a trait, it gets a new value: `fn(state: &mut impl Trait)`.
    example

    /// Makes a [`macro@suite`] skip the inputs that do not meet a condition.
    ///
    /// ```
    /// use oracle_core::prelude::*;
    ///
    /// #[suite]
    /// mod sum {
    ///     #[differential(u8::wrapping_add, u8::saturating_add)]
    ///     fn sum(a: u8, b: u8) -> u8;
    ///
    ///     #[assume]
    ///     fn fits(a: u8, b: u8) -> bool {
    ///         a.checked_add(b).is_some()
    ///     }
    /// }
    /// ```
    ///
    /// Skipped inputs are counted, and the test fails if fewer than one in twenty is left. So prefer an
    /// [input attribute](macro@differential#inputs) where one can say the same.
    assume

    /// Chooses the part of each output that a [`macro@suite`] compares.
    ///
    /// Here several answers are right, since two words may be equally long.
    ///
    /// ```
    /// use oracle_core::prelude::*;
    ///
    /// #[suite]
    /// mod longest {
    ///     #[differential(|words| words.iter().rev().max_by_key(|word| word.len()).cloned())]
    ///     fn longest(words: &[String]) -> Option<String> {
    ///         words.iter().max_by_key(|word| word.len()).cloned()
    ///     }
    ///
    ///     #[normalize]
    ///     fn length(word: &Option<String>) -> Option<usize> {
    ///         word.as_ref().map(String::len)
    ///     }
    /// }
    /// ```
    ///
    /// Invariants and the other checks still get the whole output.
    normalize

    /// Says when two outputs of a [`macro@suite`] agree, in place of `==`.
    ///
    /// ```
    /// use oracle_core::prelude::*;
    ///
    /// #[suite]
    /// mod half {
    ///     #[differential(|n| n / 2, |n| n.div_ceil(2))]
    ///     fn half(n: u32) -> u32;
    ///
    ///     #[compare]
    ///     fn is_within_one(a: &u32, b: &u32) -> bool {
    ///         a.abs_diff(*b) <= 1
    ///     }
    /// }
    /// ```
    ///
    /// If the suite has a [`macro@normalize`], this gets what that returns. The test fails if the
    /// comparison can't tell any two outputs of the run apart.
    compare

    /// Excuses a known difference between the implementations of a [`macro@suite`], and says why.
    ///
    /// ```
    /// use oracle_core::prelude::*;
    ///
    /// #[suite]
    /// mod magnitude {
    ///     #[differential(i8::wrapping_abs, i8::saturating_abs)]
    ///     fn magnitude(n: i8) -> i8;
    ///
    ///     #[waive("128 does not fit in an i8")]
    ///     fn is_the_minimum(n: i8) -> bool {
    ///         n == i8::MIN
    ///     }
    /// }
    /// ```
    ///
    /// After the inputs, the function may also take the two outputs that differ: `fn(inputs…, &Out, &Out)`.
    /// The report counts the waived inputs. A panic or a failed invariant on one still fails the test.
    waive

    /// Adds an implementation that is wrong on purpose to a [`macro@suite`], to prove that its checks
    /// can fail.
    ///
    /// The test fails unless some check catches the mutant or, with `caught_by`, each check that is named.
    ///
    /// ```
    /// use oracle_core::prelude::*;
    ///
    /// #[suite]
    /// mod larger {
    ///     #[differential(u8::max, |a, b| if a < b { b } else { a })]
    ///     fn larger(a: u8, b: u8) -> u8;
    ///
    ///     #[invariant]
    ///     fn is_one_of_them(a: u8, b: u8, out: &u8) -> bool {
    ///         [a, b].contains(out)
    ///     }
    ///
    ///     #[mutant(caught_by(differential, is_one_of_them))]
    ///     fn merges_the_bits(a: u8, b: u8) -> u8 {
    ///         a | b
    ///     }
    /// }
    /// ```
    ///
    /// `differential` is the name of the comparison of outputs. A mutant that merely panics does not
    /// count as caught. In the suite of a trait, a mutant is a constructor: `fn() -> impl Trait`.
    mutant
}
