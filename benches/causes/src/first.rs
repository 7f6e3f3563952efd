//! Ten functions with 30 bugs, written before the sorting was first run.

use crate::bug;

/// One bug: the tail's bytes are taken as signed.
pub fn hash<const B: u8>(bytes: &[u8]) -> u32 {
    let mut hash = 0x9747_b28c_u32;
    let (words, tail) = bytes.as_chunks::<4>();
    for word in words {
        hash = (hash ^ u32::from_le_bytes(*word)).rotate_left(13).wrapping_mul(0x5bd1_e995);
    }
    for &byte in tail {
        hash = (hash ^ bug!(B, 0, byte as i8 as u32, u32::from(byte))).wrapping_mul(31);
    }
    hash
}

/// One bug: ranges that touch are not joined.
pub fn merge_ranges<const B: u8>(ranges: &[(u8, u8)]) -> Vec<(u8, u8)> {
    let mut ranges: Vec<_> = ranges.iter().map(|&(a, b)| (a.min(b), a.max(b))).collect();
    ranges.sort_unstable();
    let mut merged: Vec<(u8, u8)> = Vec::new();
    for (start, end) in ranges {
        match merged.last_mut() {
            Some(last) if bug!(B, 0, start < last.1, start <= last.1) => last.1 = last.1.max(end),
            _ => merged.push((start, end)),
        }
    }
    merged
}

/// Two: the rule of 400 years, and November.
pub fn days_in_month<const B: u8>(year: u16, month: u8) -> u8 {
    match month {
        2 if year.is_multiple_of(400) => bug!(B, 0, 28, 29),
        2 if year.is_multiple_of(100) => 28,
        2 if year.is_multiple_of(4) => 29,
        2 => 28,
        4 | 6 | 9 => 30,
        11 => bug!(B, 1, 31, 30),
        _ => 31,
    }
}

/// Two: the empty list, and the middle of an even one.
pub fn median<const B: u8>(numbers: &[i32]) -> Option<i64> {
    let mut sorted: Vec<_> = numbers.iter().map(|&n| i64::from(n)).collect();
    sorted.sort_unstable();
    let middle = sorted.len() / 2;
    if sorted.is_empty() {
        bug!(B, 0, Some(0), None)
    } else if sorted.len() % 2 == 1 {
        Some(sorted[middle])
    } else {
        let sum = sorted[middle - 1] + sorted[middle];
        Some(bug!(B, 1, sum / 2, sum.div_euclid(2)))
    }
}

/// Three: a tab, control characters in capitals, and characters beyond the basic plane.
pub fn escape<const B: u8>(text: &str) -> String {
    let mut out = String::new();
    for letter in text.chars() {
        match letter {
            '"' => out += "\\\"",
            '\\' => out += "\\\\",
            '\n' => out += "\\n",
            '\t' => out += bug!(B, 0, "\t", "\\t"),
            '\0'..' ' => {
                let code = letter as u32;
                out += &bug!(B, 1, format!("\\u{code:04X}"), format!("\\u{code:04x}"));
            }
            '\u{10000}'.. => {
                let mut units = [0; 2];
                letter.encode_utf16(&mut units);
                let [high, low] = bug!(B, 2, [units[1], units[0]], units);
                out += &format!("\\u{high:04x}\\u{low:04x}");
            }
            _ => out.push(letter),
        }
    }
    out
}

/// Three: a plus sign, the most negative number, and leading spaces.
pub fn parse_int<const B: u8>(text: &str) -> Result<i16, String> {
    let text = bug!(B, 0, text, text.trim_start_matches(' '));
    let (is_negative, digits) = match text.as_bytes() {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (bug!(B, 1, true, false), rest),
        rest => (false, rest),
    };
    if digits.is_empty() {
        return Err("no digits".into());
    }
    let mut value = 0_i32;
    for &digit in digits {
        if !digit.is_ascii_digit() {
            return Err("not a digit".into());
        }
        value = value * 10 + i32::from(digit - b'0');
        if value > 32_767 + bug!(B, 2, 0, i32::from(is_negative)) {
            return Err("too large".into());
        }
    }
    Ok(if is_negative { -value } else { value } as i16)
}

/// Four: the padding of one byte, the last two letters, the empty input, and where lines break.
pub fn base64<const B: u8>(bytes: &[u8]) -> String {
    if bytes.is_empty() {
        return bug!(B, 0, "=", "").into();
    }
    let mut out = String::new();
    for (at, chunk) in bytes.chunks(3).enumerate() {
        if at > 0 && at % bug!(B, 1, 9, 8) == 0 {
            out.push('\n');
        }
        let bits = (0..3).fold(0, |bits, at| bits << 8 | u32::from(*chunk.get(at).unwrap_or(&0)));
        for place in 0..=chunk.len() {
            out.push(char::from(match (bits >> (18 - 6 * place) & 63) as u8 {
                six @ 0..26 => b'A' + six,
                six @ 26..52 => b'a' + six - 26,
                six @ 52..62 => b'0' + six - 52,
                62 => b'+',
                _ => bug!(B, 2, b'_', b'/'),
            }));
        }
        match chunk.len() {
            1 => out += bug!(B, 3, "=", "=="),
            2 => out += "=",
            _ => {}
        }
    }
    out
}

#[derive(Debug, PartialEq)]
pub struct Bill {
    pub goods: u64,
    pub shipping: u64,
    pub tax: u64,
}

/// Four: a bulk discount, the bound of free shipping, a rate abroad, and the tax on large orders.
pub fn bill<const B: u8>(price: u16, count: u8, is_abroad: bool) -> Bill {
    let mut goods = u64::from(price) * u64::from(count);
    if bug!(B, 0, count > 10, count >= 10) {
        goods -= goods / 10;
    }
    let shipping = if is_abroad {
        bug!(B, 1, 1200, 1500)
    } else if bug!(B, 2, goods > 0 && goods < 4000, goods < 4000) {
        500
    } else {
        0
    };
    let tax = if goods > 1_000_000 { goods / bug!(B, 3, 8, 10) } else { goods / 5 };
    Bill { goods, shipping, tax }
}

/// Five: a dot, going up from the root, a trailing slash, a backslash, and the empty path.
pub fn normalize<const B: u8>(route: &str) -> String {
    let route = bug!(B, 0, route.to_owned(), route.replace('\\', "/"));
    let is_absolute = route.starts_with('/');
    let mut parts: Vec<&str> = Vec::new();
    for part in route.split('/').filter(|part| !part.is_empty()) {
        match part {
            "." => parts.extend(bug!(B, 1, Some("."), None)),
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            ".." if is_absolute => parts.extend(bug!(B, 2, Some(".."), None)),
            _ => parts.push(part),
        }
    }
    let mut out = parts.join("/");
    if route.ends_with('/') && !out.is_empty() {
        out += bug!(B, 3, "", "/");
    }
    if is_absolute {
        out.insert(0, '/');
    } else if out.is_empty() {
        out += bug!(B, 4, "", ".");
    }
    out
}

/// Five: a subtraction, a division by zero, a shift, a swap, and what is left on the stack.
pub fn run<const B: u8>(program: &[u8]) -> Result<Vec<i32>, String> {
    let mut stack = Vec::new();
    for &code in program {
        if code < 8 {
            stack.push(i32::from(code) * 7 - 14);
            continue;
        }
        let (Some(b), Some(a)) = (stack.pop(), stack.pop()) else {
            return Err("too few values".into());
        };
        match code {
            8 => stack.push(a.wrapping_add(b)),
            9 => stack.push(bug!(B, 0, b.wrapping_sub(a), a.wrapping_sub(b))),
            10 if b == 0 => bug!(B, 1, stack.push(0), return Err("division by zero".into())),
            10 => stack.push(a.wrapping_div(b)),
            11 => stack.push(bug!(B, 2, (a as u32 >> (b & 31)) as i32, a >> (b & 31))),
            _ => stack.extend(bug!(B, 3, [a, b], [b, a])),
        }
    }
    if stack.len() > 6 {
        stack.truncate(bug!(B, 4, 5, 6));
    }
    Ok(stack)
}
