//! Finds the literals in Rust, in the examples of its docs, and in C. Any bytes are accepted.

use crate::vecs::CollectVec;

/// A row of more numbers than this is a table, whose entries would drown the constants.
const MAX_ROW: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Literal {
    /// A string, a character, or an array of bytes.
    Text(Vec<u8>),
    /// Without its sign.
    Int(u128),
    /// Its bits.
    Float(u64),
}

type Found<'a> = &'a mut dyn FnMut(Literal);

pub(super) fn rust(source: &[u8], found: Found) {
    let docs = code(source, false, found);
    markdown(&docs, found);
}

pub(super) fn c(source: &[u8], found: Found) {
    code(source, true, found);
}

/// Of the blocks of code.
pub(super) fn markdown(source: &[u8], found: Found) {
    let (mut block, mut is_inside) = (Vec::new(), false);
    for line in source.split_inclusive(|&byte| byte == b'\n') {
        if line.trim_ascii_start().starts_with(b"```") {
            code(&std::mem::take(&mut block), false, found);
            is_inside = !is_inside;
        } else if is_inside {
            block.extend_from_slice(line);
        }
    }
}

/// Gives the text of the doc comments.
fn code(source: &[u8], is_c: bool, found: Found) -> Vec<u8> {
    let (mut at, mut docs, mut row) = (0, Vec::new(), Vec::new());
    while at < source.len() {
        let (start, rest) = (at, &source[at..]);
        at += 1;
        match rest {
            [b' ' | b'\n' | b'\t' | b'\r' | b',', ..] => continue,
            [b'/', b'/', ..] => {
                at = past(source, at, b"\n");
                if matches!(rest, [_, _, b'/' | b'!', ..]) {
                    docs.extend_from_slice(&source[start + 3..at]);
                }
                continue;
            }
            [b'#', directive @ ..]
                if is_c && directive.trim_ascii_start().starts_with(b"include") =>
            {
                at = past(source, at, b"\n");
            }
            [b'0'..=b'9', ..] => {
                at = end_of_number(source, start);
                match if is_c { c_number } else { number }(&source[start..at]) {
                    Some(Literal::Int(int)) => row.push(int),
                    other => other.into_iter().for_each(&mut *found),
                }
                continue;
            }
            [b'/', b'*', ..] => {
                at = past(source, at + 1, b"*/");
                if matches!(rest, [_, _, b'*' | b'!', _, ..]) {
                    docs.extend_from_slice(&source[start + 3..at]);
                }
            }
            [b'"', ..] => at = quoted(source, start, is_c, found),
            [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..] | [b'\'', 0x80..=0xff, ..] => {
                at = quoted(source, start, is_c, found);
            }
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                at = end_of_word(source, at);
                if matches!(&source[start..at], b"r" | b"br" | b"cr") {
                    at = raw(source, at, found);
                }
            }
            _ => {}
        }
        if !row.is_empty() {
            end_row(&mut row, rest[0] == if is_c { b'}' } else { b']' }, found);
        }
    }
    end_row(&mut row, false, found);
    docs
}

/// A row is numbers with only commas between them.
fn end_row(row: &mut Vec<u128>, ends_an_array: bool, found: Found) {
    if ends_an_array && row.len() > 1 && row.iter().all(|&int| int <= 0xff) {
        found(Literal::Text(row.iter().map(|&int| int as u8).collect_vec()));
    }
    if row.len() <= MAX_ROW {
        row.iter().for_each(|&int| found(Literal::Int(int)));
    }
    row.clear();
}

/// Just after the next `end`, or at the end of the source.
fn past(source: &[u8], mut at: usize, end: &[u8]) -> usize {
    while at < source.len() && !(source[at] == end[0] && source[at..].starts_with(end)) {
        at += 1;
    }
    source.len().min(at + end.len())
}

fn end_of_word(source: &[u8], mut at: usize) -> usize {
    while at < source.len() && matches!(source[at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_')
    {
        at += 1;
    }
    at
}

fn end_of_number(source: &[u8], start: usize) -> usize {
    let mut at = start;
    loop {
        at = end_of_word(source, at);
        match source[at - 1..] {
            [_, b'.', b'0'..=b'9', ..] => at += 1,
            [b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] if source[start + 1] != b'x' => at += 1,
            _ => return at,
        }
    }
}

fn number(spelling: &[u8]) -> Option<Literal> {
    let spelling = str::from_utf8(spelling).ok()?.replace('_', "");
    let (radix, digits) = match spelling.as_bytes() {
        [b'0', b'x', ..] => (16, &spelling[2..]),
        [b'0', b'o', ..] => (8, &spelling[2..]),
        [b'0', b'b', ..] => (2, &spelling[2..]),
        _ => (10, spelling.split('f').next()?),
    };
    let digits = digits.split(['u', 'i']).next()?;
    let float = || Some(Literal::Float(digits.parse::<f64>().ok()?.to_bits()));
    u128::from_str_radix(digits, radix).ok().map(Literal::Int).or_else(float)
}

fn c_number(spelling: &[u8]) -> Option<Literal> {
    let spelling = spelling.to_ascii_lowercase();
    match spelling.split(|&byte| byte == b'l').next()? {
        [b'0', octal @ ..]
            if !octal.is_empty() && octal.iter().all(|it| b"01234567u".contains(it)) =>
        {
            number(&[b"0o0", octal].concat())
        }
        other => number(other),
    }
}

/// Reads the string or character whose quote is at `start`, and gives its end.
fn quoted(source: &[u8], start: usize, is_c: bool, found: Found) -> usize {
    let (mut at, mut text) = (start + 1, Vec::new());
    let hex = |digits: &[u8]| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    while at < source.len() && source[at] != source[start] {
        let escape = at;
        at += 2;
        match source[escape..] {
            [b'\\', b'0'..=b'7', ..] if is_c => {
                let digits =
                    source[escape + 1..].iter().take(3).take_while(|it| matches!(it, b'0'..=b'7'));
                text.push(digits.clone().fold(0, |byte: u8, digit| byte << 3 | (digit - b'0')));
                at += digits.count() - 1;
            }
            // As in a comment that `#if 0` holds.
            [b'\n', ..] if is_c => return escape,
            [b'\\', b'x', high, low, ..] => {
                text.extend(hex(&[high, low]).map(|byte| byte as u8));
                at += 2;
            }
            [b'\\', b'u', b'{', ..] => {
                at = past(source, at, b"}");
                let code = source.get(escape + 3..at - 1).and_then(hex);
                text.extend(code.and_then(char::from_u32).unwrap_or('?').to_string().bytes());
            }
            [b'\\', b'\n' | b'\r', ..] => at = source.len() - source[at..].trim_ascii_start().len(),
            [b'\\', b'n', ..] | [b'\r', b'\n', ..] => text.push(b'\n'),
            [b'\\', b'r', ..] => text.push(b'\r'),
            [b'\\', b't', ..] => text.push(b'\t'),
            [b'\\', b'0', ..] => text.push(0),
            [b'\\', byte, ..] => text.push(byte),
            _ => {
                text.push(source[escape]);
                at -= 1;
            }
        }
    }
    found(Literal::Text(text));
    at + 1
}

/// Reads a raw string, if one follows the `r` that ends at `at`, and gives its end.
fn raw(source: &[u8], at: usize, found: Found) -> usize {
    let hashes = source[at..].iter().take_while(|&&byte| byte == b'#').count();
    if source.get(at + hashes) != Some(&b'"') {
        return at;
    }
    let (start, closing) = (at + hashes + 1, [b"\"", &source[at..at + hashes]].concat());
    let end = past(source, start, &closing);
    let text = source[start..end].strip_suffix(&closing[..]).unwrap_or_default();
    // rustc reads CRLF as LF.
    found(Literal::Text(String::from_utf8_lossy(text).replace("\r\n", "\n").into()));
    end
}

#[cfg(test)]
mod tests {
    use super::Literal::{Float, Int};
    use super::*;
    use crate::generate::rng::Rng;

    fn all(source: &str) -> Vec<Literal> {
        let mut all = Vec::new();
        rust(source.as_bytes(), &mut |literal| all.push(literal));
        all
    }

    fn text(text: impl AsRef<[u8]>) -> Literal {
        Literal::Text(text.as_ref().into())
    }

    #[test]
    fn each_kind_of_literal_is_read_as_rustc_reads_it() {
        let texts = r###"f::<'a>("a\"\n\u{e9}\
            b", b"\xff\0", r#"x"y"#, '"', b'\'', 'é', r#type)"###;
        let expected = [&b"a\"\n\xc3\xa9b"[..], b"\xff\0", b"x\"y", b"\"", b"'", b"\xc3\xa9"];
        assert_eq!(all(texts), expected.map(text));
        let numbers = all("0xff_u8 + 1_000usize - 0b11 * 0o17 + x9 + 0x1e-2; 2..7; 1.5e-3f32");
        let ints = [255, 1000, 3, 15, 30, 2, 2, 7].map(Int);
        assert_eq!(numbers, [&ints[..], &[Float(1.5e-3_f64.to_bits())]].concat());
    }

    #[test]
    fn c_has_spellings_of_its_own() {
        let (source, mut all) =
            ("# include \"a.h\"\n0X1FUL + 0755 - 90LL; \"\\211P\\0\"; {7, 9} 2.5f", Vec::new());
        c(source.as_bytes(), &mut |literal| all.push(literal));
        let rest = [text(b"\x89P\0"), text([7, 9]), Int(7), Int(9), Float(2.5_f64.to_bits())];
        assert_eq!(all, [&[Int(31), Int(493), Int(90)][..], &rest].concat());
    }

    #[test]
    fn of_the_comments_only_doc_examples_count() {
        let source = "// \"no\" 1\n/* 2 */\n/// \"nor\" 3\n/// ```\n/// f(\"yes\");\n/// ```\n";
        assert_eq!(all(source), [text("yes")]);
        assert_eq!(all(&source.replace('\n', "\r\n")), [text("yes")]);
    }

    #[test]
    fn an_array_of_bytes_is_a_text_and_a_table_gives_no_constants() {
        assert_eq!(all("[0x1f, 0x8b]"), [text([0x1f, 0x8b]), Int(0x1f), Int(0x8b)]);
        assert_eq!(all(&format!("[{}]", "300, ".repeat(MAX_ROW + 1))), []);
    }

    #[test]
    fn no_source_makes_it_panic() {
        let mut rng = Rng::new(0, 0);
        for _ in 0..20_000 {
            let byte = |_| rng.pick(b"\"'\\/*!#r0xe-.u{}`\n]\xc3");
            let source: Vec<_> = (0..8).map(byte).collect();
            rust(&source, &mut drop);
            c(&source, &mut drop);
        }
    }
}
