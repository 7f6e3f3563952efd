fn noted(log: &mut Vec<i8>, value: i8) -> i8 { log.push(value); value }
pub fn arithmetic(a: i8, b: i8, _: &mut Vec<i8>) -> i8 { a - b * 2 + a % 3 - a / &b }
pub fn floats(a: i8, b: i8, _: &mut Vec<i8>) -> f64 { -f64::from(a) * 0.5 + (b as f64 / 4.0).floor() }
pub fn bits(a: i8, b: i8, _: &mut Vec<i8>) -> u8 { a as u8 >> 1 & !b as u8 | 0x10 ^ 1 << b }
pub fn logic(a: i8, b: i8, log: &mut Vec<i8>) -> bool { noted(log, a) > 0 && noted(log, b) <= 2 && a != b || !(a < noted(log, -1)) }
pub fn assignments(mut a: i8, b: i8, log: &mut Vec<i8>) -> [i8; 2] {
    let mut pair = [a, b];
    a += b;
    a <<= 1;
    pair[noted(log, 1) as usize] -= noted(log, a);
    pair
}
pub fn loops(a: i8, b: i8, log: &mut Vec<i8>) {
    for i in a..b { if i % 2 == 0 { continue; } log.push(i); }
    while log.len() > 40 { log.pop(); break; }
}
pub fn guards(a: i8, b: i8, log: &mut Vec<i8>) -> Result<i8, ()> {
    match a { 1.. if noted(log, b) >= a => Ok(a.min(noted(log, b))), _ => Err(()) }
}
pub fn methods(a: i8, b: i8, _: &mut Vec<i8>) -> String {
    format!("{} {}", [a, b].iter().any(|x| x.checked_add(b).is_none()), vec![a.saturating_sub(1), 3].len() == 2 || false)
}
pub fn text(a: i8, b: i8, _: &mut Vec<i8>) -> String {
    format!("<{}|{}|{}>", if a < b { "less" } else { "" }, 'x', b"ab"[usize::from(a < b)] ^ b'0')
}
pub fn constants(a: i8, b: i8, _: &mut Vec<i8>) -> (i32, &'static str, usize) {
    const BASE: i32 = 10;
    const fn twice(n: i32) -> i32 { n * 2 }
    static STEPS: [i32; 2] = [BASE * 2, 7];
    const NAMES: &[&str] = &["no", "yes"];
    const WIDTH: usize = 3;
    let at = usize::from(a < b);
    (STEPS[at] + twice(a.into()) + i32::from([1, 7].contains(&a)), NAMES[at], WIDTH.wrapping_mul(at) ^ WIDTH ^ [a; WIDTH].len())
}
pub fn patterns(a: i8, b: i8, log: &mut Vec<i8>) -> (i8, bool, i8) {
    use std::cmp::Ordering::*;
    let (kept, order) = (a.checked_mul(b), match a.cmp(&b) { Less => Greater, Equal => Equal, Greater => Less });
    if let Some(product) = kept { log.push(product) } else { log.clear() }
    if let Some(half) = a.checked_div(b) { log.push(half) }
    let class = match a { 0 => b, n @ (1..=2 | 7) => n, -3 | 3 if b != a => -b, _ => 9 };
    (class, matches!(b, -128 | -3 | -1 | 0 | 1 | 2 | 4 | 7 | 100), order as i8)
}
pub fn outcomes(a: i8, b: i8, log: &mut Vec<i8>) -> Result<Option<i8>, i8> {
    fn small(n: i8) -> Option<i8> { if n > 2 { None } else { Some(n.checked_neg()?) } }
    small(b).ok_or(b)?;
    if a == b { log.pop(); return Err(a); }
    if a > 7 { return small(b).map(Some).ok_or(a); }
    Ok(small(a))
}
pub fn adapters(a: i8, b: i8, _: &mut Vec<i8>) -> Vec<i8> {
    fn less(left: i8, right: i8) -> i8 { left.wrapping_sub(right) }
    let count = usize::from(a < b);
    [a, b].into_iter().rev().chain([less(a, b), a]).filter(|n| n.is_positive()).skip(count).collect()
}
pub fn macros(a: i8, b: i8, log: &mut Vec<i8>) -> i8 {
    macro_rules! larger { ($x:expr, $y:expr) => { if $x > $y { $x } else { $y } } }
    macro_rules! define { ($($name:ident: $kind:ty),*) => { $(fn $name(n: $kind) -> $kind { n / 2 })* } }
    define!(halved: i8);
    larger!(halved(a), noted(log, b ^ 1))
}
