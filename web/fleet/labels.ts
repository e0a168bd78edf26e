import type { Labels } from "../../core/policy.ts";

/** One `label: value, value` to a line. */
export function formatLabels(labels: Labels): string {
  return Object.entries(labels)
    .map(([label, values]) => `${label}: ${values.join(", ")}`)
    .join("\n");
}

export function parseLabels(text: string): Labels {
  const labels = new Map<string, string[]>();
  text.split("\n").forEach((line, index) => {
    if (!line.trim()) return;
    const [, name, list] = line.match(/^\s*([^\s:=]+)\s*[:=]([^:=]*)$/) ?? [];
    const values = list
      ?.split(/[,;]/)
      .map((value) => value.trim())
      .filter(Boolean);
    if (!name || !values?.length) {
      throw new Error(`Line ${index + 1} of the labels is "${line.trim()}". Write one "label: value" to a line.`);
    }
    const label = name.toLowerCase();
    labels.set(label, [...(labels.get(label) ?? []), ...values]);
  });
  return Object.fromEntries(labels);
}

/** Control merges labels, so one that was left out has to be sent as an empty list. */
export function labelChange(before: Labels, after: Labels): Labels {
  return { ...Object.fromEntries(Object.keys(before).map((label) => [label, []])), ...after };
}
