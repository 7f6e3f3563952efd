//! A test or a helper as a list of steps: its statements at every depth, and the rows of its tables.
//!
//! A step's digest takes in the step that it is inside, and the `let` of each variable that it names. So it
//! changes when an assertion is put under an `if`, or what it expects is shadowed.

use super::scope::Scope;
use super::words::{
    after, arguments, find, has, inside, is_closure, is_name, outermost, statements, word,
};
use crate::gate::renames::{IN_MODULE, Renames};

const PRIMITIVES: &str =
    "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 char str bool";

/// A longer list of numbers is one value, and no table.
const MOST_NUMBERS: usize = 32;

pub struct Step {
    pub digest: String,
    /// The place of the step that it is inside.
    pub parent: Option<usize>,
    /// Without the steps inside it.
    pub words: Vec<String>,
    pub is_row: bool,
    pub helpers: Vec<usize>,
    /// Each variable that it names, with the place of the step that binds it.
    pub variables: Vec<(String, usize)>,
}

struct Splitter<'a> {
    scope: &'a Scope<'a>,
    renames: &'a mut Renames,
    steps: Vec<Step>,
    variables: Vec<(String, usize)>,
}

/// The step that some others are inside, and which of its blocks they are in.
type Within = Option<(usize, usize)>;

pub fn steps(words: &[String], scope: &Scope, renames: &mut Renames) -> Vec<Step> {
    let mut splitter = Splitter { scope, renames, steps: Vec::new(), variables: Vec::new() };
    let returns =
        statements(words).into_iter().find(|it| find(it, "fn").is_some() && !has(it, &["{", "="]));
    splitter.block(words, None, returns.is_some_and(has_result));
    splitter.steps
}

fn has_result(signature: &[String]) -> bool {
    outermost(signature).any(|at| signature[at] == "-" && word(signature, at + 1) == ">")
}

impl Splitter<'_> {
    /// With `is_value`, what it ends in is used.
    fn block(&mut self, words: &[String], within: Within, is_value: bool) {
        let (outer, all) = (self.variables.len(), statements(words));
        for (number, statement) in (1..).zip(&all) {
            let bare = statement
                .strip_suffix(&[";".to_owned()])
                .or(statement.strip_suffix(&[",".to_owned()]));
            if !["use", "extern", ""].contains(&word(bare.unwrap_or(statement), 0)) {
                let is_result = is_value && bare.is_none() && number == all.len();
                self.step(bare.unwrap_or(statement), within, is_result, false);
            }
        }
        self.variables.truncate(outer);
    }

    fn step(&mut self, whole: &[String], within: Within, is_result: bool, is_row: bool) {
        let is_arm = within.is_some_and(|it| has(&self.steps[it.0].words, &["match"]));
        let whole = if is_arm { with_braces(whole) } else { without_message(whole) };
        let table = table(&whole);
        let (mut words, mut blocks, mut at) = (Vec::new(), Vec::new(), 0);
        while at < whole.len() {
            words.push(whole[at].clone());
            let is_opened = !is_row && (whole[at] == "{" || table == Some(at));
            blocks.extend(is_opened.then_some(at));
            at = if is_opened { inside(&whole, at).end } else { at + 1 };
        }
        // Its type has the number of rows.
        if let (Some(_), Some(colon), Some(equals)) = (table, find(&words, ":"), find(&words, "="))
        {
            words.drain(colon.min(equals)..equals);
        }
        let (bound, place) = (bound(&words), self.steps.len());
        let mut step = Step {
            digest: String::new(),
            parent: within.map(|it| it.0),
            words,
            is_row,
            helpers: Vec::new(),
            variables: Vec::new(),
        };
        let mut spelt = self.spell(&mut step, &bound);
        spelt
            .extend(within.map(|(parent, block)| format!("{} {block}", self.steps[parent].digest)));
        let is_unit =
            step.words.iter().any(|it| it.contains("assert")) || word(&step.words, 0) == "for";
        spelt.extend((is_result && !is_unit).then(|| "is the result".into()));
        step.digest = self.renames.digest(&spelt);
        let names: Vec<_> = bound.iter().map(|&at| (step.words[at].clone(), place)).collect();
        let is_let = word(&step.words, 0) == "let";
        let is_value = is_result || is_let || has_result(&step.words) || is_closure(&step.words);
        self.steps.push(step);

        let outer = self.variables.len();
        for (number, &at) in blocks.iter().enumerate() {
            let (held, within) = (&whole[inside(&whole, at)], Some((place, number)));
            if table == Some(at) {
                arguments(held).into_iter().for_each(|row| self.step(row, within, false, true));
            } else {
                self.variables.extend(names.iter().filter(|_| !is_let).cloned());
                self.block(held, within, is_value);
            }
        }
        self.variables.truncate(outer);
        self.variables.extend(names.into_iter().filter(|_| is_let || blocks.is_empty()));
    }

    /// Its words with what each name means, and without the path to it, which a move changes.
    fn spell(&self, step: &mut Step, bound: &[usize]) -> Vec<String> {
        let (words, mut spelt, mut module, mut at) = (&step.words, Vec::new(), None, 0);
        while at < words.len() {
            let (it, near) = (&*words[at], |by: isize| word(words, at.wrapping_add_signed(by)));
            let is_path = [near(1), near(2)] == [":", ":"];
            let is_module =
                it.starts_with(char::is_lowercase) && !PRIMITIVES.split(' ').any(|name| name == it);
            if is_path && is_module && is_name(near(3)) {
                (module, at) = (Some(it), at + 3);
                continue;
            }
            let module = module.take();
            let is_member = (near(-1) == "." && near(-2) != ".")
                || (module.is_none() && [near(-2), near(-1)] == [":", ":"])
                || (near(1) == ":" && !is_path)
                || near(-1) == "$";
            let is_macro = near(1) == "!" && ["(", "{"].contains(&near(2));
            let variable =
                self.variables.iter().rfind(|known| known.0 == it && module.is_none() && !is_macro);
            match variable {
                _ if it == "mut" && near(-1) != "&" => {}
                _ if !is_name(it) || is_member || bound.contains(&at) => spelt.push(it.to_owned()),
                Some(variable) => {
                    spelt.push(format!("{it} {}", self.steps[variable.1].digest));
                    step.variables.push(variable.clone());
                }
                None => {
                    let meaning = self.scope.meaning(module, it, is_macro);
                    match meaning.helpers.is_empty() {
                        true => spelt.extend([meaning.home, IN_MODULE.into(), meaning.name]),
                        false => spelt.extend(["@".into(), meaning.name]),
                    }
                    step.helpers.extend(meaning.helpers);
                }
            }
            at += 1;
        }
        spelt
    }
}

/// The places of the variables that a `let`, a `for` or a signature brings in.
fn bound(words: &[String]) -> Vec<usize> {
    let is_variable = |at: &usize| {
        is_name(&words[*at])
            && !words[*at].starts_with(char::is_uppercase)
            && !["mut", "ref", "_"].contains(&&*words[*at])
    };
    let end = match word(words, 0) {
        "let" => {
            outermost(words).find(|&at| ["=", ":"].contains(&&*words[at])).unwrap_or(words.len())
        }
        "for" => find(words, "in").unwrap_or(0),
        _ if find(words, "fn").is_none() => 0,
        _ => {
            let is_typed = |at: &usize| word(words, at + 1) == ":" && word(words, at + 2) != ":";
            return (0..words.len()).filter(is_variable).filter(is_typed).collect();
        }
    };
    (1..end).filter(is_variable).collect()
}

/// Where the list opens that a `for` goes through, or that a variable or a constant is set to.
fn table(words: &[String]) -> Option<usize> {
    let mut at = 1 + match word(words, 0) {
        "for" => find(words, "in")?,
        "let" | "const" | "static" => find(words, "=")?,
        _ => return None,
    };
    at += usize::from(word(words, at) == "&");
    at += if [word(words, at), word(words, at + 1)] == ["vec", "!"] {
        2
    } else if word(words, at) == "[" {
        0
    } else {
        return None;
    };
    let rows = words.get(inside(words, at))?;
    let is_data = word(rows, 0).starts_with(|c: char| c.is_ascii_digit())
        && arguments(rows).len() > MOST_NUMBERS;
    (!is_data && find(rows, ";").is_none()).then_some(at)
}

/// An arm needs them once it has a second statement.
fn with_braces(arm: &[String]) -> Vec<String> {
    let arrow = outermost(arm).find(|&at| arm[at] == "=" && word(arm, at + 1) == ">");
    match arrow.map(|at| arm.split_at(at + 2)).filter(|it| word(it.1, 0) != "{") {
        Some((pattern, body)) => [pattern, &["{".to_owned()], body, &["}".to_owned()]].concat(),
        None => without_message(arm),
    }
}

/// What a failed assertion says has no bearing on whether it fails.
fn without_message(words: &[String]) -> Vec<String> {
    let operands = match word(words, 0).trim_start_matches("debug_").trim_start_matches("prop_") {
        "assert" => 1,
        "assert_eq" | "assert_ne" => 2,
        _ => return words.to_vec(),
    };
    if word(words, 1) != "!" || after(words, 2) != words.len() || words.len() < 4 {
        return words.to_vec();
    }
    let all = arguments(&words[inside(words, 2)]);
    match all.get(operands).filter(|it| it.len() == 1 && it[0].ends_with(['"', '#'])) {
        Some(_) => {
            [&words[..3], &all[..operands].join(&",".to_owned()), &[")".to_owned()]].concat()
        }
        None => words.to_vec(),
    }
}
