// Runs crates/tkn20/src/curve/agreement.rs as WebAssembly, built with the shipped module's settings.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

const BUILD =
  "test --lib --no-run --package tkn20 --profile wasm --target wasm32-unknown-unknown --message-format json";

test("the arithmetic agrees with stock arkworks in WebAssembly", { timeout: 900_000 }, () => {
  const messages = execFileSync("cargo", BUILD.split(" "), { encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 26 });
  const { executable } = messages
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .find((message) => message.executable);
  const module = new WebAssembly.Module(readFileSync(executable));

  // Its imports only reach the system's randomness, which seeded tests never ask for.
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    imports[from] = { ...imports[from], [name]: () => expect.unreachable(name) };
  }
  const check = new WebAssembly.Instance(module, imports).exports.check_property as (i: number, seed: number) => number;

  // A property that fails traps, and the stack names it.
  let properties = 0;
  while (check(properties, 1)) properties++;
  expect(properties).toBe(9);
});
