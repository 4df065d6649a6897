//! Turns a module of `#[tool]` functions into a suite.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, Item, ItemFn, ItemMod, Meta, Result};

use crate::expand;
use crate::options::Options;
use crate::signature::{Signature, doc_line, strip_parameter_attributes};

/// They belong to the file, and so to all its tools.
const SHARED_OPTIONS: [&str; 5] = ["needs", "config", "timeout_seconds", "retries", "instructions"];

pub fn suite(options: TokenStream, mut module: ItemMod) -> Result<TokenStream> {
    let manifest = expand::manifest(&Options::parse(options)?);
    let docs: Vec<_> = module.attrs.iter().filter_map(doc_line).collect();
    let Some((_, items)) = &mut module.content else {
        return Err(Error::new_spanned(&module.ident, "a suite is a module with its functions inside the braces"));
    };
    let (mut implementations, mut members) = (Vec::new(), Vec::new());
    for item in items.iter_mut() {
        if let Item::Fn(function) = item
            && let Some(options) = take_options(function)?
        {
            let signature = Signature::parse(function)?;
            strip_parameter_attributes(function);
            let (name, tool) = (&signature.name, format_ident!("__Tool{}", members.len()));
            let render = match options.render {
                Some(_) => quote!(Some(<#tool as __sdk::Render>::RENDER)),
                None => quote!(None),
            };
            members.push(quote!(__sdk::Member::of::<#tool>(stringify!(#name), #render)));
            implementations.push(expand::implementation(&tool, &signature, &options));
        }
    }
    if members.is_empty() {
        return Err(Error::new_spanned(&module.ident, "a suite needs a function that is marked `#[tool]`"));
    }
    items.push(Item::Verbatim(quote! {
        #(#implementations)*
        const _: () = {
            use ::toolcell_sdk::__private as __sdk;
            struct OneSuitePerCrate;

            impl __sdk::Suite for OneSuitePerCrate {
                const DOCS: &'static [&'static str] = &[#(#docs),*];
                const MEMBERS: &'static [__sdk::Member] = &[#(#members),*];

                fn manifest() -> __sdk::Manifest {
                    let mut __manifest = __sdk::Manifest::default();
                    #manifest
                    __manifest
                }
            }

            let _ = <OneSuitePerCrate as __sdk::Suite>::MEMBERS;
            #[cfg(target_arch = "wasm32")]
            __sdk::several::export_suite!(OneSuitePerCrate with_types_in __sdk::several);
        };
    }));
    Ok(quote!(#module))
}

/// Takes `#[tool]` off a function. `None` if it is not marked so.
fn take_options(function: &mut ItemFn) -> Result<Option<Options>> {
    let Some(position) = function.attrs.iter().position(|attribute| attribute.path().is_ident("tool")) else {
        return Ok(None);
    };
    let options = match function.attrs.remove(position).meta {
        Meta::List(list) => Options::parse(list.tokens)?,
        _ => Options::default(),
    };
    if let Some(key) = options.any_of(&SHARED_OPTIONS) {
        return Err(Error::new_spanned(key, format!("the tools of a suite share `{key}`; give it to `#[suite]`")));
    }
    match options.any_of(&["card"]) {
        Some(key) => Err(Error::new_spanned(key, "a tool of a suite cannot have a card")),
        None => Ok(Some(options)),
    }
}
