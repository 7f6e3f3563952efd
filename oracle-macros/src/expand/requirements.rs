//! The traits that a suite's types need. Each is asked of a type once, so its lack is one error.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::Expansion;
use crate::model::{Form, Passing};
use crate::tokens::text;

impl Expansion<'_> {
    pub(super) fn requirements(&self) -> TokenStream {
        let (suite, private) = (self.suite, &self.private);
        let left = self.left().into_iter().map(|position| &self.inputs()[position]);
        let left: Vec<_> = left.map(|input| (&input.declared, self.owned_type(input))).collect();
        let output = suite.signature.output.iter().filter(|_| suite.form != Form::Property);
        let outputs: Vec<_> =
            output.map(|output| (output, self.compared_type(output))).chain(left).collect();

        let mut needs = Vec::new();
        let is_custom = suite.normalize().is_some() || suite.compare().is_some();
        // Beside an error, what is left in the arguments is compared even so.
        if !is_custom || suite.options.any_error_agrees() {
            needs.extend(
                outputs
                    .iter()
                    .skip(usize::from(is_custom))
                    .map(|(declared, owned)| ("Compared", *declared, owned.clone())),
            );
        }
        for input in self.inputs() {
            let borrowed = text(Passing::of(&input.declared).1);
            // `Out` has a bound of its own.
            let is_output =
                outputs.iter().any(|(output, _)| text(Passing::of(output).1) == borrowed);
            let wanted = [
                ("Generated", input.source.is_none()),
                ("Printed", !is_output || self.erases_errors()),
                ("Copied", input.passing() != Passing::Shared),
                ("Editable", input.editable),
                ("Readable", suite.options.data.is_some() && !input.editable),
            ];
            let wanted = wanted.into_iter().filter(|(_, is_wanted)| *is_wanted);
            needs.extend(wanted.map(|(name, _)| (name, &input.declared, self.owned_type(input))));
        }

        let (mut asked, mut statements) = (Vec::new(), TokenStream::new());
        for (name, declared, owned) in needs {
            let need = (name, text(Passing::of(declared).1));
            if !asked.contains(&need) {
                asked.push(need);
                let name = Ident::new(name, Span::call_site());
                statements.extend(quote!(let () = <#owned as #private::#name>::MET;));
            }
        }
        statements
    }
}
