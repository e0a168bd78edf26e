import { startFleet, type TestFleet } from "../../tests/support/fleet.ts";
import { addFillers } from "../scale/filler.ts";
import { Followers } from "../scale/followers.ts";

/** One real colo and many that only follow the feed, with certificates under three policies. */
export async function filledFleet(size: { colos: number; certificates: number }): Promise<TestFleet & AsyncDisposable> {
  const fleet = await startFleet({ colos: ["FRA"], minHolders: 1 });
  const followers = new Followers(fleet);
  const stop = async (): Promise<void> => {
    followers.stop();
    await fleet.stop();
  };
  try {
    await followers.enrol(size.colos - 1);
    for (const policy of ["region: EU", "country: DE", "not country: US"]) {
      await fleet.admin.getPolicyKey({ zone: fleet.zoneId, policy });
    }
    await addFillers(fleet, size.certificates);
    await followers.start();
  } catch (error) {
    await stop();
    throw error;
  }
  return { ...fleet, [Symbol.asyncDispose]: stop };
}
