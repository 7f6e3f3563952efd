//! The words that the macros accept, read from their source, and those of them that a program uses.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{Expr, Item, Meta};

use crate::library::{parsed, text};
use crate::{Promises, texts};

/// The lists from which the macros take most words.
const LISTS: [(&str, &str); 4] = [
    ("ATTRIBUTES", "attribute"),
    ("OPTIONS", "option"),
    ("LANGUAGES", "language"),
    ("ALLOWED", "allow"),
];

/// Each other word is compared where it is read: this is what stands before it.
const KEYWORDS: [&str; 3] = ["first.to_string() == ", "keyword != ", "(&call.func) == "];

pub fn promises() -> Promises {
    let files = ["oracle-macros/src/parse", "oracle-macros/src/model"].map(|it| texts(it, &["rs"]));
    let (items, source) = (parsed(&files[0]), files.concat().concat());
    let mut promises = Promises::new();
    for (name, kind) in LISTS {
        let before = promises.len();
        for item in &items {
            let Item::Const(list) = item else { continue };
            let (true, Expr::Array(words)) = (list.ident == name, &*list.expr) else { continue };
            let words = words.elems.iter().map(|entry| first_string(&text(entry)).to_owned());
            promises.extend(words.map(|word| format!("{kind} {word}")));
        }
        assert!(promises.len() > before, "the macros have no list `{name}`");
    }
    for lead in KEYWORDS {
        let (_, rest) = source
            .split_once(&format!("{lead}\""))
            .unwrap_or_else(|| panic!("the macros have no `{lead}`; update KEYWORDS"));
        promises.insert(format!("keyword {}", rest.split('"').next().unwrap()));
    }
    // As in `"errors" if text.as_deref() != Some("any")`.
    let arms: Vec<_> = source.split("\" if text.as_deref() ").collect();
    for pair in arms.windows(2) {
        let option = pair[0].rsplit('"').next().unwrap();
        promises.insert(format!("value {option} = \"{}\"", first_string(pair[1])));
    }
    promises
}

fn first_string(source: &str) -> &str {
    source.split('"').nth(1).unwrap()
}

/// The promises that no attribute in these files relies on.
pub fn unused(files: &[String]) -> Promises {
    let mut used = Used { known: promises(), found: Promises::new() };
    files.iter().for_each(|file| used.add_attributes(file.parse().unwrap()));
    &used.known - &used.found
}

struct Used {
    known: Promises,
    found: Promises,
}

impl Used {
    /// From tokens, since syn does not look into a function that has no body.
    fn add_attributes(&mut self, tokens: TokenStream) {
        let mut follows_hash = false;
        for token in tokens {
            match &token {
                TokenTree::Group(it) if follows_hash && it.delimiter() == Delimiter::Bracket => {
                    self.add_attribute(&syn::parse2(it.stream()).unwrap());
                }
                TokenTree::Group(it) => self.add_attributes(it.stream()),
                _ => {}
            }
            follows_hash = matches!(token, TokenTree::Punct(it) if it.as_char() == '#');
        }
    }

    fn add_attribute(&mut self, attribute: &Meta) {
        let name = &attribute.path().segments.last().unwrap().ident;
        let promise = format!("attribute {name}");
        let is_ours = name == "suite" || self.known.contains(&promise);
        if let (true, Meta::List(list)) = (is_ours, attribute) {
            self.add_arguments(list.tokens.clone());
        }
        self.found.insert(promise);
    }

    /// Only the word that starts an argument counts, so none in a path or in a closure does.
    fn add_arguments(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        for argument in tokens.split(|token| token.to_string() == ",") {
            let [TokenTree::Ident(word), rest @ ..] = argument else { continue };
            match rest {
                [TokenTree::Group(list)] if word == "allow" => {
                    let allowed = list.stream().into_iter();
                    self.found.extend(allowed.map(|it| format!("allow {it}")));
                }
                [sign, value, ..] if sign.to_string() == "=" => {
                    self.found.insert(format!("value {word} = {value}"));
                }
                [TokenTree::Group(_)] => {}
                [] if word == "isolate" => {}
                _ => continue,
            }
            self.found.extend(["option", "language", "keyword"].map(|it| format!("{it} {word}")));
        }
    }
}

#[test]
fn a_word_counts_only_in_its_place_in_one_of_our_attributes() {
    let all = promises();
    let used = |source: &str| Vec::from_iter(&all - &unused(&[source.to_owned()]));
    let elsewhere =
        "/// seed\n#[allow(mostly_err)] #[other(cases = 1)] fn len(data: u8) { sync(steps) }";
    assert_eq!(used(elsewhere), [""; 0]);
    let misplaced = r#"#[differential(node, crate::len, |data| seed(data), f("any"))] fn f();"#;
    assert_eq!(used(misplaced), ["attribute differential"]);
    assert_eq!(
        used(r#"#[suite(errors = "any", allow(mostly_err))] mod m { fn f(#[len(1)] a: A); }"#),
        [
            "allow mostly_err",
            "attribute len",
            "option allow",
            "option errors",
            "value errors = \"any\""
        ]
    );
}
