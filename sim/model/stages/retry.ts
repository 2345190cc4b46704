import { draw, nthId, saltOf, unit } from "../../kernel/random.js";
import type { Meter } from "../../metrics/meter.js";
import { CAUSES, OK } from "../../metrics/outcomes.js";
import { Backoff } from "../../policies/backoff.js";
import { Conditions } from "../../policies/conditions.js";
import { RetryBudget } from "../../policies/retry-budget.js";
import type { RetryConfig } from "../../scenario/schema/call-policy.js";
import type { Call } from "../call.js";
import type { Scope } from "../scope.js";
import { Forking } from "./forking.js";

const ATTEMPT_SALT = saltOf("attempt");
const JITTER_SALT = saltOf("jitter");
const BY_DEFAULT = CAUSES.filter((cause) => cause !== "breaker_open");

export class Retry extends Forking {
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

  override take(call: Call): void {
    if (this.budget !== null) this.budget.onNewCall();
    call.attempts = 1;
    super.take(call);
  }

  override answer(child: Call): void {
    const jitterBits = draw(child.id, JITTER_SALT);
    const call = this.run.calls.join(child);
    if (
      call.cause === OK ||
      call.attempts >= this.attemptsMax ||
      !this.conditions.match(call) ||
      this.budget?.admitRetry() === false
    ) {
      this.above.answer(call);
      return;
    }
    call.noteMs = this.backoff.waitMs(call.attempts, call.noteMs, unit(jitterBits));
    this.waitFor(call, call.noteMs, this.tryAgain);
  }

  private readonly tryAgain = (call: Call): void => {
    this.woken(call);
    this.run.countRetry(this.scope.name);
    this.meter?.addAttempts(call.slice, 1);
    this.below.take(this.run.calls.fork(call, nthId(call.id, ATTEMPT_SALT, call.attempts++)));
  };
}
