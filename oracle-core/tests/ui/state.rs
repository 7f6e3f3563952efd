use oracle_core::prelude::*;

#[derive(Default)]
struct A;
#[derive(Default)]
struct B;

#[differential(A::default, B::default)]
trait Generic<T> { //~ generic trait
    fn put(&mut self, item: T);
}

#[differential(A::default, B::default)]
trait Empty {} //~ no method to call

#[differential(A::default, B::default)]
trait NoReceiver {
    fn new(#[within(0..9)] size: u8) -> Self; //~ takes `&self` or `&mut self`
}

#[differential(A::default, B::default)]
trait Consumes {
    fn finish(self) -> u8; //~ can't consume the state
}

macro_rules! methods {
    () => {};
}

#[differential(A::default, B::default)]
trait Hidden {
    methods!(); //~ write them out
}

#[differential(A::default, B::default)]
trait GenericMethod {
    fn put<T>(&mut self, item: T); //~ generic signature
}

#[differential(A::default, B::default)]
trait TakesSelf {
    fn merge(&mut self, other: &Self); //~ can't depend on `Self`
}

#[differential(A::default, B::default)]
trait ReturnsOwnError {
    type Error;
    fn pop(&mut self) -> Result<u8, Self::Error>; //~ add `errors = "any"`
}

#[differential(A::default, B::default, errors = "any")]
trait Hole {
    fn pop(&mut self) -> Result<u8, _>; //~ declare `type Error: Debug`
}

#[differential(A::default, B::default, errors = "any")] //~ needs a method that returns a `Result`
trait NoResult {
    fn pop(&mut self) -> u8;
}

#[differential(A::default, B::default)]
trait Opaque {
    fn show(&self) -> impl std::fmt::Display; //~ return a concrete type
}

#[differential(A::default, B::default)]
trait Editable {
    fn put(&mut self, #[editable] item: u8); //~ remove `#[editable]`
}

#[differential(A::default(), B::default)] //~ list a constructor
trait Called {
    fn len(&self) -> u8;
}

#[differential(|size| A, B::default)] //~ takes no arguments
trait Sized {
    fn len(&self) -> u8;
}

#[differential(A::default)]
trait Alone { //~ list another constructor
    fn len(&self) -> u8;
}

#[differential(A::default, B::default, steps = 0)] //~ 1 or more
trait NoSteps {
    fn len(&self) -> u8;
}

#[differential(u8::min, u8::max, steps = 5)] //~ this is a function
fn stepped(a: u8, b: u8) -> u8;

#[differential(A::default, B::default)] //~ `B: Unimplemented` is not satisfied
trait Unimplemented {
    fn len(&self) -> u8 {
        0
    }
}

impl Unimplemented for A {}

#[derive(Clone, Debug)]
struct NoEq;
#[derive(Clone, PartialEq)]
struct NoDebug;
#[derive(Debug, PartialEq)]
struct NoClone;

#[differential(A::default, B::default)]
trait Lacking {
    fn first(&self) -> NoEq { NoEq } //~ has no `PartialEq`
    fn second(&self) -> NoEq { NoEq }
    fn third(&self) -> NoDebug { NoDebug } //~ has no `Debug`
    fn fourth(&self) -> Option<&NoClone> { None } //~ has no `Clone`
    fn fifth(&self, _: NoEq) {} //~ how to generate
    fn sixth(&self, _: &NoEq) {}
}

impl Lacking for A {}
impl Lacking for B {}

fn main() {
    let _no_further_errors = (empty_suite(), no_receiver_suite(), &A as &dyn Lacking);
}
