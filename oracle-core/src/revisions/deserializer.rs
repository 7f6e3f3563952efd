//! Any `Deserialize` type from bytes: it says what it expects, and is given some.

use arbitrary::{Arbitrary, Unstructured};
use serde_core::de::value::{Error, StrDeserializer};
use serde_core::de::{
    self, DeserializeOwned, DeserializeSeed, EnumAccess, Error as _, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

/// A type may hold itself in its first variant, which is the one that no bytes give.
const MAX_DEPTH: usize = 32;

pub fn deserialized<T: DeserializeOwned>(data: &mut Unstructured) -> arbitrary::Result<T> {
    T::deserialize(Maker { data, depth: 0 }).map_err(|_| arbitrary::Error::IncorrectFormat)
}

struct Maker<'m, 'd> {
    data: &'m mut Unstructured<'d>,
    depth: usize,
}

/// The items of a sequence or a map, or the fields of a struct or a variant.
struct Members<'m, 'd> {
    maker: Maker<'m, 'd>,
    /// `None` for as many as the bytes say.
    left: Option<usize>,
}

impl<'m, 'd> Maker<'m, 'd> {
    fn any<T: Arbitrary<'d>>(&mut self) -> Result<T, Error> {
        self.data.arbitrary().map_err(Error::custom)
    }

    fn inner(&mut self) -> Result<Maker<'_, 'd>, Error> {
        if self.depth == MAX_DEPTH {
            return Err(Error::custom("too deep"));
        }
        Ok(Maker { data: self.data, depth: self.depth + 1 })
    }

    fn items(self, left: Option<usize>) -> Members<'m, 'd> {
        Members { maker: self, left }
    }
}

macro_rules! scalars {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.any()?)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Maker<'_, '_> {
    type Error = Error;

    scalars! {
        deserialize_bool visit_bool deserialize_char visit_char deserialize_f32 visit_f32 deserialize_f64 visit_f64
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32 deserialize_i64 visit_i64 deserialize_i128 visit_i128
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32 deserialize_u64 visit_u64 deserialize_u128 visit_u128
        deserialize_str visit_string deserialize_string visit_string deserialize_bytes visit_byte_buf deserialize_byte_buf visit_byte_buf
        deserialize_identifier visit_string
    }

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        match self.any::<u8>()? % 6 {
            0 => self.deserialize_i64(visitor),
            1 => self.deserialize_string(visitor),
            2 => self.deserialize_bool(visitor),
            3 => self.deserialize_f64(visitor),
            4 => self.deserialize_seq(visitor),
            _ => visitor.visit_unit(),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        if self.any()? { visitor.visit_some(self.inner()?) } else { visitor.visit_none() }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.inner()?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.items(None))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.items(None))
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(self.items(Some(length)))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let variant = self.data.choose(variants).map_err(Error::custom)?;
        visitor.visit_enum(NamedVariant(variant, self))
    }
}

impl<'de> SeqAccess<'de> for Members<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let has_more = match self.left {
            Some(left) => left > 0,
            None => self.maker.any()?,
        };
        self.left = self.left.map(|left| left.saturating_sub(1));
        has_more.then(|| seed.deserialize(self.maker.inner()?)).transpose()
    }
}

impl<'de> MapAccess<'de> for Members<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.maker.inner()?)
    }
}

struct NamedVariant<'m, 'd>(&'static str, Maker<'m, 'd>);

impl<'de, 'm, 'd> EnumAccess<'de> for NamedVariant<'m, 'd> {
    type Error = Error;
    type Variant = Maker<'m, 'd>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), Error> {
        Ok((seed.deserialize(StrDeserializer::<Error>::new(self.0))?, self.1))
    }
}

impl<'de> VariantAccess<'de> for Maker<'_, '_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.inner()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.items(Some(length)))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.tuple_variant(fields.len(), visitor)
    }
}
