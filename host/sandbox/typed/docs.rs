//! WIT doc comments, from the `package-docs` section: a version byte, then JSON.

use serde_json::Value;
use wasmtime::component::Type;

use super::shape::Member;
use crate::base::text::{clip, without_invisible};

const MAX_MEMBER_DOCS_BYTES: usize = 1024;

/// Docs are optional, so a section that cannot be read counts as none.
pub struct Docs(Value);

impl Docs {
    pub fn parse(section: Option<&[u8]>) -> Self {
        Self(match section {
            Some([0 | 1, json @ ..]) => serde_json::from_slice(json).unwrap_or_default(),
            _ => Value::Null,
        })
    }

    /// The tables that may describe an interface, or with `None` the world itself. A component does
    /// not say which world it was made from.
    fn scopes(&self, interface: Option<&str>) -> Vec<&Value> {
        let worlds = self.0["worlds"].as_object().into_iter().flat_map(|worlds| worlds.values());
        let Some(name) = interface.map(short_name) else { return worlds.collect() };
        let inline = worlds.flat_map(|world| [&world["interface_exports"][name], &world["interfaces"][name]]);
        inline.chain([&self.0["interfaces"][name]]).collect()
    }

    pub fn function(&self, interface: Option<&str>, name: &str) -> Option<&str> {
        let scopes = self.scopes(interface).into_iter();
        // Version 0 has the text alone, and version 1 may have an object around it.
        scopes
            .flat_map(|scope| [&scope["func_exports"][name], &scope["funcs"][name]])
            .find_map(|entry| entry.as_str().or_else(|| entry["docs"].as_str()))
    }

    /// The docs of a named type's members.
    pub fn members(&self, interface: Option<&str>, name: &str) -> Option<&Value> {
        self.scopes(interface).into_iter().find_map(|scope| scope["types"][name].get("items"))
    }
}

/// `acme:notes/search@1.0.0` gives `search`.
pub fn short_name(interface: &str) -> &str {
    let unversioned = interface.split('@').next().unwrap_or(interface);
    unversioned.rsplit('/').next().unwrap_or(unversioned)
}

/// The types that have documented members. A signature has no type names, so they are found by structure.
#[derive(Default)]
pub struct TypeDocs<'a>(pub Vec<(Type, &'a Value)>);

impl<'a> TypeDocs<'a> {
    pub fn members_of(&self, ty: &Type) -> MemberDocs<'a> {
        MemberDocs(self.0.iter().find(|(named, _)| named == ty).map(|(_, members)| *members))
    }
}

pub struct MemberDocs<'a>(Option<&'a Value>);

impl MemberDocs<'_> {
    pub fn member<T>(&self, name: &str, shape: T) -> Member<T> {
        let docs = self.0.and_then(|members| members[name].as_str());
        let docs = docs.map(|text| without_invisible(&clip(text.trim(), MAX_MEMBER_DOCS_BYTES)));
        Member { name: name.into(), docs, shape }
    }
}
