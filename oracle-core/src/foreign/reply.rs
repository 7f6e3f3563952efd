//! What one call gave, and how that becomes the signature's output.

use std::any::type_name;
use std::fmt::Debug;
use std::panic::resume_unwind;

use serde_core::de::DeserializeOwned;

use super::wire::{Datum, Numbers, read};
use crate::AnyError;
use crate::call::Remote;
use crate::generate::argument::{Owned, WriteBack};
use crate::text::unqualified;
use crate::traits::{Last, Next, Probe};

/// How much is shown of a value that is not of the signature's type.
const MAX_SHOWN: usize = 200;

pub struct CallReply {
    pub(super) outcome: Result<Datum, Box<Exception>>,
    /// What is left in each `&mut` argument.
    pub(super) left: Vec<Datum>,
    pub(super) numbers: Numbers,
}

pub(super) struct Exception {
    kind: String,
    message: String,
    /// `file:line`.
    at: Option<String>,
    traceback: Option<String>,
}

impl Exception {
    #[inline]
    pub fn read(mut raised: Datum) -> Option<Box<Exception>> {
        Some(Box::new(Exception {
            kind: raised.take_text("type")?,
            message: raised.take_text("message").unwrap_or_default(),
            at: raised.take_text("at"),
            traceback: raised.take_text("traceback"),
        }))
    }

    #[inline]
    fn summary(&self) -> String {
        let colon = if self.message.is_empty() { "" } else { ": " };
        format!("{}{colon}{}", self.kind, self.message)
    }

    #[inline]
    fn throw(self, remark: &str) -> ! {
        let at = self.at.as_ref().map(|at| format!(" at {at}")).unwrap_or_default();
        resume_unwind(Box::new(Remote {
            told: format!("threw{at}: {}{remark}", self.summary()),
            identity: format!("{}{at}", self.kind),
            is_exception: true,
            traceback: self.traceback,
            death: None,
        }))
    }

    /// The first of its forms that an `E` can be made from.
    fn into_error<E: DeserializeOwned + Debug>(self) -> E {
        let text = |text: &str| Datum::Text(text.to_owned());
        let variant = Datum::Map(vec![(text(&self.kind), text(&self.message))]);
        let forms = [text(&self.message), text(&self.kind), variant, Datum::Null];
        forms.iter().find_map(|form| read(form, Numbers::Alike).ok()).unwrap_or_else(|| {
            let error = unqualified(type_name::<E>());
            self.throw(&format!(" (no `{error}` stands for that; see `errors = \"any\"`)"))
        })
    }
}

/// A wrong type is a wrong answer, and so a finding with its input.
fn typed<T: DeserializeOwned + Debug>(datum: &Datum, numbers: Numbers, verb: &str) -> T {
    // A function that works in place often returns something all the same.
    let datum = if type_name::<T>() == "()" { &Datum::Null } else { datum };
    read(datum, numbers).unwrap_or_else(|error| {
        let mut shown = datum.to_string();
        if let Some((end, _)) = shown.char_indices().nth(MAX_SHOWN) {
            shown.replace_range(end.., "…");
        }
        let wanted = unqualified(type_name::<T>());
        let told = format!("{verb} {shown}, which is no `{wanted}`: {error}");
        resume_unwind(Box::new(Remote { told, identity: verb.into(), ..Remote::default() }))
    })
}

/// A `&mut` argument. `place` counts among those.
#[diagnostic::on_unimplemented(
    message = "another language sends back what it leaves in a `&mut {Self}` through serde",
    label = "add `#[derive(Deserialize)]` to the type"
)]
pub trait Left {
    fn overwrite(&mut self, reply: &CallReply, place: usize);
}

#[diagnostic::do_not_recommend]
impl<T: WriteBack + Owned<Type: DeserializeOwned + Debug> + ?Sized> Left for T {
    fn overwrite(&mut self, reply: &CallReply, place: usize) {
        self.write_back(&typed(&reply.left[place], reply.numbers, "left"));
    }
}

/// An output that can be made from a reply. `How` says what an exception becomes.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` can't come from another language",
    label = "needs `Deserialize`, and must own its data",
    note = "for a `Result` whose error has no `Deserialize`, write `Result<T, _>` and add `errors = \"any\"`"
)]
pub trait Received<How> {
    fn receive(reply: CallReply, how: How) -> Self;
}

pub struct AsAnyError;
pub struct AsError;
pub struct AsPanic;

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + Debug> Received<AsAnyError> for Result<T, AnyError> {
    fn receive(reply: CallReply, _: AsAnyError) -> Self {
        let outcome = reply.outcome.map_err(|exception| AnyError(exception.summary()));
        outcome.map(|datum| typed(&datum, reply.numbers, "returned"))
    }
}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + Debug, E: DeserializeOwned + Debug> Received<AsError> for Result<T, E> {
    fn receive(reply: CallReply, _: AsError) -> Self {
        let outcome = reply.outcome.map_err(|raised| raised.into_error());
        outcome.map(|datum| typed(&datum, reply.numbers, "returned"))
    }
}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned + Debug> Received<AsPanic> for T {
    fn receive(reply: CallReply, _: AsPanic) -> T {
        let datum = reply.outcome.unwrap_or_else(|exception| exception.throw(""));
        typed(&datum, reply.numbers, "returned")
    }
}

impl<T> Probe<Result<T, AnyError>> {
    pub fn exceptions(&self) -> AsAnyError {
        AsAnyError
    }
}

impl<T, E> Next<Result<T, E>> {
    pub fn exceptions(&self) -> AsError {
        AsError
    }
}

impl<T> Last<T> {
    pub fn exceptions(&self) -> AsPanic {
        AsPanic
    }
}
