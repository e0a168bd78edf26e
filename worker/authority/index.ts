import { WorkerEntrypoint } from "cloudflare:workers";
import { base64 } from "../../core/encoding.ts";
import { KeyAuthority } from "./authority.ts";

let authority: KeyAuthority | undefined;

/** Reachable only through control's service binding. */
export class Authority extends WorkerEntrypoint<{ ROOT_SECRET: string }> {
  perform(method: keyof KeyAuthority, args: unknown[]): Promise<unknown> {
    authority ??= new KeyAuthority(base64.decode(this.env.ROOT_SECRET.trim()));
    return Reflect.apply(authority[method], authority, args);
  }
}

export default { fetch: (): Response => new Response(null, { status: 404 }) };
