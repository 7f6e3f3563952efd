//! The keys of `oracle.toml` and the words that they take, read from the types that it is read into.

use syn::{Attribute, Item};

use crate::library::{parsed, text};
use crate::{Promises, texts, words};

pub fn promises() -> Promises {
    keys(&texts("cargo-oracle/src/project/config", &["rs"]))
}

fn keys(files: &[String]) -> Promises {
    let mut promises = Promises::new();
    add("", "Config", &parsed(files), &mut promises);
    promises.iter().map(|key| format!("oracle.toml {}", key.trim_start_matches('.'))).collect()
}

/// What may be written at `key`, whose type is `ty`.
fn add(key: &str, ty: &str, items: &[Item], promises: &mut Promises) {
    let is_named = |name: &syn::Ident| words(ty).any(|word| name == word);
    let shape = match ty.split_once('<') {
        Some(("Vec", _)) => "[]",
        Some(("BTreeMap", _)) => ".NAME",
        _ => "",
    };
    for item in items {
        match item {
            Item::Struct(table) if is_named(&table.ident) => {
                let is_skipped = |it: &Attribute| text(it).replace(' ', "") == "#[serde(skip)]";
                for field in table.fields.iter().filter(|it| !it.attrs.iter().any(is_skipped)) {
                    let name = spelled(&text(&field.ident), &field.attrs, &table.attrs);
                    add(&format!("{key}{shape}.{name}"), &text(&field.ty), items, promises);
                }
                return;
            }
            Item::Enum(choice) if is_named(&choice.ident) => {
                for variant in &choice.variants {
                    let name = spelled(&text(&variant.ident), &variant.attrs, &choice.attrs);
                    promises.insert(format!("{key}{shape} = {name}"));
                }
                return;
            }
            _ => {}
        }
    }
    promises.insert(format!("{key}: {ty}"));
}

/// As serde spells a field or a variant.
fn spelled(name: &str, own: &[Attribute], outer: &[Attribute]) -> String {
    let setting = |attributes: &[Attribute], key: &str| {
        let mut lists = attributes.iter().filter(|it| it.path().is_ident("serde")).map(text);
        lists.find_map(|list| Some(list.split_once(key)?.1.split('"').nth(1)?.to_owned()))
    };
    let kebab = |(at, letter): (usize, char)| match letter {
        '_' => "-".to_owned(),
        'A'..='Z' if at > 0 => format!("-{}", letter.to_lowercase()),
        _ => letter.to_lowercase().to_string(),
    };
    setting(own, "rename =").unwrap_or_else(|| match setting(outer, "rename_all =").as_deref() {
        None => name.to_owned(),
        Some("kebab-case") => name.char_indices().map(kebab).collect(),
        Some(other) => panic!("names in {other} can't be followed"),
    })
}

#[test]
fn a_key_is_recorded_as_it_is_typed() {
    let of = |outer: &str, own: &str| {
        let source = format!("{outer} struct Config {{ {own} max_age: u8 }}");
        Vec::from_iter(keys(&[source]))
    };
    assert_eq!(of("", ""), ["oracle.toml max_age: u8"]);
    assert_eq!(of(r#"#[serde(rename_all = "kebab-case")]"#, ""), ["oracle.toml max-age: u8"]);
    assert_eq!(of("", r#"#[serde(rename = "age")]"#), ["oracle.toml age: u8"]);
    assert!(of("", "#[serde(skip)]").is_empty());
}
