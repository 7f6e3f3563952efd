//! The variables with which a user sets how much is searched.

use std::env;
use std::hash::{BuildHasher, RandomState};

use crate::error::{Error, Result};

pub fn given(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

pub fn number(name: &str) -> Result<Option<u64>> {
    let read = |text: String| match &*text {
        "random" if name == "ORACLE_SEED" => Ok(RandomState::new().hash_one(0) >> 32),
        _ => text
            .replace('_', "")
            .parse()
            .map_err(|_| Error::Usage(format!("{name} is {text:?}; set it to a whole number"))),
    };
    given(name).map(read).transpose()
}
