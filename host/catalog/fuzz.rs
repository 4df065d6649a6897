//! Random damage to what a tool says about itself.

use super::{describe, tool};
use crate::base::fuzzing::{fuzz, mutate};
use crate::base::text::{join, printable};
use crate::sandbox::Texts;
use crate::schema::{Portable, Schema, Use, fill_defaults};

const SCHEMA: &str = r##"{"type":"object","properties":{"a":{"$ref":"#/$defs/n","description":"text"},"b":{"type":["array"],"items":{"enum":[1,"x"]}}},"required":["a"],"$defs":{"n":{"type":"string","pattern":"^a{1,3}$","default":"a"}}}"##;
const MANIFEST: &str = r#"{"title":"Title","category":"files","timeoutSeconds":10.5,"retries":2,"prerequisites":["other"],"associatedCommands":[{"command":"next","description":"Goes on."}],"needs":{"read":["src/**/*.rs"],"write":["out"],"net":["GET *.a.example:8443/v1"],"secrets":["KEY"],"run":["go=./go.sh {n:int}"]}}"#;
const WORDS: [&str; 16] =
    [r"\u001b", r"\u202e", r"\n", r"\ud800", "é", "a", "9", "-", "1e99", "{", "}", "[", "]", "\"", "/", "#"];

#[test]
fn fuzz_a_manifest_is_refused_or_safe_to_show() {
    fuzz(5000, |rng| {
        let mut texts = [SCHEMA, MANIFEST].map(String::from);
        let damaged = &mut texts[rng.usize(..2)];
        *damaged = mutate(rng, damaged, &WORDS);
        let [input_schema, manifest] = texts;
        let description = mutate(rng, "Does a thing.", &["\x1b[2J", "\u{202e}", "é"]);
        let described =
            describe::definition(Texts { description, input_schema, manifest: Some(manifest), has_render: false })
                .and_then(|definition| Ok((tool::needs(&definition)?, definition)));
        let (needs, definition) = match described {
            Ok(described) => described,
            Err(unusable) => {
                assert_eq!(printable(&unusable.message), unusable.message);
                return false;
            }
        };
        let labels = [&definition.manifest.title, &definition.manifest.category].into_iter().flatten().cloned();
        let line = join(labels.chain(needs.items().iter().map(ToString::to_string)), " ");
        assert!(printable(&line) == line && !line.contains('\n'), "{line:?}");
        assert_eq!(printable(&definition.description), definition.description);

        let Ok(schema) = Schema::compile(&definition.input_schema) else { return false };
        let (portable, mut value) = (Portable::new(&definition.input_schema, Use::Input).schema, Default::default());
        fill_defaults(&portable, &mut value);
        let _ = schema.check(&value.into(), 0);
        assert_eq!(portable["type"], "object");
        true
    });
}
