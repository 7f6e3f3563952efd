//! Running a future to its end, on the suite's runtime or with none.
//!
//! A thread belongs to one run of one suite, so it starts a runtime once and keeps it.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use std::thread::{self, Thread};

pub type Task<'a> = Pin<&'a mut (dyn Future<Output = ()> + 'a)>;

/// A runtime, as its `block_on`.
pub type Runtime = Rc<dyn Fn(Task<'_>)>;

thread_local! {
    static RUNTIME: RefCell<Option<Runtime>> = const { RefCell::new(None) };
}

pub fn runtime(block_on: impl Fn(Task<'_>) + 'static) -> Runtime {
    Rc::new(block_on)
}

/// Enough for futures that need no timer, socket or spawner of a runtime.
#[inline]
pub fn no_runtime() -> Runtime {
    struct Unpark(Thread);
    impl Wake for Unpark {
        #[inline]
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    runtime(move |mut task| {
        while task.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {
            thread::park();
        }
    })
}

pub fn block_on<T>(start: fn() -> Runtime, future: impl Future<Output = T>) -> T {
    let mut output = None;
    drive(start, pin!(async { output = Some(future.await) }));
    match output {
        Some(output) => output,
        None => panic!("the runtime's `block_on` returned before the future was done"),
    }
}

fn drive(start: fn() -> Runtime, task: Task) {
    RUNTIME.with_borrow_mut(|runtime| runtime.get_or_insert_with(start).clone())(task);
}

/// Drops this thread's runtime while the thread-local values that its tasks use are still there.
pub(crate) fn shut_down() {
    let _the_run_is_over = catch_unwind(AssertUnwindSafe(|| drop(RUNTIME.take())));
}

/// What an implementation of an `async` signature returns.
#[diagnostic::on_unimplemented(
    message = "the signature is `async`, but this implementation returns `{Self}`",
    label = "list it as `sync(…)`"
)]
pub trait Awaited<T> {
    fn future(self: Pin<&mut Self>) -> Pin<&mut dyn Future<Output = T>>;
}

#[diagnostic::do_not_recommend]
impl<F: Future> Awaited<F::Output> for F {
    fn future(self: Pin<&mut Self>) -> Pin<&mut dyn Future<Output = F::Output>> {
        self
    }
}
