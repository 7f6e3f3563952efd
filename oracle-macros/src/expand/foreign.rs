//! Implementations in other languages: sending the arguments, and typing the reply.

use proc_macro2::TokenStream;

use super::Expansion;
use crate::model::{Foreign, Passing};
use crate::tokens::at;

impl Expansion<'_> {
    pub(super) fn describe_foreign(&self, key: usize, foreign: &Foreign) -> TokenStream {
        let (text, left) = (&foreign.text, self.left());
        let language = match &*foreign.language.to_string() {
            "python" => quote!(Python),
            "node" => quote!(Node),
            _ => quote!(Command),
        };
        let text = at(quote!(::core::convert::AsRef::<str>::as_ref(&#text)), text);
        quote!(__outline.foreign(#key, _oracle::Language::#language, #text, &[#(#left),*]);)
    }

    /// `fn __oracle_send(request, &arguments…)`, and the statement that adds an input to a batch.
    pub(super) fn send(&self) -> Option<(TokenStream, TokenStream)> {
        self.suite.options.foreign.iter().find(|it| !it.is_c())?;
        let (names, arguments) = (self.parameter_names(), self.arguments());
        let types: Vec<_> =
            self.inputs().iter().map(|input| Passing::of(&input.declared).1).collect();
        let sends = types.iter().map(|behind| at(quote!(<#behind as _oracle::Sent>::send), behind));
        let function = quote! {
            #[allow(unused_variables, clippy::all, clippy::pedantic, clippy::nursery)]
            fn __oracle_send(__request: &mut _oracle::CallRequest, #(#names: &#types),*) {
                #(#sends(#names, __request);)*
            }
        };
        Some((
            function,
            quote!(__batch.send(&|__request| __oracle_send(__request, #(#arguments),*));),
        ))
    }

    /// A reference to what each parameter of `__oracle_call` holds.
    pub(super) fn lent_parameters(&self) -> Vec<TokenStream> {
        let names = self.parameter_names().into_iter().zip(self.inputs());
        let lent = names.map(|(name, input)| match input.passing() {
            Passing::Value => quote!(&#name),
            _ => quote!(#name),
        });
        lent.collect()
    }

    /// The arm of `__oracle_call` that all such sides share.
    pub(super) fn call_foreign(&self) -> Option<TokenStream> {
        self.suite.options.foreign.iter().find(|it| !it.is_c())?;
        let (names, returned) = (self.parameter_names(), self.returned_type());
        let lent = self.lent_parameters();
        let write_backs = self.left().into_iter().enumerate().map(|(place, position)| {
            let declared = &self.inputs()[position].declared;
            let (name, behind) = (&names[position], Passing::of(declared).1);
            let overwrite = at(quote!(<#behind as _oracle::Left>::overwrite), behind);
            quote!(#overwrite(#name, &__reply, #place);)
        });
        let how = quote!(_oracle::Probe::<#returned>::NEW.exceptions());
        let output = &self.suite.signature.output;
        let receive = at(quote!(<#returned as _oracle::Received<_>>::receive), output);
        Some(quote!({
            let __reply = _oracle::call_foreign(__key, &|__request| __oracle_send(__request, #(#lent),*));
            #(#write_backs)*
            #receive(__reply, #how)
        }))
    }
}
