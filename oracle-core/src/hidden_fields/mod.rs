//! Whether a type's `Debug`, or serde, shows all that `==` compares.
//!
//! No value can say what its text leaves out, so the type's definition is read in the source, and
//! then that of each type in its fields.

mod crates;
mod items;
mod lexer;
mod names;
mod paths;
mod walk;

use std::cell::RefCell;
use std::sync::{Mutex, OnceLock};

pub(crate) use crates::look_in;
use walk::{Gap, Trait, gap, shows_ok};

use crate::sync::locked;

pub(crate) struct Gaps {
    /// Why `Debug` may leave something out.
    pub debug_gap: Option<String>,
    /// It is a `Result`, and `Debug` shows all of an `Ok`.
    pub shows_ok: bool,
    /// If the type has serde, nothing is seen to be left out of that.
    pub serde_is_whole: bool,
    /// `==` is not seen to ignore anything, so what serde tells apart does differ.
    pub all_counts: bool,
    name: lexer::Tokens,
    holds_a_path: OnceLock<bool>,
}

type Known = Vec<(&'static str, &'static Gaps)>;

static KNOWN: Mutex<Known> = Mutex::new(Vec::new());

/// By the type's `type_name`. The source is read once for each.
pub(crate) fn of(name: &'static str) -> &'static Gaps {
    thread_local!(static AT_HAND: RefCell<Known> = const { RefCell::new(Vec::new()) });
    let find = |known: &Known| known.iter().find(|it| it.0 == name).map(|it| it.1);
    AT_HAND.with_borrow(find).unwrap_or_else(|| {
        let mut known = locked(&KNOWN);
        let gaps = find(&known).unwrap_or_else(|| {
            let gaps = &*Box::leak(Box::new(Gaps::read(name, &crates::named)));
            known.push((name, gaps));
            gaps
        });
        AT_HAND.with_borrow_mut(|known| known.push((name, gaps)));
        gaps
    })
}

/// The time that this takes is not the suite's.
pub(crate) fn is_reading() -> bool {
    KNOWN.try_lock().is_err()
}

impl Gaps {
    /// Whether a `PathBuf` or an `OsString` is among its fields, at any depth.
    pub fn holds_a_path(&self) -> bool {
        *self.holds_a_path.get_or_init(|| {
            let _is_reading = locked(&KNOWN);
            paths::holds_a_path(self.name, &crates::named)
        })
    }

    fn read(name: &str, crates: names::Crates) -> Gaps {
        let name = lexer::lex(name.replace("::{{closure}}", "").leak());
        let debug_gap = gap(name, Trait::Debug, crates).map(Gap::describe);
        let is_whole = |of| debug_gap.is_some() && gap(name, of, crates).is_none();
        let (serde_is_whole, all_counts) = (is_whole(Trait::Serialize), is_whole(Trait::PartialEq));
        let shows_ok = debug_gap.is_some() && shows_ok(name, crates);
        Gaps {
            debug_gap,
            shows_ok,
            serde_is_whole,
            all_counts,
            name,
            holds_a_path: OnceLock::new(),
        }
    }
}

#[cfg(test)]
mod tests;
