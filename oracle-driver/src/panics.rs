//! Panics, as text and not printed.

use std::cell::Cell;
use std::panic;

thread_local!(static PANIC: Cell<Option<String>> = const { Cell::new(None) });

/// There is none if the fuel ran out.
pub(crate) fn take_panic() -> Option<String> {
    PANIC.take()
}

pub(crate) fn record_panics() {
    panic::set_hook(Box::new(|info| {
        let (payload, place) = (info.payload(), info.location());
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or(payload.downcast_ref::<&str>().copied()).unwrap_or("(no message)");
        let place = place.map(|it| format!(" at {}:{}", it.file(), it.line())).unwrap_or_default();
        PANIC.set(Some(format!("panicked{place}: {message}")));
    }));
}
