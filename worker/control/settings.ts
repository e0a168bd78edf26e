import { normaliseCountry } from "../../core/policy.ts";
import type { Settings } from "../../schemas/settings.ts";
import type { ControlPlane } from "./control.ts";
import type { Actor } from "./store/change.ts";

export function readSettings(control: ControlPlane): Settings {
  return {
    "min-holders": control.runtime.defaultMinHolders,
    "plaintext-uploads": true,
    "control-country": null,
    "rotate-every-days": null,
    "renewal-grace-minutes": 60,
    ...control.db.getMeta<Partial<Settings>>("settings"),
  };
}

export function updateSettings(control: ControlPlane, actor: Actor, input: Partial<Settings>): Settings {
  const declared = input["control-country"];
  const changed = typeof declared === "string" ? { ...input, "control-country": normaliseCountry(declared) } : input;
  control.commit(actor, "settings.update", (change) => {
    control.db.setMeta("settings", { ...control.db.getMeta<Partial<Settings>>("settings"), ...changed });
    const country = changed["control-country"];
    if (country !== undefined) control.db.put("control_countries", { from_entry: change.entry, country });
    Object.assign(change.details, changed);
  });
  return readSettings(control);
}
