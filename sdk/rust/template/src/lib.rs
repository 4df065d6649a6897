use toolcell_sdk::tool;

/// Greets someone by name.
#[tool]
fn greet(
    /// Who to greet.
    name: String,
) -> String {
    format!("Hello, {name}!")
}
