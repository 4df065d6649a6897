//! Reads the arguments of `#[tool(...)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Path, Result, Token, Type};

const OPTIONS: &str = "title, needs, category, subcategory, associated_commands, dangerous, \
    prerequisites, rerun, rerun_with_different_parameters, timeout_seconds, retries, config, \
    card, render, instructions";

#[derive(Default)]
pub struct Options {
    /// Statements that fill in `__manifest`. The compiler checks the type of each value.
    pub assignments: Vec<TokenStream>,
    pub config: Option<Type>,
    pub render: Option<Path>,
    seen: Vec<Ident>,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> Result<Self> {
        let mut options = Self::default();
        syn::meta::parser(|meta| options.option(&meta)).parse2(tokens)?;
        Ok(options)
    }

    /// The first of `names` that is given.
    pub fn any_of(&self, names: &[&str]) -> Option<&Ident> {
        self.seen.iter().find(|key| names.iter().any(|name| key == name))
    }

    fn option(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        let key = self.key(meta)?;
        match key.to_string().as_str() {
            "config" => self.config = Some(meta.value()?.parse()?),
            "render" => self.render = Some(meta.value()?.parse()?),
            "needs" => meta.parse_nested_meta(|need| self.need(&need))?,
            "title" | "category" | "subcategory" | "card" | "instructions" | "retries" | "timeout_seconds" => {
                let value: Expr = meta.value()?.parse()?;
                self.assign(&key, quote!(Some(#value)));
            }
            "dangerous" | "rerun" | "rerun_with_different_parameters" => {
                if meta.input.peek(Token![=]) {
                    let value: Expr = meta.value()?.parse()?;
                    self.assign(&key, quote!(Some(#value)));
                } else {
                    self.assign(&key, quote!(Some(true)));
                }
            }
            "prerequisites" | "associated_commands" => self.assign(&key, list(meta)?),
            _ => return Err(meta.error(format!("unknown option `{key}`; use one of: {OPTIONS}"))),
        }
        Ok(())
    }

    fn need(&mut self, meta: &ParseNestedMeta) -> Result<()> {
        let key = self.key(meta)?;
        if key == "store" || key == "keep_alive" {
            self.assignments.push(quote!(__manifest.needs.#key = true;));
            return Ok(());
        }
        if !["read", "write", "net", "secrets", "run"].iter().any(|need| key == need) {
            let message =
                format!("unknown need `{key}`; use one of: read, write, net, secrets, run, store, keep_alive");
            return Err(meta.error(message));
        }
        let value = list(meta)?;
        self.assignments.push(quote!(__manifest.needs.#key = #value;));
        Ok(())
    }

    fn key(&mut self, meta: &ParseNestedMeta) -> Result<Ident> {
        let key = meta.path.require_ident()?.clone();
        if self.seen.contains(&key) {
            return Err(meta.error(format!("`{key}` is given twice")));
        }
        self.seen.push(key.clone());
        Ok(key)
    }

    fn assign(&mut self, key: &Ident, value: TokenStream) {
        self.assignments.push(quote!(__manifest.#key = #value;));
    }
}

/// Reads `= [a, b]`, or `= a` for a list of one.
fn list(meta: &ParseNestedMeta) -> Result<TokenStream> {
    Ok(match meta.value()?.parse()? {
        Expr::Array(items) => quote_spanned!(items.span()=> &#items),
        item => quote_spanned!(item.span()=> &[#item]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistakes_are_named() {
        for (options, expected) in [
            (quote!(titel = "x"), "unknown option `titel`"),
            (quote!(needs(network = "x")), "unknown need `network`"),
            (quote!(needs(read = "a", read = "b")), "`read` is given twice"),
            (quote!(title), "expected `=`"),
        ] {
            let error = Options::parse(options).err().unwrap().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
