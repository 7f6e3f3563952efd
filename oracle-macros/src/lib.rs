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
/// The list takes paths, closures and options. If the function has a body, that is one more
/// implementation, named `model`.
///
/// ```
/// use oracle_core::prelude::*;
///
/// #[differential(<[i32]>::sort, <[i32]>::sort_unstable, cases = 1_000)]
/// fn sort(items: &mut [i32]);
/// # fn main() { sort_suite().run().assert_pass(); }
/// ```
///
/// A function `NAME` becomes `name_suite()`, which returns the `Suite`, and a test `name_oracle`.
/// If it is `async`, so are the implementations, and `sync(f)` lists one that is not.
///
/// On a trait, the list holds constructors. Each type gets the same sequences of calls, and the
/// results are compared. A method whose precondition fails calls `oracle_core::skip`.
///
/// ```
/// use oracle_core::prelude::*;
///
/// #[differential(u8::default, Vec::new, cases = 500)]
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
/// # fn main() { flags_suite().run().assert_pass(); }
/// ```
///
/// A function may also be listed in another language, any number of times. Except in C, its arguments
/// need `Serialize` and its output `Deserialize`. Paths are relative to the package root.
///
/// | Implementation | Meaning |
/// |---|---|
/// | `c = "file.c:function"` | C or C++, compiled with sanitizers. `c_sources`, `c_include`, `c_flags` and `c_libraries` each take a string or an array. |
/// | `python = "file.py:function"` | Also `"module:function"`. Words before it name an interpreter. |
/// | `node = "file.mjs:function"` | The same, for an ES or CommonJS module. It may return a promise. |
/// | `command = "program args"` | A program that speaks oracle's line protocol. |
///
/// | On an argument | Values come from |
/// |---|---|
/// | nothing | `Arbitrary` of the owned type |
/// | `#[within(0..=28)]` | a range of numbers or chars |
/// | `#[matching("[a-z]{0,10}")]` | a regular expression |
/// | `#[with(path)]` | `fn(&mut Unstructured) -> arbitrary::Result<T>` |
/// | `#[len(1..=100)]` | a length or range of lengths |
/// | `#[strategy(expr)]` | any proptest `Strategy` |
/// | `#[seeds("1.2.3", "^0.4")]` | as without it, and these examples, as they are and varied |
/// | `#[editable]` | as without it; the reducer may then try any value of the type |
///
/// | Option | Meaning |
/// |---|---|
/// | `cases`, `seed`, `threads` | By default 10,000, 0, and every core. |
/// | `timeout = "10s"` | How long one call may take. |
/// | `tolerance = 1e-9` | How far floats anywhere in the output may differ. |
/// | `errors = "any"` | Every `Err` agrees with every other. The signature may say `Result<T, _>`. |
/// | `panics = "agree"` | All sides panicking is agreement. |
/// | `allow(constant_output, mostly_err, mostly_skipped)` | What would be `unknown` is meant. |
/// | `allow(thread_panics)` | A thread or a task that an implementation starts may panic. |
/// | `data = "path"` | Real inputs, run first: JSON Lines, or a folder with a file per case. |
/// | `steps = 100` | For a trait, the most calls in a sequence. By default there is no bound. |
/// | `runtime = "tokio"` | What `async` code runs on. Also any expression whose value has `block_on`. |
/// | `isolate` | Run in a child process, so that a hang or an abort is a shrunk finding. |
/// | `crate = path` | Where `oracle_core` is, if it is renamed and its prelude is not imported. |
#[proc_macro_attribute]
pub fn differential(arguments: TokenStream, item: TokenStream) -> TokenStream {
    run(Form::Differential, arguments, item)
}

/// On its own, a property of all inputs. In a [`macro@suite`], a rule for every output.
///
/// It returns `bool` or `Result<(), E>`, or returns nothing and asserts. On its own it takes the
/// input attributes and the options of [`macro@differential`], and gives the same two items.
///
/// ```
/// use oracle_core::prelude::*;
///
/// #[invariant]
/// fn round_trips(n: i64) -> bool {
///     n.to_string().parse() == Ok(n)
/// }
/// # fn main() { round_trips_suite().run().assert_pass(); }
/// ```
///
/// In a suite its shape is `fn(inputs…, &Out)` or, for a trait, `fn(&impl Trait)`, which must hold
/// after every call. It may be `async`.
///
/// There `#[invariant(spec = "name")]` groups invariants into specs: readings of one requirement,
/// written apart. An output that one spec accepts and another rejects is a finding.
#[proc_macro_attribute]
pub fn invariant(arguments: TokenStream, item: TokenStream) -> TokenStream {
    run(Form::Property, arguments, item)
}

/// Makes a module into a suite: one signature, its implementations, their checks, and mutants that
/// prove the checks can fail.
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
/// # fn main() { distance::suite().run().assert_pass(); }
/// ```
///
/// A module `NAME` gains `NAME::suite()` and a test `NAME::oracle`. It takes the options of
/// [`macro@differential`]. Items with no attribute of ours are left as they are.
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
    /// In a [`macro@suite`], an implementation written there: `fn(inputs…) -> Out` or, for a trait,
    /// `fn() -> impl Trait`.
    ///
    /// Without a `#[differential]`, the first one gives the signature and carries the input attributes.
    implementation

    /// In a [`macro@suite`], a rule that relates several calls of one implementation:
    /// `fn(f: impl Fn(inputs…) -> Out, inputs…)`, returning what an invariant does. If it is
    /// `async`, it takes `impl AsyncFn`.
    relation

    /// In a [`macro@suite`], known answers, which are run first: `fn(f: impl Fn(inputs…) -> Out)`,
    /// holding asserts. They catch what all implementations get wrong alike. For a trait, it is
    /// `fn(state: &mut impl Trait)`.
    example

    /// In a [`macro@suite`], a condition on inputs: `fn(inputs…) -> bool`. Other inputs are skipped
    /// and counted.
    assume

    /// In a [`macro@suite`], the part of an output that is compared: `fn(&Out) -> T`.
    normalize

    /// In a [`macro@suite`], what agreeing means: `fn(&T, &T) -> bool`, where `T` is the output, or
    /// what `#[normalize]` makes of it.
    compare

    /// In a [`macro@suite`], a known divergence: `#[waive("reason")]` on `fn(inputs…) -> bool` or
    /// `fn(inputs…, &Out, &Out) -> bool`. It is counted, and covers neither panics nor invariants.
    waive

    /// In a [`macro@suite`], a deliberately wrong implementation: `fn(inputs…) -> Out` or, for a
    /// trait, `fn() -> impl Trait`.
    ///
    /// A check must catch it or, with `#[mutant(caught_by(a, b))]`, each check named; the comparison
    /// of outputs is named `differential`. Merely panicking does not count.
    mutant
}
