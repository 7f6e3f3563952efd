//! The port of `c/wire.c`. Two functions have a planted bug, unless `MENDED` is true.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Endpoint {
    pub address: [u8; 4],
    pub port: u16,
}

pub fn checksum(bytes: &[u8]) -> u16 {
    let (mut low, mut high) = (0, 0);
    for &byte in bytes {
        low = (low + u16::from(byte)) % 255;
        high = (high + low) % 255;
    }
    high << 8 | low
}

/// Gives the length, or `None` if a pair is cut short or does not fit.
pub fn expand<const MENDED: bool>(pairs: &[u8], out: &mut [u8]) -> Option<usize> {
    let mut used = 0;
    for pair in pairs.chunks(2) {
        let &[count, byte] = pair else { return None };
        let end = used + usize::from(count);
        // A run that just fills the buffer is refused.
        if !MENDED && count > 0 && end == out.len() {
            return None;
        }
        out.get_mut(used..end)?.fill(byte);
        used = end;
    }
    Some(used)
}

pub fn parse_endpoint<const MENDED: bool>(text: &str) -> Option<Endpoint> {
    // Rust's own parser of numbers takes a leading `+`, and C's loop does not.
    if MENDED && text.contains('+') {
        return None;
    }
    let (address, port) = text.split_once(':')?;
    let parts: Option<Vec<u8>> = address.split('.').map(|part| part.parse().ok()).collect();
    Some(Endpoint { address: parts?.try_into().ok()?, port: port.parse().ok()? })
}
