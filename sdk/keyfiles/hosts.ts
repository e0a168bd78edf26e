import { hex } from "@scure/base";

const LABEL = /^(?!-)[a-z0-9_-]{1,63}(?<!-)$/;
const IPV4 = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?!$)|$)){4}$/;

/** A DNS name in lower case with no final dot, or nothing if it is not one. Only the first label may be `*`. */
export function dnsName(text: string): string | undefined {
  if (text.length > 254 || !/^[!-~]+$/.test(text)) return undefined;
  const name = text.toLowerCase().replace(/\.$/, "");
  const labels = name.replace(/^\*\./, "").split(".");
  const valid = name.length <= 253 && labels.every((label) => LABEL.test(label)) && !/^\d+$/.test(labels.at(-1) ?? "");
  return valid ? name : undefined;
}

/** The usual spelling of a 4- or 16-byte address. */
export function ipText(bytes: Uint8Array): string | undefined {
  if (bytes.length === 4) return bytes.join(".");
  if (bytes.length !== 16) return undefined;
  return shortIpv6(hex.encode(bytes).replace(/.{4}(?!$)/g, "$&:"));
}

export function ipBytes(text: string): Uint8Array | undefined {
  if (IPV4.test(text)) return Uint8Array.from(text.split("."), Number);
  const short = /^[\da-f:.]+$/i.test(text) ? shortIpv6(text) : undefined;
  if (!short) return undefined;
  const [head = [], tail = []] = short.split("::").map((side) => side.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill(""), ...tail];
  return hex.decode(groups.map((group) => group.padStart(4, "0")).join(""));
}

/** A DNS name as someone typed it: `Bücher.example` becomes `xn--bcher-kva.example`. */
export function typedDnsName(text: string): string | undefined {
  if (/^[!-~]*$/.test(text)) return dnsName(text);
  const [, wildcard = "", name = ""] = /^(\*\.)?([^\s/:@?#%\\]+)$/.exec(text) ?? [];
  const ascii = hostnameOf(name);
  return ascii && dnsName(wildcard + ascii);
}

function shortIpv6(text: string): string | undefined {
  return hostnameOf(`[${text}]`)?.slice(1, -1);
}

function hostnameOf(authority: string): string | undefined {
  const url = `https://${authority}`;
  return URL.canParse(url) ? new URL(url).hostname : undefined;
}
