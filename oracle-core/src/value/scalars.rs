//! What the readers of saved values and of workers' replies do alike.

use serde_core::de::{Error, Visitor};

/// In 64 bits if it fits, since many visitors know no wider integer.
pub(crate) fn visit_signed<'de, V: Visitor<'de>, E: Error>(
    visitor: V,
    int: i128,
) -> Result<V::Value, E> {
    match i64::try_from(int) {
        Ok(int) => visitor.visit_i64(int),
        Err(_) => visitor.visit_i128(int),
    }
}

pub(crate) fn visit_unsigned<'de, V: Visitor<'de>, E: Error>(
    visitor: V,
    int: u128,
) -> Result<V::Value, E> {
    match u64::try_from(int) {
        Ok(int) => visitor.visit_u64(int),
        Err(_) => visitor.visit_u128(int),
    }
}

/// In a `Deserializer`, sends flags and numbers to `self.scalar(visitor, is_float)`, and sees
/// through newtypes.
macro_rules! forward_to_scalar {
    () => {
        forward_to_scalar!(true: deserialize_f32 deserialize_f64);
        forward_to_scalar!(false: deserialize_bool
            deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
            deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);

        fn deserialize_newtype_struct<V: Visitor<'de>>(
            self,
            _: &'static str,
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            visitor.visit_newtype_struct(self)
        }
    };
    ($is_float:literal: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Self::Error> {
            self.scalar(visitor, $is_float)
        }
    )*};
}

pub(crate) use forward_to_scalar;
