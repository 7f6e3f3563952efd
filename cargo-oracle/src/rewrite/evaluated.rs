//! Which functions and macros the compiler evaluates, as in the value of a constant.
//!
//! The switch cannot be read at compile time. So a `const fn` gets mutants by losing its `const`,
//! which only one that nothing evaluates can do. It goes by names, and errs towards too many.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::source::tokens::{is, is_group};

/// Constants are often made by their `new`, which says nothing of the crate's own.
const STANDARD_TYPES: [&str; 10] = [
    "Cell", "Duration", "LazyLock", "Mutex", "Once", "OnceLock", "RefCell", "RwLock", "String",
    "Vec",
];

#[derive(Default)]
pub(super) struct Calls {
    /// From constants, statics, the lengths of arrays and the like.
    in_constants: Vec<String>,
    /// From each `const fn` and macro.
    in_bodies: HashMap<String, Vec<String>>,
    /// From the arguments of each macro.
    in_arguments: HashMap<String, Vec<String>>,
    /// The macros that may put an argument in a constant.
    with_constants: BTreeSet<String>,
}

impl Calls {
    /// Those of a file and of its doctests.
    pub fn read(text: &str) -> Self {
        let docs = text.lines().map(|it| it.trim_start().trim_start_matches(['/', '!', '*']));
        let docs = Vec::from_iter(docs).join("\n");
        let codes = docs.split("```").skip(1).step_by(2).chain([text]);
        let mut calls = Self::default();
        for tokens in lists(codes.flat_map(str::parse::<TokenStream>).flatten().collect()) {
            (0..tokens.len()).for_each(|at| calls.note(&tokens[..at], &tokens[at..]));
        }
        calls
    }

    fn note(&mut self, before: &[TokenTree], rest: &[TokenTree]) {
        let follows =
            |marks: &str| before.last().is_some_and(|it| marks.chars().any(|c| is(it, c)));
        let braced = || rest.iter().find(|it| is_group(it, Delimiter::Brace)).cloned();
        let item = || rest.split(|it| is(it, ';')).next().unwrap_or_default();
        match rest {
            [word, ..] if is_word(word, "const") && !follows("*<") => {
                let function = rest.iter().take(5).position(|it| is_word(it, "fn"));
                match function.and_then(|at| rest.get(at + 1)) {
                    Some(TokenTree::Ident(name)) => {
                        let body = called(braced().as_slice());
                        self.in_bodies.entry(name.to_string()).or_default().extend(body);
                    }
                    // The other is a parameter of a generic item.
                    None if follows(",") && rest.get(2).is_some_and(|it| is(it, ':')) => {}
                    None if rest.get(1).is_some_and(|it| is_group(it, Delimiter::Brace)) => {
                        self.in_constants.extend(called(&rest[..2]));
                    }
                    _ => self.in_constants.extend(called(item())),
                }
            }
            [word, ..] if is_word(word, "static") && !follows("'") => {
                self.in_constants.extend(called(item()));
            }
            [word, ..] if is_word(word, "enum") => {
                self.in_constants.extend(called(braced().as_slice()))
            }
            [word, _, name, body, ..] if is_word(word, "macro_rules") => {
                let defines = |it: &[TokenTree]| {
                    (is_word(&it[0], "const") || is_word(&it[0], "static"))
                        && it[1..].iter().take(4).all(|it| !is_word(it, "fn"))
                };
                let body = std::slice::from_ref(body);
                if lists(body.to_vec()).any(|it| (0..it.len()).any(|at| defines(&it[at..]))) {
                    self.with_constants.insert(name.to_string());
                }
                self.in_bodies.entry(name.to_string()).or_default().extend(called(body));
            }
            [TokenTree::Ident(name), bang, TokenTree::Group(_), ..] if is(bang, '!') => {
                self.in_arguments.entry(name.to_string()).or_default().extend(called(&rest[2..3]));
            }
            [TokenTree::Group(it), ..] if it.delimiter() == Delimiter::Bracket && !follows("!") => {
                let length = Vec::from_iter(it.stream().into_iter().skip_while(|it| !is(it, ';')));
                self.in_constants.extend(called(&length));
            }
            [argument, ..] if is_group(argument, Delimiter::Brace) && follows("<,") => {
                let is_closed = rest.get(1).is_some_and(|it| is(it, '>')) || follows("<");
                self.in_constants.extend(called(&rest[..usize::from(is_closed)]));
            }
            _ => {}
        }
    }
}

/// Each file comes with whether it is rewritten. In any other, a `const fn` stays one.
pub(super) fn evaluated(files: &[(&Calls, bool)]) -> BTreeSet<String> {
    let mut pending: Vec<&String> = Vec::new();
    for (file, is_rewritten) in files {
        let has_constants = |name: &String| {
            name.contains("const") || files.iter().any(|it| it.0.with_constants.contains(name))
        };
        pending.extend(&file.in_constants);
        pending.extend(file.in_bodies.values().flatten().filter(|_| !is_rewritten));
        pending
            .extend(file.in_arguments.iter().filter(|it| has_constants(it.0)).flat_map(|it| it.1));
    }
    let mut all = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if all.insert(name.clone()) {
            pending.extend(files.iter().filter_map(|it| it.0.in_bodies.get(name)).flatten());
        }
    }
    all
}

fn is_word(tree: &TokenTree, word: &str) -> bool {
    matches!(tree, TokenTree::Ident(it) if it == word)
}

/// The tokens, and those of each group in them. It does not recurse, since they may nest deeply.
fn lists(tokens: Vec<TokenTree>) -> impl Iterator<Item = Vec<TokenTree>> {
    let mut pending = vec![tokens];
    std::iter::from_fn(move || {
        let list = pending.pop()?;
        pending.extend(list.iter().filter_map(|it| match it {
            TokenTree::Group(group) => Some(Vec::from_iter(group.stream())),
            _ => None,
        }));
        Some(list)
    })
}

/// The names of the functions and macros that are called.
fn called(tokens: &[TokenTree]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for list in lists(tokens.to_vec()) {
        for at in 0..list.len() {
            let is_call = match &list[at..] {
                [TokenTree::Ident(_), next, ..] if is_group(next, Delimiter::Parenthesis) => true,
                [TokenTree::Ident(_), next, TokenTree::Group(_), ..] => is(next, '!'),
                [TokenTree::Ident(_), next, _, opening, ..] => is(next, ':') && is(opening, '<'),
                _ => false,
            };
            let is_standard = matches!(&list[..at], [.., TokenTree::Ident(ty), _, colon]
                if is(colon, ':') && (STANDARD_TYPES.iter().any(|it| ty == it) || ty.to_string().starts_with("Atomic")));
            if is_call && !is_standard {
                names.insert(list[at].to_string());
            }
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::{Calls, evaluated};

    #[test]
    fn what_a_constant_calls_is_evaluated_and_what_a_function_calls_is_not() {
        let library = Calls::read(
            "/// ```\n/// # const A: u8 = in_doctest();\n/// in_example();\n/// ```
            /** ```\n * static S: u8 = in_block();\n * ``` */
            const fn outer() -> u8 { inner::<u8>() + by_macro!() }
            const fn unused() -> u8 { from_unused() }
            macro_rules! by_macro { () => { from_macro() } }
            macro_rules! table { ($e:expr) => { static T: u8 = $e; } }
            static B: (u8, Mutex<u8>) = (outer(), Mutex::new(0));
            enum E { A = discriminant() }
            table!(argument());
            fn f<const N: usize, const M: usize>(a: &'static [u8; length()], b: *const u8) {
                run(vec![0; count()], const { block() }, G::<{ generic() }>);
            }",
        );
        let test = Calls::read("const fn helper() { from_test() } const_assert!(asserted());");
        let expected = "argument asserted block by_macro discriminant from_macro from_test generic \
                        in_block in_doctest inner length outer";
        assert_eq!(
            Vec::from_iter(evaluated(&[(&library, true), (&test, false)])).join(" "),
            expected
        );
    }
}
