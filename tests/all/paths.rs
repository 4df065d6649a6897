//! The workspace's path rules.

use serde_json::{Value, json};

use crate::support::*;

/// The read fails, the refusal is reported although the tool shrugs it off, and nothing leaks.
#[track_caller]
fn assert_unreadable(project: &Fixture, path: &str, reason: &str) {
    let outcome = project.steps(json!([["read", path]]));
    let is_refused = outcome["value"][0].as_str().is_some_and(|answer| answer.starts_with("error: "));
    assert!(
        is_refused && outcome["refusals"][0]["reason"].as_str().is_some_and(|given| given.contains(reason)),
        "{path}: {outcome:#}"
    );
    assert!(!outcome.to_string().contains("SECRET"));
}

#[track_caller]
fn assert_unwritable(project: &Fixture, steps: Value, reason: &str) {
    let before = tree(&project.dir);
    assert_fails(&project.steps(steps), "denied", reason);
    assert_eq!(tree(&project.dir), before);
}

#[test]
fn with_no_grants_nothing_is_readable_and_the_refusal_says_whom_to_ask() {
    let project = Fixture::probe(&[]);
    project.write("a.txt", "SECRET");
    assert_unreadable(&project, "a.txt", "not granted");
    let outcome =
        project.steps(json!([["read", "a.txt"], ["read", "missing.txt"], ["list", "."], ["read", "x`; rm -rf ~`"]]));
    assert_eq!(outcome["value"], json!(vec!["error: PermissionDenied"; 4]));
    assert!(outcome["notes"][0].as_str().unwrap().ends_with("ask the person to run `toolcell allow probe`."));
    assert_fails(&project.steps(json!([["read", "a.txt"], ["fail", "io", "no luck"]])), "denied", "no luck");
}

#[test]
fn a_grant_covers_what_is_below_it_and_shows_only_the_way_there() {
    let project = Fixture::probe(&["--read", "src/lib", "--read", "**/*.md", "--read", "later"]);
    for path in ["src/lib/a.rs", "src/library.rs", "docs/deep/b.md", "docs/c.txt"] {
        project.write(path, if path.ends_with("a.rs") || path.ends_with(".md") { "open" } else { "SECRET" });
    }
    project.write("later/é file", "open");
    let seen = project.answers(json!([
        ["read", "src/lib/a.rs"],
        ["read", "./docs/../docs/deep/b.md"],
        ["read", "later/é file"],
        ["list", "src"],
        ["list", "docs"]
    ]));
    assert_eq!(seen, json!(["open", "open", "open", ["lib"], ["deep"]]));
    for path in ["src/library.rs", "docs/c.txt", "src/lib/../library.rs"] {
        assert_unreadable(&project, path, "not granted");
    }
    assert!(
        project.steps(json!([["list", "src"]]))["refusals"][0]["reason"]
            .as_str()
            .unwrap()
            .contains("only the entries that are granted")
    );
}

#[test]
fn nothing_leads_out_of_the_workspace() {
    let project = Fixture::probe(&["--write", "."]);
    let outside = project.outside.path().join("outside.txt");
    std::fs::write(&outside, "SECRET").unwrap();
    project.write("sub/inside.txt", "open");
    project.link("relative", "../outside.txt");
    project.link("absolute", &outside);
    project.link("up", "..");
    project.link("fine", "sub/inside.txt");
    project.link("sub/fine_absolute", project.dir.join("sub"));
    project.link("loop", "loop");

    assert_eq!(
        project.answers(json!([["read", "fine"], ["read", "sub/fine_absolute/inside.txt"], ["readlink", "fine"]])),
        json!(["open", "open", "sub/inside.txt"])
    );
    for path in [
        "../outside.txt",
        "sub/../../outside.txt",
        "relative",
        "absolute",
        "up/outside.txt",
        "/.toolcell-root/../outside.txt",
    ] {
        assert_unreadable(&project, path, "outside the workspace");
        assert_unwritable(&project, json!([["write", path, "x"]]), "outside the workspace");
    }
    let seen = project.answers(json!([["read", outside], ["readlink", "absolute"], ["read", "loop"]]));
    assert_eq!(seen, json!(["error: NotFound", "error: PermissionDenied", "error: FilesystemLoop"]));
    assert_eq!(std::fs::read_to_string(outside).unwrap(), "SECRET");
}

#[test]
fn a_link_needs_a_grant_at_both_ends() {
    let project = Fixture::probe(&["--read", "open"]);
    project.write("open/a", "open");
    project.write("closed/b", "SECRET");
    project.link("open/to_closed", "../closed/b");
    project.link("closed/to_open", "../open/a");
    assert_unreadable(&project, "open/to_closed", "not granted");
    assert_unreadable(&project, "closed/to_open", "not granted");
}

#[test]
fn credentials_are_hidden_at_any_depth_in_any_case_and_behind_links() {
    let project = Fixture::probe(&["--write", "."]);
    let hidden = [
        ".env",
        "a/b/.ENV.local",
        "prod.env",
        "keys/id_ed25519",
        "tls/server.KEY",
        ".ssh/config",
        "x/.aws/credentials",
        ".npmrc",
        ".git/config",
        ".ſsh/a",
        ".ẞh/b",
        ".envrc",
        ".mcp.json",
        ".claude/settings.local.json",
        "terraform.tfvars",
        ".my.cnf",
        ".git/credentials",
        "tls/server.key.bak",
    ];
    let shown = [
        ".env.example",
        "keys/id_ed25519.pub",
        ".git/HEAD",
        "config",
        "environment.md",
        "src/credentials.rs",
        "docs/secrets.md",
    ];
    hidden.iter().chain(&["vault/values.txt", "vault2/cloud/key.txt"]).for_each(|path| project.write(path, "SECRET"));
    shown.iter().for_each(|path| project.write(path, "open"));
    project.link("innocent.txt", ".env");
    project.link("deep/in/.env", "../../middle");
    project.link("middle", "vault/values.txt");
    project.link("deep/.aws", "../vault2/cloud");

    for path in hidden.into_iter().chain([
        "innocent.txt",
        "middle",
        "vault/values.txt",
        "Vault/VALUES.txt",
        "vault2/cloud/key.txt",
    ]) {
        assert_unreadable(&project, path, "hidden");
        assert_unwritable(&project, json!([["write", path, "x"]]), "unless a person names it");
    }
    assert_eq!(project.answers(shown.map(|path| json!(["read", path])).into()), json!(vec!["open"; shown.len()]));
    assert_eq!(
        project.answers(json!([["list", "keys"], ["list", ".git"], ["list", "vault"]])),
        json!([["id_ed25519.pub"], [project.as_listed("HEAD")], []])
    );
    assert_unwritable(&project, json!([["rename", "keys", "moved"]]), "hidden");
    assert_unwritable(&project, json!([["remove-tree", "keys"]]), "hidden");
}

#[test]
fn what_other_programs_execute_is_read_only() {
    let project = Fixture::probe(&["--write", "."]);
    for path in [".git/hooks/README", ".github/workflows/ci.yml", "scripts/pre-commit", "plain/workflows/x.yml"] {
        project.write(path, "open");
    }
    project.link(".git/hooks/pre-commit", "../../scripts/pre-commit");
    project.link(".zshrc", "not/yet");
    let guarded = [
        ".git/hooks/post-merge",
        ".github/workflows/ci.yml",
        "scripts/pre-commit",
        ".GitModules",
        "plain/.bashrc",
        "plain/.git",
        "not/yet",
    ];
    for path in guarded {
        assert_unwritable(&project, json!([["mkdirs", "not"], ["write", path, "x"]]), "read-only");
    }
    for steps in [
        json!([["rename", ".git", "git"]]),
        json!([["rename", ".github", "hub"]]),
        json!([["mkdir", "sub"], ["rename", "plain", "sub/.github"]]),
        json!([["write", "a", "x"], ["rename", "a", ".git/hooks/a"]]),
        json!([["mkdir", ".vscode"]]),
    ] {
        assert_unwritable(&project, steps, "read-only");
    }
    project.link(".profile", "one/profile");
    project.link("one", "two");
    project.link("two", "three");
    assert_unwritable(
        &project,
        json!([["remove", "two"], ["mkdir", "two"], ["write", "two/profile", "x"]]),
        "read-only",
    );
    project.write("tree/.git", "gitdir: ../bare\n");
    project.write("bare/config", "SECRET");
    assert_unreadable(&project, "bare/config", "hidden");
    assert_unwritable(&project, json!([["mkdir", "bare/hooks"]]), "read-only");
    assert_eq!(
        project.answers(json!([
            ["read", "scripts/pre-commit"],
            ["write", ".github/README.md", "x"],
            ["write", "scripts/other", "x"]
        ]))[0],
        "open"
    );
}

#[test]
fn only_a_literal_path_typed_in_a_flag_lifts_a_protection() {
    let project = Fixture::probe(&["--write", ".", "--read", ".env*"]);
    [".env", ".env.local", ".git/config"].iter().for_each(|path| project.write(path, "SECRET"));
    assert_unreadable(&project, ".env", "hidden");

    project.write("toolcell.toml", "[tools.probe]\nwrite = ['.']\nread = ['.env']\n");
    assert_unreadable(&project, ".env", "hidden");

    project.allow("probe", &["--read", ".env", "--write", ".git", "--write", ".github/workflows/ci.yml"]);
    let steps = json!([
        ["read", ".env"],
        ["write", ".git/note", "x"],
        ["mkdirs", ".github/workflows"],
        ["write", ".github/workflows/ci.yml", "x"]
    ]);
    assert_eq!(project.answers(steps), json!(["SECRET", null, null, null]));
    assert_unreadable(&project, ".env.local", "hidden");
    assert_unreadable(&project, ".git/config", "hidden");
    assert_unwritable(&project, json!([["write", ".env", "x"]]), "hidden");
    assert_unwritable(&project, json!([["write", ".github/workflows/other.yml", "x"]]), "read-only");
}

#[test]
fn nothing_lets_a_tool_change_tools_or_their_settings() {
    let sealed = [
        "toolcell.toml",
        "tools/probe.wasm",
        "tools/new.WASM",
        "tools/mine/helper.ts",
        "tools/scripts/tool.ts",
        "sub/toolcell.toml",
    ];
    let project = Fixture::probe(&["--write", "."]);
    sealed.iter().for_each(|path| drop(project.allow("probe", &["--write", path])));
    ["tools/mine/tool.ts", "tools/scripts/Cargo.toml", "sub/x"].iter().for_each(|path| project.write(path, ""));
    for path in sealed {
        assert_unwritable(&project, json!([["write", path, "x"]]), "no tool may change");
    }
    assert_unwritable(&project, json!([["rename", "tools", "old"]]), "no tool may change");
    project.answers(json!([["write", "tools/scripts/release.sh", "x"], ["read", "toolcell.toml"]]));
}

#[test]
fn toolcells_own_directories_are_out_of_reach_even_inside_the_workspace() {
    let mut project = Fixture::new(&[]);
    project.add("probe", component("probe"));
    let in_workspace = |name: &str| project.dir.join(name).display().to_string();
    project.env = vec![
        ("TOOLCELL_HOME", String::new()),
        ("HOME", in_workspace("home")),
        ("XDG_DATA_HOME", in_workspace("data")),
        ("XDG_CACHE_HOME", in_workspace("cache")),
    ];
    project.allow("probe", &["--write", ".", "--write", "data/toolcell"]);
    assert_eq!(project.answers(json!([["list", "data"], ["list", "cache"]])), json!([[], []]));
    assert_unreadable(&project, "data/toolcell/expired", "belongs to toolcell");
    assert_fails(&project.steps(json!([["write", "data/toolcell/planted", "x"]])), "denied", "belongs to toolcell");
}

#[test]
fn only_regular_files_and_directories_exist_and_tools_make_no_links() {
    let project = Fixture::probe(&["--write", "."]);
    project.write("dir/file", "open");
    project.link("linked/link", "../dir");
    finish(project.program("mkfifo").arg("dir/fifo"), "").ok();
    assert_eq!(project.answers(json!([["list", "dir"]])), json!([["file"]]));
    assert_unreadable(&project, "dir/fifo", "not a regular file");
    assert_unwritable(&project, json!([["write", "dir/fifo", "x"]]), "not a regular file");
    for steps in [
        json!([["symlink", "dir/file", "new"]]),
        json!([["hard-link", "dir/file", "new"]]),
        json!([["rename", "linked", "new"]]),
    ] {
        assert_unwritable(&project, steps, "links");
    }
    // Removing a tree takes the link away, and not what it points to.
    project.answers(json!([["remove-tree", "linked"]]));
    assert_eq!((project.dir.join("linked").exists(), project.read("dir/file").as_deref()), (false, Some("open")));
}

#[test]
fn a_host_path_works_unless_it_could_mean_two_files() {
    let project = Fixture::probe(&["--read", "."]);
    project.add("read_file", component("read_file"));
    project.allow("read_file", &["--read", "."]);
    project.write("a.txt", "outer");
    let absolute = project.dir.join("a.txt").display().to_string();
    assert_eq!(project.answers(json!([["read", absolute], ["read", "/a.txt"]])), json!(["outer", "outer"]));

    project.write(&absolute[1..], "inner");
    assert_unreadable(&project, &absolute, "could be the workspace's own host path");
    assert_eq!(value(project.call("read_file", json!({ "path": absolute }))), "outer");
    assert_eq!(value(project.call("read_file", json!({ "path": absolute[1..] }))), "inner");
    assert_eq!(project.call("read_file", json!({ "path": "/a.txt" }))["ok"], false);
}

#[test]
fn scratch_space_needs_no_grant_and_leaves_nothing() {
    let project = Fixture::probe(&[]);
    let steps =
        json!([["mkdir", "/.toolcell-tmp/d"], ["write", "/.toolcell-tmp/d/f", "x"], ["read", "/.toolcell-tmp/d/f"]]);
    assert_eq!(project.answers(steps)[2], "x");
    assert!(project.tree().is_empty());
    assert_unwritable(
        &project,
        json!([["write", "/.toolcell-tmp/f", "x"], ["rename", "/.toolcell-tmp/f", "f"]]),
        "not granted",
    );
}

#[test]
fn a_glob_tells_the_tool_nothing_of_other_files_and_the_person_of_each_refusal() {
    let project = Fixture::probe(&["--read", "**/*.md"]);
    (0..30).for_each(|index| project.write(&format!("{index}/a.rs"), ""));
    assert_eq!(
        project.answers(json!([["stat", "0/a.rs"], ["stat", "0/missing.rs"]])),
        json!(["error: NotFound", "error: NotFound"])
    );
    let listings = (0..30).map(|index| json!(["list", index.to_string()]));
    let outcome = project.steps(listings.chain([json!(["read", "7/a.rs"]), json!(["fail", "io", ""])]).collect());
    assert_fails(&outcome, "denied", "7/a.rs");
}

#[test]
fn a_refusal_says_whether_a_grant_could_lift_it() {
    let project = Fixture::probe(&["--write", "."]);
    assert_fails(&project.steps(json!([["write", ".env", ""]])), "denied", "If it should be allowed");
    let outside = project.steps(json!([["write", "/.toolcell-root/../a", ""]]));
    assert_fails(&outside, "denied", "No grant allows that");
    assert_eq!(outside["refusals"][0]["target"], "../a");
}

#[test]
fn a_hard_link_to_a_hidden_file_is_hidden_too() {
    let project = Fixture::probe(&["--read", ".", "--run", "cat {file:path}", "--confirm", "never"]);
    for (path, content, link) in
        [(".env", "SECRET", "a"), ("x/.aws/credentials", "SECRET", "b"), ("plain", "open", "c")]
    {
        project.write(path, content);
        std::fs::hard_link(project.dir.join(path), project.dir.join(link)).unwrap();
    }
    ["a", "b"].iter().for_each(|link| assert_unreadable(&project, link, "hidden"));
    assert!(!project.steps(json!([["run", { "argv": ["cat", "a"] }]])).to_string().contains("SECRET"));
    project.allow("probe", &["--read", "a"]);
    assert_eq!(project.answers(json!([["read", "c"], ["read", "a"]])), json!(["open", "SECRET"]));
}

#[test]
fn a_home_directory_or_a_url_makes_no_folder() {
    let project = Fixture::probe(&["--write", "."]);
    project.add("write_file", component("write_file"));
    project.allow("write_file", &["--write", "."]);
    let write = |path: &str| project.call("write_file", json!({ "path": path, "content": "x" }));
    for path in ["~/notes/a.txt", "~root/a", "$HOME/a", "https://example.com/a", "file:///etc/a", r"C:\notes\a.txt"] {
        assert_unwritable(&project, json!([["mkdirs", path]]), "starts like a home directory, a URL or a drive");
        assert_eq!(write(path)["error"]["code"], "invalid_input", "{path}");
    }
    assert_fails(&write("notes/"), "tool", "folder");
    assert!(project.tree().is_empty());
    for path in ["~$lock.docx", "~draft", "a:b.txt", "sub/~/a"] {
        value(write(path));
    }
}

#[test]
fn a_project_that_is_named_through_a_link_knows_its_own_paths() {
    let project = Fixture::probe(&["--read", "."]);
    project.add("read_file", component("read_file"));
    project.write("sub/a.txt", "open");
    project.link("../link", &project.dir);
    let link = project.dir.with_file_name("link");
    let file = link.join("sub/a.txt").display().to_string();
    project.run(&["--project", link.to_str().unwrap(), "allow", "read_file", "--read", &file, "--yes"]).ok();
    for (tool, input) in [("read_file", json!({ "path": file })), ("probe", json!({ "steps": [["read", file]] }))] {
        let call = ["call", tool, &input.to_string()];
        let by_flag = finish(project.program(BINARY).arg("--project").arg(&link).args(call), "");
        let by_shell = finish(project.program(BINARY).env("PWD", &link).args(call), "");
        assert!(by_flag.stdout.contains("open") && by_shell.stdout.contains("open"), "{by_flag:?} {by_shell:?}");
    }
    assert_eq!(project.call("read_file", json!({ "path": link.with_file_name("linked") }))["ok"], false);
}
