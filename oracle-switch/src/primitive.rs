//! Recognises primitives behind type parameters that have no bounds.
//!
//! The rewriter knows no types, so it can ask nothing of an operand: not even the `'static` that
//! `Any` needs. The type's name is all there is. Only a built-in type has a name without a path.

#![allow(unsafe_code, reason = "safe Rust cannot turn an unbounded `T` into the `u8` that it is")]

use std::any::type_name;
use std::mem::transmute_copy;

macro_rules! primitives {
    ($($variant:ident($type:ident)),*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Primitive {
            $($variant($type)),*
        }

        impl Primitive {
            /// Whether `T` itself is one. Optimises to a constant.
            #[inline]
            pub fn is<T>() -> bool {
                matches!(type_name::<T>(), $(stringify!($type))|*)
            }

            /// Whether `T` is one or a shared reference to one, as the built-in operators accept.
            #[inline]
            pub fn is_operand<T>() -> bool {
                matches!(type_name::<T>(), $(stringify!($type) | concat!("&", stringify!($type)))|*)
            }

            /// Copies a value for which [`Self::is_operand`] holds.
            #[inline]
            pub fn read<T>(value: &T) -> Self {
                // SAFETY: the pointer and the name are of the same `T`.
                unsafe { Self::read_named(type_name::<T>(), std::ptr::from_ref(value).cast()) }
            }

            /// # Safety
            /// `value` must point to a live value of the type that `name` names.
            unsafe fn read_named(name: &str, value: *const ()) -> Self {
                match name {
                    $(
                        // SAFETY: the caller's promise, and the type is `Copy`.
                        stringify!($type) => Self::$variant(unsafe { *value.cast::<$type>() }),
                        // SAFETY: as above, and the reference is not kept.
                        concat!("&", stringify!($type)) => {
                            Self::$variant(unsafe { **value.cast::<&$type>() })
                        }
                    )*
                    _ => panic!("`{name}` is not a primitive"),
                }
            }

            /// The value as a `T`, which must be its type.
            #[inline]
            pub fn cast<T>(self) -> T {
                match (self, type_name::<T>()) {
                    // SAFETY: `T` is the type of `value`.
                    $((Self::$variant(value), stringify!($type)) => unsafe { transmute_copy(&value) },)*
                    (_, name) => self.is_not(name),
                }
            }
        }
    };
}

primitives! {
    U8(u8), U16(u16), U32(u32), U64(u64), U128(u128), Usize(usize),
    I8(i8), I16(i16), I32(i32), I64(i64), I128(i128), Isize(isize),
    F32(f32), F64(f64), Bool(bool)
}

impl Primitive {
    #[cold]
    fn is_not(self, name: &str) -> ! {
        panic!("{self:?} is not a `{name}`")
    }
}

#[cfg(test)]
mod tests {
    use super::Primitive;

    #[test]
    fn values_and_references_round_trip() {
        assert_eq!(Primitive::read(&-3i16).cast::<i16>(), -3);
        assert_eq!(Primitive::read(&&u128::MAX).cast::<u128>(), u128::MAX);
    }

    #[test]
    fn a_namesake_is_not_a_primitive() {
        #[allow(non_camel_case_types)]
        struct u8;
        assert!(!Primitive::is_operand::<u8>());
        assert!(Primitive::is_operand::<&u16>() && !Primitive::is::<&u16>());
    }

    #[test]
    #[should_panic = "U8(1) is not a `u64`"]
    fn a_cast_to_another_type_is_refused() {
        Primitive::U8(1).cast::<u64>();
    }
}
