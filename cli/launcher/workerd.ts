// The one way in which geokey runs workerd: for `dev`, `control serve`, `colo serve` and tests.
import type { ChildProcess } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { configText, embed, type Struct } from "./capnp.ts";
import { endChild, hasEnded, spawnTied } from "./child.ts";
import type { Listener } from "./listener.ts";

const CONTROL_FD = 3;
const DRAIN_MS = 5000;
const V8_FLAGS = [
  // Left alone, V8 lets garbage grow to five times what an isolate holds.
  "--optimize-for-size",
  // Or a collection waits for threads that busy cores have no time for.
  "--single-threaded-gc",
  // Pairings are too rare to become hot, so they are optimised after their first use.
  "--no-wasm-dynamic-tiering",
  // Compiling at start-up takes a megabyte, and spares the first requests.
  "--no-lazy",
];
/** Any flag voids workerd's precompiled built-ins. That costs each isolate a few milliseconds, and this warning. */
const VOID_CACHE_WARNING = "compile cache failed its compatibility check";

/** Paths of PEM files. */
export interface TlsFiles {
  certificate: string;
  key: string;
}

export interface Socket {
  service: Struct;
  /** A string is the path of a Unix socket. */
  on: Listener | string;
  tls?: TlsFiles;
}

/** Workers, what they need, and where they answer. */
export interface Site {
  services: Struct[];
  /** Passed in the environment, for `fromEnvironment` bindings: never in arguments or the configuration file. */
  secrets: Record<string, string>;
  sockets: Socket[];
}

export interface WorkerdOptions {
  log(line: string): void;
  /** Called if the process ends without having been asked to. */
  onCrash?(error: Error): void;
  /** A PEM file of authorities to trust besides the system's. */
  caFile?: string;
}

export class Workerd {
  readonly #sites: Site[];
  readonly #sockets: Socket[];
  readonly #options: WorkerdOptions;
  #child?: ChildProcess;
  #serving = false;

  constructor(sites: Site[], options: WorkerdOptions) {
    this.#sites = sites;
    this.#sockets = sites.flatMap((site) => site.sockets);
    this.#options = options;
  }

  get pid(): number | undefined {
    return this.#child && !hasEnded(this.#child) ? this.#child.pid : undefined;
  }

  /** Resolves once every site accepts requests. It may be called again after `stop` or `kill`. */
  async start(extraArguments: string[] = []): Promise<void> {
    const listeners = this.#sockets.flatMap(({ on }) => (typeof on === "string" ? [] : on));
    const descriptors = await Promise.all(listeners.map((listener) => listener.descriptor()));
    for (const { on } of this.#sockets) if (typeof on === "string") rmSync(on, { force: true });
    const folder = mkdtempSync(join(tmpdir(), "geokey-"));
    try {
      const config = join(folder, "config.capnp");
      writeFileSync(config, configText(this.#config()));
      const socketArgs = listeners.map(({ port }, index) => `--socket-fd=${port}=${CONTROL_FD + 1 + index}`);
      const child = spawnTied(
        createRequire(import.meta.url)("workerd").default,
        [
          "serve",
          config,
          "--experimental",
          "--import-path=/",
          `--control-fd=${CONTROL_FD}`,
          ...socketArgs,
          ...extraArguments,
        ],
        {
          stdio: ["ignore", "pipe", "pipe", "pipe", ...descriptors],
          // Nothing is inherited: workerd acts on variables such as OTEL_*, and the user's tokens are not its business.
          env: Object.assign({}, ...this.#sites.map((site) => site.secrets)),
        },
      );
      this.#child = child;
      for (const listener of listeners) listener.release();
      await this.#watch(child);
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  /** Lets requests in flight finish. */
  async stop(graceMs = DRAIN_MS): Promise<void> {
    this.#serving = false;
    if (this.#child) await endChild(this.#child, graceMs);
  }

  kill(): Promise<void> {
    return this.stop(0);
  }

  #config(): Struct {
    const { caFile } = this.#options;
    const tlsOptions = { trustBrowserCas: true, trustedCertificates: caFile ? [embed(caFile)] : [] };
    return {
      // Only `geokey dev` has many sites in a process, and it would rather start quickly.
      v8Flags: this.#sites.length === 1 ? V8_FLAGS : [],
      services: [
        ...this.#sites.flatMap((site) => site.services),
        // Colos may be on a private network. The only addresses fetched are those that an admin has set.
        { name: "internet", network: { allow: ["public", "private"], tlsOptions } },
      ],
      sockets: this.#sockets.map(({ service, on, tls }) => ({
        ...(typeof on === "string" ? { name: on, address: `unix:${on}` } : { name: String(on.port) }),
        service,
        ...protocolOf(tls),
      })),
    };
  }

  #watch(child: ChildProcess): Promise<void> {
    const lines = (fd: number): ReturnType<typeof createInterface> => createInterface(child.stdio[fd] as Readable);
    let lastComplaint = "";
    let listening = 0;
    lines(1).on("line", this.#options.log);
    lines(2).on("line", (line) => {
      if (line.includes(VOID_CACHE_WARNING)) return;
      lastComplaint = line || lastComplaint;
      this.#options.log(line);
    });
    return new Promise((resolve, reject) => {
      lines(CONTROL_FD).on("line", (line) => {
        if (JSON.parse(line).event !== "listen" || ++listening < this.#sockets.length) return;
        this.#serving = true;
        resolve();
      });
      child.once("error", reject);
      child.once("close", (status, signal) => {
        const error = new Error(`workerd ended with ${signal ?? `status ${status}`}. ${lastComplaint}`.trim());
        if (this.#serving && this.#child === child) this.#options.onCrash?.(error);
        reject(error);
      });
    });
  }
}

function protocolOf(tls?: TlsFiles): Struct {
  if (!tls) return { http: {} };
  return {
    https: { tlsOptions: { keypair: { privateKey: embed(tls.key), certificateChain: embed(tls.certificate) } } },
  };
}
