// A simulated network link. It runs in workerd as a colo's outbound, so the edge's own code knows nothing of it.
export default {
  async fetch(request: Request, { DELAYS }: { DELAYS: Record<string, number> }): Promise<Response> {
    const roundTrip = DELAYS[new URL(request.url).origin];
    if (!roundTrip) return fetch(request);
    const oneWay = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, roundTrip / 2));
    await oneWay();
    const response = await fetch(request);
    await oneWay();
    return response;
  },
};
