// A simulated network link. It runs in workerd as a colo's outbound, so the edge's own code knows nothing of it.
export default {
  async fetch(request: Request, { DELAYS }: { DELAYS: Record<string, number> }): Promise<Response> {
    const roundTrip = DELAYS[new URL(request.url).origin];
    // In one wait, as each timer runs about a millisecond late.
    if (roundTrip) await new Promise((resolve) => setTimeout(resolve, roundTrip));
    return fetch(request);
  },
};
