use super::{executed, holds_protected_names, is_hidden, is_read_only, secrets, split_entry};

/// Asks about each name of `path` in turn, as the guards do.
fn applies(rule: fn(&str, &str) -> bool, path: &str) -> bool {
    let names: Vec<&str> = path.split('/').collect();
    (0..names.len()).any(|depth| rule(&names[..depth].join("/"), names[depth]))
}

/// A path for every entry of every table of secrets.
fn every_secret() -> Vec<String> {
    let tables = [
        ("app/", &secrets::NAMES),
        ("app/server", &secrets::EXTENSIONS),
        ("app/server", &secrets::VARIABLES),
        ("app/", &secrets::DATA_FILES),
        ("app/acme-", &secrets::DATA_FILES),
        ("app/", &secrets::SSH_KEYS),
        ("app/deploy", &secrets::SSH_KEY_ENDINGS),
        ("", &secrets::AT_THE_TOP),
        (".git/", &secrets::IN_GIT),
        ("app/.git/modules/lib/", &secrets::IN_GIT),
        ("app/", &secrets::IN_FOLDERS),
    ];
    tables.iter().flat_map(|(start, table)| table.entries.iter().map(move |entry| format!("{start}{entry}"))).collect()
}

#[rustfmt::skip]
const COPIES: &[&str] = &[
    "*", "*.bak", "*.old", "*.orig", "*.backup", "*.save", "*.save.1", "*~", "*.~2~", "#*#", ".*.swp", ".*.swo",
    ".*.un~", "*.1", "*.2024-05-01", "*-20240501", "*_2024-05-01_1200", "*.bak2", "* copy", "* copy 2", "* (1)",
    "*(1)", "*.local", "*-old", "*_backup", "*-prod", "*.gz", "*.tar.gz", "*.bz2", "*.zip", "*.bak.1.gz",
    "*.old.bak~", "#*.bak#", "copy of *", "old_*", "backup-*", "2024-05-01-*",
];

#[test]
fn every_copy_of_every_secret_is_hidden() {
    for path in every_secret() {
        let (parents, name) = path.rsplit_once('/').unwrap_or(("", &path));
        for form in COPIES {
            let copy = form.replace('*', name);
            assert!(is_hidden(parents, &copy), "{parents}/{copy}");
        }
        let Some((stem, extension)) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()) else { continue };
        for mark in [" copy", " - copy (2)", " (1)", ".old", "_backup_123", "-2024-05-01", ".local", "2"] {
            let copy = format!("{stem}{mark}.{extension}");
            assert!(is_hidden(parents, &copy), "{parents}/{copy}");
        }
    }
}

#[test]
fn a_copy_of_a_folder_hides_the_same_names() {
    for entry in secrets::IN_FOLDERS.entries.iter().chain(&[".git/config"]) {
        let (folder, name) = split_entry(entry);
        for form in COPIES {
            let copy = form.replace('*', folder);
            assert!(is_hidden(&copy, name) && holds_protected_names(&copy), "{copy}/{name}");
        }
    }
}

#[test]
fn secrets_are_hidden_and_their_neighbours_are_not() {
    for (hidden, readable) in [
        (".env", ".env.example"),
        (".env.production.local", "environment.md"),
        (".env-acme", ".environment"),
        (".env.local.php", ".env.d.ts"),
        (".env.sh", ".env.md"),
        ("#.env.js#", "src/process.env.js"),
        ("prod.env", "example.env"),
        (".envrc", ".envrc.sample"),
        ("infra/terraform.tfvars", "infra/terraform.tfvars.example"),
        ("prod.auto.tfvars.json", "example.tfvars"),
        ("terraform.tfstate.backup", "variables.tf"),
        ("server.key.bak", "server.key.ts"),
        ("server.key.txt", "api.key.md"),
        ("server.key.insecure", "server.key.ts.bak"),
        ("example.com.key", "server.key.example"),
        ("example.rs.key.old", "keys.ts"),
        ("clé.key", "app.key-value.json"),
        ("a.p8", "a.p80"),
        ("id_rsa", "id_rsa.pub"),
        ("id_rsa_github", "id_rsa_parser.go"),
        ("id_rsa.example", "tools/id_rsa.wasm"),
        ("deploy_ed25519", "test_rsa.json"),
        ("github_rsa", "crypto/ml_dsa/sign.c"),
        ("id_rsa.png", "icons/api.key.png"),
        ("ssh_host_rsa_key", "ssh_host_rsa_key.pub"),
        ("credentials.json", "src/credentials.rs"),
        ("gcp-credentials.json", "credentials.schema.json"),
        ("config/secrets.yml", "secrets.py"),
        ("secrets.prod.yaml", "secrets.example.yaml"),
        (".streamlit/secrets.toml", "docs/secrets.md"),
        ("chart/secrets.yaml", "chart/templates/secrets.yaml"),
        ("db-secrets.yaml", "external-secrets.yaml"),
        (".secrets/token", "src/secrets/mod.rs"),
        (".cargo/credentials", "src/credentials/index.json"),
        ("auth.json", "locales/en/auth.json"),
        ("kubeconfig", "pkg/kubeconfig/load.go"),
        (".aws-old/config", ".aws-sam/build.toml"),
        (".azure/config", ".azure-pipelines/build.yml"),
        (".ssh.bak/notes.md", "ssh/notes.md"),
        (".npmrc-acme", ".npmignore"),
        (".my.cnf", "docker/my.cnf"),
        (".mcp.json", "claude.md"),
        (".claude/settings.local.json", ".claude/commands/x.md"),
        (".claude/.credentials.json", ".claude/worktrees/a/settings.json"),
        (".cursor/mcp.json", ".cursor/rules/x.mdc"),
        (".vscode/mcp.json", ".vscode/extensions.json"),
        (".codex/config.toml", ".cargo/config.toml"),
        (".docker/config.json", "docker/config.json"),
        (".config/gh/hosts.yml", ".config/gh-dash/config.yml"),
        (".git/credentials", ".git/head"),
        (".git/config.lock", ".git/refs/heads/config-parser"),
        (".git/worktrees/a/config.worktree", ".github/config"),
    ] {
        assert!(applies(is_hidden, hidden), "{hidden}");
        assert!(!applies(is_hidden, readable), "{readable}");
    }
}

#[test]
fn what_is_executed_is_read_only_and_its_neighbours_are_not() {
    for (read_only, writable) in [
        (".git/hooks/pre-commit", ".gitignore"),
        ("app/.github/workflows/ci.yml", ".github/codeowners"),
        (".forgejo/workflows/ci.yml", "src/workflows/ci.yml"),
        (".cargo/config.toml", "config.toml"),
        (".envrc", ".envrc.sample"),
        ("opencode.jsonc", "opencode.md"),
        (".kiro/hooks/x.json", "claude.md"),
        ("app.code-workspace", "code-workspace"),
        (".config/fish/config.fish", ".config/nextest.toml"),
    ] {
        assert!(applies(is_read_only, read_only), "{read_only}");
        assert!(!applies(is_read_only, writable), "{writable}");
    }
}

#[test]
fn every_executed_name_is_read_only() {
    for path in executed::NAMES.entries.iter().chain(executed::IN_FOLDERS.entries) {
        assert!(applies(is_read_only, path), "{path}");
    }
}

#[test]
fn folders_that_protect_some_names_are_known() {
    for entry in executed::IN_FOLDERS.entries {
        assert!(holds_protected_names(split_entry(entry).0), "{entry}");
    }
    for name in [".github", ".cargo", ".config", ".docker", ".gem"] {
        assert!(holds_protected_names(name), "{name}");
    }
    for name in ["", "src", "config", "docker", ".gitignore"] {
        assert!(!holds_protected_names(name), "{name}");
    }
}

#[test]
fn odd_names_are_ordinary() {
    for name in ["", ".", "..", "~", "##", "-_", "1", "old", ".bak", "é", "#é.é_é", "日本語.old"] {
        assert!(!is_hidden(name, name) && !is_read_only(name, name), "{name}");
    }
}
