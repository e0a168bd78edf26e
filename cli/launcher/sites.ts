// The Workers, storage and bindings that make up control and a colo.
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { embed, type Struct } from "./capnp.ts";
import type { Listener } from "./listener.ts";
import type { Site, Socket, TlsFiles } from "./workerd.ts";

/** Late enough that `nodejs_compat` is on by default. */
const COMPATIBILITY_DATE = "2026-12-08";
/** The name by which bundles import the WASM module. */
export const WASM_MODULE = "geokey.wasm";

/** This file is two folders deep in the package, both as source and when bundled. */
export const packagePath = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export interface Ports {
  listener: Listener;
  tls?: TlsFiles;
  /** Plain HTTP on loopback, for the launcher itself, which the TLS certificate may not name. */
  local?: Listener;
}

interface SiteOptions extends Ports {
  folder: string;
  /** Further text bindings. */
  vars?: Record<string, string | undefined>;
}

export interface ControlOptions extends SiteOptions {
  rootSecret: string;
}

export interface ColoOptions extends SiteOptions {
  id: string;
  api: string;
  enrolmentToken: string;
  secret: string;
  /** The path of another edge bundle. */
  bundle?: string;
  /** Simulated round trips in milliseconds, by the origin called. */
  delays?: Record<string, number>;
}

export function controlSite({ folder, rootSecret, vars, ...ports }: ControlOptions): Site {
  const secrets = { ROOT_SECRET: rootSecret };
  const services = [
    worker("control", builtBundle("control"), {
      ...durableObject("Control", "database"),
      bindings: [
        { name: "CONTROL", durableObjectNamespace: "Control" },
        { name: "AUTHORITY", service: { name: "authority", entrypoint: "Authority" } },
        { name: "ASSETS", service: "console" },
        ...textBindings(vars),
      ],
    }),
    worker("authority", builtBundle("authority"), {
      bindings: [{ name: "ROOT_SECRET", fromEnvironment: "ROOT_SECRET" }],
      globalOutbound: "nowhere",
    }),
    { name: "nowhere", network: { allow: [] } },
    storage("database", join(folder, "database")),
    { name: "console", disk: { path: existing(packagePath("dist/console")) } },
  ];
  return { services, secrets, sockets: socketsOf({ name: "control" }, ports) };
}

export function coloSite(colo: ColoOptions): Site {
  const { name, secrets, bindings } = coloSettings(colo);
  const services = [
    worker(name, colo.bundle ?? builtBundle("edge"), {
      ...durableObject("Follower", `${name}/database`),
      globalOutbound: colo.delays && `${name}/link`,
      bindings: [
        { name: "RECORDS", kvNamespace: { name: `${name}/kv`, props: { json: '{"namespace": "records"}' } } },
        { name: "FOLLOWER", durableObjectNamespace: "Follower" },
        ...bindings,
      ],
    }),
    kv(name),
    storage(`${name}/database`, join(colo.folder, "database")),
    storage(`${name}/blobs`, join(colo.folder, "blobs")),
    ...(colo.delays ? [link(name, colo.delays)] : []),
  ];
  return { services, secrets, sockets: socketsOf({ name }, colo) };
}

/** One colo as a site for each of several processes, which share its port. See worker/cores. */
export function spreadColo(colo: ColoOptions, processes: number, bridgePath: string): Site[] {
  const { name, secrets, bindings } = coloSettings(colo);
  const bundle = builtBundle("cores");
  const first = coloSite({ ...colo, bundle });
  first.sockets.push({ service: { name, entrypoint: "bridge" }, on: bridgePath });
  const further: Site = {
    services: [
      worker(name, bundle, { bindings: [{ name: "FIRST", service: "first" }, ...bindings] }),
      { name: "first", external: { address: `unix:${bridgePath}`, http: {} } },
    ],
    secrets,
    sockets: socketsOf({ name, entrypoint: "further" }, { ...colo, local: undefined }),
  };
  return [first, ...Array(processes - 1).fill(further)];
}

function coloSettings(colo: ColoOptions): { name: string; secrets: Site["secrets"]; bindings: Struct[] } {
  const name = `colo-${colo.id}`;
  const secrets = { [`${name}/token`]: colo.enrolmentToken, [`${name}/secret`]: colo.secret };
  const bindings = [
    { name: "ENROLMENT_TOKEN", fromEnvironment: `${name}/token` },
    { name: "COLO_SECRET", fromEnvironment: `${name}/secret` },
    ...textBindings({ CONTROL_URL: colo.api, OTLP_ENDPOINT: process.env.OTEL_EXPORTER_OTLP_ENDPOINT, ...colo.vars }),
  ];
  return { name, secrets, bindings };
}

function socketsOf(service: Struct, { listener, tls, local }: Ports): Socket[] {
  return [{ service, on: listener, tls }, ...(local ? [{ service, on: local }] : [])];
}

function builtBundle(name: string): string {
  return packagePath(`dist/workers/${name}.js`);
}

function worker(name: string, bundle: string, settings: Struct): Struct {
  const modules = [
    { name: "index.js", esModule: embed(bundle) },
    { name: WASM_MODULE, wasm: embed(packagePath("build/wasm/geokey_bg.wasm")) },
  ];
  return {
    name,
    worker: { modules, compatibilityDate: COMPATIBILITY_DATE, ...settings },
  };
}

/** workerd's own durable KV. */
function kv(colo: string): Struct {
  return {
    name: `${colo}/kv`,
    worker: {
      modules: [{ name: "kv.js", bundled: "/workerd/kv.js" }],
      compatibilityDate: COMPATIBILITY_DATE,
      ...durableObject("KVNamespace", `${colo}/database`),
      bindings: [
        { name: "SHARD", durableObjectNamespace: "KVNamespace" },
        { name: "BLOBS", service: `${colo}/blobs` },
      ],
    },
  };
}

function link(colo: string, delays: Record<string, number>): Struct {
  return worker(`${colo}/link`, builtBundle("link"), { bindings: [{ name: "DELAYS", json: JSON.stringify(delays) }] });
}

/** `uniqueKey` names the folder and enters every object's id: changing it loses the data. */
function durableObject(className: string, disk: string): Struct {
  return {
    durableObjectNamespaces: [{ className, uniqueKey: className, enableSql: true, preventEviction: true }],
    durableObjectStorage: { localDisk: disk },
  };
}

function storage(name: string, folder: string): Struct {
  return { name, disk: { path: existing(folder), writable: true } };
}

function existing(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return resolve(folder);
}

function textBindings(vars: Record<string, string | undefined> = {}): Struct[] {
  return Object.entries(vars).flatMap(([name, text]) => (text ? { name, text } : []));
}
