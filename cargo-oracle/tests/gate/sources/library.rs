pub fn by_loop(n: u32) -> u32 {
    let (mut rest, mut sum) = (trimmed(n), 0);
    while rest > 0 {
        sum += rest % 10;
        rest /= 10;
    }
    sum
}

pub fn by_text(n: u32) -> u32 {
    trimmed(n).to_string().bytes().map(|digit| u32::from(digit - b'0')).sum()
}

fn trimmed(number: u32) -> u32 {
    number % 1_000_000
}

pub fn halve(n: u8) -> u8 {
    n / 2
}

pub fn double(n: u8) -> u16 {
    u16::from(n) * 2
}

pub fn third(n: u8) -> f64 {
    f64::from(n) / 3.0
}

pub fn flip(n: u8) -> u8 {
    255 - n
}

pub fn is_odd(n: u8) -> bool {
    n % 2 == 1
}
