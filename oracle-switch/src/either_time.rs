//! What rewritten code calls if the compiler may evaluate it, as in a `const fn`.
//!
//! Each function is its namesake in [`site`] at run time, and the original at compile time. Only an
//! unstable intrinsic can tell the two apart, so this is built just for `cargo oracle`, and only if
//! the compiler still has that.

use std::intrinsics::const_eval_select;
use std::mem::forget;

pub use crate::site::{Op, none};
use crate::twin::Twin;
use crate::{bracket, site};

macro_rules! either_time {
    ($(fn $name:ident[$($generics:tt)*]($($argument:ident: $type:ty),*) -> $output:ty $original:block)*) => {$(
        #[inline(always)]
        #[allow(unused_variables)]
        pub const fn $name<$($generics)*>($($argument: $type),*) -> $output {
            const fn compiling<$($generics)*>($($argument: $type),*) -> $output $original
            #[inline(always)]
            fn running<$($generics)*>($($argument: $type),*) -> $output {
                // A macro may be expanded in a test, where no rewritten function has been entered.
                bracket::start();
                site::$name($($argument),*)
            }
            const_eval_select(($($argument,)*), compiling, running)
        }
    )*};
}

either_time! {
    fn enter[](probe: u64) -> () {}
    fn burn[]() -> () {}
    fn on[](probe: u64) -> u8 { 0 }
    fn among[](probe: u64, count: u64) -> u64 { 0 }
    fn on_binary[L, R](probe: u64, left: &L, right: &R) -> u8 { 0 }
    fn on_unary[T](probe: u64, operand: &T) -> u8 { 0 }
    fn range_end[T](probe: u64, end: T) -> T { end }
    fn place[T: 'static](probe: u64, original: &T, twin: Twin<T>) -> &T { original }
    fn value[T: 'static](probe: u64, original: T, twin: Twin<T>) -> (T,) { (original,) }
    fn binary[L, R, Out](variant: u8, first: Op, second: Op, left: L, right: R) -> Out {
        forget((left, right));
        unreachable!()
    }
    fn assign[L, R](variant: u8, first: Op, second: Op, place: &mut L, right: R) -> () { forget(right) }
    fn bare[T, Out](operand: T) -> Out {
        forget(operand);
        unreachable!()
    }
}
