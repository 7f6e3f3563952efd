//! A hash that is the same in every process, release and platform.

use std::hash::Hasher;

use siphasher::sip::SipHasher13;

pub fn digest<Part: AsRef<[u8]>>(parts: impl IntoIterator<Item = Part>) -> u64 {
    let mut hasher = SipHasher13::new();
    for part in parts {
        let part = part.as_ref();
        hasher.write(&(part.len() as u64).to_le_bytes());
        hasher.write(part);
    }
    hasher.finish()
}
