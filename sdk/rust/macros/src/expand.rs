//! Writes the code that connects a function to the contract. Whatever can fail to compile carries
//! the span of the author's type or value.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use crate::options::Options;
use crate::signature::{Parameter, Signature};

/// The crate's one tool, with its exports.
pub fn tool(signature: &Signature, options: &Options) -> TokenStream {
    // A second tool fails to compile with this name in the message.
    let tool = Ident::new("OneToolPerCrate", signature.name.span());
    let implementation = implementation(&tool, signature, options);
    let export_render = options
        .render
        .as_ref()
        .map(|_| quote!(__sdk::renderer::export_renderer!(#tool with_types_in __sdk::renderer);));
    quote! {
        #implementation
        #[cfg(target_arch = "wasm32")]
        const _: () = {
            use ::toolcell_sdk::__private as __sdk;
            __sdk::standard::export_standard!(#tool with_types_in __sdk::standard);
            #export_render
        };
    }
}

/// Statements that fill in `__manifest`.
pub fn manifest(Options { assignments, config, .. }: &Options) -> TokenStream {
    let config = config.iter();
    quote! {
        #(__manifest.config_schema = Some(__sdk::input_schema::<#config>());)*
        #(#assignments)*
    }
}

/// The type `tool`, which stands for one function.
pub fn implementation(tool: &Ident, signature: &Signature, options: &Options) -> TokenStream {
    let Signature { name, docs, parameters, output } = signature;
    let input = input_struct(parameters);
    let names = parameters.iter().map(|parameter| &parameter.name);
    let into_result = quote_spanned!(output.span()=> __sdk::Returns::<#output>::into_result);
    let output_schema = quote_spanned!(output.span()=> __sdk::output_schema(#into_result));
    let finish = quote_spanned!(output.span()=> __sdk::finish(#into_result(__output)));
    let bind_output = quote_spanned!(output.span()=> let __output);
    let manifest = manifest(options);
    let render = options.render.iter().map(|function| {
        let call = quote_spanned! {function.span()=>
            |input, value| __sdk::render(input, value, #into_result, #function)
        };
        quote! {
            impl __sdk::Render for #tool {
                const RENDER: __sdk::Renderer = #call;
            }
        }
    });

    quote! {
        #[doc(hidden)]
        struct #tool;

        const _: () = {
            use ::toolcell_sdk::__private as __sdk;
            #[allow(unused_imports)]
            use __sdk::Infallible as _;

            #input

            impl __sdk::Tool for #tool {
                const DOCS: &'static [&'static str] = &[#(#docs),*];

                fn input_schema() -> ::toolcell_sdk::Value {
                    __sdk::input_schema::<__Input>()
                }

                fn manifest() -> __sdk::Manifest {
                    let mut __manifest = __sdk::Manifest::new(#output_schema);
                    #manifest
                    __manifest
                }

                fn call(__json: &str) -> ::toolcell_sdk::Result<::std::string::String> {
                    let __input: __Input = __sdk::parse(__json)?;
                    #bind_output = #name(#(__input.#names),*);
                    #finish
                }
            }

            // Native builds, which are for unit tests, export nothing but still use the function.
            let _ = <#tool as __sdk::Tool>::call;
            #(#render)*
        };
    }
}

/// Derives `Deserialize` and `JsonSchema` for a crate that depends on the SDK alone.
pub fn input_derives() -> TokenStream {
    quote! {
        #[derive(::toolcell_sdk::serde::Deserialize, ::toolcell_sdk::schemars::JsonSchema)]
        #[serde(crate = "::toolcell_sdk::serde")]
        #[schemars(crate = "::toolcell_sdk::schemars")]
    }
}

fn input_struct(parameters: &[Parameter]) -> TokenStream {
    let mut fields = Vec::new();
    let mut defaults = Vec::new();
    for Parameter { name, ty, attributes, default } in parameters {
        let default = default.as_ref().map(|value| {
            let function = format_ident!("__default_{}", name);
            defaults.push(quote!(fn #function() -> #ty { #value }));
            let function = function.to_string();
            quote!(#[serde(default = #function)])
        });
        fields.push(quote!(#(#attributes)* #default #name: #ty));
    }
    let derives = input_derives();
    quote! {
        #derives
        #[serde(deny_unknown_fields, expecting = "an object")]
        struct __Input { #(#fields),* }
        #(#defaults)*
    }
}
