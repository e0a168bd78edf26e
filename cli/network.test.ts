import { expect, test } from "vitest";
import { secureUrl } from "./network.ts";

test.each([
  ["https://geokey.example/", "https://geokey.example"],
  ["https://geokey.example/keys/", "https://geokey.example/keys"],
  ["http://localhost:7400", "http://localhost:7400"],
  ["http://127.0.0.2:7400", "http://127.0.0.2:7400"],
  ["http://[::1]:7400", "http://[::1]:7400"],
])("%s may be sent a token", (text, url) => {
  expect(secureUrl(text, "it")).toBe(url);
});

test.each([
  ["http://geokey.example", "must use https"],
  ["http://127.0.0.1.example", "must use https"],
  ["geokey.example:443", "must be a URL"],
  ["https://user:secret@geokey.example", "must be a URL"],
])("%s may not", (text, message) => {
  expect(() => secureUrl(text, "it")).toThrow(message);
});
