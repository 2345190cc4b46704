import { ValueError } from "../../../sim/scenario/units.js";
import { invalid } from "./arguments.js";

export interface Address {
  /** Without a path or credentials, so it is safe to show. */
  label: string;
  /** Set for a DNS name, which can stand for any number of addresses. */
  host?: string;
}

export function addressOf(text: string): Address {
  if (/^unix:./i.test(text)) return { label: text.split(":")[1].split("/").at(-1) || "socket" };
  const [, host, port] = /^(\[[\da-f:.]+\]|[\p{L}\p{M}\p{N}_.-]+)(?::(\d+))?$/iu.exec(text) ?? [];
  if (host === undefined || Number(port) < 1 || Number(port) > 65_535) {
    invalid(text, "Expected an address: HOST, HOST:PORT or unix:PATH.");
  }
  const isName = !/^(\[|[\d.]+$|localhost$)/i.test(host);
  return { label: text.replace(/[[\]]/g, ""), host: isName ? host.toLowerCase() : undefined };
}

/** Where a `*_pass` sends requests. Whatever follows the address is dropped, as are credentials before it. */
export function passTargetOf(name: string, url: string): { address: string; hasCredentials: boolean } {
  const scheme = /^[a-z]+:\/\//i.exec(url)?.[0] ?? "";
  if (name === "proxy_pass" && !/^https?:/i.test(scheme) && !url.includes("$")) {
    throw new ValueError("`proxy_pass` needs a URL that begins with http:// or https://.");
  }
  const rest = url.slice(scheme.length);
  if (/^unix:\//i.test(rest)) return { address: rest.split(":", 2).join(":"), hasCredentials: false };
  const hasCredentials = /^[^/]*[@:]/.test(rest) && rest.includes("@") && !/^[^@/]*:\d+\//.test(rest);
  return { address: rest.slice(hasCredentials ? rest.lastIndexOf("@") + 1 : 0).split(/[/?]/)[0], hasCredentials };
}
