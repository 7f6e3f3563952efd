//! Hashes that are the same in every process, release and platform.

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

/// In hexadecimal. For where somebody would gain by finding other parts with the same hash.
pub fn seal<Part: AsRef<[u8]>>(parts: impl IntoIterator<Item = Part>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        let part = part.as_ref();
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    hasher.finalize().to_hex()[..32].to_owned()
}
