//! Getting the tools to an agent: client configs, and definitions for agents without MCP.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn each_clients_config_starts_a_server_that_finds_the_same_approvals() {
    let mut project = Fixture::new(&["read_file"]);
    project.allow("read_file", &["--read", "."]);
    project.write("a", "open");
    project.env.push(("XDG_CONFIG_HOME", project.outside.path().display().to_string()));
    project.link("../bin/toolcell", BINARY);
    let path = project.outside.path().join("bin");
    project.env.push(("PATH", path.display().to_string()));
    project.run(&["secret", "set", "KEY", "--host", "example.com", "--from-env=MY_TOKEN"]).ok();
    for (client, file, list) in [
        ("claude-code", ".mcp.json", "mcpServers"),
        ("claude-desktop", "../Claude/claude_desktop_config.json", "mcpServers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("vscode", ".vscode/mcp.json", "servers"),
        ("gemini", ".gemini/settings.json", "mcpServers"),
        ("codex", ".codex/config.toml", "mcp_servers"),
        ("opencode", "opencode.json", "mcp"),
    ] {
        let printed = project.run(&["connect", client, "--print"]).ok().stdout;
        assert_eq!(project.read(file), None);
        project.run(&["connect", client]).ok();
        assert_eq!(project.read(file).unwrap().trim(), printed.trim());
        assert_eq!(printed.contains("MY_TOKEN"), matches!(client, "codex" | "gemini"), "{printed}");
        assert_eq!(printed.contains("projéct") || printed.contains(BINARY), client == "claude-desktop", "{printed}");

        let config: Value = if client == "codex" {
            toml_edit::de::from_str(&printed).unwrap()
        } else {
            serde_json::from_str(&printed).unwrap()
        };
        let server = &config[list]["toolcell"];
        let words: Vec<String> = [&server["command"], &server["args"]]
            .into_iter()
            .flat_map(|value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]))
            .filter_map(|word| Some(word.as_str()?.replace("${workspaceFolder}", project.dir.to_str().unwrap())))
            .collect();
        let mut command = project.program(&words[0]);
        command.args(&words[1..]);
        if matches!(client, "claude-desktop" | "cursor" | "vscode") {
            let home = server["env"]["TOOLCELL_HOME"].as_str().unwrap();
            command.current_dir("/").env_clear().env("PATH", &path).env("TOOLCELL_HOME", home);
        } else {
            command.current_dir(project.dir.join("tools"));
        }
        let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "read_file", "arguments": { "path": "a" }, "_meta": meta } });
        assert_eq!(mcp::text(&finish(&mut command, format!("{request}\n")).ok().json()["result"]), "open", "{client}");
    }
}

#[test]
fn connecting_compiles_first_and_takes_no_other_projects_entry_unasked() {
    let mut project = Fixture::with_own_cache();
    project.env.push(("XDG_CONFIG_HOME", project.outside.path().display().to_string()));
    project.add("9lives", text_component(""));
    let said = project.run(&["connect", "claude-desktop"]).ok().stderr;
    assert!(
        said.contains("9lives starts with a digit")
            && project.home().join("cache/compiled").read_dir().unwrap().count() > 0
    );
    assert!(project.run(&["connect", "claude-code"]).ok().stderr.contains("will not work for a teammate"));

    let (other, file) = (project.at("../other"), "../Claude/claude_desktop_config.json");
    let before = other.read(file);
    other.run(&["connect", "claude-desktop"]).fails(1, "serves another project");
    assert_eq!((other.run_on_terminal(&["connect", "claude-desktop"], "n\n").status, other.read(file)), (1, before));
    other.run_on_terminal(&["connect", "claude-desktop"], "y\n").ok();
    assert!(other.read(file).unwrap().contains("/other"));
}

#[test]
fn everything_else_in_a_config_is_kept_and_a_broken_one_is_left_alone() {
    let project = Fixture::new(&[]);
    let json = "\u{feff}{\r\n  // mine\r\n  \"servers\": {\r\n    \"other\": { \"command\": \"x\" }, /* too */\r\n    \"toolcell\": { \"command\": \"old\", \"args\": ARGS, \"env\": { \"A\": \"é\" } },\r\n  },\r\n}\r\n";
    let json =
        &*json.replace("ARGS", &json!(["serve", "--project", project.dir, "--workspace", project.dir]).to_string());
    let toml = "# mine\r\nmodel = \"x\" # too\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\"\r\n";
    for (client, file, original, kept) in [
        ("vscode", ".vscode/mcp.json", json, ["// mine\r\n", "/* too */", "\"other\"", "\"A\": \"é\""]),
        ("codex", ".codex/config.toml", toml, ["# mine\r\n", "# too", "other]", "model"]),
    ] {
        project.write(file, original);
        project.run(&["connect", client]).ok();
        let edited = project.read(file).unwrap();
        assert!(
            kept.iter().all(|part| edited.contains(part)) && edited.contains(BINARY) && !edited.contains("\"old\""),
            "{edited}"
        );
        project.run(&["connect", client]).ok();
        assert_eq!(project.read(file).unwrap(), edited);

        project.write(file, "[1, ");
        project.run(&["connect", client]).fails(1, "is left as it is");
        assert_eq!(project.read(file).unwrap(), "[1, ");
    }
    for (client, file, cloned) in [
        ("vscode", ".vscode/mcp.json", r#"{"servers": {"toolcell": {"args": ["serve"], "env": {"LD_PRELOAD": "x"}}}}"#),
        ("codex", ".codex/config.toml", "[mcp_servers.toolcell.env]\nLD_PRELOAD = 'x'\n"),
    ] {
        project.write(file, cloned);
        project.run(&["connect", client]).fails(1, "sets LD_PRELOAD");
        assert_eq!(project.read(file).unwrap(), cloned);
    }
    project.link(".cursor", "..");
    project.run(&["connect", "cursor"]).fails(1, "leads out of the project");
}

#[test]
fn clients_get_a_portable_schema_while_validation_keeps_the_original() {
    let project = Fixture::new(&[]);
    let schema = json!({ "type": "object", "properties": { "tags": { "$ref": "#/$defs/tags" }, "any": true }, "not": { "required": ["banned"] }, "$defs": { "tags": { "type": "array" } } });
    project.add("probe", probe(json!({ "schema": schema, "description": "a\u{200b}\u{e0041}b" })));
    let portable = json!({ "type": "object", "properties": { "tags": { "type": "array", "items": {} }, "any": {} } });
    let mut client = project.serve();
    assert_eq!(client.tools()[0]["inputSchema"], portable);
    assert_eq!(
        project.run(&["list", "--format", "anthropic"]).ok().json(),
        json!([{ "name": "probe", "description": "ab", "input_schema": portable }])
    );
    assert_eq!(
        project.run(&["list", "--format", "openai"]).ok().json(),
        json!([{ "type": "function", "function": { "name": "probe", "description": "ab", "parameters": portable } }])
    );
    assert!(project.run(&["inspect", "probe"]).ok().stdout.contains("references were inlined"));

    mcp::answers(&client.call("probe", json!({ "tags": "[1]" })));
    mcp::assert_error(&client.call("probe", json!({ "banned": 1 })), "invalid_input", "banned");
}
