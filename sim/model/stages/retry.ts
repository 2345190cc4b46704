import { draw, nthId, saltOf, unit } from "../../kernel/random.js";
import type { Meter } from "../../metrics/meter.js";
import { CAUSES, OK } from "../../metrics/outcomes.js";
import { Backoff } from "../../policies/backoff.js";
import { Conditions } from "../../policies/conditions.js";
import { RetryBudget } from "../../policies/retry-budget.js";
import type { RetryConfig } from "../../scenario/schema/call-policy.js";
import type { Call } from "../call.js";
import type { Scope } from "../scope.js";
import { Stage } from "../stage.js";

const ATTEMPT_SALT = saltOf("attempt");
const JITTER_SALT = saltOf("jitter");
const BY_DEFAULT = CAUSES.filter((cause) => cause !== "breaker_open");

/** Its attempts never overlap, so they all go down on the one record, each under a number of its own. */
export class Retry extends Stage {
  private attemptsMax = 1;
  private backoff!: Backoff;
  private readonly conditions: Conditions;
  private readonly budget: RetryBudget | null;

  constructor(
    private readonly scope: Scope,
    config: RetryConfig,
    private readonly meter: Meter | null,
  ) {
    super(scope.run);
    this.conditions = Conditions.ofCaller(config.on ?? BY_DEFAULT);
    this.budget = config.budget ? new RetryBudget(config.budget) : null;
    scope.readSettings(() => {
      this.attemptsMax = config.attempts;
      this.backoff = new Backoff(config);
    });
  }

  take(call: Call): void {
    if (this.budget !== null) this.budget.onNewCall();
    call.tries = 1;
    // Were its first fraction to come with the first retry, the engine would then lay out every call anew.
    call.backoffMs = Number.NaN;
    call.firstId = call.id;
    this.below.take(call);
  }

  answer(call: Call): void {
    if (
      call.cause === OK ||
      call.tries >= this.attemptsMax ||
      !this.conditions.match(call) ||
      this.budget?.admitRetry() === false
    ) {
      this.above.answer(call);
      return;
    }
    call.backoffMs = this.backoff.waitMs(call.tries, call.backoffMs, unit(draw(call.id, JITTER_SALT)));
    this.waitFor(call, call.backoffMs, this.tryAgain);
  }

  protected abandon(call: Call): void {
    this.below.withdraw(call);
  }

  private readonly tryAgain = (call: Call): void => {
    this.woken(call);
    this.run.countRetry(this.scope.name);
    this.meter?.addAttempts(call.slice, 1);
    call.id = nthId(call.firstId, ATTEMPT_SALT, call.tries++);
    this.below.take(call);
  };
}
