import { once } from "node:events";
import { createServer } from "node:http";
import { connect as connectHttp2 } from "node:http2";
import { createServer as createTlsServer } from "node:https";
import { json, text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { BUILD_TIMEOUT, EVENTUALLY, open, proxyExecutable, tap, untilServed, visit } from "./probes.ts";
import { echoServer, Site } from "./site.ts";
import type { Terminator } from "./terminator.ts";

let site: Site;
let proxy: Terminator;
let metricsFlags: string[];

beforeAll(async () => {
  site = await Site.start(await proxyExecutable());
  metricsFlags = ["--metrics", "127.0.0.1:0", "--metrics-token-file", site.ca.write("scraper\n")];
  const broken = createServer((request) => request.destroy());
  proxy = await site.terminator([
    ...["--upstream", `App.test=${site.upstream}`, "--upstream", `broken.test=${await site.serve(broken)}`],
    ...["--upstream", `*.app.test=${await site.serve(echoServer("wildcard"))}`],
  ]);
  await untilServed(site, proxy, "app.test", await site.upload(["app.test", "*.app.test"]));
}, BUILD_TIMEOUT);
afterAll(() => site?.stop());

async function send(lines: string[], body = "", to = proxy) {
  const socket = await open(site, to, "app.test");
  socket.write(`${lines.join("\r\n")}\r\nConnection: close\r\n\r\n${body}`);
  const [head, content] = (await text(socket)).split("\r\n\r\n");
  return { status: Number(head.split(" ")[1]), ...(content.startsWith("{") ? JSON.parse(content) : { content }) };
}

test("passes a request on, and says who sent it whatever the client claims", async () => {
  const claims = [
    "X-Forwarded-For: 1.1.1.1",
    "X_Forwarded_For: 1.1.1.1",
    "X-Real-IP: 1.1.1.1",
    "Forwarded: for=1.1.1.1",
  ];
  const hopByHop = ["Connection: x-hop, x-forwarded-for, upgrade", "X-Hop: 1", "Upgrade: h2c"];
  const head = ["POST //a%20b?c=d HTTP/1.1", "Host: app.test:443", "Content-Length: 5", "X-Kept: yes"];
  expect(await send([...head, ...claims, ...hopByHop], "hello")).toEqual({
    status: 200,
    name: "default",
    method: "POST",
    url: "//a%20b?c=d",
    body: "hello",
    headers: {
      host: "app.test:443",
      "content-length": "5",
      "x-kept": "yes",
      "x-forwarded-for": "127.0.0.1",
      "x-forwarded-proto": "https",
      "x-forwarded-host": "app.test:443",
    },
  });
});

test.each([
  [["GET / HTTP/1.1", "Host: Shop.App.Test."], { status: 200, name: "wildcard" }],
  [
    ["GET https://shop.app.test/x HTTP/1.1", "Host: app.test"],
    { name: "wildcard", headers: { host: "shop.app.test" } },
  ],
  [["OPTIONS * HTTP/1.1", "Host: app.test"], { status: 200, url: "*" }],
  [["GET / HTTP/1.1", "Host: other.test"], { status: 421 }],
  [["GET / HTTP/1.1", "Host: broken.test"], { status: 502 }],
  [["GET / HTTP/1.1", "Host: app.test", "Host: shop.app.test"], { status: 400 }],
  [["GET / HTTP/1.1", "Host: me@app.test"], { status: 400 }],
  [["CONNECT app.test:443 HTTP/1.1", "Host: app.test"], { status: 405 }],
])("routes %j", async (lines, expected) => {
  expect(await send(lines)).toMatchObject(expected);
});

test("keeps a chunked body whole, even on a GET", async () => {
  const head = ["GET / HTTP/1.1", "Host: app.test", "Transfer-Encoding: chunked"];
  expect(await send(head, "2\r\nab\r\n1\r\nc\r\n0\r\n\r\n")).toMatchObject({ body: "abc" });
});

test("speaks HTTP/2, streams a large body, and joins cookies", async () => {
  const socket = await open(site, proxy, "app.test", { ALPNProtocols: ["h2"] });
  const session = connectHttp2("https://app.test", { createConnection: () => socket });
  const body = "0123456789".repeat(300_000);
  const answer = await json(session.request({ ":method": "PUT", ":path": "/big", cookie: ["a=1", "b=2"] }).end(body));
  session.close();
  expect(answer).toMatchObject({ url: "/big", headers: { host: "app.test:443", cookie: "a=1; b=2" } });
  expect(answer.body === body).toBe(true);
});

test("on SIGTERM, refuses new connections and lets requests and WebSockets finish", async () => {
  const slow = echoServer("slow").removeAllListeners("request");
  const draining = await site.terminator(["--upstream", await site.serve(slow)]);
  const idle = await open(site, draining, "app.test");
  const ca = site.ca.root.certificate;
  const socket = new WebSocket(`wss://127.0.0.1:${draining.port}`, { ca, servername: "app.test" });
  await once(socket, "open");
  const answer = send(["GET / HTTP/1.1", "Host: app.test"], "", draining);
  const [, response] = await once(slow, "request");

  draining.process.kill("SIGTERM");
  await once(idle.resume(), "close");
  await expect(open(site, draining, "app.test")).rejects.toThrow("ECONNREFUSED");
  response.end("late");
  expect(await answer).toEqual({ status: 200, content: "late" });
  socket.send("still here");
  expect(String((await once(socket, "message"))[0])).toBe("slow: still here");
  socket.close();
  expect(await draining.exited).toBe(0);
  expect(draining.log()).toBe("");
});

test("trusts --ca-file for colos and upstreams, and nothing else", async () => {
  const { key, chain: cert } = site.ca.issue(["127.0.0.1"]);
  const colo = await site.serve(
    createTlsServer(
      { key, cert },
      tap(site.fleet.urls.CDG, () => {}),
    ),
    "https",
  );
  const upstream = await site.serve(
    createTlsServer({ key, cert }, (_, response) => response.end("secure")),
    "https",
  );
  const request = ["GET / HTTP/1.1", "Host: app.test"];
  const caFile = site.ca.root.certificateFile;
  const trusting = await site.terminator(["--colo", colo, "--upstream", upstream, "--ca-file", caFile]);
  expect(await send(request, "", trusting)).toEqual({ status: 200, content: "secure" });
  const wary = await site.terminator(["--upstream", upstream]);
  expect(await send(request, "", wary)).toMatchObject({ status: 502 });
  await expect.poll(wary.log, EVENTUALLY).toContain("UnknownIssuer");
});

test("serves metrics only to their token", async () => {
  const measured = await site.terminator(metricsFlags);
  await visit(site, measured, "app.test");
  const get = (path: string, token = "") =>
    fetch(measured.metricsUrl + path, { headers: { authorization: `Bearer ${token}` } });
  expect((await get("/healthz")).status).toBe(200);
  expect((await get("/metrics", site.token)).status).toBe(401);
  expect((await (await get("/metrics", "scraper")).text()).split("\n")).toEqual(
    expect.arrayContaining([
      'geokey_tls_handshakes_total{outcome="full"} 1',
      'geokey_tls_signatures_total{outcome="signed"} 1',
      'geokey_tls_responses_total{status="200"} 1',
      `geokey_tls_certificates{zone="${site.fleet.zoneId}"} 1`,
    ]),
  );
});

test("names what is wrong with its command line, and never prints a token", async () => {
  const refusal = (args: string[], token?: string) => site.terminator(args, token).catch(String);
  expect(await refusal([], "")).toMatch(/exit 1: .*no sign token/);
  expect(await refusal([], `{"token":"${site.token}"}`)).toMatch(/exit 1: .*without quotes or JSON\n$/);
  expect(await refusal(["--token-file", site.token])).not.toContain(site.token);
  expect(await refusal(["--zone", "example.com"])).toMatch(/exit 2: .*32 hex digits/);
  expect(await refusal(["--colo", "http://colo.invalid"])).toMatch(/exit 2: .*needs https/);
  expect(await refusal(["--upstream", "localhost:8080"])).toMatch(/exit 2: .*must start with http/);
  expect(await refusal(["--upstream", site.upstream, "--upstream", site.upstream])).toMatch(/given twice/);
  expect(await refusal(["--ca-file", site.ca.root.keyFile])).toMatch(/exit 1: .*no PEM certificate/);
  expect(await refusal(metricsFlags.with(1, "0.0.0.0:0"))).toMatch(/exit 1: .*--metrics-behind-tls-proxy/);
  const wrongToken = await refusal([], site.fleet.adminToken);
  expect(wrongToken).toMatch(/cannot get the certificates of zone .*forbidden/);
  expect(wrongToken).not.toContain(site.fleet.adminToken);
});
