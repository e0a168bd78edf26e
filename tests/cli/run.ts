// Runs the built command as a user does. GEOKEY_TEST_NODE names another Node to run it with.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../../cli/launcher/sites.ts";

export const GEOKEY = [process.env.GEOKEY_TEST_NODE ?? process.execPath, packagePath("bin/geokey")];

export interface RunOptions {
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
  cwd?: string;
}

/** Starts a program that sees neither the user's GEOKEY_ variables nor the user's own `geokey dev`. */
export function launch([command = "", ...args]: string[], { env, input, cwd }: RunOptions = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("GEOKEY_"));
  const child = spawn(command, args, {
    cwd,
    env: { ...Object.fromEntries(inherited), XDG_STATE_HOME: join(tmpdir(), "geokey-tests-no-dev"), ...env },
  });
  child.stdin.on("error", () => {}).end(input);
  const out: Buffer[] = [];
  const err: Buffer[] = [];
  child.stdout.on("data", (chunk) => out.push(chunk));
  child.stderr.on("data", (chunk) => err.push(chunk));
  const output = () => {
    const bytes = Buffer.concat(out);
    return { bytes, stdout: bytes.toString(), stderr: Buffer.concat(err).toString() };
  };
  const ended = once(child, "close").then(([status]) => ({ status: status as number | null, ...output() }));
  const stop = (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return ended;
  };
  return { child, output, ended, stop };
}

export function geokey(args: string[], options?: RunOptions) {
  return launch([...GEOKEY, ...args], options).ended;
}

/** The result of a command that must succeed. */
export async function geokeyJson(args: string[], options?: RunOptions) {
  const { status, stdout, stderr } = await geokey([...args, "--json"], options);
  if (status !== 0) throw new Error(`geokey ${args.join(" ")} ended with ${status}:\n${stderr}`);
  return JSON.parse(stdout);
}

/** Starts a command that keeps running, and waits for the line of JSON that says it is ready. */
export async function serve(args: string[], options?: RunOptions, program = GEOKEY) {
  const running = launch([...program, ...args, "--json"], options);
  const failed = running.ended.then(({ stderr }) => Promise.reject(new Error(`geokey ${args[0]} ended:\n${stderr}`)));
  await Promise.race([once(running.child.stdout, "data"), failed]);
  return { ...running, ready: JSON.parse(running.output().stdout) };
}

/** A temporary folder, and the servers to stop before it is removed. */
export class Scratch {
  readonly folder = mkdtempSync(join(tmpdir(), "geokey-test-"));
  readonly #servers: { stop(): unknown }[] = [];

  path(...names: string[]) {
    return join(this.folder, ...names);
  }

  async serve(...command: Parameters<typeof serve>) {
    return this.own(await serve(...command));
  }

  own<Server extends { stop(): unknown }>(server: Server) {
    this.#servers.push(server);
    return server;
  }

  async remove() {
    await Promise.all(this.#servers.map((server) => server.stop()));
    rmSync(this.folder, { recursive: true, force: true });
  }
}
