//! The names that are likely to hold a credential. Each entry stands for its copies too.

use super::table::Table;

/// Hidden in any folder.
#[rustfmt::skip]
pub static NAMES: Table = Table::new(&[
    // Environments
    ".env", ".envrc", ".flaskenv", ".dev.vars", ".secret", ".secrets", "local.settings.json", "mise.local.toml",
    // Keys and password stores
    ".ssh", ".gnupg", ".password-store", "secring.gpg", "key3.db", "key4.db", "logins.json",
    // Clouds and deployment
    ".aws", ".azure", ".kube", ".oci", ".s3cfg", ".boto", ".passwd-s3fs", ".databrickscfg", ".terraformrc",
    "terraform.rc", "credentials.tfrc.json", ".dockercfg", ".dockerconfigjson", ".vault-token", ".vault_pass",
    ".vault-pass", ".vault_password", ".vault-password", ".sentryclirc", ".tugboat", "rclone.conf", "kubeconfig.yaml",
    "kubeconfig.yml",
    // Package registries and signing
    ".npmrc", ".yarnrc.yml", ".pypirc", ".git-credentials", "key.properties", "keystore.properties",
    // Databases
    ".pgpass", "pgpass.conf", ".pg_service.conf", ".my.cnf", ".mylogin.cnf", ".dbeaver-data-sources.xml",
    "credentials-config.json", "robomongo.json",
    // Web, mail and file transfer
    ".netrc", "_netrc", ".htpasswd", ".htdigest", ".authinfo", ".msmtprc", ".esmtprc", ".fetchmailrc", ".muttrc",
    ".smbcredentials", ".ftpconfig", ".remote-sync.json", "sftp-config.json", "filezilla.xml", "recentservers.xml",
    "proftpdpasswd", "http-client.private.env.json",
    // What was typed at a prompt
    ".bash_history", ".zsh_history", ".zhistory", ".sh_history", "fish_history", ".mysql_history", ".psql_history",
    ".sqlite_history", ".rediscli_history", ".dbshell", ".python_history", ".node_repl_history", ".irb_history",
    // Agents' logins, and settings that hold keys for models and MCP servers
    ".mcp.json", "mcp.json", "mcp_config.json", "mcp-config.json", "mcp_settings.json", "cline_mcp_settings.json",
    "claude_desktop_config.json", ".claude.json", ".credentials.json", "oauth_creds.json", "mcp-oauth-tokens.json",
    ".mcp-auth", "opencode.json", "opencode.jsonc", "crush.json", ".aider.conf.yml",
]);

/// Hidden after any name, even that of an example: `example.com.key` is a real key.
#[rustfmt::skip]
pub static EXTENSIONS: Table = Table::new(&[
    // Private keys and key stores
    ".pem", ".key", ".keypair", ".p8", ".p12", ".pkcs12", ".pfx", ".ppk", ".jks", ".jceks", ".keystore",
    // Password managers
    ".kdb", ".kdbx", ".psafe3", ".agilekeychain", ".opvault", ".keychain", ".keychain-db", ".kwallet",
    // Logins
    ".keytab", ".ovpn", ".tblk", ".kubeconfig", ".publishsettings", ".pubxml.user", ".npmrc", ".netrc", ".htpasswd",
    // Terraform keeps every secret that it has seen
    ".tfstate",
]);

/// Hidden after any name but that of an example.
#[rustfmt::skip]
pub static VARIABLES: Table = Table::new(&[
    ".env", ".envrc", ".tfvars",
]);

/// Hidden alone or as the last words of a name, except in examples and in `SOURCE_FOLDERS`.
#[rustfmt::skip]
pub static DATA_FILES: Table = Table::new(&[
    "credentials.json", "credentials.yaml", "credentials.yml", "credentials.toml", "credentials.ini", "credentials.csv",
    "secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml", "secrets.ini", "secrets.properties",
    // As the consoles of Google Cloud and AWS name their downloads
    "client_secret.json", "googleusercontent.com.json", "service-account.json", "service_account.json",
    "serviceaccount.json", "service-account-key.json", "serviceaccountkey.json", "accesskeys.csv",
]);

/// Hidden whatever follows, except for the public half.
#[rustfmt::skip]
pub static SSH_KEYS: Table = Table::new(&[
    "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
]);

/// Keys named after their use, as in `deploy_rsa`. Hidden only where nothing but the marks of a copy follows.
/// `_dsa` is left out for the sake of source folders such as `ml_dsa`.
#[rustfmt::skip]
pub static SSH_KEY_ENDINGS: Table = Table::new(&[
    "_rsa", "_ecdsa", "_ed25519", "_rsa_key", "_dsa_key", "_ecdsa_key", "_ed25519_key",
]);

/// Hidden only at the top of the workspace. Further down, these tend to be packages or translations.
#[rustfmt::skip]
pub static AT_THE_TOP: Table = Table::new(&[
    "auth.json", "token.json", "kubeconfig", "htpasswd",
]);

/// Hidden at any depth in `.git`, which has a set for each submodule and worktree.
#[rustfmt::skip]
pub static IN_GIT: Table = Table::new(&[
    "config", "config.worktree", "credentials",
]);

/// Hidden directly in one folder.
#[rustfmt::skip]
pub static IN_FOLDERS: Table = Table::new(&[
    // Package registries
    ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".bundle/config", ".m2/settings.xml",
    ".m2/settings-security.xml", ".gradle/gradle.properties", ".composer/auth.json", "composer/auth.json",
    "pypoetry/auth.toml", ".huggingface/token", "huggingface/token", "huggingface/stored_tokens",
    // Clouds and forges
    ".docker/config.json", "containers/auth.json", ".kaggle/kaggle.json", ".fly/config.yml", ".config/gcloud",
    ".config/gh", ".config/hub", ".config/glab-cli", ".config/doctl", ".config/rclone", ".config/op", ".config/sops",
    // Agents
    ".claude/settings.json", ".codex/auth.json", ".codex/config.toml", ".gemini/settings.json", ".qwen/settings.json",
    ".continue/config.json", ".continue/config.yaml", ".continue/mcpservers", ".copilot/config.json",
    ".factory/config.json", ".factory/settings.json", ".vibe/config.toml", ".config/github-copilot",
    "opencode/auth.json", "opencode/mcp-auth.json",
    // Editors
    ".zed/settings.json", ".vscode/sftp.json", ".idea/datasources.local.xml", ".idea/webservers.xml",
]);
