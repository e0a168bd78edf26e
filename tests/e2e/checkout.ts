import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../cli/launcher/sites.ts";

const COPIED =
  /^(bin|build|cli|core|crates|deploy|dist|schemas|scripts|sdk|web|worker|\.cargo|[\w.-]+\.(toml|json|lock|yml))$/;

/** A built copy of the checkout, so that a test neither sees nor touches the user's own secrets and state. */
export function copyCheckout(folder: string) {
  const filter = (path: string) => !/\/(\.dev\.vars|\.wrangler)$/.test(path);
  for (const name of readdirSync(packagePath("")).filter((each) => COPIED.test(each))) {
    cpSync(packagePath(name), join(folder, name), { recursive: true, filter });
  }
  // Linked one by one: an `npm ci` in the copy would empty a folder that was linked whole.
  mkdirSync(join(folder, "node_modules"));
  const packages = readdirSync(packagePath("node_modules")).map((name) => `node_modules/${name}`);
  for (const name of [...packages, ".toolchain"].filter((each) => existsSync(packagePath(each)))) {
    symlinkSync(packagePath(name), join(folder, name));
  }
}
