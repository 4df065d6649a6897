import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { failuresOf } from "./errors.mjs";

export const classes = () => [
  [new URL("http://a/"), new URLSearchParams(), new Headers(), new FormData(), AbortSignal.abort()].map((value) =>
    Object.prototype.toString.call(value),
  ),
  new CustomEvent("a").detail,
  new Request(new Request("http://a/", { redirect: "manual" })).clone().redirect,
  new Request("http://a/").constructor === Request,
];

export const bodies = async (base) => [
  await new Response(Readable.from([Buffer.from("a")])).text(),
  (await new Response("a", { headers: { "content-type": "a/b" } }).blob()).type,
  await (await fetch("data:text/plain;base64,YQ==")).text(),
  await (await fetch("data:,%C3%A9")).text(),
  (await (await fetch(`${base}/echo`, { method: "PUT", body: Readable.from(["a", "é"]), duplex: "half" })).json()).body,
  (await fetch(`${base}/echo#part`)).url.endsWith("/echo"),
  await ReadableStream.from(["a"])
    .getReader()
    .read()
    .then(({ value }) => value),
];

export async function errors() {
  const timeout = AbortSignal.timeout(1);
  await sleep(20);
  return [
    String(timeout.reason),
    String(AbortSignal.abort().reason),
    await failuresOf(
      () => new URL("a"),
      () => atob("*"),
    ),
  ];
}

export const descriptions = () => [inspect(new URLSearchParams("a=1")), String(new Date(0)), typeof location];
export const timeOrigin = () => Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 1000;
