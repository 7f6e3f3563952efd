//! Five functions with 15 bugs, written after the sorting was tuned on the first ten.

use crate::bug;

/// One bug: the sums are reduced by a power of two, and not by the prime below it.
pub fn fletcher<const B: u8>(bytes: &[u8]) -> u16 {
    let (mut low, mut high) = (0_u16, 0_u16);
    for &byte in bytes {
        low = (low + u16::from(byte)) % bug!(B, 0, 256, 255);
        high = (high + low) % 255;
    }
    high << 8 | low
}

/// Two: the teens, and a negative number.
pub fn ordinal<const B: u8>(number: i16) -> String {
    let size = bug!(B, 0, i32::from(number), i32::from(number).abs());
    let ending = match (size % 100, size % 10) {
        (11..=13, last) => bug!(B, 1, if last == 3 { "rd" } else { "th" }, "th"),
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

/// Three: a doubled quote, a last empty field, and a carriage return.
pub fn fields<const B: u8>(line: &str) -> Vec<String> {
    let (mut all, mut field, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '"' if is_quoted && letters.next_if_eq(&'"').is_some() => {
                field += bug!(B, 0, "", "\"");
            }
            '"' => is_quoted = !is_quoted,
            ',' if !is_quoted => all.push(std::mem::take(&mut field)),
            '\r' if !is_quoted => field.extend(bug!(B, 1, Some('\r'), None)),
            _ => field.push(letter),
        }
    }
    if bug!(B, 2, !field.is_empty() || all.is_empty(), true) {
        all.push(field);
    }
    all
}

/// Four: no time at all, a whole minute, padding after hours, and days.
pub fn duration<const B: u8>(seconds: u32) -> String {
    let (days, hours, minutes) = (seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60);
    if seconds == 0 {
        bug!(B, 0, "0s", "now").to_owned()
    } else if bug!(B, 1, seconds <= 60, seconds < 60) {
        format!("{seconds}s")
    } else if seconds < 3600 {
        format!("{minutes}m {}s", seconds % 60)
    } else if days == 0 {
        bug!(B, 2, format!("{hours}h {minutes}m"), format!("{hours}h {minutes:02}m"))
    } else {
        format!("{days}d {}h", bug!(B, 3, hours % 12, hours))
    }
}

/// Five: an overlong form, a surrogate, the greatest code point, a short input, and a stray byte.
pub fn first_char<const B: u8>(bytes: &[u8]) -> Result<u32, &'static str> {
    let (length, mut code) = match *bytes.first().ok_or("empty")? {
        byte @ 0..0x80 => return Ok(byte.into()),
        0x80..0xc0 => return bug!(B, 0, Ok(0xfffd), Err("stray")),
        byte @ 0xc0..0xe0 => (2, u32::from(byte & 0x1f)),
        byte @ 0xe0..0xf0 => (3, u32::from(byte & 0x0f)),
        byte @ 0xf0..0xf8 => (4, u32::from(byte & 0x07)),
        _ => return Err("invalid"),
    };
    for &byte in bytes.get(1..length).ok_or(bug!(B, 1, "invalid", "short"))? {
        if byte & 0xc0 != 0x80 {
            return Err("invalid");
        }
        code = code << 6 | u32::from(byte & 0x3f);
    }
    if code < [bug!(B, 2, 0, 0x80), 0x800, 0x1_0000][length - 2] {
        Err("overlong")
    } else if (0xd800..bug!(B, 3, 0xdc00, 0xe000)).contains(&code) {
        Err("surrogate")
    } else if code > bug!(B, 4, 0x1f_ffff, 0x10_ffff) {
        Err("too large")
    } else {
        Ok(code)
    }
}
