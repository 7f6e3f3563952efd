//! More of the standard types: wrappers, ranges, durations and addresses.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::num::{NonZero, Wrapping};
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::Tape;
use super::native::{Native, any, native};
use crate::generate::Drawn;
use crate::generate::lengths::Lengths;
use crate::generate::mix::ints::Ints;

const SECOND: u128 = 1_000_000_000;

impl Tape {
    /// One count of nanoseconds on the tape, so that a shorter time is a smaller number.
    fn duration(&mut self) -> Duration {
        let all = Ints { span: Duration::MAX.as_nanos(), ..Ints::all(16, false) };
        let nanos = if self.fresh {
            let mix = &mut self.mix;
            let unit = mix.rng.pick(&[1, 1_000_000, SECOND, SECOND]);
            let mut nanos = mix.int(&Ints::all(8, false)) * unit;
            if unit == SECOND && mix.rng.one_in(2) {
                nanos += mix.int(&Ints { span: SECOND - 1, ..Ints::all(4, false) });
            }
            self.replaying(nanos.to_le_bytes().to_vec(), |tape| tape.int(&all))
        } else {
            self.int(&all)
        };
        Duration::new((nanos / SECOND) as u64, (nanos % SECOND) as u32)
    }
}

fn ends<T: Native + PartialOrd>(tape: &mut Tape) -> Drawn<(T, T)> {
    any(tape).map(|(a, b)| if a > b { (b, a) } else { (a, b) })
}

native! {
    [] Duration = |tape, _| Ok(tape.duration());
    [] Cow<'static, str> = |tape, lengths| String::draw(tape, lengths).map(Cow::Owned);
    [T: Native + Clone] Cow<'static, [T]> = |tape, lengths| Vec::draw(tape, lengths).map(Cow::Owned);
    [T: Native] Wrapping<T> = |tape, _| any(tape).map(Wrapping);
    [T: Native] Reverse<T> = |tape, _| any(tape).map(Reverse);
    [T: Native + PartialOrd] Range<T> = |tape, _| ends(tape).map(|(start, end)| start..end);
    [T: Native + PartialOrd] RangeInclusive<T> = |tape, _| ends(tape).map(|(start, end)| start..=end);
    [] Ipv4Addr = |tape, _| any::<[u8; 4]>(tape).map(Self::from);
    [] Ipv6Addr = |tape, _| any::<[u16; 8]>(tape).map(Self::from);
    [] IpAddr =
        |tape, _| if tape.choice(2) == 0 { any(tape).map(Self::V4) } else { any(tape).map(Self::V6) };
}

macro_rules! native_pointers {
    ($($pointer:ident)*) => {
        native! {$(
            [T: Native] $pointer<T> = |tape, _| any(tape).map($pointer::new);
            [T: Native] $pointer<[T]> = |tape, lengths| Vec::<T>::draw(tape, lengths).map(Self::from);
            [] $pointer<str> = |tape, lengths| String::draw(tape, lengths).map(Self::from);
        )*}
    };
}

native_pointers!(Box Rc Arc);

macro_rules! native_non_zeros {
    ($($int:ty)*) => {
        native! {$(
            [] NonZero<$int> =
                |tape, _| any(tape).map(|n| Self::new(n).unwrap_or(const { Self::new(1).unwrap() }));
        )*}
    };
}

native_non_zeros!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
