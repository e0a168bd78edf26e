// Results go to stdout and all else to stderr. Nothing is printed without passing `printable`.
import type { CommonOptions } from "./command.ts";

/** Controls other than the newline, and the marks that reorder text. */
const DRIVES_TERMINAL = /[^\P{Cc}\n]|\p{Bidi_Control}/gu;

/** The escapes are JSON's, so JSON keeps its meaning. */
export function printable(text: string): string {
  return text.replace(DRIVES_TERMINAL, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Prints `value` under `--json`, and otherwise the lines. */
export function printResult(options: CommonOptions, value: unknown, lines: string | string[]): void {
  if (options.json) printJson(value);
  else print(lines);
}

export function print(lines: string | string[]): void {
  write(process.stdout, lines);
}

/** Indented for a person, and on one line for a program. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, process.stdout.isTTY ? 2 : 0));
}

export function note(lines: string | string[]): void {
  write(process.stderr, lines);
}

/** Aligned columns. A cell cannot start a new line, and so cannot pose as another row. */
export function table(rows: (string | number)[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(String(cell)).replaceAll("\n", "\\n")));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** One line that names things, or none if there are none. */
export function listing(heading: string, names: string[]): string[] {
  return names.length > 0 ? [`${heading}: ${names.join(", ")}`] : [];
}

/** A policy on one line. */
export function policyName(policy: string | null | undefined): string {
  return policy ? policy.replace(/\s+/g, " ") : "everywhere";
}

export function unacknowledged(result: { unacknowledged: string[] }): string[] {
  return listing("Not yet acknowledged by", result.unacknowledged);
}

function write(stream: NodeJS.WriteStream, lines: string | string[]): void {
  const text = [lines].flat().join("\n");
  if (text !== "") stream.write(`${printable(text)}\n`);
}
