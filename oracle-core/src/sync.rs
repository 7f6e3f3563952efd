//! Locks that outlast a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock is held while users' code runs, so a poisoned one still guards whole data.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
