//! Bytes as short text that is safe in a shell: runs of zeros are counted, then URL-safe base64.
//!
//! A count of no zeros starts a copy of earlier bytes: how far back, and how many, in two bytes each.

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

const SHORTEST_COPY: usize = 256;
const FARTHEST_COPY: usize = 2200;

fn count_zeros(bytes: &[u8], squeezed: &mut Vec<u8>) {
    for run in bytes.chunk_by(|a, b| *a == 0 && *b == 0).flat_map(|run| run.chunks(255)) {
        squeezed.push(run[0]);
        if run[0] == 0 {
            squeezed.push(run.len() as u8);
        }
    }
}

fn squeeze(bytes: &[u8]) -> Vec<u8> {
    let (mut squeezed, mut written, mut at) = (Vec::new(), 0, 1);
    while let Some(ahead) = bytes.get(at..at + SHORTEST_COPY) {
        let is_source = |back: &usize| bytes[at - back..].starts_with(ahead);
        let Some(back) = (1..=at.min(FARTHEST_COPY)).find(is_source) else {
            // Where nothing repeats, it looks ever more seldom.
            at += (at - written).max(1);
            continue;
        };
        let pairs = bytes[at..].iter().zip(&bytes[at - back..]).take(u16::MAX.into());
        let length = pairs.take_while(|(a, b)| a == b).count();
        count_zeros(&bytes[written..at], &mut squeezed);
        squeezed.extend([0, back as u16, length as u16].map(u16::to_le_bytes).as_flattened());
        at += length;
        written = at;
    }
    count_zeros(&bytes[written..], &mut squeezed);
    squeezed
}

pub(crate) fn pack(bytes: &[u8]) -> String {
    let squeezed = squeeze(bytes);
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
        if count == 0 {
            let mut number = || Some(usize::from(u16::from_le_bytes([rest.next()?, rest.next()?])));
            let start = bytes.len().checked_sub(number()?)?;
            for source in start..start + number()? {
                bytes.push(*bytes.get(source)?);
            }
        }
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
    fn what_repeats_is_short() {
        for period in [&[0][..], b"a", b"0,", b"\0\0seven"] {
            let bytes = [b"head", &period.repeat(65_537)[..], b"tail"].concat();
            let text = pack(&bytes);
            assert!(text.len() < 120, "{text}");
            assert_eq!(unpack(&text), Some(bytes));
        }
    }

    #[test]
    fn a_long_run_of_counted_zeros_is_read() {
        assert_eq!(unpack("AP8A_wAC"), Some(vec![0; 512]));
    }

    #[test]
    fn damaged_text_is_refused() {
        for text in ["A", "AA", "ab=", "é", "AAA", "AAABAAEA", "BwAAAAABAA"] {
            assert_eq!(unpack(text), None, "{text}");
        }
    }
}
