//! A call as the macros write it. It has no handle on its run, so the thread holds that.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_core::Serialize;

use super::Sides;
use crate::foreign::reply::CallReply;
use crate::foreign::wire::CallRequest;

/// An argument.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` can't be sent to another language",
    label = "needs `Serialize`",
    note = "add `#[derive(Serialize)]` to the type"
)]
pub trait Sent {
    fn send(&self, request: &mut CallRequest);
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + ?Sized> Sent for T {
    fn send(&self, request: &mut CallRequest) {
        request.push(self);
    }
}

struct Attached {
    sides: Arc<Sides>,
    waiting: Arc<AtomicBool>,
    prefetched: Vec<Prefetched>,
}

/// One side's replies to a batch. Each is used once, so a call that is repeated is made again.
pub(crate) struct Prefetched {
    pub key: usize,
    pub requests: Arc<[CallRequest]>,
    pub replies: Vec<Option<CallReply>>,
}

thread_local! {
    static ATTACHED: RefCell<Option<Attached>> = const { RefCell::new(None) };
}

#[inline]
pub(crate) fn attend(sides: Arc<Sides>, waiting: Arc<AtomicBool>) {
    ATTACHED.set(Some(Attached { sides, waiting, prefetched: Vec::new() }));
}

#[inline]
pub(crate) fn keep(prefetched: Vec<Prefetched>) {
    ATTACHED.with_borrow_mut(|attached| {
        attached.as_mut().map(|attached| attached.prefetched = prefetched)
    });
}

/// Calls the side `key` with the arguments that `send` writes.
#[inline]
pub fn call(key: usize, send: &dyn Fn(&mut CallRequest)) -> CallReply {
    crate::call::leave_mutated_code();
    let mut request = CallRequest::default();
    send(&mut request);
    ATTACHED.with_borrow_mut(|attached| {
        let attached =
            attached.as_mut().expect("another language is called on the suite's own threads");
        attached.take(key, &request).unwrap_or_else(|| {
            attached.waiting.store(true, Relaxed);
            let reply = attached.sides.call(key, &request);
            attached.waiting.store(false, Relaxed);
            reply.unwrap_or_else(|thrown| std::panic::resume_unwind(thrown))
        })
    })
}

impl Attached {
    #[inline]
    fn take(&mut self, key: usize, request: &CallRequest) -> Option<CallReply> {
        let batch = self.prefetched.iter_mut().find(|batch| batch.key == key)?;
        let mut calls = batch.replies.iter_mut().zip(&*batch.requests);
        calls.find(|(reply, made)| reply.is_some() && made.text == request.text)?.0.take()
    }
}
