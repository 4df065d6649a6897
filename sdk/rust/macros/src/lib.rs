//! The attributes of `toolcell-sdk`. Depend on that crate, which re-exports and documents them.

mod expand;
mod options;
mod signature;
mod suite;

use proc_macro::TokenStream;
use quote::quote;
use syn::{DeriveInput, Error, ItemFn, ItemMod, parse_macro_input};

use options::Options;
use signature::Signature;

/// Makes a function the crate's tool.
#[proc_macro_attribute]
pub fn tool(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut function = parse_macro_input!(item as ItemFn);
    let glue = Signature::parse(&function)
        .and_then(|signature| Ok(expand::tool(&signature, &Options::parse(options.into())?)))
        .unwrap_or_else(Error::into_compile_error);
    // The function stays even after a mistake, so that one error does not bring others.
    signature::strip_parameter_attributes(&mut function);
    quote!(#[allow(clippy::too_many_arguments)] #function #glue).into()
}

/// Makes the `#[tool]` functions of a module the crate's tools.
#[proc_macro_attribute]
pub fn suite(options: TokenStream, item: TokenStream) -> TokenStream {
    suite::suite(options.into(), parse_macro_input!(item as ItemMod)).unwrap_or_else(Error::into_compile_error).into()
}

/// Lets a struct or enum be a parameter, a result, a config or a memory.
#[proc_macro_attribute]
pub fn data(options: TokenStream, item: TokenStream) -> TokenStream {
    parse_macro_input!(options as syn::parse::Nothing);
    let item = parse_macro_input!(item as DeriveInput);
    let derives = expand::input_derives();
    quote!(#[derive(::toolcell_sdk::serde::Serialize)] #derives #item).into()
}
