import { createHash } from "node:crypto";
import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";

export interface Step {
  name: string;
  /** Globs of the files whose content decides the output. */
  inputs: string[];
  output: string;
  build(): void | Promise<void>;
}

export async function buildIfChanged(step: Step): Promise<void> {
  const hash = createHash("sha256");
  for (const file of globSync(step.inputs).sort()) hash.update(file).update(readFileSync(file));
  const digest = hash.digest("hex");
  const stamp = `build/stamps/${step.name}`;
  if (existsSync(step.output) && existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;

  console.error(`Building ${step.name}`);
  await step.build();
  mkdirSync("build/stamps", { recursive: true });
  writeFileSync(stamp, digest);
}
