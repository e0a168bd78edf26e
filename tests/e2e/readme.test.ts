import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { packagePath } from "../../cli/launcher/sites.ts";
import { launch, Scratch } from "../cli/run.ts";
import { TestCa } from "../support/openssl.ts";
import { eventually } from "../support/waiting.ts";
import { copyCheckout } from "./checkout.ts";

const scratch = new Scratch();
const ca = new TestCa();
const env = { XDG_STATE_HOME: scratch.path("home"), TMPDIR: scratch.folder };
const shell = (line: string) => launch(["sh", "-c", line], { cwd: scratch.folder, env });
afterAll(async () => {
  await scratch.remove();
  ca.remove();
});

test("the README's commands give a signature from Tokyo, made in the EU outside France, that OpenSSL verifies", async () => {
  const blocks = readFileSync(packagePath("README.md"), "utf8").match(/(?<=```sh\n)[^`]+/g) ?? [];
  const [start = "", next = "", ...rest] = blocks.flatMap((block) => block.trim().split("\n"));
  copyCheckout(scratch.folder);
  const own = ca.issue(["readme.example"]);
  writeFileSync(scratch.path("fullchain.pem"), own.chain);
  writeFileSync(scratch.path("privkey.pem"), own.key);

  const dev = shell(start);
  await eventually(() => expect(dev.output().stdout, dev.output().stderr).toContain("is ready"), 150_000);
  // npm and the shell stand between this test and the server.
  const { pid } = JSON.parse(readFileSync(scratch.path(".geokey/dev.json"), "utf8"));
  scratch.own({ stop: () => process.kill(pid) && dev.ended });
  expect(dev.output().stdout).toContain(next.replace(/\s*#.*/, ""));

  const { status, stdout, stderr } = await shell(next).ended;
  expect(status, stderr).toBe(0);
  expect(stderr).toContain("(geokey dev, simulated)");
  expect(stdout).toMatch(/Frankfurt, DE \(FRA\) +Frankfurt, DE \(FRA\) +holds the key/);
  for (const city of ["Paris", "Tokyo"]) {
    expect(stdout).toMatch(new RegExp(`${city}, .. \\(...\\) +\\w+, (DE|NL|ES|SE|PL|RO|BG) \\(...\\) +forwarded`));
  }
  const [check = ""] = /openssl dgst .*NRT\.sig.*/.exec(stdout) ?? [];
  expect(execSync(check, { encoding: "utf8" })).toContain("Verified OK");

  for (const line of rest) {
    const result = await shell(line).ended;
    expect(result.status, `${line}\n${result.stderr}`).toBe(0);
  }
});
