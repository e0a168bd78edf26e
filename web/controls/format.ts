const numbers = new Intl.NumberFormat("en");
const regionNames = new Intl.DisplayNames("en", { type: "region" });
const countryNames = new Map<string, string>();
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${numbers.format(amount)} ${amount === 1 ? one : many}`;
}

export function milliseconds(value: number | null | undefined): string {
  return value == null ? "–" : `${Math.round(value)} ms`;
}

export function signedMilliseconds(value: number): string {
  const rounded = Math.round(value);
  return rounded === 0 ? "no change" : `${rounded > 0 ? "+" : "−"}${Math.abs(rounded)} ms`;
}

export function percent(share: number): string {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}

export function countryName(code: string): string {
  if (!/^[A-Z]{2}$/.test(code)) return code;
  if (!countryNames.has(code)) countryNames.set(code, regionNames.of(code) ?? code);
  return countryNames.get(code) ?? code;
}

/** Always UTC, so that it can be compared with a log. */
export function timestamp(time: string | Date): string {
  return `${new Date(time).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

export function fromNow(time: string | Date): string {
  const distance = new Date(time).getTime() - Date.now();
  const [unit, size] = UNITS.find(([, size]) => Math.abs(distance) >= size) ?? UNITS[3];
  return relative.format(Math.round(distance / size), unit);
}

/** Whether any of the fields contains what was typed in a filter box. */
export function matches(filter: string, ...fields: string[]): boolean {
  const wanted = filter.trim().toLowerCase();
  return fields.some((field) => field.toLowerCase().includes(wanted));
}
