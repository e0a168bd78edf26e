// Finds or installs a toolchain and the npm packages, then runs a task. Node 20 must be able to run this file.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const toolchain = join(root, ".toolchain");
const MIN_NODE = "22.19";
const MIN_RUST = "1.89";

/** @param {string} command @param {string[]} args @returns {string | undefined} */
function output(command, args) {
  const result = spawnSync(command, args, { encoding: "utf8" });
  return result.status === 0 ? result.stdout.trim() : undefined;
}

/** @param {string} command @param {string[]} args @returns {void} */
function run(command, args) {
  const { status } = spawnSync(command, args, { cwd: root, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

/** @param {string} command @param {string} minimum @returns {boolean} */
function isAtLeast(command, minimum) {
  const version = output(command, ["--version"])?.match(/\d+\.\d+/)?.[0];
  return version !== undefined && version.localeCompare(minimum, "en", { numeric: true }) >= 0;
}

/** @returns {string[]} */
function missingTools() {
  const wasmLibraries = output("rustc", ["--print", "target-libdir", "--target", "wasm32-unknown-unknown"]);
  const missing = [];
  if (!isAtLeast("node", MIN_NODE)) missing.push(`Node ${MIN_NODE} or later (https://nodejs.org)`);
  if (!isAtLeast("rustc", MIN_RUST)) missing.push(`Rust ${MIN_RUST} or later (https://rustup.rs)`);
  if (!wasmLibraries || !existsSync(wasmLibraries))
    missing.push("Rust's WASM target: rustup target add wasm32-unknown-unknown");
  return missing;
}

/** Runs `install` unless it last finished with `recipe` as it is now.
 * @param {string} recipe @param {string} folder @param {() => void} install @returns {void} */
function installIfChanged(recipe, folder, install) {
  const stamp = join(folder, ".geokey-stamp");
  const digest = createHash("sha256")
    .update(readFileSync(join(root, recipe)))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  install();
  writeFileSync(stamp, digest);
}

/** @param {string[]} missing @returns {void} */
function installToolchain(missing) {
  const conda = ["micromamba", "mamba", "conda"].find((name) => output(name, ["--version"]));
  if (!conda) {
    console.error(`geokey cannot build without:\n${missing.map((tool) => `  - ${tool}`).join("\n")}`);
    console.error(
      "Install those, or install micromamba (https://mamba.readthedocs.io) and this command will fetch them.",
    );
    process.exit(1);
  }
  console.error("Installing Node and Rust into .toolchain/");
  run(conda, ["env", "create", "--yes", "--quiet", "--prefix", toolchain, "--file", "environment.yml"]);
}

const missing = missingTools();
if (missing.length > 0) {
  installIfChanged("environment.yml", toolchain, () => installToolchain(missing));
  process.env.PATH = `${join(toolchain, "bin")}${delimiter}${process.env.PATH}`;
}
const [task, ...args] = process.argv.slice(2);
const packages = join(root, "node_modules");
// When wrangler or `npm install` is the caller, the packages must not be replaced under it.
const packagesInUse = task === "wrangler" || (process.env.npm_lifecycle_event === "prepare" && existsSync(packages));
if (!packagesInUse) {
  // Without --ignore-scripts, npm would run this file again as `prepare`.
  installIfChanged("package-lock.json", packages, () => run("npm", ["ci", "--ignore-scripts", "--include=dev"]));
}
process.env.PATH = `${join(packages, ".bin")}${delimiter}${process.env.PATH}`;

const child = spawn("node", [join("scripts", `${task}.ts`), ...args], { cwd: root, stdio: "inherit" });
// Or stopping `npm start` would leave the fleet running.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]))
  process.on(signal, () => child.kill(signal));
child.on("exit", (status) => process.exit(status ?? 1));
