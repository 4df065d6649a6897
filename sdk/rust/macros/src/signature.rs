//! Reads and checks the function under `#[tool]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, ExprLit, FnArg, Ident, ItemFn, Lit, Meta, Pat, Result, ReturnType, Type};

pub struct Signature {
    pub name: Ident,
    /// The doc comment's lines. Each is an expression, since one may be `include_str!(...)`.
    pub docs: Vec<Expr>,
    pub parameters: Vec<Parameter>,
    pub output: Type,
}

pub struct Parameter {
    pub name: Ident,
    pub ty: Type,
    /// Doc comments and `serde` and `schemars` attributes, for the field that holds the value.
    pub attributes: Vec<Attribute>,
    pub default: Option<TokenStream>,
}

impl Signature {
    pub fn parse(function: &ItemFn) -> Result<Self> {
        let signature = &function.sig;
        if let Some(keyword) = &signature.asyncness {
            return fail(keyword, "a tool cannot be `async`; the SDK's calls all block");
        }
        if !signature.generics.params.is_empty() {
            return fail(&signature.generics, "a tool cannot be generic, as its types give its schemas");
        }
        let docs: Vec<_> = function.attrs.iter().filter_map(doc_line).collect();
        if docs.is_empty() {
            return fail(&signature.ident, "a tool needs a doc comment, which tells the model what it does");
        }
        let output = match &signature.output {
            ReturnType::Default => syn::parse_quote!(()),
            ReturnType::Type(_, ty) => concrete(ty)?,
        };
        let parameters = signature.inputs.iter().map(Parameter::parse).collect::<Result<_>>()?;
        Ok(Self { name: signature.ident.clone(), docs, parameters, output })
    }
}

impl Parameter {
    fn parse(argument: &FnArg) -> Result<Self> {
        let FnArg::Typed(argument) = argument else {
            return fail(argument, "a tool is a free function, and takes no `self`");
        };
        let Pat::Ident(pattern) = &*argument.pat else {
            return fail(&argument.pat, "use a plain name here; it names a property of the input");
        };
        if let Type::Reference(_) = &*argument.ty {
            return fail(&argument.ty, "a parameter owns its value; use a type such as `String` or `Vec<T>`");
        }
        let mut parameter =
            Self { name: pattern.ident.clone(), ty: concrete(&argument.ty)?, attributes: Vec::new(), default: None };
        for attribute in argument.attrs.iter().filter(|attribute| is_ours(attribute)) {
            if !attribute.path().is_ident("default") {
                parameter.attributes.push(attribute.clone());
            } else if parameter.default.replace(default_value(attribute)?).is_some() {
                return fail(attribute, "`default` is given twice");
            }
        }
        Ok(parameter)
    }
}

/// Removes the attributes that only `#[tool]` understands on a parameter.
pub fn strip_parameter_attributes(function: &mut ItemFn) {
    for argument in &mut function.sig.inputs {
        if let FnArg::Typed(argument) = argument {
            argument.attrs.retain(|attribute| !is_ours(attribute));
        }
    }
}

fn is_ours(attribute: &Attribute) -> bool {
    ["doc", "default", "serde", "schemars"].iter().any(|name| attribute.path().is_ident(name))
}

pub fn doc_line(attribute: &Attribute) -> Option<Expr> {
    let pair = attribute.meta.require_name_value().ok()?;
    pair.path.is_ident("doc").then(|| pair.value.clone())
}

fn default_value(attribute: &Attribute) -> Result<TokenStream> {
    if let Meta::Path(path) = &attribute.meta {
        return Ok(quote_spanned!(path.span()=> ::core::default::Default::default()));
    }
    Ok(match attribute.parse_args()? {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
            quote_spanned!(text.span()=> ::toolcell_sdk::__private::from_literal(#text))
        }
        value => value.into_token_stream(),
    })
}

fn concrete(ty: &Type) -> Result<Type> {
    match ty {
        Type::ImplTrait(_) => fail(ty, "name a concrete type, so that its schema can be derived"),
        _ => Ok(ty.clone()),
    }
}

fn fail<T>(place: impl ToTokens, message: &str) -> Result<T> {
    Err(Error::new_spanned(place, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistakes_are_named() {
        for (function, expected) in [
            ("fn f() {}", "needs a doc comment"),
            ("/** d */ async fn f() {}", "cannot be `async`"),
            ("/** d */ fn f<T>(a: T) {}", "cannot be generic"),
            ("/** d */ fn f(&self) {}", "takes no `self`"),
            ("/** d */ fn f(a: &str) {}", "owns its value"),
            ("/** d */ fn f((a, b): (u8, u8)) {}", "plain name"),
            ("/** d */ fn f() -> impl Copy {}", "concrete type"),
            ("/** d */ fn f(#[default] #[default(1)] a: u8) {}", "twice"),
        ] {
            let function = syn::parse_str(function).unwrap();
            let error = Signature::parse(&function).err().unwrap().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
