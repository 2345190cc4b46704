import { UserError } from "../../kernel/errors.js";
import type { Breaker, BreakerFactory } from "./breaker.js";

/** A user's breaker, held to the contract: an `admit` that gives a promise or nothing would pass for a result. */
export function customBreaker(
  name: string,
  options: Record<string, unknown>,
  supplied: Readonly<Record<string, BreakerFactory>>,
): Breaker {
  if (!Object.hasOwn(supplied, name) || typeof supplied[name] !== "function") {
    throw new UserError(
      `No breaker named "${name}" was supplied. A scenario cannot load code: export a function of that name under ` +
        "`breakers` from the module that the `policies` option names.",
    );
  }
  const breaker = supplied[name](options);
  const missing = (["admit", "record", "release"] as const).find((method) => typeof breaker?.[method] !== "function");
  if (missing) throw new UserError(`The breaker "${name}" has no \`${missing}\` method.`);
  function checked(member: string, value: unknown): boolean {
    if (typeof value === "boolean") return value;
    throw new UserError(`The breaker "${name}" must give true or false for \`${member}\`, and at once.`);
  }
  return {
    get open(): boolean {
      return checked("open", breaker.open);
    },
    admit: (nowMs, random, priority) => checked("admit", breaker.admit(nowMs, random, priority)),
    record: breaker.record.bind(breaker),
    release: breaker.release.bind(breaker),
  };
}
