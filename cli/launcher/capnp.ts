// workerd's configuration, in Cap'n Proto's text form.
import { resolve } from "node:path";

class Literal {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Value = string | boolean | Literal | Value[] | Struct;
export interface Struct {
  [field: string]: Value | undefined;
}

/** A file's content. workerd must run with `/` as its import path. */
export function embed(path: string): Literal {
  return new Literal(`embed ${quote(resolve(path))}`);
}

export function configText(config: Struct): string {
  return `using Workerd = import "/workerd/workerd.capnp";\nconst config :Workerd.Config = ${encode(config)};\n`;
}

function encode(value: Value): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "boolean") return String(value);
  if (value instanceof Literal) return value.text;
  if (Array.isArray(value)) return `[${value.map(encode).join(",\n")}]`;
  const fields = Object.entries(value).flatMap(([name, field]) =>
    field === undefined ? [] : `${name} = ${encode(field)}`,
  );
  return `(${fields.join(", ")})`;
}

function quote(text: string): string {
  return `"${text.replace(/["\\\n]/g, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`)}"`;
}
