//! What shows that a name which resembles a secret's is an ordinary file.

use super::table::Table;

/// Extensions of code, and of what is built from it.
#[rustfmt::skip]
pub static CODE: Table = Table::new(&[
    "rs", "go", "c", "h", "cc", "cpp", "cxx", "hpp", "m", "mm", "swift", "zig", "java", "kt", "kts", "scala", "groovy",
    "cs", "fs", "dart", "ex", "exs", "erl", "hs", "ml", "clj", "wit", "proto",
    "py", "pyi", "rb", "php", "pl", "pm", "lua", "r", "jl", "sh", "bash", "zsh", "fish", "ps1", "bat", "nix", "tf",
    "sql",
    "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro", "css", "scss", "less",
    // Templates
    "j2", "jinja", "tpl", "tmpl", "erb", "hbs", "in",
    // Build output
    "wasm", "map", "snap", "pyc", "class", "jar", "dll", "o", "rlib", "rmeta",
]);

/// Extensions of prose. `txt` is not one, since that is how people save a key from a browser.
#[rustfmt::skip]
pub static PROSE: Table = Table::new(&[
    "md", "mdx", "mdc", "markdown", "rst", "adoc", "html", "htm",
]);

/// Extensions of pictures, and of what goes with a key and is no secret.
#[rustfmt::skip]
pub static PUBLIC: Table = Table::new(&[
    "svg", "png", "pub", "crt", "csr", "sig", "sha256",
]);

/// Words that mark a file to be copied and filled in.
#[rustfmt::skip]
pub static EXAMPLES: Table = Table::new(&[
    "example", "sample", "template", "dist",
]);

/// Where a `secrets.yaml` is a chart's template, a CI job or a translation.
#[rustfmt::skip]
pub static SOURCE_FOLDERS: Table = Table::new(&[
    "templates", "workflows", "locales", "i18n",
]);

/// Well-known names that only look like a variant of a secret's.
#[rustfmt::skip]
pub static LOOKALIKES: Table = Table::new(&[
    ".azure-pipelines", ".azure-devops", ".aws-sam", ".kube-linter", ".secrets.baseline",
    "external-secrets", "sealed-secrets", "detect-secrets",
]);
