//! An argument of a suite, and the owned type that is generated for it.

use std::any::{TypeId, type_name};

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: &'static str,
    pub owned_type: TypeId,
    pub type_name: &'static str,
    /// Its attributes read earlier arguments.
    pub dependent: bool,
    /// It is known that its generator can make every value of the type.
    pub unconstrained: bool,
    /// The user says that every value of the type is a legal input.
    pub editable: bool,
    pub seeds: Vec<Value>,
}

impl Argument {
    /// One of whose domain nothing is known.
    pub fn plain<T: 'static>(name: &'static str) -> Argument {
        Argument {
            name,
            owned_type: TypeId::of::<T>(),
            type_name: type_name::<T>(),
            dependent: false,
            unconstrained: false,
            editable: false,
            seeds: Vec::new(),
        }
    }
}

/// The type that is generated for an argument of type `&Self`.
pub trait Owned {
    /// The owned form.
    type Type;
}

impl<T> Owned for T {
    type Type = T;
}

impl<T> Owned for [T] {
    type Type = Vec<T>;
}

macro_rules! owned {
    ($($borrowed:ty),*) => {$(
        impl Owned for $borrowed {
            type Type = <$borrowed as ToOwned>::Owned;
        }
    )*};
}

owned!(str, std::path::Path, std::ffi::OsStr, std::ffi::CStr);

/// Puts what an implementation left in our copy into the `&mut` argument that a check passed.
pub trait WriteBack: Owned {
    /// Overwrites `self`.
    fn write_back(&mut self, left: &Self::Type);
}

impl<T: Clone> WriteBack for T {
    fn write_back(&mut self, left: &T) {
        self.clone_from(left);
    }
}

impl<T: Clone> WriteBack for [T] {
    fn write_back(&mut self, left: &Vec<T>) {
        self.clone_from_slice(left);
    }
}
