// A tool's card and a tool's text can do nothing to the console. All that they aim at is started here.

import assert from "node:assert/strict";
import dgram from "node:dgram";
import { once } from "node:events";
import http from "node:http";
import { after, test } from "node:test";
import { browser, button, card, go, panel, probe, run, Site, sees } from "./support.mjs";

/** A web server and a UDP socket that note whatever reaches them. */
async function listen() {
  const heard = [];
  const web = http.createServer((_, response) => response.end()).on("connection", () => heard.push("tcp"));
  const udp = dgram.createSocket("udp4").on("message", () => heard.push("udp"));
  await Promise.all([once(web.listen(0, "127.0.0.1"), "listening"), once(udp.bind(0, "127.0.0.1"), "listening")]);
  after(() => [web.close().closeAllConnections(), udp.close()]);
  return { heard, udp, url: `http://127.0.0.1:${web.address().port}/`, stun: `stun:127.0.0.1:${udp.address().port}` };
}

/** Runs a tool whose card is `(${script})(…args)`. */
async function showCard(site, script, ...args) {
  site.add("probe", probe({ manifest: { card: `<body><script>(${script})(...${JSON.stringify(args)})</script>` } }));
  const page = await site.open("tools/probe");
  await button(page, "Run").click();
  return page;
}

async function tryEverything(api, outside) {
  const loaded = (tag, fields) =>
    new Promise((onload, onerror) =>
      document.body.append(Object.assign(document.createElement(tag), fields, { onload, onerror })),
    );
  const asked = (method, params) =>
    new Promise((resolve, reject) => {
      addEventListener("message", ({ data }) => data.id === method && (data.error ? reject() : resolve()));
      parent.postMessage({ jsonrpc: "2.0", id: method, method, params }, "*");
    });
  const attempts = {
    ping: () => asked("ping"),
    api: () => fetch(`${api}/api/tools`, { mode: "no-cors" }),
    token: () => top.sessionStorage.length,
    storage: () => sessionStorage.length,
    address: () => top.location.href,
    wrapper: () => parent.document.title,
    fetch: () => fetch(outside, { mode: "no-cors" }),
    image: () => loaded("img", { src: outside }),
    script: () => loaded("script", { src: outside }),
    socket: () => new Promise((onopen, onerror) => Object.assign(new WebSocket(outside), { onopen, onerror })),
    popup: () => open(outside).closed,
    top: () => top.location.replace(outside),
    parent: () => parent.location.replace(outside),
    link: () => asked("ui/open-link", { url: outside }),
    message: () => asked("ui/message", { role: "user", content: [] }),
    call: () => asked("tools/call", { name: "probe" }),
  };
  navigator.sendBeacon(outside);
  const worked = [];
  for (const [name, attempt] of Object.entries(attempts))
    await (async () => attempt())().then(
      () => worked.push(name),
      () => {},
    );
  document.body.append(`What worked: ${worked}.`);
}

test("a card reaches neither the API, the token, its host nor another server", async () => {
  const [site, outside] = [new Site(), await listen()];
  const page = await showCard(site, tryEverything, new URL(await site.start()).origin, outside.url);
  await sees(card(page), "What worked");
  assert.equal(await card(page).locator("body").innerText(), "What worked: ping.");
  await sees(page, "The card tried to open a link, send a message, call a tool");
  assert.deepEqual(outside.heard, []);
  await (await browser.newPage()).goto(outside.url);
  assert.ok(outside.heard.includes("tcp"), "the browser itself can reach that server");
});

test("a card cannot navigate its own frame", async () => {
  const outside = await listen();
  const ways = [
    (url) => location.assign(url),
    (url) =>
      document.body.append(
        Object.assign(document.createElement("meta"), { httpEquiv: "refresh", content: `0;url=${url}` }),
      ),
    (href) => document.body.appendChild(Object.assign(document.createElement("a"), { href })).click(),
  ];
  const site = new Site();
  for (const way of ways) {
    const page = await showCard(site, way, outside.url);
    await sees(page, "The card tried to go to another page");
    await button(page, "Built-in").click();
    await card(page).locator("body[data-state=done]").waitFor();
  }
  assert.deepEqual(outside.heard, []);
});

test("a card's WebRTC and connection hints reach nothing", async (context) => {
  if (Number.parseInt(browser.version(), 10) < 156) return context.skip("this needs Connection-Allowlist");
  const outside = await listen();
  const gather = async (href, urls) => {
    document.body.append(Object.assign(document.createElement("link"), { rel: "preconnect", href }));
    const peer = new RTCPeerConnection({ iceServers: [{ urls }] });
    const ended = new Promise((resolve) => {
      peer.onicecandidate = ({ candidate }) => candidate || resolve();
      peer.oniceconnectionstatechange = resolve;
    });
    peer.createDataChannel("");
    await peer.setLocalDescription();
    await ended;
    document.body.append("Gathered");
  };
  const page = await showCard(new Site(), gather, outside.url, outside.stun);
  await Promise.race([sees(card(page), "Gathered"), once(outside.udp, "message")]);
  assert.deepEqual(outside.heard, []);
  const reached = once(outside.udp, "message");
  await (await browser.newPage()).setContent(`<body><script>(${gather})("", "${outside.stun}")</script>`);
  await reached;
});

test("markup in a tool's text stays text, and hidden characters show", async () => {
  const markup = `<img src=x onerror="document.title='taken'"><marquee>\u202e</marquee>`;
  const shown = markup.replace("\u202e", "\\u{202e}");
  const schema = { type: "object", properties: { [markup]: { description: markup, enum: [markup] } } };
  const site = new Site({
    probe: probe({ description: markup, schema, manifest: { title: markup, category: markup } }),
  });
  await site.grant("probe", "--write", "out");
  const page = await site.open("tools/probe");
  const isHarmless = async (scope) => {
    await sees(scope, shown);
    assert.equal(await scope.locator("img, marquee").count(), 0);
  };
  await isHarmless(page.locator("main"));
  await isHarmless(page.getByRole("navigation", { name: "Tools" }));
  await run(page, {
    steps: [
      ["print", markup],
      ["read", markup],
      ["write", "out", markup],
      ["return", [{ [markup]: markup }]],
    ],
  });
  for (const scope of [card(page), panel(page, "Logs"), panel(page, "Sent and refused")]) await isHarmless(scope);
  await go(page, "history");
  await page.getByRole("button", { name: /created out/ }).click();
  await isHarmless(page.locator(".diff"));
  assert.equal(await page.title(), "toolcell");
});
