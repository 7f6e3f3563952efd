//! What generated inputs hold, and what they reach.

mod inputs;
mod reach;
mod stable;
