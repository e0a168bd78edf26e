import { DurableObject } from "cloudflare:workers";
import type { Hono } from "hono";
import { DEFAULT_MIN_HOLDERS } from "../../sdk/estimate/verdict.ts";
import type { KeyAuthority } from "../authority/authority.ts";
import type { Authority } from "../authority/index.ts";
import { type AuthorityClient, ControlPlane } from "./control.ts";
import { createApp } from "./http/app.ts";
import { compressIfAccepted } from "./http/compression.ts";
import { errorResponse, logFailure } from "./http/errors.ts";
import { adoptRegionDefinitions, nextReconcileTime, reconcile } from "./reconcile.ts";
import { Refusal } from "./refusal.ts";

export interface Env {
  CONTROL: DurableObjectNamespace<Control>;
  AUTHORITY: Service<Authority>;
  ASSETS: Fetcher;
  MIN_HOLDERS?: string;
  SIMULATED?: "true" | "latency";
  JURISDICTION?: DurableObjectJurisdiction | "";
}

/** Each alarm stays well inside Cloudflare's limits on CPU time and on calls to the authority. */
const STEPS_PER_ALARM = 20;
const RETRY_MS = 2000;
/** Answers that grow with the fleet, that the console asks for, and that hold no secret. */
const COMPRESSED = /^\/v1\/fleet|\/audit-report$/;

/** The one object that holds control's state. It connects `ControlPlane` to storage, alarms and HTTP. */
export class Control extends DurableObject<Env> {
  #opening?: Promise<{ control: ControlPlane; app: Hono }>;
  /** Whether something was committed that no run of the alarm has started on. */
  #woken = false;

  override async fetch(request: Request): Promise<Response> {
    try {
      const { app } = await this.#open();
      const { pathname } = new URL(request.url);
      if (pathname === "/healthz") return Response.json({ ok: true }, { headers: { date: new Date().toUTCString() } });
      const response = await app.fetch(request);
      response.headers.set("cache-control", "no-store");
      if (COMPRESSED.test(pathname)) compressIfAccepted(request, response.headers);
      return response;
    } catch (error) {
      logFailure("start_failed", error);
      return errorResponse(new Refusal("internal", `control cannot start: ${(error as Error).message}`));
    }
  }

  override async alarm(): Promise<void> {
    let next = Date.now() + RETRY_MS;
    this.#woken = false;
    try {
      const { control } = await this.#open();
      let steps = 0;
      while (steps < STEPS_PER_ALARM && (await reconcile(control))) {
        steps++;
        // Lets waiting requests in, which steps that never call the authority would otherwise keep out.
        await scheduler.wait(0);
      }
      next = steps === STEPS_PER_ALARM ? Date.now() : nextReconcileTime(control);
    } catch (error) {
      logFailure("reconcile_failed", error);
    }
    if (!this.#woken && next < Infinity) await this.#setAlarm(next);
  }

  #wake(): void {
    if (this.#woken) return;
    this.#woken = true;
    void this.#setAlarm(Date.now());
  }

  /** Never for this very millisecond: the runtime drops an alarm that has the time of the one that is running. */
  #setAlarm(time: number): Promise<void> {
    return this.ctx.storage.setAlarm(Math.max(time, Date.now() + 1));
  }

  #open(): Promise<{ control: ControlPlane; app: Hono }> {
    this.#opening ??= this.#start().catch((error) => {
      this.#opening = undefined;
      throw error;
    });
    return this.#opening;
  }

  async #start(): Promise<{ control: ControlPlane; app: Hono }> {
    const { AUTHORITY, MIN_HOLDERS, SIMULATED } = this.env;
    const callAuthority =
      (method: keyof KeyAuthority) =>
      (...args: unknown[]) =>
        AUTHORITY.perform(method, args);
    const control = await ControlPlane.open({
      storage: this.ctx.storage,
      authority: new Proxy({} as AuthorityClient, { get: (_, method) => callAuthority(method as keyof KeyAuthority) }),
      now: () => Date.now(),
      wake: () => this.#wake(),
      defaultMinHolders: Number(MIN_HOLDERS) || DEFAULT_MIN_HOLDERS,
      simulation: SIMULATED === "true" ? "loopback" : SIMULATED,
    });
    adoptRegionDefinitions(control);
    this.#wake();
    return { control, app: createApp(control) };
  }
}
