//! What each released format stored must still open. Never change these samples; add to them.

use std::fs;

use serde_json::json;
use toolcell::Digest;

use crate::support::*;

const SETTINGS: &str = "version = 1\n[tools.probe]\nwrite = ['.']\nsecrets = ['KEY']\n[tools.probe.config]\nn = 1\n";
const APPROVALS: &str = r#"{"version":1,"tools":{"probe":{"digest":"DIGEST","grants":{"write":["."],"secrets":["KEY"],"confirm":"diff","config":{"n":1}},"typed":{"write":["."]},"declined":{},"own_source":null,"seen":{"description":"Does as it is told.","input_schema":"DIGEST","needs":{}}}}}"#;
const SECRETS: &str = r#"{"version":1,"secrets":{"KEY":{"source":{"stored":"the-value"},"hosts":["api.example.com"],"placement":{"header":"Authorization"}}}}"#;
const RECORD: &str = r#"C{"version":1,"author":{"id":"2610646efb87","tool":"probe","digest":"DIGEST"},"time":"2027-01-02T13:24:01.556533783Z","undoes":null,"changes":[{"path":"a.txt","before":{"type":"file","bytes":[0,3],"mode":420},"after":{"type":"file","bytes":[3,3],"mode":420}}],"content_bytes":6}
oldnew"#;
const HISTORY: &str = r#"
    CREATE TABLE calls (id TEXT NOT NULL, time INTEGER NOT NULL, tool TEXT NOT NULL,
        failed INTEGER NOT NULL, changed INTEGER NOT NULL, refused INTEGER NOT NULL, entry TEXT NOT NULL);
    CREATE INDEX calls_with_changes ON calls (id) WHERE changed;
    INSERT INTO calls VALUES ('2610646efb87', 1798896241552202, 'probe', 0, 1, 0, '{"id":"2610646efb87","time":"2027-01-02T13:24:01.552202081Z","tool":"probe","digest":"DIGEST","error":null,"durationMicros":5828,"syncMicros":1173,"read":[],"moreReads":0,"changed":[{"path":"a.txt","change":"modified"}],"refusals":[],"sent":[],"dryRun":false,"undone":false}');
    PRAGMA user_version = 1;"#;

#[test]
fn version_1_opens_whole() {
    let project = Fixture::probe(&[]);
    let key = &Digest::of(project.dir.to_str().unwrap()).to_string()[..32];
    let filled = |sample: &str| sample.replace("DIGEST", &Digest::of(component("probe")).to_string());
    for (path, sample) in [
        (format!("projects/{key}/approvals-{key}.json"), APPROVALS),
        (format!("projects/{key}/secrets.json"), SECRETS),
        (format!("changes/{key}/01798896241556533-2610646efb87"), RECORD),
    ] {
        project.write(&format!("../home/data/{path}"), filled(sample));
    }
    fs::create_dir(project.home().join("data/history")).unwrap();
    let history = rusqlite::Connection::open(project.home().join(format!("data/history/{key}-{key}.db"))).unwrap();
    history.execute_batch(&filled(HISTORY)).unwrap();
    finish(project.program("chmod").args(["700", "../home/data"]), "").ok();
    project.write("toolcell.toml", SETTINGS);
    project.write("a.txt", "new");

    let granted = json!({ "write": ["."], "secrets": ["KEY"], "confirm": "diff", "config": { "n": 1 } });
    assert_eq!(project.run(&["inspect", "probe", "--json"]).ok().json()["granted"], granted);
    assert_eq!(project.log(&[])[0]["durationMicros"], 5828);
    project.run(&["undo"]).ok();
    assert_eq!(project.read("a.txt").unwrap(), "old");
    assert_eq!(project.answers(json!([["return", "the-value"]])), "toolcell-secret-KEY-placeholder");
}

#[test]
fn a_commit_that_version_1_left_half_made_is_reversed_from_a_subfolder_too() {
    let project = Fixture::probe(&[]);
    let key = &Digest::of(project.dir.to_str().unwrap()).to_string()[..32];
    let applying = RECORD.replacen('C', "A", 1).replace("a.txt", "sub/a.txt").replace("DIGEST", &"0".repeat(64));
    project.write(&format!("../home/data/changes/{key}/pending"), applying);
    finish(project.program("chmod").args(["700", "../home/data"]), "").ok();
    project.write("sub/a.txt", "new");
    project.run(&["--workspace", "sub", "list"]).ok();
    assert_eq!(project.read("sub/a.txt").unwrap(), "old");
}

const PERSONAL_APPROVALS: &str = r#"{"version":1,"tools":{"probe":{"digest":"DIGEST","grants":{"read":["docs"]},"typed":{},"declined":{},"personal":{"read":["docs"]},"inherited":{},"own_source":null,"seen":{"description":"","input_schema":"DIGEST","needs":{}}}}}"#;
const WHEREABOUTS: &str = r#"{"version":1,"project":"OLD","id":{"device":1,"inode":2,"created":{"secs_since_epoch":1798896241,"nanos_since_epoch":0}}}"#;
const QUESTION: &str = r#"{"version":1,"question":{"id":"3fa85f64","about":"call","tool":"probe","client":"test","project":"PROJECT","workspace":"PROJECT","expires":"2999-01-01T00:00:00Z"},"binding":"DIGEST","seal":null,"answer":null}"#;
const CONVERSATION: &str =
    r#"{"version":1,"tools":{"greet":{"has_succeeded":true,"inputs":["DIGEST"]}},"memories":{"greet":{"json":"{}"}}}"#;

#[test]
fn personal_grants_whereabouts_questions_and_conversations_open_whole() {
    let project = Fixture::with_manifest(json!({ "prerequisites": ["greet"] }));
    let digest = Digest::of(fs::read(project.dir.join("tools/probe.wasm")).unwrap()).to_string();
    let (dir, old) = (project.dir.to_str().unwrap(), format!("{}/gone/my projéct", project.outside.path().display()));
    let key_of = |text: &str| Digest::of(text).to_string()[..32].to_owned();
    let (key, old_key) = (key_of(dir), key_of(&old));
    for (path, sample) in [
        (format!("projects/{old_key}/approvals-{old_key}.json"), PERSONAL_APPROVALS),
        (format!("projects/{old_key}/project.json"), WHEREABOUTS),
        ("questions/3fa85f64.json".into(), QUESTION),
        ("questions/3fa85f64.txt".into(), "The input.\nRun it?"),
        (format!("conversations/{}.json", key_of(&format!("{key}-{key} one"))), CONVERSATION),
    ] {
        let filled = sample.replace("DIGEST", &digest).replace("OLD", &old).replace("PROJECT", dir);
        project.write(&format!("../home/data/{path}"), filled);
    }
    finish(project.program("chmod").args(["700", "../home/data"]), "").ok();

    project.run_on_terminal(&["list"], "y\n").ok();
    assert_eq!(project.granted("probe"), json!({ "read": ["docs"] }));
    assert!(project.answer("y\n").contains("The input."));
    value(project.call_with("probe", json!({}), &["--conversation", "one"]));
}
