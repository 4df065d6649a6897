//! Random grants, and random damage to `toolcell.toml`.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use fastrand::Rng;

use super::settings::{Settings, SettingsFile};
use super::*;
use crate::base::fuzzing::{babble, fuzz, mutate, pick};
use crate::base::home::Places;
use crate::base::text::has_invisible_or_line_break;

/// What is approved is stored as text, so that text must mean the same, and hide nothing.
fn parsed<T: FromStr + Display + PartialEq + Debug>(text: &str) -> Option<T> {
    let rule: T = text.parse().ok()?;
    let shown = rule.to_string();
    assert_eq!(shown.parse().ok().as_ref(), Some(&rule), "{text:?} is stored as {shown:?}");
    assert!(!has_invisible_or_line_break(&shown), "{shown:?}");
    Some(rule)
}

#[test]
fn fuzz_a_path_grant_that_covers_another_reaches_all_that_it_does() {
    let words =
        ["a", "b", "/", "/", "/", "*", "**", "?", "{", "}", "{a,b}", ",", ".", "..", "[", "]", "\\", "~", " ", "é"];
    fuzz(10_000, |rng| {
        let [Some(wide), Some(narrow)] = [4, 6].map(|most| parsed::<PathPattern>(&babble(rng, &words, most))) else {
            return false;
        };
        for _ in 0..if wide.covers(&narrow) { 30 } else { return false } {
            let path: Vec<_> = (0..rng.usize(1..4)).map(|_| pick(rng, &["a", "b", "ab", "*", "[", ",", "é"])).collect();
            let path = path.join("/");
            assert!(wide.reach(&path) >= narrow.reach(&path), "{wide} over {narrow}, on {path}");
        }
        true
    });
}

#[test]
fn fuzz_a_host_grant_that_covers_another_allows_all_that_it_does() {
    let hosts = ["a.example", "b.a.example", "A.example.", "localhost", "127.0.0.1", "0x7f.1", "[::1]", "é.example"];
    let path = |rng: &mut Rng| babble(rng, &["", "", "/v1", "/v1", "/", "/..", "/.", "%2e", "%2f", "%25", ";", "x"], 3);
    let place = |rng: &mut Rng| [pick(rng, &hosts), pick(rng, &["", "", "", ":80", ":443"]), &path(rng)].concat();
    let rule = |rng: &mut Rng| {
        let starts = [&["", "", "GET ", "get,POST "][..], &["", "", "http://", "https://"], &["", "", "*."]];
        starts.map(|words| pick(rng, words)).concat() + &place(rng)
    };
    fuzz(3000, |rng| {
        let rules: Vec<NetRule> = (0..6).filter_map(|_| parsed(&rule(rng))).collect();
        let pairs = rules.iter().flat_map(|wide| rules.iter().map(move |narrow| (wide, narrow)));
        let pairs: Vec<_> = pairs.filter(|(wide, narrow)| wide != narrow && wide.covers(narrow)).collect();
        for _ in 0..if pairs.is_empty() { return false } else { 200 } {
            let start = pick(rng, &["http://", "https://", "https://c."]);
            let (Ok(url), method) = ((start.to_owned() + &place(rng)).parse(), pick(rng, &["GET", "POST"])) else {
                continue;
            };
            for (wide, narrow) in &pairs {
                assert!(wide.allows(method, &url) >= narrow.allows(method, &url), "{wide} over {narrow}, on {url}");
            }
        }
        true
    });
}

#[test]
fn fuzz_no_slot_adds_an_argument_or_becomes_an_option() {
    let words =
        [" ", " ", " ", "a", "=", "'", "\"", "\\", "#", "./", "{x:text}", "{x:path}", "{x:word}", "{x:int}", "{", "}"];
    fuzz(10_000, |rng| {
        let start = pick(rng, &["run ", "n=run ", ""]);
        let Some(rule) = parsed::<CommandRule>(&(start.to_owned() + &babble(rng, &words, 5))) else { return false };
        let value = babble(rng, &["a", "1", "1", "-", "+", "@", " ", "/", "..", "\n", "'"], 3);
        let fill = |value: &str| rule.fill(&[("x".into(), value.into())].into());
        let (Ok(plain), Ok(argv)) = (fill("0"), fill(&value)) else { return false };
        let options = |argv: &[String]| argv.iter().filter(|word| word.starts_with(['-', '+', '@'])).count();
        assert_eq!(
            (&argv[0], argv.len(), options(&argv)),
            (&plain[0], plain.len(), options(&plain)),
            "{rule}: {value:?}"
        );
        assert_eq!(rule.fill(&rule.slots_of(&argv).unwrap()), Ok(argv));
        true
    });
}

const SETTINGS: [&str; 3] = [
    "version = 1\n\n[tools.a] # mine\nread = [\"src\", '*.md']\nnet = [\"a.example\"]\nconfirm = \"never\"\n\n[tools.a.limits]\n\
     memory_mib = 512\n\n[tools.a.config.db]\nwhen = 2024-01-02\n\n[tools.b]\nwrite = [\"out\"]\nenv = { A = \"1\" }\n",
    "tools = { a = { run = [\"x {n:int}\"], limits = { retries = 1 }, config = { k = [1, { j = 2.5 }] } }, b = {} }\r\n",
    "tools.a.secrets = [\"K\"]\ntools.a.limits.open_files = 1\ntools.b.raw_secrets = [\"K\"]\n",
];

#[test]
fn fuzz_an_edit_of_any_usable_settings_file_changes_just_what_it_should() {
    let words = [
        "[", "]", "{", "}", "=", ".", ",", "\n", "\n", "\r\n", " ", "#", "\"", "a", "a.", "1", "[]", "{}", "{a=", "nan",
    ];
    let dir = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
    std::fs::create_dir(dir.path().join("project")).unwrap();
    let places = Places::find(&dir.path().join("project"), None, Some(&dir.path().join("home"))).unwrap();
    let file = || SettingsFile::read(&places).unwrap();
    let added =
        serde_json::json!({ "read": ["new"], "limits": { "requests": 200 }, "config": { "k": 1 }, "env": { "B": "" } });
    let added: Grants = serde_json::from_value(added).unwrap();
    let schema = jsonschema::validator_for(&settings_schema()).unwrap();
    fuzz(4000, |rng| {
        let original = pick(rng, &SETTINGS);
        let text = mutate(rng, original, &words);
        std::fs::write(places.settings(), &text).unwrap();
        let Ok(Settings { tools: mut expected, .. }) = file().parse() else { return false };
        assert!(schema.is_valid(&toml_edit::de::from_str(&text).unwrap()), "an editor would reject {text}");

        file().add("a", &added).unwrap_or_else(|error| panic!("{error} in {text}"));
        expected.entry("a".into()).or_default().extend(added.items());
        assert_eq!(file().parse().unwrap().tools, expected, "{text}");

        file().remove_grants("a", None).unwrap_or_else(|error| panic!("{error} in {text}"));
        let kept = expected["a"].items().into_iter().filter(|grant| !grant.widens()).collect();
        expected.insert("a".into(), kept);
        assert_eq!(file().parse().unwrap().tools, expected, "{text}");
        true
    });
}
