import { UserError } from "../../sim/kernel/errors.js";
import type { Policies } from "../../sim/model/simulate.js";
import { failureOf } from "./messages.js";

/** The only place where a user's code is loaded, and only from a module that they named. */
export async function importPolicies(url: string): Promise<Policies> {
  const { balancers, breakers } = await import(url).catch((error: unknown) => {
    throw new UserError(`The policies in ${url} could not be loaded: ${failureOf(error).message}`);
  });
  if (!balancers && !breakers) throw new UserError(`${url} exports neither \`balancers\` nor \`breakers\`.`);
  return { balancers, breakers };
}
