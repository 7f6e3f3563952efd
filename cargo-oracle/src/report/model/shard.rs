//! `--shard K/N`: one share of a command's work.

use oracle_core::__cli::Shard;

const MAX_COUNT: u64 = 10_000;

#[derive(Debug, thiserror::Error)]
#[error("write it as 1/4: K counts from 1 to N, and N is at most {MAX_COUNT}")]
pub struct BadShard;

pub fn parse(text: &str) -> Result<Shard, BadShard> {
    let read = |(index, count): (&str, &str)| {
        Some(Shard { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
    };
    text.split_once('/').and_then(read).filter(is_valid).ok_or(BadShard)
}

pub fn is_valid(shard: &Shard) -> bool {
    (1..=shard.count).contains(&shard.index) && shard.count <= MAX_COUNT
}

/// The items that fall to `shard`, or with none, all.
pub fn share_of<I: IntoIterator>(shard: Option<Shard>, items: I) -> impl Iterator<Item = I::Item> {
    let is_owned = move |place| shard.is_none_or(|shard| shard.owns(place as u64));
    items.into_iter().enumerate().filter_map(move |(place, item)| is_owned(place).then_some(item))
}
