//! A call as the macros write it. It has no handle on its run, so the thread holds that.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_core::Serialize;

use super::reply::Reply;
use super::sides::Sides;
use super::wire::Request;

/// An argument.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` can't be sent to another language",
    label = "needs `Serialize`",
    note = "add `#[derive(Serialize)]` to the type"
)]
pub trait Sent {
    fn send(&self, request: &mut Request);
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + ?Sized> Sent for T {
    fn send(&self, request: &mut Request) {
        request.push(self);
    }
}

struct Desk {
    sides: Arc<Sides>,
    waiting: Arc<AtomicBool>,
    prefetched: Vec<Prefetched>,
}

/// One side's replies to a batch. Each is used once, so a call that is repeated is made again.
pub(super) struct Prefetched {
    pub key: usize,
    pub requests: Arc<[Request]>,
    pub replies: Vec<Option<Reply>>,
}

thread_local! {
    static DESK: RefCell<Option<Desk>> = const { RefCell::new(None) };
}

#[inline]
pub(super) fn attend(sides: Arc<Sides>, waiting: Arc<AtomicBool>) {
    DESK.set(Some(Desk { sides, waiting, prefetched: Vec::new() }));
}

#[inline]
pub(super) fn keep(prefetched: Vec<Prefetched>) {
    DESK.with_borrow_mut(|desk| desk.as_mut().map(|desk| desk.prefetched = prefetched));
}

/// Calls the side `key` with the arguments that `send` writes.
#[inline]
pub fn call(key: usize, send: &dyn Fn(&mut Request)) -> Reply {
    crate::call::leave_mutated_code();
    let mut request = Request::default();
    send(&mut request);
    DESK.with_borrow_mut(|desk| {
        let desk = desk.as_mut().expect("another language is called on the suite's own threads");
        desk.take(key, &request).unwrap_or_else(|| {
            desk.waiting.store(true, Relaxed);
            let reply = desk.sides.call(key, &request);
            desk.waiting.store(false, Relaxed);
            reply.unwrap_or_else(|thrown| std::panic::resume_unwind(thrown))
        })
    })
}

impl Desk {
    #[inline]
    fn take(&mut self, key: usize, request: &Request) -> Option<Reply> {
        let batch = self.prefetched.iter_mut().find(|batch| batch.key == key)?;
        let mut calls = batch.replies.iter_mut().zip(&*batch.requests);
        calls.find(|(reply, made)| reply.is_some() && made.text == request.text)?.0.take()
    }
}
