//! A stretch of source that is replaced by a form which asks the switch what to do.

use std::ops::Range;

use quote::ToTokens;

use super::catalog::Operator;
use super::text::{Source, without_layout};
use crate::system::digest::digest;

/// A longer operand is not written out twice.
pub(super) const COPY_LIMIT: usize = 600;

/// How many entries of one table get a mutant.
pub(super) const TABLE_LIMIT: usize = 16;

/// Whether this is one of `most` that are spread evenly from the first of `count` to the last.
pub(super) fn spread(index: usize, count: usize, most: usize) -> bool {
    count <= most || (0..most).any(|step| step * (count - 1) / (most - 1).max(1) == index)
}

#[derive(Clone)]
pub(super) enum Fragment {
    Text(String),
    /// Original source, with the sites inside it.
    Source(Range<usize>),
    /// The path of the module `oracle_switch::site`.
    Runtime,
    Probe,
}

impl Fragment {
    /// A copy without sites, for an arm that runs only when no other mutant is active. So nested
    /// forms never multiply.
    pub fn copy(node: &impl ToTokens) -> Option<Self> {
        let text = node.to_token_stream().to_string();
        (text.len() <= COPY_LIMIT && !text.contains('\n')).then_some(Self::Text(text))
    }
}

/// Fills a template in which `$0` to `$9` are `arguments`, `$rt` is the runtime, `$p` is the probe,
/// `$on` is the active variant, and `$_name` is a variable that cannot clash with the user's.
pub(super) fn form(template: &str, arguments: &[Fragment]) -> Vec<Fragment> {
    let template = template.replace("$on", "$rt::on($p)").replace("$_", "__oracle_");
    let mut parts = template.split('$');
    let mut pieces = vec![Fragment::Text(parts.next().unwrap_or_default().to_owned())];
    for part in parts {
        let (piece, rest) = match part.split_at(1) {
            ("r", rest) => (Fragment::Runtime, &rest[1..]),
            ("p", rest) => (Fragment::Probe, rest),
            (digit, rest) => (arguments[digit.parse::<usize>().expect("a digit")].clone(), rest),
        };
        pieces.extend([piece, Fragment::Text(rest.to_owned())]);
    }
    pieces
}

/// Chooses between the original and any number of copies, which may hold a `$` of their own.
pub(super) fn choice(original: &[Fragment], copies: Vec<String>) -> Vec<Fragment> {
    let count = copies.len();
    let mut pieces = form(&format!("(match $rt::among($p, {count}) {{ 0 => "), &[]);
    pieces.extend_from_slice(original);
    for (variant, copy) in (1..).zip(copies) {
        let pattern = if variant == count { "_".to_owned() } else { variant.to_string() };
        pieces.push(Fragment::Text(format!(", {pattern} => {copy}")));
    }
    pieces.push(Fragment::Text(" })".into()));
    pieces
}

/// The edit of the original source that a variant stands for.
pub(super) struct Edit {
    pub span: Range<usize>,
    pub replacement: String,
}

impl Edit {
    /// The replacement, with a space in front where it would run into a keyword, as in `if!a`.
    pub fn set_apart(&self, source: &Source) -> String {
        let fuses = source.text[..self.span.start].ends_with(char::is_alphabetic)
            && self.replacement.starts_with(|first: char| first.is_alphanumeric() || first == '_');
        format!("{}{}", if fuses { " " } else { "" }, self.replacement)
    }

    /// A copy of `node`, on one line, with this edit made.
    pub fn applied(&self, source: &Source, node: &impl ToTokens) -> String {
        source.on_one_line(node, Some((&self.span, &self.replacement)))
    }

    pub fn new(span: Range<usize>, replacement: impl Into<String>) -> Self {
        Self { span, replacement: replacement.into() }
    }
}

/// What must be true of one of the crate's macros for a site to be kept.
#[derive(Clone)]
pub(super) enum Need {
    /// Something calls it: `as_code` means as an expression or a statement.
    Call { name: String, as_code: bool },
    /// It does no more than evaluate the argument in this place.
    Expression { name: String, place: usize },
}

/// A path that may name one of the crate's constants.
#[derive(Clone)]
pub(super) struct Use {
    pub name: String,
    pub qualifier: Option<String>,
    /// All of the path that comes before the name.
    pub holder: String,
    /// Of the name.
    pub offset: usize,
    pub is_place: bool,
    /// It is a value that no other operator moves by one.
    pub is_free: bool,
}

#[derive(Default)]
pub(super) struct Site {
    pub range: Range<usize>,
    pub form: Vec<Fragment>,
    /// `None` for the sites that only burn fuel or report.
    pub operator: Option<Operator>,
    /// The first is variant 1.
    pub changes: Vec<Edit>,
    /// A digest of the site's tokens, for its mutants' ids.
    pub tokens: u64,
    /// The place that the deleted statement assigns to.
    pub assigns: Option<String>,
    /// An index of the file's functions.
    pub function: usize,
    pub probe: u64,
    pub rejected: Option<String>,
    /// The first release made no mutant here.
    pub is_recent: bool,
    /// Only some of the table or pattern that it belongs to has mutants.
    pub is_sample: bool,
    /// It reports whether the sides of a comparison are equal.
    pub is_tie: bool,
    pub needs: Vec<Need>,
    pub uses: Option<Use>,
}

impl Site {
    /// A site that takes the place of `node`.
    pub fn new(
        operator: Operator,
        source: &Source,
        node: &impl ToTokens,
        form: Vec<Fragment>,
        changes: Vec<Edit>,
    ) -> Self {
        Self {
            operator: Some(operator),
            changes,
            tokens: digest([without_layout(&node.to_token_stream().to_string())]),
            ..Self::without_mutants(source.range(node), form)
        }
    }

    /// A site that puts a statement after `opening`, which opens a block.
    pub fn prelude(opening: Range<usize>, template: &str, arguments: &[Fragment]) -> Self {
        let mut pieces = vec![Fragment::Source(opening.clone())];
        pieces.extend(form(template, arguments));
        Self::without_mutants(opening, pieces)
    }

    pub fn without_mutants(range: Range<usize>, form: Vec<Fragment>) -> Self {
        Self { range, form, ..Self::default() }
    }
}
