// Parsers for commander's options and arguments.
import { InvalidArgumentError } from "commander";
import { UsageError } from "./errors.ts";
import type { Address } from "./launcher/listener.ts";

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For an option of which the last alone must not silently win. */
export function once(name: string, advice: string): (value: string, earlier?: string) => string {
  return (value, earlier) => {
    if (earlier !== undefined) throw new UsageError(`${name} is given twice; ${advice}`);
    return value;
  };
}

export function decimal(text: string): number {
  if (!/^[+-]?(\d+\.?\d*|\.\d+)$/.test(text.trim())) throw new InvalidArgumentError("Give a number, such as 50.11.");
  return Number(text);
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const number = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (number >= least && number <= most) return number;
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export const port = wholeNumber(0, 65_535);

/** In milliseconds. */
export function duration(text: string): number {
  const [, amount, unit = ""] = /^(\d{1,5})([smhd])$/.exec(text) ?? [];
  const milliseconds = Number(amount) * (UNIT_MS[unit] ?? 0);
  if (!milliseconds) throw new InvalidArgumentError("Give a duration such as 30s, 15m, 12h or 90d.");
  return milliseconds;
}

export function address(text: string): Address {
  const [, ipv6, host = ipv6, digits] = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d+)$/i.exec(text) ?? [];
  if (!host || !digits) throw new InvalidArgumentError("Give HOST:PORT, such as 127.0.0.1:7400 or [::]:443.");
  return { host, port: port(digits) };
}

/** `--label compliance=fips,iso27001 --label tier=gold`. An empty value gives an empty list. */
export function labels(text: string, earlier: Record<string, string[]> = {}): Record<string, string[]> {
  const [, name, list = ""] = /^([^=]+)=(.*)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Give LABEL=VALUE, such as security=high.");
  const before = (Object.hasOwn(earlier, name) && earlier[name]) || [];
  return { ...earlier, [name]: [...before, ...list.split(",").filter((value) => value.trim() !== "")] };
}
