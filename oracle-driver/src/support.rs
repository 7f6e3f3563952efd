//! What the harness's code calls, beside its context.

use std::error::Error;
use std::fmt::{self, Debug, Display, Formatter, Write};
use std::io::{self, Read};
use std::pin::pin;
use std::sync::Arc;
use std::task::{self, Poll, Wake};
use std::thread::{self, Thread};

use crate::Context;
use crate::wire::UNSEEN;

/// A literal argument outlives whatever may keep a reference to it.
pub fn lend<'a, T>(value: T) -> &'a mut T {
    Box::leak(Box::new(value))
}

pub fn array<T, const N: usize>(items: Vec<T>) -> [T; N] {
    items.try_into().unwrap_or_else(|_| panic!("the CLI sends {N} items"))
}

/// So that it can be downcast.
#[allow(unsafe_code, reason = "a lifetime is no part of a type's id")]
pub fn as_error(error: &dyn Error) -> &(dyn Error + 'static) {
    // SAFETY: what it is downcast to is only shown, while it is still borrowed.
    unsafe { std::mem::transmute(error) }
}

/// What a reader gives, up to a bound, and how that ends.
pub fn read_all(reader: impl Read) -> (Vec<u8>, Option<io::ErrorKind>) {
    let mut bytes = Vec::new();
    let result = reader.take(1 << 16).read_to_end(&mut bytes);
    (bytes, result.err().map(|it| it.kind()))
}

pub fn block_on<F: IntoFuture>(future: F) -> F::Output {
    struct Unparker(Thread);
    impl Wake for Unparker {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let (waker, mut future) =
        (Arc::new(Unparker(thread::current())).into(), pin!(future.into_future()));
    loop {
        match future.as_mut().poll(&mut task::Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => thread::park(),
        }
    }
}

macro_rules! specifications {
    ($($specification:literal)*) => {
        /// The flags that a formatting trait is called with. `w` is a width or a precision.
        pub const SPECIFICATIONS: &[&str] = &[$($specification),*];

        fn format(out: &mut String, place: usize, w: usize, value: &dyn Display) -> fmt::Result {
            let mut places = 0..;
            $(if places.next() == Some(place) {
                return write!(out, concat!("{0:", $specification, "}{1:.w$}"), value, "", w = w);
            })*
            Ok(())
        }
    };
}

specifications!("" "#" "+" "w$" "<w$" "^w$" ">w$" "*^w$" "0w$" "+#0w$" ".w$" ">12.w$");

/// What `write` writes under one of [`SPECIFICATIONS`].
pub fn formatted((place, w): (usize, u8), write: &dyn Fn(&mut Formatter) -> fmt::Result) -> String {
    struct Shown<'a>(&'a dyn Fn(&mut Formatter) -> fmt::Result);
    impl Display for Shown<'_> {
        fn fmt(&self, f: &mut Formatter) -> fmt::Result {
            self.0(f)
        }
    }
    let mut text = String::new();
    format(&mut text, place, w.into(), &Shown(write))
        .expect("a formatting trait returned an error");
    text
}

/// A value whose type is not known to the CLI. `(&mut &mut &mut &mut Unknown(value)).show(c)`
/// takes the first of the ways below that the type allows.
pub struct Unknown<T>(pub T);

pub trait ByItems {
    fn show(&mut self, c: &mut Context);
}

impl<T: Iterator<Item: Debug>> ByItems for &mut &mut &mut Unknown<T> {
    fn show(&mut self, c: &mut Context) {
        c.text.open(true);
        for item in &mut self.0 {
            if !c.item() {
                break;
            }
            c.text.debug(&item);
        }
        c.text.close(true);
    }
}

pub trait ByDebug {
    fn show(&mut self, c: &mut Context);
}

impl<T: Debug> ByDebug for &mut &mut Unknown<T> {
    fn show(&mut self, c: &mut Context) {
        c.text.debug(&self.0);
    }
}

pub trait ByDisplay {
    fn show(&mut self, c: &mut Context);
}

impl<T: Display> ByDisplay for &mut Unknown<T> {
    fn show(&mut self, c: &mut Context) {
        c.text.display(&self.0);
    }
}

pub trait ByNothing {
    fn show(&mut self, c: &mut Context) {
        c.text.put(UNSEEN);
    }
}

impl<T> ByNothing for Unknown<T> {}
