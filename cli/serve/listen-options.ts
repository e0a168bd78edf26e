import { resolve } from "node:path";
import type { Command } from "commander";
import * as z from "zod";
import { isLoopback } from "../../core/loopback.ts";
import { address } from "../arguments.ts";
import type { CommonOptions } from "../command.ts";
import { UsageError } from "../errors.ts";
import type { Address } from "../launcher/listener.ts";
import { caFileOption } from "../target.ts";

export interface ListenOptions extends CommonOptions {
  state: string;
  listen?: Address;
  tlsCert?: string;
  tlsKey?: string;
  behindTlsProxy?: boolean;
  caFile?: string;
}

/** Kept in the state folder, so that later starts need no options. */
export const Listening = z.object({
  host: z.string(),
  port: z.int(),
  tls: z.object({ certificate: z.string(), key: z.string() }).optional(),
  behindTlsProxy: z.boolean().optional(),
  caFile: z.string().optional(),
});
export type Listening = z.infer<typeof Listening>;

export function withListenOptions(command: Command): Command {
  return command
    .requiredOption("--state <dir>", "where secrets and data are kept")
    .option("--listen <host:port>", "the address to listen on; any but loopback needs TLS", address)
    .option("--tls-cert <file>", "a PEM chain to serve; read again when it changes")
    .option("--tls-key <file>", "its PEM key")
    .option("--behind-tls-proxy", "state that a proxy in front terminates TLS")
    .addOption(caFileOption());
}

/** A new `--listen` starts afresh: what was said of one address does not carry over to another. */
export function chooseListening(options: ListenOptions, saved: Listening): Listening {
  const { listen, tlsCert, tlsKey, behindTlsProxy, caFile } = options;
  if (!tlsCert !== !tlsKey) throw new UsageError("--tls-cert and --tls-key go together");
  const moved = listen && (listen.host !== saved.host || listen.port !== saved.port);
  const kept: Listening = moved ? listen : saved;
  const chosen = {
    ...kept,
    caFile: caFile ? resolve(caFile) : saved.caFile,
    ...(behindTlsProxy && { behindTlsProxy, tls: undefined }),
    ...(tlsCert && tlsKey && { tls: { certificate: resolve(tlsCert), key: resolve(tlsKey) } }),
  };
  if (!isLoopback(chosen.host) && !chosen.tls && !chosen.behindTlsProxy) {
    throw new UsageError(`${chosen.host} is not loopback: give --tls-cert and --tls-key, or --behind-tls-proxy`);
  }
  return chosen;
}
