//! The Rust types that cross to C, and their bytes on the way. Lengths, flags and variants take
//! eight bytes, and a length of -1 is a null pointer.
//!
//! The trait has the suite as a parameter, so that a suite can implement it for any crate's struct.

use std::marker::PhantomData;
use std::panic::resume_unwind;
use std::rc::Rc;

use crate::call::Remote;

/// A type, as far as C needs to know it.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Unit,
    Bool,
    /// Its name in Rust, and its size.
    Number(&'static str, usize),
    Enum,
    Text,
    Slice(Box<Shape>),
    Array(Box<Shape>, usize),
    Struct(&'static str, Vec<(&'static str, Shape)>),
}

/// The arguments of one call, or of several, each after its size.
#[derive(Default)]
pub struct Packed {
    pub(super) bytes: Vec<u8>,
    /// A C string can't hold one.
    pub(super) has_nul: bool,
}

impl Packed {
    #[inline(always)]
    pub fn integer(&mut self, value: i64) {
        self.bytes.extend_from_slice(&value.to_ne_bytes());
    }

    /// Adds a call, unless C can't be given it.
    #[inline(always)]
    pub(crate) fn call(&mut self, pack: &dyn Fn(&mut Packed)) {
        let start = self.bytes.len();
        self.has_nul = false;
        self.bytes.extend_from_slice(&[0; 4]);
        pack(self);
        let size = (self.bytes.len() - start - 4) as u32;
        [self.bytes[start], self.bytes[start + 1], self.bytes[start + 2], self.bytes[start + 3]] =
            size.to_ne_bytes();
        if self.has_nul {
            self.bytes.truncate(start);
        }
    }
}

/// What one call returned, and then what it left in each `&mut` argument.
pub struct CReply {
    pub(super) bytes: Rc<Vec<u8>>,
    pub(super) at: usize,
}

impl CReply {
    #[inline(always)]
    pub(super) fn take(&mut self, size: usize) -> &[u8] {
        self.at += size;
        &self.bytes[self.at - size..self.at]
    }

    #[inline(always)]
    pub(super) fn array<const N: usize>(&mut self) -> [u8; N] {
        match self.take(N).first_chunk() {
            Some(array) => *array,
            None => unreachable!(),
        }
    }

    #[inline(always)]
    pub fn integer(&mut self) -> i64 {
        i64::from_ne_bytes(self.array())
    }

    /// A value that the Rust type has no room for is a wrong answer, and so a finding.
    #[inline]
    pub fn refuse(value: &dyn std::fmt::Display, wanted: &str) -> ! {
        let told = format!("gave {value}, which is no `{wanted}`");
        resume_unwind(Box::new(Remote { told, identity: wanted.into(), ..Remote::default() }))
    }
}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` can't cross to C or back",
    label = "use numbers, `bool`, strings, slices, arrays, or this package's structs and plain enums",
    note = "declare the suite with such types, and convert those of a Rust function in a closure"
)]
pub trait Crosses<Suite> {
    /// What is read back: itself, or the owned form of a slice.
    type Owned;

    fn shape() -> Shape;
    fn pack(&self, to: &mut Packed);
    fn unpack(from: &mut CReply) -> Self::Owned;

    fn pack_all(items: &[Self], to: &mut Packed)
    where
        Self: Sized,
    {
        items.iter().for_each(|item| item.pack(to));
    }

    fn unpack_all(count: usize, from: &mut CReply) -> Vec<Self::Owned> {
        (0..count).map(|_| Self::unpack(from)).collect()
    }
}

/// The type of a struct's field, which a suite may have no name for.
pub struct Field<S, T>(PhantomData<(S, T)>);

impl<S, T: Crosses<S>> Field<S, T> {
    pub fn of<Whole>(_: fn(&Whole) -> &T) -> Self {
        Field(PhantomData)
    }

    pub fn shape(self) -> Shape {
        T::shape()
    }

    pub fn unpack(self, from: &mut CReply) -> T::Owned {
        T::unpack(from)
    }
}

macro_rules! crosses {
    ($([$($generics:tt)*] $type:ty => $owned:ty, $shape:expr,
        |$it:ident, $to:ident| $pack:expr, |$from:ident| $unpack:expr $(, { $($more:item)* })?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S, $($generics)*> Crosses<S> for $type {
            type Owned = $owned;

            fn shape() -> Shape {
                $shape
            }

            #[inline(always)]
            fn pack(&self, $to: &mut Packed) {
                let $it = self;
                $pack
            }

            #[inline(always)]
            fn unpack($from: &mut CReply) -> $owned {
                $unpack
            }

            $($($more)*)?
        }
    )*};
}

macro_rules! numbers {
    ($($type:ident $({ $($more:item)* })?)*) => {crosses! {$(
        [] $type => $type, Shape::Number(stringify!($type), size_of::<$type>()),
            |it, to| to.bytes.extend_from_slice(&it.to_ne_bytes()),
            |from| $type::from_ne_bytes(from.array()) $(, { $($more)* })?;
    )*}};
}

numbers! {
    i8 i16 i32 i64 i128 isize u16 u32 u64 u128 usize f32 f64
    u8 {
        #[inline(always)]
        fn pack_all(items: &[u8], to: &mut Packed) {
            to.bytes.extend_from_slice(items);
        }

        fn unpack_all(count: usize, from: &mut CReply) -> Vec<u8> {
            from.take(count).to_vec()
        }
    }
}

crosses! {
    [] () => (), Shape::Unit, |_it, _to| (), |_from| ();
    [] bool => bool, Shape::Bool, |it, to| to.integer(i64::from(*it)), |from| from.integer() != 0;
    [] str => String, Shape::Text, |it, to| pack_text(it, to), |from| present(text(from));
    [] String => String, Shape::Text, |it, to| pack_text(it, to), |from| present(text(from));
    [] Option<String> => Self, Shape::Text,
        |it, to| match it {
            Some(text) => pack_text(text, to),
            None => to.integer(-1),
        },
        |from| text(from);
    [T: Crosses<S>] [T] => Vec<T::Owned>, Shape::Slice(Box::new(T::shape())),
        |it, to| {
            to.integer(it.len() as i64);
            T::pack_all(it, to);
        },
        |from| <Option<Vec<T>> as Crosses<S>>::unpack(from).unwrap_or_default();
    [T: Crosses<S>] Vec<T> => Vec<T::Owned>, <[T] as Crosses<S>>::shape(), |it, to| Crosses::<S>::pack(&it[..], to), |from| <[T] as Crosses<S>>::unpack(from);
    [T: Crosses<S>] Option<Vec<T>> => Option<Vec<T::Owned>>, <[T] as Crosses<S>>::shape(),
        |it, to| match it {
            Some(items) => Crosses::<S>::pack(items, to),
            None => to.integer(-1),
        },
        |from| usize::try_from(from.integer()).ok().map(|count| T::unpack_all(count, from));
    [T: Crosses<S>, const N: usize] [T; N] => [T::Owned; N], Shape::Array(Box::new(T::shape()), N),
        |it, to| T::pack_all(it, to), |from| std::array::from_fn(|_| T::unpack(from));
}

#[inline]
fn pack_text(text: &str, to: &mut Packed) {
    to.has_nul |= text.as_bytes().contains(&0);
    to.integer(text.len() as i64 + 1);
    to.bytes.extend_from_slice(text.as_bytes());
    to.bytes.push(0);
}

#[inline]
fn text(from: &mut CReply) -> Option<String> {
    let length = usize::try_from(from.integer()).ok()?;
    let bytes = from.take(length);
    let refuse = |_| CReply::refuse(&format_args!("\"{}\"", bytes.escape_ascii()), "String");
    Some(str::from_utf8(bytes).unwrap_or_else(refuse).to_owned())
}

#[inline]
fn present(text: Option<String>) -> String {
    text.unwrap_or_else(|| CReply::refuse(&"a null pointer", "String"))
}
