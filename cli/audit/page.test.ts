import { expect, test } from "vitest";
import { reportPage } from "./page.ts";

test("users' text stays text", async () => {
  const text = "<img src=x>";
  const period = { policy: text, from: text, until: text, reported_opening: [text], control_countries: [text] };
  const periods = [{ ...period, could_open: [{ id: text, country: text }] }];
  const keys = [{ zone: text, key_id: text, hosts: [text], arrived_sealed: true, could_open_undated: [text], periods }];
  const about = { api: text, zone: text, generated_at: text, signing_key: text, control_country: text };
  const page = await reportPage({ ...about, simulated: false, keys });
  expect(page).toContain("<h2>&lt;img src=x&gt;</h2>");
  expect(page).not.toContain("<img");
});
