//! Waiting for futures: on the runtime that the suite names, or with none.

use proc_macro2::TokenStream;

use super::Expansion;
use crate::model::{Member, Runtime};
use crate::tokens::at;

impl Expansion<'_> {
    /// `fn __oracle_runtime()`, which each thread calls once.
    pub(super) fn runtime(&self) -> Option<TokenStream> {
        let start = |made: TokenStream| {
            let block_on = at(quote!(block_on), &made);
            quote! {
                let __runtime = #made;
                _oracle::runtime(__runtime, |__runtime, __task| (*__runtime).#block_on(__task), |__runtime| {
                    #[allow(unused_imports)]
                    use _oracle::Unmetered as _;
                    ::core::convert::Into::into(__runtime.metrics().num_alive_tasks())
                })
            }
        };
        let body = match &self.suite.options.runtime {
            _ if !self.suite.has_futures() => return None,
            None => quote!(_oracle::no_runtime()),
            Some(Runtime::Made(made)) => start(quote!(#made)),
            Some(Runtime::Tokio(name)) => {
                let tokio = at(quote!(tokio), name);
                start(quote! {
                    #tokio::runtime::Builder::new_current_thread()
                        .enable_all()
                        .build()
                        .expect("tokio could not start a runtime")
                })
            }
        };
        Some(quote!(fn __oracle_runtime() -> _oracle::Runtime { #body }))
    }

    /// The value of `code`, which may `await`. Even its first step is inside the runtime.
    pub(super) fn blocking(&self, code: &TokenStream) -> TokenStream {
        quote!(_oracle::block_on(__oracle_runtime, async { #code }))
    }

    /// What a call of a check gives, once it is done.
    pub(super) fn finished(&self, check: &Member, call: TokenStream) -> TokenStream {
        if check.is_async() { self.blocking(&quote!(#call.await)) } else { call }
    }
}
