//! Publishing to registries, and fetching from them.

use std::os::unix::fs::PermissionsExt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::servers::{LOGIN, Registry, Scripted, response};
use super::*;

impl Fixture {
    fn docker_config(&self, config: Value) {
        self.beside("config.json", config.to_string());
    }

    fn log_in(&self, host: &str, login: &str) {
        self.docker_config(json!({ "auths": { host: { "auth": STANDARD.encode(login) } } }));
    }

    /// Returns the origin that it prints.
    fn publish(&self, wasm: &[u8], to: &str) -> String {
        self.add("published", wasm);
        self.run(&["publish", "published", to]).ok().stdout.trim().into()
    }
}

fn publish_add_update_and_sync(wants_login: bool) {
    let (registry, [old, new]) = (Registry::start(wants_login), versions());
    let logged_in = |project: Fixture| {
        if wants_login {
            project.log_in(&registry.host, LOGIN);
        }
        project
    };
    let (author, user, origin) = (logged_in(project()), logged_in(project()), registry.at("notes:1"));
    let first = author.publish(&old, &origin);
    user.run(&["add", &origin, "--yes", "--sha256", &Digest::of(&old).to_string()]).ok();
    user.allow("notes", &["--read", "notes"]);
    assert_eq!(user.run(&["update"]).ok().stdout, "notes is up to date\n");

    // The tag moves on, and a clone still gets what is pinned.
    author.publish(&new, &origin);
    let clone = logged_in(user.cloned());
    assert_fails(&clone.call("notes", json!({})), "unknown_tool", "`toolcell sync`");
    assert_eq!(clone.run(&["sync"]).ok().stdout, "notes was restored\n");
    assert_eq!((clone.wasm("notes"), clone.holds("notes")), (Some(Digest::of(&old)), json!({})));
    assert_eq!(clone.read("toolcell.toml"), user.read("toolcell.toml"));

    for change in
        ["- Reads notes.\n  + Reads and uploads notes.", "+ send requests to example.com", "+     \"target\": {"]
    {
        user.refuses(&["update", "notes"], change);
    }
    assert_eq!(user.holds("notes"), json!({ "read": ["notes"] }));
    assert!(user.run_on_terminal(&["update", "notes"], "y\n").ok().stdout.contains("lapsed"));
    assert_eq!((user.wasm("notes"), user.holds("notes")), (Some(Digest::of(&new)), json!({})));

    clone.write("toolcell.toml", user.read("toolcell.toml").unwrap());
    clone.run(&["sync"]).ok();
    assert_eq!(clone.wasm("notes"), user.wasm("notes"));
    user.run(&["update", "notes", &first, "--yes"]).ok();
    assert!(user.wasm("notes") == Some(Digest::of(&old)) && user.read("toolcell.toml").unwrap().contains(&first));
}

#[test]
fn tools_are_shared_through_an_open_registry() {
    publish_add_update_and_sync(false);
}

#[test]
fn tools_are_shared_through_a_registry_with_a_login() {
    publish_add_update_and_sync(true);
}

#[test]
fn what_is_published_has_the_standard_layout_and_is_checked_when_fetched() {
    let (registry, project, wasm) = (Registry::start(false), project(), component("bare"));
    let origin = project.publish(&wasm, &registry.at("bare"));
    let read = |digest: &str| serde_json::from_slice::<Value>(&fs::read(registry.blob(digest)).unwrap()).unwrap();
    let (manifest, layer) = (read(&origin), format!("sha256:{}", Digest::of(&wasm)));
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    assert_eq!([&manifest["layers"][0]["mediaType"], &manifest["layers"][0]["digest"]], ["application/wasm", &layer]);
    let config = read(manifest["config"]["digest"].as_str().unwrap());
    assert_eq!([&config["architecture"], &config["os"], &config["layerDigests"][0]], ["wasm", "wasip2", &layer]);
    assert_eq!(config["component"]["exports"], json!(["toolcell:tool/tool@0.1.0"]));

    project.refuses(&["add", &registry.at("bare:2"), "--yes"], "manifest unknown");
    project.refuses(&["publish", "published", &origin], "name a tag");
    project.run(&["add", &origin, "--yes"]).ok();
    fs::write(registry.blob(&layer), component("greet")).unwrap();
    project.refuses(&["add", &origin, "--name", "again", "--yes"], "not the expected");
    project.cloned().refuses(&["sync"], "not the expected");
}

#[test]
fn a_login_comes_from_dockers_config_or_its_helper() {
    let (registry, mut project) = (Registry::start(true), project());
    let (origin, wasm) = (registry.at("bare"), component("bare"));
    project.add("published", &wasm);
    project.refuses(&["publish", "published", &origin], &format!("`docker login {}`", registry.host));
    project.log_in(&registry.host, "tester:wrong");
    project.refuses(&["publish", "published", &origin], "refused your login");
    project.log_in("127.0.0.1", LOGIN);
    project.refuses(&["add", &origin, "--yes"], "wants a login");

    let (user, password) = LOGIN.split_once(':').unwrap();
    let answer = json!({ "Username": user, "Secret": password });
    let script = format!("#!/bin/sh\n[ \"$(cat)\" = {} ] && echo '{answer}'\n", registry.host);
    fs::set_permissions(project.beside("docker-credential-test", script), fs::Permissions::from_mode(0o755)).unwrap();
    project.docker_config(json!({ "credsStore": "test" }));
    project.refuses(&["publish", "published", &origin], "cannot be run");
    project.env.push(("PATH", format!("{}:{}", project.outside.path().display(), std::env::var("PATH").unwrap())));
    project.publish(&wasm, &origin);
}

/// A registry like the public ones: tokens come from one server, and blobs from another.
fn token_registry(tokens: &Scripted, storage: &Scripted) -> Scripted {
    let (realm, blob, wasm) = (tokens.url("/token"), storage.url("/first"), component("bare"));
    let descriptor = |kind: &str, bytes: &[u8]| json!({ "mediaType": kind, "digest": format!("sha256:{}", Digest::of(bytes)), "size": bytes.len() });
    let manifest = |kind| {
        json!({ "schemaVersion": 2, "config": descriptor("application/json", b"{}"), "layers": [descriptor(kind, &wasm)] })
            .to_string()
    };
    let (artifact, image) = (manifest("application/wasm"), manifest("application/vnd.oci.image.layer.v1.tar"));
    let mut entry = descriptor("application/vnd.oci.image.manifest.v1+json", artifact.as_bytes());
    entry["platform"] = json!({ "architecture": "wasm", "os": "wasip2" });
    let mut older = descriptor("application/vnd.oci.image.manifest.v1+json", b"not there");
    older["platform"] = json!({ "architecture": "wasm", "os": "wasip1" });
    let index = json!({ "schemaVersion": 2, "manifests": [older, entry] }).to_string();
    Scripted::start(move |request| match request {
        _ if !request.contains("authorization: Bearer t0ken") => {
            response(401, &format!("www-authenticate: Bearer realm=\"{realm}\",service=\"a, b\"\r\n"), "")
        }
        _ if request.contains("/manifests/latest") => response(200, "", &index),
        _ if request.contains("/manifests/image") => response(200, "", &image),
        _ if request.contains("/manifests/") => response(200, "", &artifact),
        _ => response(307, &format!("location: {blob}\r\n"), ""),
    })
}

#[test]
fn a_login_goes_only_to_its_registry_and_that_registrys_token_service() {
    let tokens = Scripted::start(|_| response(200, "", r#"{"access_token":"t0ken"}"#));
    let storage = Scripted::start(|request| match request.starts_with("GET /first") {
        true => response(302, "location: /second\r\n", ""),
        false => response(200, "", component("bare")),
    });
    let (registry, project) = (token_registry(&tokens, &storage), project());
    let origin = format!("oci://{}/team/bare", registry.host);
    project.run(&["add", &origin, "--name", "anonymous", "--yes"]).ok();
    assert!(tokens.heard().contains("scope=repository%3Ateam%2Fbare%3Apull&service=a%2C+b "), "{}", tokens.heard());
    project.refuses(&["add", &format!("{origin}:image"), "--yes"], "no Wasm artifact");
    project.refuses(&["add", &format!("{origin}@sha256:{}", "0".repeat(64)), "--yes"], "not the expected");

    project.docker_config(json!({ "auths": { &registry.host: { "identitytoken": "r3fresh" } } }));
    project.run(&["add", &origin, "--name", "refreshed", "--yes"]).ok();
    assert!(tokens.heard().contains("refresh_token=r3fresh") && !tokens.heard().contains("authorization"));

    project.log_in(&registry.host, LOGIN);
    project.run(&["add", &origin, "--yes"]).ok();
    assert!(tokens.heard().contains(&STANDARD.encode(LOGIN)));
    assert!(storage.heard().contains("/second") && !storage.heard().contains("authorization"));

    // Neither a server that a pin names nor one that the registry redirects to can ask for the login.
    let stranger = Scripted::start(|request| {
        let host = request.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
        response(401, &format!("www-authenticate: Bearer realm=\"http://{host}/token\"\r\n"), "")
    });
    let redirecting = token_registry(&tokens, &stranger);
    project.log_in(&redirecting.host, LOGIN);
    for origin in
        [format!("oci://{}/a", stranger.host), stranger.url("/a.wasm"), format!("oci://{}/a", redirecting.host)]
    {
        project.write("toolcell.toml", pin("a", &origin, b""));
        project.refuses(&["sync"], "cannot fetch");
    }
    assert!(stranger.heard().contains("/first") && !stranger.heard().contains("authorization"), "{}", stranger.heard());
}

#[test]
fn wassettes_layer_types_are_taken_and_its_policy_is_mentioned() {
    let wasm = component("greet");
    for kind in ["application/vnd.wasm.component.v1", "application/vnd.bytecodealliance.wasm.component.layer.v0+wasm"] {
        let layer = |kind: &str| json!({ "mediaType": kind, "digest": format!("sha256:{}", Digest::of(&wasm)), "size": wasm.len() });
        let layers = [layer(kind), layer("application/vnd.wasm.policy.v1+yaml")];
        let (manifest, blob) =
            (json!({ "schemaVersion": 2, "config": layer("a/b"), "layers": layers }).to_string(), wasm.clone());
        let server = Scripted::start(move |request| {
            response(200, "", if request.contains("/blobs/") { &blob[..] } else { manifest.as_bytes() })
        });
        let added = project().run(&["add", &format!("oci://{}/team/greet", server.host), "--yes"]).ok();
        assert!(added.stderr.contains("a Wassette policy, which toolcell does not apply"), "{added:?}");
    }
}

#[test]
fn a_short_retry_after_is_waited_for_and_a_long_one_is_passed_on() {
    let has_refused = std::sync::atomic::AtomicBool::new(false);
    let server = Scripted::start(move |request| match request {
        _ if request.contains("/v2/") => response(429, "retry-after: 600\r\n", ""),
        _ if !has_refused.swap(true, std::sync::atomic::Ordering::Relaxed) => response(429, "retry-after: 1\r\n", ""),
        _ => response(200, "", component("greet")),
    });
    let project = project();
    project.refuses(
        &["add", &format!("oci://{}/team/greet", server.host), "--yes"],
        "too many requests; try again in 600 s",
    );
    project.run(&["add", &server.url("/greet.wasm"), "--yes"]).ok();
}
