//! Programs from a suite's inputs. Their `Debug` text is read as Rust, which it mostly is.

use oracle_core::__cli::Leaf;
use syn::{Expr, Lit, Member};

use super::generate::Generator;
use super::program::{Program, Value, fit};
use crate::diff::calls::Role;
use crate::diff::calls::shape::Shape;
use crate::source::squeezed;

fn leaf(mut leaf: Leaf, expr: &Expr) -> Option<Leaf> {
    let text = squeezed(expr);
    match (&mut leaf, expr) {
        (Leaf::Int { .. }, _) => {
            leaf.set_int(text.parse().ok().or(text.parse::<i128>().ok().map(|it| it as u128))?)
        }
        (Leaf::Float { value, .. }, _) => *value = text.parse().ok()?,
        (Leaf::Text { value, .. }, Expr::Lit(it)) => match &it.lit {
            Lit::Str(it) => *value = it.value().into(),
            Lit::Char(it) => *value = it.value().to_string().into(),
            _ => return None,
        },
        (Leaf::Text { is_utf8: false, value }, Expr::Array(it)) => {
            *value =
                it.elems.iter().map(|it| squeezed(it).parse::<u8>().ok()).collect::<Option<_>>()?;
        }
        _ => return None,
    }
    Some(leaf)
}

/// The string or the bytes that a result shows, if they are short.
pub fn returned_text(shown: &str) -> Option<Vec<u8>> {
    let inner = |name: &str| shown.strip_prefix(name)?.strip_suffix(')');
    let literal = inner("Ok(").or(inner("Some(")).unwrap_or(shown);
    let literal = Some(literal).filter(|it| it.starts_with(['"', '[']) && it.len() < 512)?;
    match leaf(Leaf::Text { is_utf8: false, value: Vec::new() }, &syn::parse_str(literal).ok()?)? {
        Leaf::Text { value, .. } => Some(value),
        _ => None,
    }
}

/// The name of a struct, a variant or a `bool`, and its fields by their names.
fn fields(expr: &Expr) -> Option<(String, Vec<(String, &Expr)>)> {
    fn numbered<'a>(all: impl IntoIterator<Item = &'a Expr>) -> Vec<(String, &'a Expr)> {
        all.into_iter().enumerate().map(|(at, it)| (at.to_string(), it)).collect()
    }
    Some(match expr {
        Expr::Path(_) | Expr::Lit(_) => (squeezed(expr), Vec::new()),
        Expr::Call(it) => (squeezed(&it.func), numbered(&it.args)),
        Expr::Tuple(it) => (String::new(), numbered(&it.elems)),
        Expr::Struct(it) => {
            let named = it.fields.iter().filter(|it| matches!(it.member, Member::Named(_)));
            (squeezed(&it.path), named.map(|it| (squeezed(&it.member), &it.expr)).collect())
        }
        _ => return None,
    })
}

impl Generator<'_> {
    /// Each parameter gets the first of the texts that fits it, or else a generated value.
    pub fn given(&mut self, call: usize, texts: &[String]) -> Program {
        self.begin(Vec::new());
        let mut left: Vec<Expr> = texts.iter().filter_map(|it| syn::parse_str(it).ok()).collect();
        let mut arguments = Vec::new();
        for (_, shape) in &self.plan.calls[call].parameters {
            let found =
                left.iter().enumerate().find_map(|(at, it)| Some((at, self.read(shape, it)?)));
            found.iter().for_each(|it| drop(left.remove(it.0)));
            arguments.push(found.map_or_else(|| self.value(shape, 2), |it| it.1));
        }
        self.push(call, arguments);
        Program(std::mem::take(&mut self.made))
    }

    fn read(&mut self, shape: &Shape, expr: &Expr) -> Option<Value> {
        match (shape, expr) {
            (Shape::Leaf(simplest, extent), _) => {
                let mut leaf = leaf(simplest.clone(), expr)?;
                fit(&mut leaf, *extent);
                Some(Value::Leaf(leaf))
            }
            (Shape::List(item, length), Expr::Array(it))
                if length.is_none_or(|own| own == it.elems.len()) =>
            {
                it.elems
                    .iter()
                    .map(|it| self.read(item, it))
                    .collect::<Option<_>>()
                    .map(Value::List)
            }
            (Shape::List(..), _) => None,
            (Shape::Choice(forms), _) if forms.len() == 1 && forms[0].fields.len() == 1 => {
                Some(Value::Form(0, vec![self.read(&forms[0].fields[0], expr)?]))
            }
            (Shape::Choice(forms), _) => {
                let (name, given) = fields(expr)?;
                let is_it = |shown: &str| {
                    shown.split('(').next().is_some_and(|it| it.rsplit("::").next() == Some(&name))
                };
                let at = forms
                    .iter()
                    .position(|it| is_it(&it.shown) && it.fields.len() == given.len())?;
                let each =
                    forms[at].fields.iter().zip(given).map(|(shape, it)| self.read(shape, it.1));
                Some(Value::Form(at, each.collect::<Option<_>>()?))
            }
            (Shape::Variable { ty, .. }, _) => {
                let ((name, given), calls) = (fields(expr)?, &self.plan.calls);
                let is_it = |&call: &usize| {
                    calls[call].role == Role::Literal
                        && calls[call].name.rsplit("::").next() == Some(&name)
                };
                let call = self.makers[*ty].iter().map(|it| it.0).find(is_it)?;
                let field = |(name, shape): &(String, Shape)| {
                    self.read(shape, given.iter().find(|it| it.0 == *name)?.1)
                };
                let arguments = calls[call].parameters.iter().map(field).collect::<Option<_>>()?;
                Some(Value::Variable((self.push(call, arguments), 0)))
            }
        }
    }
}
