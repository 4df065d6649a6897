//! The command line's own conventions.

use crate::support::*;

#[test]
fn results_go_to_stdout_and_the_status_tells_what_happened() {
    let project = Fixture::new(&["greet"]);
    let ran = project.run(&["call", "greet", "name=wörld"]).ok();
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("Hello, wörld!\n", ""));
    let failed = project.run(&["call", "greet", r#"{"name": 5}"#]);
    assert_eq!(failed.stdout, "");
    failed.fails(1, "`name` must be a string, not 5");
    project.run(&["call", "greet", "{name}"]).fails(2, "not JSON");
    project.run(&["call", "greet", "world"]).fails(2, "not key=value");
    project.run(&["call"]).fails(2, "<NAME>");
    project.run(&["inspect", "gret"]).fails(1, "did you mean greet?");
    assert_eq!(
        project.run_with_input(&["call", "greet", "-"], "\u{feff}{\r\n\"name\": \"you\"}\r\n").ok().stdout,
        "Hello, you!\n"
    );
}

#[test]
fn pairs_take_their_types_from_the_schema() {
    let project = Fixture::new(&["repo_search"]);
    project.allow("repo_search", &["--read", "."]);
    project.write("a.txt", "123\nTRUE\ntrue\n");
    let search = |pairs: &[&str]| project.run(&[&["call", "repo_search", "path=a.txt"], pairs].concat());
    assert_eq!(search(&["pattern=123"]).ok().stdout.trim(), "a.txt:1:123");
    assert_eq!(
        search(&["pattern=true", "ignore_case=true", "offset=1"]).ok().stdout.lines().next(),
        Some("a.txt:3:true")
    );
    search(&["pattern=x", "max_results=many"]).fails(1, "`max_results` must be an integer");
}

#[test]
fn places_go_before_or_after_the_subcommand() {
    let project = Fixture::new(&["greet"]);
    let dir = project.dir.to_str().unwrap();
    for args in [["--project", dir, "list"], ["list", "--project", dir]] {
        assert!(finish(project.program(BINARY).current_dir("/").args(args), "").ok().stdout.starts_with("greet "));
    }
    project.run(&["list", "--project", "missing"]).fails(1, "cannot open the project missing");
}

#[test]
fn neither_the_root_nor_home_becomes_the_workspace_by_default() {
    let mut project = Fixture::new(&["greet"]);
    finish(project.program(BINARY).current_dir("/").arg("list"), "")
        .fails(1, "does not become the workspace by default");
    project.env.push(("HOME", project.dir.display().to_string()));
    project.run(&["list"]).fails(1, "does not become the workspace by default");
    project.run(&["list", "--workspace", "."]).ok();
}

#[test]
fn toolcells_home_is_refused_inside_the_project_or_where_others_can_write() {
    let mut project = Fixture::new(&["greet"]);
    project.run(&["list"]).ok();
    std::fs::set_permissions(project.home().join("data"), std::os::unix::fs::PermissionsExt::from_mode(0o777)).unwrap();
    project.run(&["list"]).fails(1, "can be written by other users");
    project.env.push(("TOOLCELL_HOME", "state".into()));
    project.run(&["list"]).fails(1, "inside the project or workspace");
    project
        .env
        .extend([("TOOLCELL_HOME", String::new()), ("XDG_DATA_HOME", project.dir.join("state").display().to_string())]);
    project.run(&["list"]).fails(1, "where a clone could plant approvals");
    assert!(project.tree().is_empty());
}
