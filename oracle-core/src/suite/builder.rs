//! Suites without macros.

use std::any::type_name;
use std::env;
use std::fmt::{self, Debug, Write};
use std::panic::Location;

use arbitrary::Arbitrary;
use proptest::strategy::Strategy;
use serde_core::Serialize;
use serde_core::de::DeserializeOwned;
use serde_json::Value;

use super::definition::{CheckResult, Definition, judged};
use super::features::Features;
use super::outline::{Outline, Role};
use super::site::Site;
use super::{Allow, Suite};
use crate::call::Judged;
use crate::call::panic::Caller;
use crate::generate::Drawn;
use crate::generate::argument::Argument;
use crate::generate::tape::opaque::opaque;
use crate::generate::tape::strategy::strategy;
use crate::generate::tape::{Arguments, Tape};
use crate::traits::unloadable;

/// Makes a [`Suite`] from closures, for when its parts are only known at run time.
///
/// There is one input of type `I`, which may be a tuple, and an owned output of type `O`. Each
/// method does what the attribute of the same name does.
///
/// ```
/// use oracle_core::Suite;
///
/// let suite = Suite::builder("midpoint")
///     .implementation("std", |&(a, b): &(u32, u32)| a.midpoint(b))
///     .implementation("bits", |&(a, b)| (a & b) + ((a ^ b) >> 1))
///     .invariant("between", |&(a, b), mid| (a.min(b)..=a.max(b)).contains(mid))
///     .mutant("wraps", &["between"], |&(a, b)| a.wrapping_add(b) / 2)
///     .build();
/// suite.run().assert_pass();
/// ```
#[must_use = "call `build` to get the suite"]
pub struct Builder<I, O> {
    outline: Outline,
    closures: Closures<I, O>,
}

type Draw<I> = dyn Fn(&mut Tape) -> Drawn<I> + Send + Sync;
type SideFn<I, O> = dyn Fn(&I) -> O + Send + Sync;
type ItemFn<I, O> = dyn Fn(Option<&I>, [Option<&O>; 2], &dyn Fn(&I) -> O) -> Judged + Send + Sync;
type Compare<O> = dyn Fn(&O, &O) -> bool + Send + Sync;

struct Closures<I, O> {
    generate: Box<Draw<I>>,
    load: fn(&mut Tape) -> Drawn<I>,
    store: fn(&I) -> Option<Value>,
    sides: Vec<Box<SideFn<I, O>>>,
    items: Vec<(Role, Box<ItemFn<I, O>>)>,
    compare: Option<Box<Compare<O>>>,
    returns_result: bool,
}

impl Suite {
    /// Starts a suite whose inputs come from [`Arbitrary`].
    ///
    /// `name` must be unique among the suites built in one source file.
    #[track_caller]
    pub fn builder<I, O>(name: &str) -> Builder<I, O>
    where
        I: for<'a> Arbitrary<'a> + Debug + 'static,
    {
        Builder::new(name, Box::new(|tape| opaque(tape, &|data| data.arbitrary())))
    }

    /// Starts a suite whose inputs come from a proptest [`Strategy`].
    ///
    /// Each thread calls `make` for a strategy of its own, since many are not `Sync`.
    #[track_caller]
    pub fn builder_with_strategy<S, O>(
        name: &str,
        make: impl Fn() -> S + Send + Sync + 'static,
    ) -> Builder<S::Value, O>
    where
        S: Strategy + 'static,
    {
        Builder::new(name, Box::new(move |tape| strategy(tape, &make)))
    }
}

impl<I: 'static, O> Builder<I, O> {
    #[track_caller]
    fn new(name: &str, generate: Box<Draw<I>>) -> Self {
        let package = env::var("CARGO_PKG_NAME").ok();
        let (enabled, has_default) =
            package.as_deref().and_then(Features::of_this_program).unwrap_or_default();
        let enabled: Vec<_> = enabled.iter().map(String::as_str).collect();
        let mut outline = Outline::new(&Site {
            package: package.as_deref(),
            debug_assertions: cfg!(debug_assertions),
            features: Features { enabled: &enabled, has_default },
            file: Location::caller().file(),
            line: Location::caller().line(),
            name,
            ..Site::default()
        });
        outline.argument(Argument::plain::<I>("input"));
        let closures = Closures {
            generate,
            load: |_| Err(unloadable(type_name::<I>())),
            store: |_| None,
            sides: Vec::new(),
            items: Vec::new(),
            compare: None,
            returns_result: type_name::<O>().starts_with("core::result::Result<"),
        };
        Builder { outline, closures }
    }
}

impl<I: Debug + 'static, O: Debug + PartialEq + 'static> Builder<I, O> {
    /// Adds an implementation.
    pub fn implementation(
        mut self,
        name: &str,
        f: impl Fn(&I) -> O + Send + Sync + 'static,
    ) -> Self {
        self.outline.implementation(self.closures.sides.len(), name);
        self.closures.sides.push(Box::new(f));
        self
    }

    /// Adds a wrong implementation that each check in `caught_by` must catch, or any check if the
    /// list is empty. The comparison of outputs is named `"differential"`.
    pub fn mutant(
        mut self,
        name: &str,
        caught_by: &[&str],
        f: impl Fn(&I) -> O + Send + Sync + 'static,
    ) -> Self {
        self.outline.mutant(self.closures.sides.len(), name, caught_by);
        self.closures.sides.push(Box::new(f));
        self
    }

    /// Adds a rule that every implementation's output obeys.
    pub fn invariant<R: CheckResult>(
        self,
        name: &str,
        check: impl Fn(&I, &O) -> R + Send + Sync + 'static,
    ) -> Self {
        let item: Box<ItemFn<I, O>> = Box::new(move |input, [out, _], _| {
            input.zip(out).map_or(Ok(()), |(input, out)| judged(check(input, out)))
        });
        self.item(Role::Invariant, name, "", item)
    }

    /// Adds an invariant to the spec named `spec`, as `#[invariant(spec = "…")]` does. An output
    /// that one spec accepts and another rejects is a finding.
    pub fn spec_invariant<R: CheckResult>(
        self,
        spec: &str,
        name: &str,
        check: impl Fn(&I, &O) -> R + Send + Sync + 'static,
    ) -> Self {
        let mut builder = self.invariant(name, check);
        builder.outline.spec(spec);
        builder
    }

    /// Adds a rule that relates several calls of one implementation.
    pub fn relation<R: CheckResult>(
        self,
        name: &str,
        check: impl Fn(&dyn Fn(&I) -> O, &I) -> R + Send + Sync + 'static,
    ) -> Self {
        let item: Box<ItemFn<I, O>> =
            Box::new(move |input, _, f| input.map_or(Ok(()), |input| judged(check(f, input))));
        self.item(Role::Relation, name, "", item)
    }

    /// Adds known answers, which are run first.
    pub fn example<R: CheckResult>(
        self,
        name: &str,
        check: impl Fn(&dyn Fn(&I) -> O) -> R + Send + Sync + 'static,
    ) -> Self {
        self.item(Role::Example, name, "", Box::new(move |_, _, f| judged(check(f))))
    }

    /// Skips, and counts, the inputs for which `holds` is false.
    pub fn assume(self, name: &str, holds: impl Fn(&I) -> bool + Send + Sync + 'static) -> Self {
        let item: Box<ItemFn<I, O>> =
            Box::new(move |input, _, _| judged(input.is_some_and(&holds)));
        self.item(Role::Assumption, name, "", item)
    }

    /// Excuses, and counts, each divergence for which `covers` is true.
    pub fn waive(
        self,
        name: &str,
        reason: &str,
        covers: impl Fn(&I, &O, &O) -> bool + Send + Sync + 'static,
    ) -> Self {
        let item: Box<ItemFn<I, O>> = Box::new(move |input, outs, _| {
            judged(
                matches!((input, outs), (Some(input), [Some(a), Some(b)]) if covers(input, a, b)),
            )
        });
        self.item(Role::OutputWaiver, name, reason, item)
    }

    /// Says what agreeing means, in place of `==` and the tolerance.
    pub fn compare(mut self, agree: impl Fn(&O, &O) -> bool + Send + Sync + 'static) -> Self {
        self.closures.compare = Some(Box::new(agree));
        self
    }

    /// Lets floats differ by `tolerance` times the largest of 1 and their magnitudes.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.outline.options.tolerance = Some(tolerance);
        self
    }

    /// Accepts what would otherwise make the verdict unknown, or a thread's panic a finding.
    pub fn allow(mut self, sign: Allow) -> Self {
        self.outline.options.allow.push(sign);
        self
    }

    /// Saves findings by value, so that they outlive changes to the generator. The macros do this
    /// wherever they can; generic code has to be told.
    pub fn save_by_value(mut self) -> Self
    where
        I: Serialize + DeserializeOwned,
    {
        self.closures.load = Tape::load;
        self.closures.store = crate::value::write;
        self
    }

    /// Adds inputs to start from, which are run as they are and varied. It implies
    /// [`save_by_value`](Self::save_by_value).
    pub fn seeds(mut self, seeds: impl IntoIterator<Item = I>) -> Self
    where
        I: Serialize + DeserializeOwned,
    {
        let values = seeds.into_iter().map(|seed| crate::value::write(&seed).unwrap_or_default());
        self.outline.arguments[0].seeds.extend(values);
        self.save_by_value()
    }

    /// Finishes the suite.
    pub fn build(self) -> Suite {
        self.outline.finish(self.closures)
    }

    fn item(mut self, role: Role, name: &str, reason: &str, item: Box<ItemFn<I, O>>) -> Self {
        self.outline.item(self.closures.items.len(), role, name, reason);
        self.closures.items.push((role, item));
        self
    }
}

impl<I, O> Debug for Builder<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Builder").field(&self.outline.id).finish()
    }
}

impl<I: Debug + 'static, O> Arguments for Closures<I, O> {
    type Input = I;

    fn draw(&self, tape: &mut Tape) -> Drawn<I> {
        if tape.generates() { (self.generate)(tape) } else { (self.load)(tape) }
    }

    fn argument<'a>(
        &self,
        input: &'a I,
        _: usize,
        value: Option<&mut Option<Value>>,
    ) -> &'a dyn Debug {
        if let Some(value) = value {
            *value = (self.store)(input);
        }
        input
    }
}

impl<I: Debug + 'static, O: Debug + PartialEq + 'static> Definition for Closures<I, O> {
    type Out<'a> = O;

    fn call(&self, key: usize, input: &I) -> (O, Option<bool>) {
        let out = self.sides[key](input);
        let is_err = self.returns_result.then(|| prints_as_err(&out));
        (out, is_err)
    }

    fn agree<'a>(&self, a: &Self::Out<'a>, b: &Self::Out<'a>, tolerance: Option<f64>) -> bool {
        match &self.compare {
            Some(compare) => compare(a, b),
            None => crate::compare::agree(a, b, tolerance, |_| None),
        }
    }

    fn item(
        &self,
        key: usize,
        input: Option<&I>,
        outs: [Option<&O>; 2],
        caller: &Caller,
    ) -> Judged {
        let (role, item) = &self.items[key];
        item(input, outs, &|input| {
            if *role == Role::Relation {
                let mut assumptions = self.items.iter().filter(|item| item.0 == Role::Assumption);
                let side = &self.sides[caller.key()];
                caller.assume(assumptions.all(|item| item.1(Some(input), outs, side).is_ok()));
            }
            let _bracket = caller.enter();
            self.sides[caller.key()](input)
        })
    }
}

/// Generic code can't match on a `Result`, but it can read the first word of its text.
fn prints_as_err(result: &dyn Debug) -> bool {
    struct FirstWord(bool);
    impl Write for FirstWord {
        fn write_str(&mut self, word: &str) -> fmt::Result {
            self.0 = word.starts_with("Err");
            Err(fmt::Error)
        }
    }
    let mut first = FirstWord(false);
    let _stopped = write!(first, "{result:?}");
    first.0
}
