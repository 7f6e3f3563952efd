use dissimilar::Chunk;
use oracle_core::prelude::*;

#[invariant]
pub fn the_chunks_spell_both_texts(old: &str, new: &str) -> bool {
    let (mut before, mut after) = (String::new(), String::new());
    for chunk in dissimilar::diff(old, new) {
        match chunk {
            Chunk::Equal(text) => {
                before += text;
                after += text;
            }
            Chunk::Delete(text) => before += text,
            Chunk::Insert(text) => after += text,
        }
    }
    before == old && after == new
}
