//! Connects the code that `#[tool]` writes to the exported interfaces.

use std::fmt::Debug;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::bindings::renderer::exports::toolcell::tool::render as render_interface;
use crate::bindings::standard::exports::toolcell::tool::{manifest, tool};
use crate::manifest::Manifest;
use crate::{Content, Failure, Result, schema};

pub trait Tool {
    const DOCS: &'static [&'static str];
    fn input_schema() -> Value;
    fn manifest() -> Manifest;
    fn call(input: &str) -> Result<String>;

    fn description() -> String {
        joined(Self::DOCS)
    }
}

/// The text of a doc comment.
pub(crate) fn joined(docs: &[&str]) -> String {
    let lines = docs.iter().map(|line| line.strip_prefix(' ').unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}

pub type Renderer = fn(&str, &str) -> Result<String>;

pub trait Render {
    const RENDER: Renderer;
}

impl<T: Tool> tool::Guest for T {
    fn description() -> String {
        <T as Tool>::description()
    }

    fn input_schema() -> String {
        <T as Tool>::input_schema().to_string()
    }

    fn handler(input: String) -> Result<String, tool::Failure> {
        T::call(&input).map_err(|Failure { code, message }| tool::Failure { code, message })
    }
}

impl<T: Tool> manifest::Guest for T {
    fn manifest() -> String {
        serde_json::to_string(&<T as Tool>::manifest()).expect("a manifest is plain JSON")
    }
}

impl<T: Render> render_interface::Guest for T {
    fn render(input: String, value: String) -> Result<String, String> {
        T::RENDER(&input, &value).map_err(|failure| failure.message)
    }
}

/// Tells a `Result` from a plain value by type, so that aliases work: the inherent `into_result`
/// wins where it applies, and [`Infallible`] covers the rest.
pub struct Returns<R>(PhantomData<R>);

impl<T, E> Returns<Result<T, E>> {
    pub fn into_result(output: Result<T, E>) -> Result<T>
    where
        E: Into<Failure>,
    {
        output.map_err(Into::into)
    }
}

pub trait Infallible<T> {
    fn into_result(output: T) -> Result<T> {
        Ok(output)
    }
}

impl<T> Infallible<T> for Returns<T> {}

pub fn output_schema<R, T: JsonSchema>(_into_result: fn(R) -> Result<T>) -> Value {
    schema::output_schema::<T>()
}

pub fn from_literal<T: TryFrom<&'static str, Error: Debug>>(text: &'static str) -> T {
    T::try_from(text).expect("a parameter's default should be valid")
}

pub fn parse<T: DeserializeOwned>(input: &str) -> Result<T> {
    serde_json::from_str(input).map_err(invalid_input)
}

fn invalid_input(error: serde_json::Error) -> Failure {
    // The position is in text that the host wrote, so it would not help the model.
    let position = format!(" at line {} column {}", error.line(), error.column());
    Failure::new("invalid_input", error.to_string().trim_end_matches(&position))
}

pub fn finish<T: Serialize>(output: Result<T>) -> Result<String> {
    serde_json::to_string(&output?).map_err(|error| Failure::new("invalid_output", error.to_string()))
}

pub fn render<R, T: DeserializeOwned>(
    input: &str,
    value: &str,
    _into_result: fn(R) -> Result<T>,
    function: fn(&Value, T) -> Vec<Content>,
) -> Result<String> {
    finish(Ok(function(&parse(input)?, parse(value)?)))
}
