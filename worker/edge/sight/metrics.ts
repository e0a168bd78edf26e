// `GET /metrics`, in Prometheus's text format.
import { recordName } from "../../../schemas/records.ts";
import type { Colo } from "../colo.ts";
import { followerOf } from "../env.ts";
import { checkSignToken } from "../signing/tokens.ts";
import { LATENCY_BUCKETS_MS, type PathTotals } from "./activity.ts";
import { cachesOf } from "./totals.ts";

/** Label values are ids and fixed words, so none needs escaping. */
type Sample = [labels: Record<string, string>, value: number | undefined, suffix?: string];

export async function metrics(colo: Colo, request: Request): Promise<Response> {
  const token = await colo.tokens.of(request);
  if (token.role === "sign") checkSignToken(token, token.zone, colo.id);

  const { activity, meter, records, peers } = colo;
  const { totals, ...status } = await followerOf(colo.env).status(token.zone, meter.take());
  const fleet = await records.get(recordName.fleet());
  const coloKey = fleet && (await records.get(recordName.coloKey(colo.id, fleet.active)));
  const now = Date.now();
  const used = Object.fromEntries([...peers.links].filter(([, link]) => link.lastChosen > 0 || link.nextProbeAt > 0));
  const expiries = status.expiring.map(({ name, expires }): Sample => {
    const [, zone = "", id = ""] = name.split("/");
    return [{ zone, id }, expires / 1000];
  });

  const families = [
    counter(
      "signatures",
      "Signatures, by where they were made",
      by("path", totals.paths, (path) => path.signatures),
    ),
    counter("errors", "Refused requests and batch items", by("code", totals.errors, Number)),
    family("request_duration_seconds", "histogram", "Time to answer", Object.entries(totals.paths).flatMap(histogram)),
    gauge("requests_in_flight", "Signing requests being worked on", activity.inFlight),
    counter("forward_attempts", "Requests sent to holders", by("kind", totals.attempts, Number)),
    gauge(
      "peer_in_flight",
      "Forwards awaiting a peer",
      by("peer", used, (link) => link.inFlight),
    ),
    gauge(
      "peer_up",
      "Whether a peer is in use",
      by("peer", used, (link) => Number(!link.down)),
    ),
    gauge(
      "peer_rtt_seconds",
      "Measured round trip",
      by("peer", used, (link) => seconds(link.rttMs(now))),
    ),
    gauge(
      "cache_entries",
      "Entries in memory",
      by("cache", cachesOf(colo), (cache) => cache.size),
    ),
    counter(
      "cache_hits",
      "Lookups answered from memory",
      by("cache", totals.caches, (cache) => cache.hits),
    ),
    counter(
      "cache_misses",
      "Lookups that waited for a load",
      by("cache", totals.caches, (cache) => cache.misses),
    ),
    counter("abe_decryptions", "Policy keys opened by pairing", totals.decryptions),
    counter("kv_refusals", "KV values passed over for the follower's copy", by("reason", totals.kvRefusals, Number)),
    gauge("alarms", "Alarms raised in the last minute", activity.alarms.length),
    gauge("generation", "The active generation, as this colo knows it", fleet?.active),
    gauge("generation_held", "Whether this colo has a key of that generation", coloKey ? 1 : 0),
    gauge("record_lag", "Feed positions behind control at the last contact", status.lag),
    gauge("kv_lag", "Changes that are stored but not yet copied to KV", status.kvLag),
    gauge("feed_contact_timestamp_seconds", "When control last answered", seconds(status.lastContact)),
    gauge("certificate_expiry_timestamp_seconds", "When the certificates that expire first do so", expiries),
    counter("dropped_spans", "Spans that did not reach the collector", totals.droppedSpans),
  ];
  return new Response(families.join(""), { headers: { "content-type": "text/plain; version=0.0.4" } });
}

function counter(name: string, help: string, samples: Sample[] | number): string {
  return family(`${name}_total`, "counter", help, samples);
}

function gauge(name: string, help: string, samples: Sample[] | number | undefined): string {
  return family(name, "gauge", help, samples);
}

function family(name: string, type: string, help: string, samples: Sample[] | number | undefined): string {
  const list: Sample[] = Array.isArray(samples) ? samples : [[{}, samples]];
  const lines = list.map(([labels, value, suffix = ""]) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}="${text}"`);
    return value === undefined ? "" : `geokey_${name}${suffix}${pairs.length > 0 ? `{${pairs}}` : ""} ${value}\n`;
  });
  return `# HELP geokey_${name} ${help}\n# TYPE geokey_${name} ${type}\n${lines.join("")}`;
}

function by<Each>(label: string, all: Record<string, Each>, value: (each: Each) => number | undefined): Sample[] {
  return Object.entries(all).map(([name, each]) => [{ [label]: name }, value(each)]);
}

function histogram([path, { buckets, requests, totalMs }]: [string, PathTotals]): Sample[] {
  let count = 0;
  const cumulative = LATENCY_BUCKETS_MS.map((limit, index): Sample => {
    count += buckets[index] ?? 0;
    return [{ path, le: String(limit / 1000) }, count, "_bucket"];
  });
  return [
    ...cumulative,
    [{ path, le: "+Inf" }, requests, "_bucket"],
    [{ path }, totalMs / 1000, "_sum"],
    [{ path }, requests, "_count"],
  ];
}

function seconds(ms: number | undefined): number | undefined {
  return ms === undefined ? undefined : ms / 1000;
}
