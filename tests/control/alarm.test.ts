// Control's Durable Object on a stand-in for the runtime's alarms, with a clock that moves only between them.
import { DatabaseSync } from "node:sqlite";
import { expect, it, onTestFinished, vi } from "vitest";
import { randomBytes } from "../../core/encoding.ts";
import { recoveryToken } from "../../core/enrolment.ts";
import { createClient } from "../../sdk/client.ts";
import { KeyAuthority } from "../../worker/authority/authority.ts";
import { Control } from "../../worker/control/control-object.ts";
import { sqlStorage } from "./sqlite.ts";
import { withTestClock } from "./world.ts";

vi.mock("cloudflare:workers", () => ({
  DurableObject: class {
    constructor(ctx, env) {
      Object.assign(this, { ctx, env });
    }
  },
}));
withTestClock();

it("background work goes on when a step commits in the millisecond of its own alarm", async () => {
  vi.stubGlobal("scheduler", { wait: async () => {} });
  onTestFinished(() => void vi.unstubAllGlobals());
  const alarm = { stored: null, scheduled: null };
  // As in workerd, which tells its scheduler only of a time that differs from the stored one.
  const setAlarm = async (time) => {
    if (time !== alarm.stored) Object.assign(alarm, { stored: time, scheduled: time });
  };
  const rootSecret = randomBytes(32);
  const authority = new KeyAuthority(rootSecret);
  const control = new Control(
    { storage: { ...sqlStorage(new DatabaseSync(":memory:")), setAlarm } },
    { AUTHORITY: { perform: (method, args) => authority[method](...args) } },
  );
  const client = (token) =>
    createClient({ api: "http://control", token, fetch: (url, init) => control.fetch(new Request(url, init)) });
  const admin = client((await client(recoveryToken(rootSecret)).recoverAdmin()).token);

  for (let rotation = 0; rotation < 2; rotation++) {
    const { generation } = await admin.rotate();
    for (let run = 0; run < 10 && alarm.scheduled !== null; run++) {
      vi.setSystemTime(alarm.scheduled);
      alarm.scheduled = null;
      await control.alarm();
    }
    const { settled, generations } = await admin.status();
    expect({ settled, newest: generations[0] }).toMatchObject({ settled: true, newest: { generation } });
  }
});
