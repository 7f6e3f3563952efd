//! The built-in operators, chosen at run time.
//!
//! This crate is compiled with overflow checks, so each panics just as it would if written out.

use crate::primitive::Primitive::{self, *};

/// A binary operator that a mutant can put in the place of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
}

macro_rules! with_integers {
    ($then:ident) => {
        $then!(U8 U16 U32 U64 U128 Usize I8 I16 I32 I64 I128 Isize)
    };
}

/// `left op right`, for operands that the original operator of the same family accepted.
#[track_caller]
pub(crate) fn operate(op: Op, left: Primitive, right: Primitive) -> Primitive {
    macro_rules! evaluate {
        ($($integer:ident)*) => {
            match op {
                Op::Add => evaluate!(+, $($integer)* F32 F64),
                Op::Sub => evaluate!(-, $($integer)* F32 F64),
                Op::Mul => evaluate!(*, $($integer)* F32 F64),
                Op::Div => evaluate!(/, $($integer)* F32 F64),
                Op::Rem => evaluate!(%, $($integer)* F32 F64),
                Op::BitAnd => evaluate!(&, $($integer)* Bool),
                Op::BitOr => evaluate!(|, $($integer)* Bool),
                Op::BitXor => evaluate!(^, $($integer)* Bool),
                Op::Shl | Op::Shr => match left {
                    $($integer(value) if op == Op::Shl => $integer(value << distance(right)),)*
                    $($integer(value) => $integer(value >> distance(right)),)*
                    _ => unreachable!("only integers shift"),
                },
            }
        };
        ($operator:tt, $($variant:ident)*) => {
            match (left, right) {
                $(($variant(left), $variant(right)) => $variant(left $operator right),)*
                _ => unreachable!("built-in operators take operands of one type"),
            }
        };
    }
    with_integers!(evaluate)
}

/// A shift's distance. One that does not fit overflows every type, as does `u32::MAX`.
fn distance(right: Primitive) -> u32 {
    macro_rules! narrow {
        ($($integer:ident)*) => {
            match right {
                $($integer(value) => u32::try_from(value).unwrap_or(u32::MAX),)*
                _ => unreachable!("only integers shift"),
            }
        };
    }
    with_integers!(narrow)
}

/// The number 1 in the type of `like`, if that is an integer.
pub(crate) fn one(like: Primitive) -> Option<Primitive> {
    macro_rules! of_type {
        ($($integer:ident)*) => {
            match like {
                $($integer(_) => Some($integer(1)),)*
                _ => None,
            }
        };
    }
    with_integers!(of_type)
}
