// The audit report as one page that needs no other file.
import { html, raw } from "hono/html";
import type { KeyHistory } from "../../schemas/audit.ts";
import type { AuditReport } from "./report.ts";
import { controlCountries, couldOpen, UNDATED } from "./report.ts";

type Markup = ReturnType<typeof html>;

const STYLE = `
body { font: 10pt/1.4 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; color: #111 }
h2 { font-size: 12pt; margin: 2rem 0 0.3rem; break-after: avoid }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.1rem 1rem } dt { color: #555 } dd { margin: 0 }
h2, dd, td { overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100%; table-layout: fixed } tr { break-inside: avoid }
th, td { border: 1px solid #bbb; padding: 0.3rem 0.5rem; text-align: left; vertical-align: top }
@page { margin: 15mm }`;

export async function reportPage(report: AuditReport): Promise<string> {
  const page = await html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Key access report</title>
<style>${raw(STYLE)}</style>
<h1>Key access report</h1>
${report.simulated ? html`<p><strong>This fleet is simulated: every colo runs on one machine.</strong></p>` : ""}
<dl>
  <dt>Zone</dt><dd><code>${report.zone}</code></dd>
  <dt>Made</dt><dd>${report.generated_at}</dd>
  <dt>Control</dt><dd>${report.api}</dd>
  <dt>Its signing key</dt><dd><code>${report.signing_key}</code></dd>
</dl>
<p>Control can open every key. Locations are as the operator declared them. A colo that could open a key may have kept
it after the period ended. Openings are as the colos themselves reported them.</p>
${report.keys.length > 0 ? report.keys.map(keySection) : html`<p>This zone has never had a key.</p>`}
</html>`;
  return page.toString();
}

function keySection(key: KeyHistory): Markup {
  const rows = key.periods.map(
    (period) => html`<tr>
  <td>${period.from}<br>to ${period.until ?? "now"}</td>
  <td>${period.policy ?? "everywhere"}</td>
  <td>${couldOpen(period)}</td>
  <td>${period.reported_opening.join(", ") || "none"}</td>
  <td>${controlCountries(period)}</td>
</tr>`,
  );
  return html`<h2>${key.hosts.join(", ") || "A key with no certificate"}</h2>
<dl>
  <dt>Key id</dt><dd><code>${key.key_id}</code></dd>
  <dt>Arrived</dt><dd>${key.arrived_sealed ? "sealed by its owner" : "in the clear, and was sealed by control"}</dd>
  ${key.could_open_undated.length > 0 ? html`<dt>${UNDATED}</dt><dd>${key.could_open_undated.join(", ")}</dd>` : ""}
</dl>
<table>
<thead><tr><th>Period</th><th>Policy</th><th>Could open it</th><th>Reported opening it</th><th>Control was in</th></tr></thead>
<tbody>${rows}</tbody>
</table>`;
}
