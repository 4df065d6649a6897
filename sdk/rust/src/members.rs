//! Connects the code that `#[suite]` writes to the exported interface.

use serde_json::{Value, json};

use crate::Result;
use crate::bindings::several::exports::toolcell::tool::suite;
use crate::glue::{Renderer, Tool, joined};
use crate::manifest::Manifest;

pub trait Suite {
    const DOCS: &'static [&'static str];
    const MEMBERS: &'static [Member];
    fn manifest() -> Manifest;
}

/// One tool of a suite.
pub struct Member {
    name: &'static str,
    describe: fn() -> Value,
    call: fn(&str) -> Result<String>,
    render: Option<Renderer>,
}

impl Member {
    pub const fn of<T: Tool>(name: &'static str, render: Option<Renderer>) -> Self {
        Self { name, describe: describe::<T>, call: T::call, render }
    }

    fn name(&self) -> &str {
        self.name.trim_start_matches("r#")
    }

    fn result(&self, input: &str) -> Result<String> {
        let value = (self.call)(input)?;
        Ok(match self.render {
            Some(render) => format!(r#"{{"content":{},"value":{value}}}"#, render(input, &value)?),
            None => format!(r#"{{"value":{value}}}"#),
        })
    }
}

fn describe<T: Tool>() -> Value {
    let mut fields = json!(T::manifest());
    fields["description"] = T::description().into();
    fields["inputSchema"] = T::input_schema();
    fields
}

impl<S: Suite> suite::Guest for S {
    fn describe() -> Result<String, String> {
        let named = |member: &Member| {
            let mut tool = (member.describe)();
            tool["name"] = member.name().into();
            tool
        };
        let mut fields = json!(S::manifest());
        fields["description"] = joined(S::DOCS).into();
        fields["tools"] = S::MEMBERS.iter().map(named).collect();
        Ok(fields.to_string())
    }

    fn call(name: String, input: String) -> Result<String, suite::Failure> {
        let unknown = || crate::Failure::new("unknown_tool", format!("the suite has no tool {name}"));
        let member = S::MEMBERS.iter().find(|member| member.name() == name).ok_or_else(unknown);
        let result = member.and_then(|member| member.result(&input));
        result.map_err(|crate::Failure { code, message }| suite::Failure { code, message })
    }
}
