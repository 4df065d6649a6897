// Ordinary Node code, run in one component.

import assert from "node:assert/strict";
import { createHash, createHmac } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { listen, Project, SOURCES } from "./support.mjs";

const project = new Project();
const built = await project.build("probe", path.join(SOURCES, "ordinary"));
const run = (code) => project.value("probe", { code });
const fail = (code) => project.error("probe", { code });
/** The `code` of the error that each statement throws. */
const codes = (...statements) =>
  run(
    `return [${statements.map((statement) => `() => ${statement}`)}].map((f) => { try { f() } catch (e) { return e.code } })`,
  );

test("the runtime and axios go into the snapshot", () => {
  assert.deepEqual(built.notes, []);
});

test("files are written, moved and removed, but only with a grant", async () => {
  project.setFiles({ "old/a.txt": "a", "old/deep/b.txt": "b", "keep.txt": "é" });
  const code = `
    fs.mkdirSync("new/deep", { recursive: true });
    await fsp.rename("old/a.txt", "new/deep/a.txt");
    fs.appendFileSync("new/deep/a.txt", Buffer.from("6263", "hex"));
    await fsp.cp("old", "copy", { recursive: true });
    await fsp.rm("old", { recursive: true });
    fs.rmSync("absent", { force: true });
    await util.promisify(fs.copyFile)("keep.txt", "kept.txt");
    return fs.readdirSync(".", { recursive: true }).sort();`;
  await project.grant("probe", "--read", ".");
  assert.equal((await fail(code)).kind, "denied");
  assert.deepEqual(project.files(), { "old/a.txt": "a", "old/deep/b.txt": "b", "keep.txt": "é" });

  await project.grant("probe", "--write", ".");
  assert.deepEqual(await run(code), [
    "copy",
    "copy/deep",
    "copy/deep/b.txt",
    "keep.txt",
    "kept.txt",
    "new",
    "new/deep",
    "new/deep/a.txt",
  ]);
  assert.deepEqual(project.files(), {
    "new/deep/a.txt": "abc",
    "copy/deep/b.txt": "b",
    "keep.txt": "é",
    "kept.txt": "é",
  });
});

test("a grant for one folder is enough to make folders below it", async () => {
  project.setFiles({ "out/x": "" });
  await project.grant("probe", "--write", "out");
  await run(
    `fs.mkdirSync("out/a/b", { recursive: true }); fs.mkdirSync(".", { recursive: true }); fs.writeFileSync("out/a/b/c", "c")`,
  );
  assert.equal(project.files()["out/a/b/c"], "c");
  assert.equal((await fail(`fs.mkdirSync("other/a", { recursive: true })`)).kind, "denied");
});

test("entries, links, handles and large files", async () => {
  project.setFiles({ "d/f.txt": "0123456789" });
  fs.symlinkSync("d/f.txt", path.join(project.workspace, "link"));
  await project.grant("probe", "--write", ".");
  const value = await run(`
    const file = await fsp.open("d/f.txt", "r+");
    const { buffer } = await file.read(Buffer.alloc(3), 0, 3, 4);
    await file.write("ab");
    await file.close();
    for (let i = 0; i < 600; i++) fs.readFileSync("link"), fs.readdirSync("d");
    const big = path.join(fs.mkdtempSync(os.tmpdir() + "/x"), "big");
    fs.writeFileSync(big, "é".repeat(1_500_000));
    return {
      entries: fs.readdirSync(".", { withFileTypes: true }).map((e) => [e.name, e.isDirectory(), e.isSymbolicLink()]),
      read: buffer.toString(), text: fs.readFileSync("link", "utf8"), size: fs.statSync("link").size,
      real: fs.realpathSync("link"), isRecent: Date.now() - fs.statSync("d").mtimeMs < 600_000,
      big: fs.readFileSync(big, "utf8") === "é".repeat(1_500_000),
    };`);
  const real = path.join(project.workspace, "d/f.txt");
  const entries = [
    ["d", true, false],
    ["link", false, true],
  ];
  assert.deepEqual(value, { entries, read: "456", text: "ab23456789", size: 10, real, isRecent: true, big: true });
});

test("file errors have Node's codes", async () => {
  project.setFiles({ "d/f": "", ".env": "A=1" });
  await project.grant("probe", "--write", ".");
  const expected = {
    'fs.readFileSync("absent")': "ENOENT",
    'fs.readFileSync(".env")': "ENOENT",
    'fs.readFileSync("d")': "EISDIR",
    'fs.readdirSync("d/f")': "ENOTDIR",
    'fs.mkdirSync("d")': "EEXIST",
    'fs.mkdirSync("d/f", { recursive: true })': "EEXIST",
    'fs.writeFileSync("d/f", "", { flag: "wx" })': "EEXIST",
    'fs.writeFileSync("absent/f", "")': "ENOENT",
    'fs.rmdirSync("d")': "ENOTEMPTY",
    'fs.rmSync("d")': "ERR_FS_EISDIR",
    'fs.rmSync("absent")': "ENOENT",
    'fs.renameSync("absent", "b")': "ENOENT",
    "fs.closeSync(99)": "EBADF",
  };
  assert.deepEqual(await codes(...Object.keys(expected)), Object.values(expected));
});

test("an absolute path is the host's, and must be in the workspace", async () => {
  project.setFiles({ "a.txt": "a", "notes/b.txt": "b" });
  fs.writeFileSync(`${project.workspace}-beside`, "outside");
  await project.grant("probe", "--read", ".");
  const inside = JSON.stringify(path.join(project.workspace, "a.txt"));
  const reads = `[${inside}, path.resolve("a.txt"), url.pathToFileURL("a.txt"), "notes/../a.txt"].map((p) => fs.readFileSync(p, "utf8"))`;
  assert.deepEqual(await run(`return ${reads}`), ["a", "a", "a", "a"]);
  const outside = ["/notes/b.txt", `${project.workspace}-beside`, "../workspace-beside"];
  assert.deepEqual(await codes(...outside.map((name) => `fs.readFileSync(${JSON.stringify(name)})`)), [
    "EACCES",
    "EACCES",
    "EACCES",
  ]);
  await project.grant("probe");
  assert.equal((await fail(`fs.readFileSync(${inside})`)).kind, "denied");
});

test("a workspace that is named through a link has both paths", async (t) => {
  project.setFiles({ "d/a.txt": "a" });
  const { workspace } = project;
  const link = path.join(project.scratch, "link");
  fs.symlinkSync(workspace, link);
  fs.symlinkSync("d", path.join(workspace, "inner"));
  await project.grant("probe", "--read", ".");
  assert.deepEqual(await codes(`fs.readFileSync("${link}/d/a.txt")`), ["EACCES"]);

  project.workspace = link;
  t.after(() => {
    project.workspace = workspace;
    fs.rmSync(path.join(project.folder, "toolcell.toml"), { force: true });
  });
  const value = await run(`return [
    fs.readFileSync("${link}/d/a.txt", "utf8"), fs.readFileSync("${workspace}/d/a.txt", "utf8"),
    fs.realpathSync("${link}/inner/a.txt"), toolcell.workspacePath("${link}/d/"),
  ]`);
  assert.deepEqual(value, ["a", "a", `${workspace}/d/a.txt`, "d/"]);
  assert.deepEqual(await codes(`fs.readFileSync("${link}ed/d/a.txt")`), ["EACCES"]);
});

test("of several aliases, the longest wins", async () => {
  project.setFiles({ "a.txt": "outer", "d/up/a.txt": "inner", "d/upper/a.txt": "beside" });
  await project.grant("probe", "--read", ".");
  const value = await run(String.raw`
    process.env.TOOLCELL_WORKSPACE_ALIASES = "/link\n/link/d/up\n";
    const read = (folder) => fs.readFileSync(folder + "/a.txt", "utf8");
    return [read("/link/d/up"), read("/link/d/upper"), fs.existsSync("/a.txt")];`);
  assert.deepEqual(value, ["outer", "beside", false]);
});

test("a trailing slash names a folder, and a tilde is an ordinary name", async () => {
  project.setFiles({ "d/a.txt": "a", "~/b.txt": "b" });
  await project.grant("probe", "--write", ".");
  const expected = {
    'fs.writeFileSync("notes/", "")': "EISDIR",
    'fs.writeFileSync(process.cwd() + "/notes/", "")': "EISDIR",
    'fs.readFileSync("d/a.txt/")': "ENOTDIR",
    'fs.unlinkSync("d/a.txt/")': "ENOTDIR",
    'fs.renameSync("d/a.txt", "notes/")': "ENOTDIR",
  };
  assert.deepEqual(await codes(...Object.keys(expected)), Object.values(expected));
  const value = await run(`
    fs.mkdirSync("new/deep/", { recursive: true });
    return [fs.readdirSync("d/"), fs.readdirSync("new/"), fs.readFileSync("~/b.txt", "utf8")];`);
  assert.deepEqual(value, [["a.txt"], ["deep"], "b"]);
});

test("workspacePath takes what a model means, and says what is wrong with the rest", async () => {
  await project.grant("probe", "--read", ".");
  const text = fs.readFileSync(new URL("../sent-paths.json", import.meta.url), "utf8");
  const { accepted, refused, refusedAsFiles } = JSON.parse(text.replaceAll("WORKSPACE", project.workspace));
  const check = (cases, file) =>
    run(`return ${JSON.stringify(Object.keys(cases))}.map((given) => {
      try { return toolcell.workspacePath(given, { file: ${file} }) } catch (error) { return { message: error.message } }
    })`);
  assert.deepEqual(await check(accepted, false), Object.values(accepted));
  for (const cases of [refused, refusedAsFiles]) {
    const answers = await check(cases, cases === refusedAsFiles);
    for (const [index, [given, cause]] of Object.entries(cases).entries()) {
      assert.ok(answers[index].message?.includes(cause), `${given}: ${JSON.stringify(answers[index])}`);
    }
  }
});

test("a file in the workspace cannot be imported", async () => {
  project.setFiles({ "module.js": "export default 1" });
  await project.grant("probe", "--read", ".");
  assert.equal(await run(`return fs.readFileSync("module.js", "utf8")`), "export default 1");
  await fail(`return (await import("./module.js")).default`);
  await fail(`return require("./module.js").default`);
});

test("a thrown error names the author's file and line", async () => {
  await project.grant("probe", "--read", ".");
  const thrown = await fail("helpers.explode()");
  assert.deepEqual([thrown.kind, thrown.code], ["tool", "failed"]);
  assert.match(thrown.message, /^RangeError: out of range \(at helpers\.ts:4:\d+\)\n/);
  const missing = await fail(`await helpers.read("absent")`);
  assert.equal(missing.code, "not_found");
  assert.match(missing.message, /ENOENT.*'absent' \(at helpers\.ts:7:/);
  assert.match((await fail("setTimeout(helpers.explode, 1); await sleep(5000)")).message, /out of range/);
  assert.equal((await fail(`throw "plain"`)).message, "plain");
  assert.match((await fail("const a = {}; a.a = a; return a")).message, /cyclic/);
  const expected = await fail(`throw new toolcell.Failure("no_match", "Nothing matched.")`);
  assert.deepEqual([expected.code, expected.message], ["no_match", "Nothing matched."]);
});

test("an error gives the author's whole stack, its cause and the package that threw", async () => {
  const { message } = await fail("helpers.measure()");
  const expected = [
    "could not measure (at helpers.ts:18)",
    "    at measure (helpers.ts:23)",
    "    at handler (tool.ts)",
    "Caused by: RangeError: out of range (at helpers.ts:4)",
    "    at wrap (helpers.ts:16)",
    "    at measure (helpers.ts:23)",
    "    at handler (tool.ts)",
  ];
  assert.deepEqual(message.replace(/(?<=tool\.ts):\d+:\d+|:\d+(?=\))/g, "").split("\n"), expected);
  assert.match((await fail("axios.toFormData(1)")).message, /must be an object \(in axios, at tool\.ts:/);
});

test("a rejection that nobody handles fails the call, and one that is handled in time does not", async () => {
  project.setFiles({});
  await project.grant("probe", "--write", ".");
  const forgotten = `fs.writeFileSync("a", ""); helpers.read("absent");`;
  assert.equal((await fail(forgotten)).code, "not_found");
  assert.equal((await fail(`${forgotten} await sleep(5000)`)).code, "not_found");
  assert.deepEqual(project.files(), {});
  const late = `const late = helpers.read("absent"); for (let i = 0; i < 50; i++) await 0; return late.catch((e) => e.code)`;
  assert.equal(await run(late), "ENOENT");
  const heard = `return new Promise((done) => { process.on("unhandledRejection", done); Promise.reject("heard"); setTimeout(() => {}) })`;
  assert.equal(await run(heard), "heard");
});

test("the heap follows memory_mib", async () => {
  const code = "return Array.from({ length: 3e6 }, (_, id) => ({ id, name: 'n' + id })).length";
  await project.grant("probe", "--limit", "memory_mib=512");
  assert.equal(await run(code), 3e6);
  await project.grant("probe", "--limit", "memory_mib=96");
  assert.match((await fail(code)).message, /out of memory/);
  fs.rmSync(path.join(project.folder, "toolcell.toml"));
});

test("modes are kept, shown and undone, and never open a file to more people", async () => {
  const modeOf = (name) => (fs.statSync(path.join(project.workspace, name)).mode & 0o7777).toString(8);
  project.setFiles({ "private.txt": "", "run.sh": "" });
  fs.chmodSync(path.join(project.workspace, "private.txt"), 0o600);
  fs.chmodSync(path.join(project.workspace, "run.sh"), 0o644);
  await project.grant("probe", "--write", ".");
  await run(`
    fs.writeFileSync("key", "", { mode: 0o600 });
    fs.chmodSync("run.sh", 0o755);
    fs.copyFileSync("run.sh", "copy.sh");`);
  assert.deepEqual(["key", "run.sh", "copy.sh"].map(modeOf), ["600", "755", "755"]);
  assert.match(await project.succeed(["diff"]), /mode of run\.sh: from 644 to 755/);
  for (const code of ['fs.chmodSync("private.txt", 0o644)', 'fs.chmodSync("run.sh", 0o4755)'])
    assert.match((await fail(code)).message, /EPERM/);
  await project.succeed(["undo"]);
  assert.deepEqual(["private.txt", "run.sh"].map(modeOf), ["600", "644"]);
});

test("a refused request with a body is an error that the tool can catch", async () => {
  await project.grant("probe");
  const code = `
    const post = (body) => fetch("https://example.com/", { method: "POST", body }).catch((error) => error.name);
    const names = [await post("a"), await post("a".repeat(3 << 20))];
    await sleep(20);
    return names;`;
  assert.deepEqual(await run(code), ["TypeError", "TypeError"]);
});

test("a command's binary output arrives as it is", async () => {
  project.setFiles({ bytes: Buffer.from([0xff, 0, 0xe9]) });
  await project.grant("probe", "--run", "cat bytes", "--confirm", "never");
  assert.deepEqual(await run('return [...childProcess.execFileSync("cat", ["bytes"])]'), [0xff, 0, 0xe9]);
});

test("what the runtime lacks fails by name", async () => {
  project.setFiles({ "a.txt": "" });
  fs.symlinkSync("a.txt", path.join(project.workspace, "link"));
  await project.grant("probe", "--write", ".");
  await run(`fs.chmodSync("a.txt", 0o644); fs.cpSync("link", "copy", { dereference: true })`);
  const expected = {
    'fs.cpSync("link", "other")': /cannot make a link/,
    'fs.readFileSync(os.homedir() + "/.config")': /ENOENT: a tool has no home folder/,
    'crypto.createCipheriv("chacha20", "", "")': /the cipher chacha20 is not supported/,
    'http.get({ host: "localhost", lookup() {} })': /`lookup` is not supported/,
    'http.get({ agent: new http.Agent({ ca: "a" }) })': /`ca` is not supported/,
    '"I".toLocaleLowerCase("tr")': /letter case of tr is not supported/,
    "(1).toLocaleString()": /toLocaleString was left out of this tool/,
  };
  for (const [code, message] of Object.entries(expected)) assert.match((await fail(code)).message, message);
});

test("axios takes its options for Node, within the grants", async () => {
  const server = await listen((request, response) => {
    const hops = Number(request.url.slice(1));
    if (hops > 0) response.writeHead(302, { location: `/${hops - 1}` }).end();
    else response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(Buffer.of(0, 255)));
  });
  const get = (hops, options) => `await axios.get("http://${server}/${hops}", ${JSON.stringify(options)})`;
  await project.grant("probe");
  assert.equal((await fail(get(0, {}))).kind, "denied");
  await project.grant("probe", "--net", server);
  const bytes = get(2, { responseType: "arraybuffer", maxRedirects: 2 });
  assert.equal(await run(`return (${bytes}).data.toString("hex")`), "00ff");
  assert.match((await fail(get(3, { maxRedirects: 2 }))).message, /Maximum number of redirects exceeded/);
  assert.match((await fail(get(1, { maxRedirects: 0 }))).message, /status code 302/);
});

test("any value becomes JSON", async () => {
  assert.equal(await run("return undefined"), null);
  assert.deepEqual(await run(String.raw`return ["🙂".slice(1), "🙂", "\\ud800"]`), ["\ufffd", "🙂", "\\ud800"]);
});

test("fetch follows redirects within its grants, and reads gzip", async () => {
  const seen = [];
  const echo = (request, response, body) => {
    seen.push(request.url);
    const { method, headers } = request;
    const text = JSON.stringify({
      method,
      body: body.toString(),
      authorization: headers.authorization ?? null,
      type: headers["content-type"] ?? null,
    });
    response.writeHead(200, { "content-encoding": "gzip", "content-type": "application/json" }).end(gzipSync(text));
  };
  const other = await listen(echo);
  const home = await listen((request, response, body) => {
    const [, status, target] = request.url.split("/");
    if (status === "echo") echo(request, response, body);
    else if (status === "404") response.writeHead(404).end("gone");
    else if (status !== "hang")
      response
        .writeHead(Number(status), {
          location: { same: "/echo", other: `http://${other}/echo`, loop: request.url }[target],
        })
        .end("moved");
  });
  const post = (route) =>
    `return (await fetch("http://${home}/${route}", { method: "POST", body: "b", headers: { authorization: "t", "content-type": "a/b" } })).json()`;

  await project.grant("probe", "--net", home);
  assert.equal((await fail(post("307/other"))).kind, "denied");
  assert.match(
    (await fail(`await helpers.download("http://${other}/")`)).message,
    /refused or broke off \(at helpers\.ts:8:/,
  );
  assert.deepEqual(seen, []);

  await project.grant("probe", "--net", home, "--net", other);
  assert.deepEqual(await run(post("307/same")), { method: "POST", body: "b", authorization: "t", type: "a/b" });
  assert.deepEqual(await run(post("308/other")), { method: "POST", body: "b", authorization: null, type: "a/b" });
  assert.deepEqual(await run(post("302/same")), { method: "GET", body: "", authorization: "t", type: null });
  assert.match((await fail(post("307/loop"))).message, /more than 20 redirects/);
  const value = await run(`
    const base = "http://${home}";
    const followed = await fetch(new Request(base + "/301/same"));
    const form = await fetch(base + "/echo", { method: "POST", body: new URLSearchParams({ a: "1" }) });
    return [
      followed.redirected, followed.url, (await form.json()).type,
      (await fetch(base + "/302/same", { redirect: "manual" })).status,
      await fetch(base + "/hang", { signal: AbortSignal.timeout(50) }).catch((e) => e.name),
      (await axios.put(base + "/307/same", { a: 1 })).data.body,
      await axios.get(base + "/404").catch((e) => e.response.data),
    ];`);
  assert.deepEqual(value, [
    true,
    `http://${home}/echo`,
    "application/x-www-form-urlencoded;charset=UTF-8",
    302,
    "TimeoutError",
    '{"a":1}',
    "gone",
  ]);
});

test("a response can be cloned, and its body iterated", async () => {
  const server = await listen((_, response) => response.writeHead(201, { "x-mark": "m" }).end("body"));
  await project.grant("probe", "--net", server);
  const fetched = `const response = await fetch("http://${server}/");`;
  const value = await run(`${fetched}
    const [first, second] = [response.clone(), response.clone()];
    let size = 0;
    for await (const chunk of second.body) size += chunk.length;
    return [first.status, first.headers.get("x-mark"), (await first.bytes()).length, size, await response.text()];`);
  assert.deepEqual(value, [201, "m", 4, 4, "body"]);
  assert.match((await fail(`${fetched} await response.text(); response.clone()`)).message, /already been read/);
});

test("execFile runs only a granted command", async () => {
  await project.grant("probe", "--run", "say=echo {what:word}", "--run", "false", "--confirm", "never");
  const value = await run(`return [
    childProcess.execFileSync("echo", ["one"]).toString(),
    await util.promisify(childProcess.execFile)("echo", ["two"]),
    await new Promise((done) => childProcess.execFile("false", (error) => done(error.code))),
    childProcess.spawnSync("false").status,
    toolcell.runCommand("say", { what: "three" }).stdout,
  ]`);
  assert.deepEqual(value, ["one\n", { stdout: "two\n", stderr: "" }, 1, 1, "three\n"]);
  assert.equal((await fail(`childProcess.execFileSync("echo", ["one", "two"])`)).kind, "denied");
  assert.match(
    (await fail(`childProcess.execFileSync("echo", ["one"], { shell: true })`)).message,
    /`shell` is not supported/,
  );
  assert.match((await fail(`childProcess.execFileSync("false")`)).message, /Command failed: false/);
});

test("patterns know Unicode properties", async () => {
  await project.grant("probe");
  const value = await run(String.raw`return [
    helpers.words("año 2, 東京 – 𝒜!"), helpers.withoutLetters("é1ß-"),
    helpers.matches("^\\p{Script=Greek}\\P{Lu}$", "λx"), helpers.matches("\\p{Lu}", "é"), /a/ instanceof RegExp,
  ]`);
  assert.deepEqual(value, [["año", "2", "東京", "𝒜"], "1-", true, false, true]);
  assert.match(
    (await fail(String.raw`helpers.matches("\\p{Script=Runic}", "")`)).message,
    /neither a common Unicode property/,
  );
});

test("Buffer, hashes, events and timers", async () => {
  const value = await run(`
    const order = [];
    clearTimeout(setTimeout(() => order.push("cleared"), 1).unref());
    setImmediate(() => order.push("immediate"));
    process.nextTick(() => order.push("tick"));
    new EventEmitter().on("e", (x) => order.push(x)).emit("e", "event");
    await sleep(10);
    return [
      order, Buffer.from("é?>").toString("base64url"), Buffer.from("w6k_Pg", "base64url").toString(), util.format("%s=%j", "a", [1]),
      crypto.createHash("sha256").update("é").digest("hex"), crypto.createHmac("sha1", "k").update("m").digest("base64"),
    ];`);
  const hashes = [createHash("sha256").update("é").digest("hex"), createHmac("sha1", "k").update("m").digest("base64")];
  assert.deepEqual(value, [["event", "tick", "immediate"], "w6k_Pg", "é?>", "a=[1]", ...hashes]);
  assert.match((await fail(`crypto.createHash("whirlpool")`)).message, /not supported/);
});

test("a snapshotted tool has fresh randomness, time and environment", async () => {
  const code =
    "return [Math.random(), crypto.randomUUID(), crypto.randomBytes(8).toString('hex'), Date.now(), process.env.COLOUR]";
  await project.grant("probe", "--env", "COLOUR=red");
  const first = await run(code);
  await project.grant("probe", "--env", "COLOUR=blue");
  const second = await run(code);
  for (const [index, value] of first.entries()) assert.notEqual(value, second[index]);
  assert.equal(second[4], "blue");
  assert.equal(await run("return process.env.PATH"), null);
});

test("config, progress and memory reach the host", async () => {
  assert.deepEqual(await run("return toolcell.config()"), { unit: "cm" });
  assert.equal((await fail("toolcell.setMemory([])")).code, "invalid_memory");
  await project.serve(async ({ call, notifications }) => {
    const code = `const { n = 0 } = toolcell.memory(); toolcell.setMemory({ n: n + 1 }); toolcell.progress(1, 2, "half"); await sleep(50); return "n=" + n`;
    assert.equal((await call("probe", { code }, { progressToken: "p" })).content[0].text, "n=0");
    assert.equal((await call("probe", { code: "toolcell.setMemory({ n: 9 }); helpers.explode()" })).isError, true);
    assert.equal((await call("probe", { code })).content[0].text, "n=1");
    const report = notifications.find(({ method }) => method === "notifications/progress");
    assert.deepEqual(report.params, { progressToken: "p", progress: 1, total: 2, message: "half" });
  });
});
