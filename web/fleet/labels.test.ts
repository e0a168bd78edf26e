import { expect, test } from "vitest";
import { formatLabels, labelChange, parseLabels } from "./labels.ts";

test("reads back what it writes", () => {
  const labels = { security: ["high"], compliance: ["fips", "iso27001"] };
  expect(parseLabels(formatLabels(labels))).toEqual(labels);
});

test("reads labels as people type them", () => {
  expect(parseLabels("\r\n Security = high \r\ncompliance:fips;\r\nCompliance: iso27001,\r\n")).toEqual({
    security: ["high"],
    compliance: ["fips", "iso27001"],
  });
});

test.each(["high", "security:", "security: high, tier: gold"])("names the line of %j", (line) => {
  expect(() => parseLabels(`tier: gold\n${line}`)).toThrow(/^Line 2 /);
});

test("removes a label that was left out", () => {
  expect(labelChange({ tier: ["gold"], security: ["high"] }, { tier: ["silver"] })).toEqual({
    tier: ["silver"],
    security: [],
  });
});
