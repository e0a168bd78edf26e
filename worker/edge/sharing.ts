// Work that requests share. The runtime cancels it with its owner unless `waitUntil` holds it, and takes a request that
// waits on nothing but another's promise for hung, so every waiter has a timer.
import { waitUntil } from "cloudflare:workers";
import { LRUCache } from "lru-cache";
import { DEADLINE_MS } from "../../schemas/edge.ts";
import { EdgeError } from "./errors.ts";

/** On the warm path nothing has to wait, and promises are dear in workerd. */
export type Eventually<Value> = Value | Promise<Value>;

export function andThen<Value, Next>(
  value: Eventually<Value>,
  next: (value: Value) => Eventually<Next>,
): Eventually<Next> {
  return value instanceof Promise ? value.then(next) : next(value);
}

export function inBackground(work: Promise<unknown>): void {
  waitUntil(work.catch(() => {}));
}

export async function within<T>(ms: number, work: Promise<T>): Promise<T> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new EdgeError("overloaded", "this colo ran out of time")), ms);
  try {
    return await Promise.race([work, late.promise]);
  } finally {
    clearTimeout(timer);
  }
}

/** Runs one load of each name at a time. */
export class Flights<Value> {
  readonly #loading = new Map<string, Promise<Value>>();

  /** `keep` is skipped if the name was forgotten during the load, whose result may then be out of date. */
  join(name: string, load: () => Promise<Value>, keep?: (value: Value) => void): Promise<Value> {
    const running = this.#loading.get(name);
    if (running) return within(DEADLINE_MS, running);

    const isCurrent = (): boolean => this.#loading.get(name) === flight;
    const flight: Promise<Value> = within(DEADLINE_MS, load())
      .then((value) => {
        if (isCurrent()) keep?.(value);
        return value;
      })
      .finally(() => isCurrent() && this.#loading.delete(name));
    this.#loading.set(name, flight);
    inBackground(flight);
    return flight;
  }

  forget(name: string): void {
    this.#loading.delete(name);
  }

  clear(): void {
    this.#loading.clear();
  }
}

/** A bounded cache whose misses load once, however many requests ask. Nothing is cached for `undefined`. */
export class Cache<Value extends object> {
  readonly #values: LRUCache<string, Value>;
  readonly #flights = new Flights<Value | undefined>();
  hits = 0;
  misses = 0;

  constructor(maxSize: number, options: { sizeOf?: (value: Value) => number; dispose?: (value: Value) => void } = {}) {
    this.#values = new LRUCache({ maxSize, sizeCalculation: options.sizeOf ?? (() => 1), dispose: options.dispose });
  }

  get size(): number {
    return this.#values.size;
  }

  peek(name: string): Value | undefined {
    const value = this.#values.get(name);
    if (value) this.hits++;
    return value;
  }

  async get<Loaded extends Value | undefined>(name: string, load: () => Promise<Loaded>): Promise<Value | Loaded> {
    const cached = this.peek(name);
    if (cached) return cached;
    this.misses++;
    return this.#flights.join(name, load, (value) => this.#values.set(name, value)) as Promise<Loaded>;
  }

  delete(name: string): void {
    this.#values.delete(name);
    this.#flights.forget(name);
  }

  clear(): void {
    this.#values.clear();
    this.#flights.clear();
  }
}
