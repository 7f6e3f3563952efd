//! What a change to something that does not run itself, such as a type or an import, means for the
//! code that does.

use std::collections::BTreeSet;
use std::ops::Range;

use super::pairs::differing;
use super::source::{Definition, Kind};
use super::tokens::{Token, enclosing, group, members};
use crate::source::declarations::GLOB;

/// An array with this many items is data: running the code around it says little of any one item.
const TABLE: usize = 16;

const OUTSIDE: [&str; 7] =
    ["env", "fs", "File", "Command", "TcpStream", "TcpListener", "UdpSocket"];

#[derive(Default)]
pub struct Effects {
    /// Code that mentions one of these may now mean something else.
    pub names: Vec<Name>,
    /// No run of code shows that it is harmless, so only a difference accounts for it.
    pub must_be_shown: bool,
}

#[derive(Clone, PartialEq)]
pub struct Name {
    pub text: String,
    /// With the package before it, if only mentions there count.
    pub module: Option<String>,
}

impl Name {
    pub fn anywhere(text: &str) -> Self {
        Self { text: text.to_owned(), module: None }
    }

    pub fn is_seen_in(&self, definition: &Definition) -> bool {
        self.module.as_ref().is_none_or(|it| *it == module_of(definition))
    }
}

fn module_of(definition: &Definition) -> String {
    definition.package.clone() + &definition.module
}

pub fn effects(pair: [Option<&Definition>; 2], all: [&[Definition]; 2]) -> Effects {
    let [Some(old), Some(new)] = pair else {
        let import = pair.into_iter().flatten().filter(|it| it.kind == Kind::Import);
        return Effects {
            names: import.flat_map(|it| imported(it, all)).collect(),
            must_be_shown: false,
        };
    };
    let (both, own_name) = ([old, new], vec![Name::anywhere(&new.name)]);
    let places = differing(both.map(|it| &it.tokens[..]));
    let is_any = |test: &dyn Fn(&[Token], usize) -> bool| {
        both.iter().zip(&places).any(|(it, places)| places.iter().any(|&at| test(&it.tokens, at)))
    };
    let (names, must_be_shown) = match new.kind {
        Kind::Import => (both.iter().flat_map(|it| imported(it, all)).collect(), false),
        Kind::Alias => (own_name, false),
        Kind::Constant => (own_name, is_any(&is_data)),
        Kind::Type => return of_type(both, all[1]),
        Kind::Header => (Vec::new(), is_any(&|tokens, at| tokens[at].is_in_attribute)),
        Kind::Function | Kind::Macro | Kind::Expansion => {
            (Vec::new(), is_any(&is_in_table) || is_any(&names_the_outside))
        }
    };
    Effects { names, must_be_shown }
}

/// The names in a definition that may mean something else in the module that it has moved to.
pub fn moved(pair: [Option<&Definition>; 2], all: [&[Definition]; 2]) -> Vec<Name> {
    let [Some(old), Some(new)] = pair else { return Vec::new() };
    if old.module == new.module {
        return Vec::new();
    }
    let mentioned: BTreeSet<_> = new.tokens.iter().flat_map(Token::names).collect();
    let is_ambiguous = |name: &&str| {
        all.iter().any(|version| {
            let named = version.iter().filter(|it| it.name == *name && it.owner.is_empty());
            let is_own = |it: &Definition| {
                it.kind == Kind::Import
                    && matches!(it.texts().next(), Some("crate" | "self" | "super"))
            };
            let meanings = named.filter(|it| !is_own(it)).map(|it| Vec::from_iter(it.texts()));
            BTreeSet::from_iter(meanings).len() > 1
        })
    };
    let name = |text: &str| Name { text: text.to_owned(), module: Some(module_of(new)) };
    mentioned.into_iter().filter(|it| *it != new.name).filter(is_ambiguous).map(name).collect()
}

/// It names a variable, a file, a program or a host, which the sandbox lacks under either name.
fn names_the_outside(tokens: &[Token], at: usize) -> bool {
    let is_outside = |open: usize| match &tokens[..open] {
        [.., module, colons, _] if colons.text == "::" => OUTSIDE.contains(&&*module.text),
        _ => false,
    };
    tokens[at].is_text() && enclosing(tokens, at, "(").is_some_and(|it| is_outside(it.start))
}

/// In a constant's value, it is more than a part of one number.
fn is_data(tokens: &[Token], at: usize) -> bool {
    let value = tokens.iter().position(|it| it.text == "=" && !it.is_in_attribute).unwrap_or(0);
    let is_inside = |bracket| enclosing(tokens, at, bracket).is_some();
    at > value && (tokens[at].is_text() || is_inside("[") || is_inside("{"))
}

fn is_in_table(tokens: &[Token], at: usize) -> bool {
    let is_literal = !tokens[at].is_name() || matches!(&*tokens[at].text, "true" | "false");
    is_literal
        && enclosing(tokens, at, "[")
            .is_some_and(|it| members(tokens, it.start + 1..it.end - 1).len() >= TABLE)
}

/// The names that an import may give another meaning. One of the crate's own, of which there is
/// only one, has merely moved.
fn imported(import: &Definition, all: [&[Definition]; 2]) -> Vec<Name> {
    let path: Vec<_> = import.texts().collect();
    let (first, last) = (path[0], path[path.len() - 1]);
    let everything = || all.into_iter().flatten();
    let is_own = matches!(first, "crate" | "self" | "super")
        || everything().any(|it| it.module.split("::").any(|module| module == first))
        || everything().any(|it| it.kind == Kind::Type && it.name == first);
    let is_ambiguous = |name: &str, is_member: bool| {
        let is_namesake = |it: &&Definition| {
            it.name == name
                && it.kind != Kind::Import
                && it.of_trait.is_empty()
                && it.owner.is_empty() != is_member
        };
        all.iter().any(|version| version.iter().filter(is_namesake).count() > 1)
    };
    let mut names = Vec::new();
    if last == GLOB {
        let free = everything().filter(|it| it.owner.is_empty() && it.kind != Kind::Import);
        names.extend(free.map(|it| &*it.name).filter(|name| is_ambiguous(name, false)));
    } else if !is_own || last != import.name || is_ambiguous(last, false) {
        names.push(&import.name);
    }
    // The methods of a trait.
    let is_trait = everything().any(|it| it.kind == Kind::Header && it.name == last);
    let methods = everything().filter(|it| is_trait && it.owner == last).map(|it| &*it.name);
    names.extend(methods.filter(|name| is_ambiguous(name, true)));
    // A name that is imported for others to use may be mentioned anywhere.
    let is_passed_on = everything().any(|it| {
        it.kind == Kind::Import
            && it.name == import.name
            && it.module != import.module
            && it.texts().next().is_some_and(|it| matches!(it, "crate" | "super"))
    });
    let module = (!is_passed_on).then(|| module_of(import));
    names.into_iter().map(|name| Name { text: name.to_owned(), module: module.clone() }).collect()
}

/// A field or a variant.
struct Member<'a> {
    name: String,
    tokens: &'a [Token],
}

impl Member<'_> {
    fn texts(&self, in_attributes: bool) -> Vec<&str> {
        let tokens = self.tokens.iter().filter(|it| it.is_in_attribute == in_attributes);
        tokens.map(|it| &*it.text).filter(|it| *it != "pub").collect()
    }
}

/// The attributes of the type itself, but for those that only add traits, and its members.
fn parts(tokens: &[Token]) -> (Vec<&str>, Vec<Member<'_>>) {
    let (mut attributes, mut body, mut at) = (Vec::new(), 0..0, 0);
    while at < tokens.len() {
        let Range { start, end } = group(tokens, at);
        at = end;
        match &*tokens[start].text {
            "derive" | "repr" if tokens[start].is_in_attribute && at < tokens.len() => {
                at = group(tokens, at).end
            }
            _ if tokens[start].is_in_attribute => {
                attributes.extend(tokens[start..end].iter().map(|it| &*it.text))
            }
            "{" | "(" => body = start + 1..end - 1,
            _ => {}
        }
    }
    let has_names = body.start > 0 && tokens[body.start - 1].text == "{";
    let member = |(place, range): (usize, Range<usize>)| {
        let is_name = |it: &&Token| {
            it.is_name() && !it.is_in_attribute && !matches!(&*it.text, "pub" | "crate" | "super")
        };
        let name = tokens[range.clone()].iter().find(is_name).filter(|_| has_names);
        Member {
            name: name.map_or(place.to_string(), |it| it.text.clone()),
            tokens: &tokens[range],
        }
    };
    (attributes, members(tokens, body).into_iter().enumerate().map(member).collect())
}

fn of_type([old, new]: [&Definition; 2], all: &[Definition]) -> Effects {
    let ((old_attributes, before), (attributes, after)) = (parts(&old.tokens), parts(&new.tokens));
    let mut effects = Effects { names: Vec::new(), must_be_shown: old_attributes != attributes };
    let mut places = Vec::new();
    for (place, member) in after.iter().enumerate() {
        let Some(was) = before.iter().position(|it| it.name == member.name) else { continue };
        places.push((was, place));
        effects.must_be_shown |= before[was].texts(true) != member.texts(true);
        if before[was].texts(false) != member.texts(false) {
            effects.must_be_shown |= member.texts(false).contains(&"=");
            let name = if member.name.parse::<usize>().is_ok() { &new.name } else { &member.name };
            effects.names.push(Name {
                text: name.clone(),
                module: (!new.mentions("enum")).then(|| module_of(new)),
            });
        }
    }
    let is_ordered = new.mentions("PartialOrd") && !places.is_sorted();
    let is_plain = new.mentions("enum")
        && after.iter().all(|it| it.texts(false).get(1).is_none_or(|it| *it == "="));
    let casts =
        |it: &Definition| it.mentions("as") && (it.owner == new.name || it.mentions(&new.name));
    let is_numbered = is_plain && all.iter().any(|it| it.kind == Kind::Function && casts(it));
    effects.must_be_shown |=
        is_ordered || (is_numbered && places.iter().any(|(was, place)| was != place));
    effects
}

/// Whether two versions of a type hold the same, whatever their fields are called.
pub fn hold_the_same(both: [&Definition; 2]) -> bool {
    let [old, new] = both.map(|it| {
        let is_kept = |two: &&[Token]| {
            !two[0].is_in_attribute
                && two[1].text != ":"
                && !matches!(&*two[0].text, "pub" | "(" | ")" | "crate" | "super")
        };
        it.tokens.windows(2).filter(is_kept).map(|two| &two[0].text).collect::<Vec<_>>()
    });
    old == new
}
