//! The replay token, which holds a whole input so that a log is enough to replay it.
//!
//! `SUITE:1.PART.PART.CHECK`: a version, one part per argument (`v` and a value, or `b` and bytes),
//! and a check. The check is the input's fingerprint and then a checksum of all that precedes it.

use std::fmt;
use std::sync::Arc;

use super::packed::{pack, unpack};
use super::{Kept, fingerprint};
use crate::generate::Part;
use crate::text::stable_hash;

const VERSION: &str = "1";

#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "public only for the CLI")]
pub struct ReplayToken {
    pub suite: String,
    pub(crate) parts: Arc<[Part]>,
    pub(crate) fingerprint: u32,
}

pub(crate) fn checksum(text: &str) -> String {
    format!("{:04x}", stable_hash(text.as_bytes()) as u16)
}

fn spell(part: &Part) -> String {
    match part {
        Part::Stored(value) => format!("v{}", pack(value.to_string().as_bytes())),
        part => format!("b{}", pack(part.bytes())),
    }
}

impl ReplayToken {
    pub(crate) fn of(suite: &str, kept: &Kept) -> ReplayToken {
        let parts = kept.arguments.iter().map(|argument| {
            // A value does not depend on the generator, which is worth a little length.
            let (by_value, by_bytes) = (argument.part(true), argument.part(false));
            if spell(&by_value).len() <= 2 * spell(&by_bytes).len() + 32 {
                by_value
            } else {
                by_bytes
            }
        });
        let parts: Arc<[Part]> = parts.collect();
        ReplayToken {
            suite: suite.to_owned(),
            fingerprint: fingerprint(&parts, &kept.texts()),
            parts,
        }
    }

    /// `None` unless it is a whole token.
    pub fn parse(text: &str) -> Option<ReplayToken> {
        let (body, sum) = text.split_at_checked(text.len().checked_sub(4)?)?;
        let (suite, rest) = body.split_once(':').filter(|_| checksum(body) == sum)?;
        let mut fields = rest.strip_prefix(VERSION)?.strip_prefix('.')?.split('.');
        let fingerprint = u32::from_str_radix(fields.next_back()?, 16).ok()?;
        let parts = fields.map(|field| match field.split_at_checked(1)? {
            ("v", value) => {
                Some(Part::Stored(Arc::new(serde_json::from_slice(&unpack(value)?).ok()?)))
            }
            ("b", bytes) => Some(Part::Bytes(unpack(bytes)?)),
            _ => None,
        });
        Some(ReplayToken {
            suite: suite.to_owned(),
            parts: parts.collect::<Option<_>>()?,
            fingerprint,
        })
    }
}

impl fmt::Display for ReplayToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: String = self.parts.iter().map(|part| spell(part) + ".").collect();
        let body = format!("{}:{VERSION}.{parts}{:08x}", self.suite, self.fingerprint);
        write!(f, "{body}{}", checksum(&body))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_with_no_parts_reads_back() {
        let token = ReplayToken { suite: "a.lib.b".into(), parts: [].into(), fingerprint: 5 };
        assert_eq!(ReplayToken::parse(&token.to_string()), Some(token));
    }

    #[test]
    fn a_token_reads_back_whole_and_not_in_part() {
        let parts = [
            Part::Stored(Arc::new("it's $HOME".into())),
            Part::Bytes(vec![0, 0, 7]),
            Part::Bytes(vec![]),
        ];
        let token = ReplayToken { suite: "a.lib.b".into(), parts: parts.into(), fingerprint: 5 };
        let text = token.to_string();
        assert!(text.chars().all(|c| c.is_ascii_alphanumeric() || "._-:".contains(c)), "{text}");
        assert_eq!(ReplayToken::parse(&text), Some(token));
        for cut in 1..text.len() {
            assert_eq!(ReplayToken::parse(&text[..cut]), None);
            assert_eq!(ReplayToken::parse(&text[cut..]), None);
        }
    }
}
