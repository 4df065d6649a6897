//! The names that other programs execute unasked. Nothing executes a copy, so these match exactly.

use super::table::Table;

/// Read-only in any folder.
#[rustfmt::skip]
pub static NAMES: Table = Table::new(&[
    // Version control and its hooks
    ".git", ".gitconfig", ".gitmodules", ".hg", ".hgrc", ".jj", ".sl", ".svn", ".husky", ".githooks",
    ".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml", ".lefthook", ".lefthook-local", "lefthook.yml",
    "lefthook.yaml", "lefthook.toml", "lefthook.json", ".lefthook.yml", ".lefthook.yaml", ".lefthook.toml",
    ".lefthook.json", "lefthook-local.yml", ".lefthook-local.yml", ".overcommit.yml", ".lintstagedrc",
    ".lintstagedrc.json", ".lintstagedrc.js", "lint-staged.config.js", "lint-staged.config.mjs",
    // Run on entering a folder
    ".envrc", ".direnv", ".mise", "mise.toml", ".mise.toml", "mise.local.toml", ".mise.local.toml", ".rtx.toml",
    // Package managers
    ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", ".pnpmfile.mjs", ".pnp.cjs", ".pnp.loader.mjs",
    // Shells and debuggers
    ".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".zshrc", ".zshenv",
    ".zprofile", ".zlogin", ".zlogout", ".cshrc", ".tcshrc", ".kshrc", ".ripgreprc", ".gdbinit", ".lldbinit", ".pdbrc",
    ".rprofile",
    // CI
    ".gitlab-ci.yml", ".circleci", ".buildkite", ".travis.yml", ".drone.yml", ".woodpecker", ".woodpecker.yml",
    ".cirrus.yml", "azure-pipelines.yml", ".azure-pipelines", ".azure-pipelines.yml", "bitbucket-pipelines.yml",
    "jenkinsfile",
    // Agents
    ".mcp.json", ".claude", ".codex", ".cursor", ".gemini", ".windsurf", ".continue", ".opencode", "opencode.json",
    "opencode.jsonc", ".agent", ".agents", ".aider.conf.yml", ".amazonq", ".amp", ".augment", ".cline", ".codebuddy",
    ".codeium", ".copilot", ".crush", ".crush.json", "crush.json", ".devin", ".factory", ".goose", ".junie",
    ".kilocode", ".kiro", ".openhands", ".pi", ".qwen", ".roo", ".trae", ".vibe",
    // Editors and their containers
    ".vscode", ".idea", ".zed", ".fleet", ".helix", ".idx", ".devcontainer", ".devcontainer.json", ".gitpod.yml",
    ".replit", ".nvim.lua", ".nvimrc", ".lazy.lua", ".vimrc", ".lvimrc", ".exrc", ".dir-locals.el", ".dir-locals-2.el",
]);

/// Read-only after any name.
#[rustfmt::skip]
pub static EXTENSIONS: Table = Table::new(&[
    "code-workspace", "sublime-project",
]);

/// Read-only directly in one folder.
#[rustfmt::skip]
pub static IN_FOLDERS: Table = Table::new(&[
    // CI and hooks
    ".github/workflows", ".github/actions", ".github/hooks", ".gitea/workflows", ".forgejo/workflows",
    ".clinerules/hooks",
    // Build tools and package managers
    ".cargo/config", ".cargo/config.toml", ".yarn/plugins", ".yarn/releases", ".mvn/extensions.xml", ".mvn/jvm.config",
    // Settings of shells, editors and agents
    ".config/git", ".config/fish", ".config/direnv", ".config/mise", ".config/mise.toml", ".config/nvim", ".config/zed",
    ".config/opencode", ".config/goose",
]);
