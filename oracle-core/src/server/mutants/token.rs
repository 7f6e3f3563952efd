//! Cases as the tokens in which the CLI holds them.

use crate::call::case::{Case, Origin};
use crate::engine::evaluate::input_maker::InputMaker;
use crate::generate::Recipe;
use crate::store::token::ReplayToken;

pub(super) fn token(maker: &mut InputMaker, case: &Case) -> Option<String> {
    Some(ReplayToken::of(&maker.harness.outline.id, &maker.kept(case)?).to_string())
}

pub(super) fn case_of(token: &str, index: u64) -> Option<Case> {
    let ReplayToken { fingerprint, parts, .. } = ReplayToken::parse(token)?;
    Some(Case { index, origin: Origin::Replay(fingerprint), recipe: Recipe::Parts(parts) })
}
