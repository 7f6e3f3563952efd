//! The traits that a suite's types need. Each is asked of a type once, so its lack is one error.

use proc_macro2::{Ident, Span, TokenStream};
use syn::Type;

use super::Expansion;
use crate::model::{Form, Passing};
use crate::tokens::text;

/// One of our traits, the type as it was declared, and the owned type to ask it of.
pub(super) type Need<'a> = (&'static str, &'a Type, TokenStream);

impl<'a> Expansion<'a> {
    pub(super) fn requirements(&self) -> TokenStream {
        let suite = self.suite;
        let left = self.left().into_iter().map(|position| &self.inputs()[position]);
        let left: Vec<_> = left.map(|input| (&input.declared, self.owned_type(input))).collect();
        let output = suite.signature.output.iter().filter(|_| suite.form != Form::Property);
        let outputs: Vec<_> =
            output.map(|output| (output, self.compared_type(output))).chain(left).collect();

        let mut needs = Vec::new();
        let is_custom = suite.normalize().is_some() || suite.compare().is_some();
        // Beside an error, what is left in the arguments is compared even so.
        if !is_custom || suite.options.any_error_agrees() {
            let compared = outputs.iter().skip(usize::from(is_custom));
            needs.extend(compared.map(|(declared, owned)| ("Compared", *declared, owned.clone())));
        }
        // `Out` has a bound of its own.
        let is_output = |declared| {
            let behind = |declared| text(Passing::of(declared).1);
            !self.erases_errors()
                && outputs.iter().any(|(output, _)| behind(output) == behind(declared))
        };
        let of_inputs = self.input_needs().into_iter();
        needs.extend(of_inputs.filter(|need| need.0 != "Printed" || !is_output(need.1)));
        self.ask(needs, &mut Vec::new())
    }

    pub(super) fn input_needs(&self) -> Vec<Need<'a>> {
        let mut needs = Vec::new();
        for input in &self.suite.signature.inputs {
            let wanted = [
                ("Generated", input.source.is_none()),
                ("Printed", true),
                ("Copied", input.passing() != Passing::Shared),
                ("Editable", input.editable),
                ("Seeded", !input.seeds.is_empty() && !input.editable),
                ("Readable", self.suite.options.data.is_some() && !input.editable),
            ];
            let wanted = wanted.into_iter().filter(|(_, is_wanted)| *is_wanted);
            needs.extend(wanted.map(|(name, _)| (name, &input.declared, self.owned_type(input))));
        }
        needs
    }

    /// A statement for each need that is not yet among those `asked`.
    pub(super) fn ask(
        &self,
        needs: Vec<Need>,
        asked: &mut Vec<(&'static str, String)>,
    ) -> TokenStream {
        let mut statements = TokenStream::new();
        for (name, declared, owned) in needs {
            // These ask for the same traits, in other words.
            let standard = match name {
                "Shown" => "Printed",
                "Lent" => "Copied",
                _ => name,
            };
            let need = (standard, text(Passing::of(declared).1));
            if !asked.contains(&need) {
                asked.push(need);
                let name = Ident::new(name, Span::call_site());
                statements.extend(quote!(let () = <#owned as _oracle::#name>::MET;));
            }
        }
        statements
    }
}
