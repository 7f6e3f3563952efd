//! Bytes as short text that is safe in a shell: runs of zeros are counted, then URL-safe base64.

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

pub(crate) fn pack(bytes: &[u8]) -> String {
    let mut squeezed = Vec::new();
    for run in bytes.chunk_by(|a, b| *a == 0 && *b == 0).flat_map(|run| run.chunks(255)) {
        squeezed.push(run[0]);
        if run[0] == 0 {
            squeezed.push(run.len() as u8);
        }
    }
    let mut text = String::new();
    for group in squeezed.chunks(3) {
        let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(*group.get(at).unwrap_or(&0)));
        text.extend((0..=group.len()).map(|at| char::from(DIGITS[bits >> (18 - 6 * at) & 63])));
    }
    text
}

pub(crate) fn unpack(text: &str) -> Option<Vec<u8>> {
    let mut squeezed = Vec::new();
    for group in text.as_bytes().chunks(4) {
        let mut bits = 0;
        for (at, digit) in group.iter().enumerate() {
            bits |= (DIGITS.iter().position(|known| known == digit)? as u32) << (18 - 6 * at);
        }
        squeezed.extend_from_slice(
            bits.to_be_bytes().get(1..group.len()).filter(|bytes| !bytes.is_empty())?,
        );
    }
    let mut bytes = Vec::new();
    let mut rest = squeezed.into_iter();
    while let Some(byte) = rest.next() {
        let count = if byte == 0 { rest.next()? } else { 1 };
        bytes.resize(bytes.len() + usize::from(count), byte);
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_survive() {
        for length in [0, 1, 2, 3, 4, 255, 256, 600] {
            let mixed: Vec<u8> = (0..length).map(|n: usize| (n * n / 7) as u8).collect();
            for bytes in [vec![0; length], vec![0xff; length], mixed] {
                assert_eq!(unpack(&pack(&bytes)), Some(bytes));
            }
        }
    }

    #[test]
    fn damaged_text_is_refused() {
        for text in ["A", "AA", "ab=", "é"] {
            assert_eq!(unpack(text), None, "{text}");
        }
    }
}
