//! Parsers beside their twins in other languages, with a few seeds each.

use std::net::Ipv6Addr;

use oracle_core::prelude::*;

#[differential(python = "ports/ports.py:host")]
fn host(
    #[seeds("https://example.com/a?b=c#d", "http://me@10.0.0.1:8080/")] text: &str,
) -> Option<String> {
    let url = url::Url::parse(text).ok().filter(|url| url.scheme().starts_with("http"))?;
    url.host_str().map(str::to_owned)
}

#[differential(python = "ports/ports.py:version")]
fn version(#[seeds("1.0", "2!1.2.3rc1", "1.0.post2.dev3+local.7")] text: &str) -> Option<String> {
    text.parse::<pep440_rs::Version>().ok().map(|version| version.to_string())
}

#[differential(python = "ports/ports.py:address")]
fn address(
    #[seeds("::1", "2001:db8::8a2e:370:7334", "::ffff:1.2.3.4")] text: &str,
) -> Option<u128> {
    text.parse::<Ipv6Addr>().ok().map(u128::from)
}

#[differential(python = "ports/ports.py:unescape")]
fn unescape(#[seeds("a%20b", "%41%7a")] bytes: &[u8]) -> Vec<u8> {
    let (mut plain, mut rest) = (Vec::new(), bytes);
    while let [byte, later @ ..] = rest {
        let digits = later.get(..2).and_then(|digits| str::from_utf8(digits).ok());
        let escaped =
            digits.and_then(|it| u8::from_str_radix(it, 16).ok()).filter(|_| *byte == b'%');
        plain.push(escaped.unwrap_or(*byte));
        rest = &later[if escaped.is_some() { 2 } else { 0 }..];
    }
    plain
}
