//! The gate, in real git repositories.

mod approving;
mod base;
mod builds;
mod changes;
mod directive;
mod evidence;
mod hooks;
mod line_ends;
mod ordinary;
mod systems;
