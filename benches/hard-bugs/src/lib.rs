//! Suites as a maintainer would write them, with no input attribute and no option.

pub mod bytecount;
pub mod cobs;
pub mod cron;
pub mod csscolorparser;
pub mod deflate;
pub mod dissimilar;
pub mod httpdate;
pub mod im;
pub mod indexset;
pub mod integer_encoding;
pub mod ports;
pub mod ppp;
pub mod qp_trie;
pub mod radix_trie;
pub mod saphyr;
pub mod speedate;
pub mod twox_hash;
pub mod weezl;
pub mod yaml_rust;
