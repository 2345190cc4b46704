import { draw, saltOf } from "../../kernel/random.js";
import { FALLBACK, OK } from "../../metrics/outcomes.js";
import type { Failure } from "../../policies/conditions.js";
import type { Call } from "../call.js";
import { NO_AGE, setSuccess } from "../calls.js";
import type { Run } from "../run.js";
import type { Below, Bottom } from "../stage.js";
import { Forking } from "./forking.js";

const FALLBACK_SALT = saltOf("fallback");
const FIRST_CHOICE = 0;
const INSTEAD = 1;

/** Serves something else when a call fails: another target's answer or, without one, a default. */
export class Fallback extends Forking {
  private readonly other: Below | null;

  constructor(
    run: Run,
    private readonly catches: (failure: Failure) => boolean,
    other: Bottom | null,
  ) {
    super(run);
    this.other = other?.(this) ?? null;
  }

  override take(call: Call): void {
    call.attempts = FIRST_CHOICE;
    super.take(call);
  }

  answer(child: Call): void {
    const call = this.run.calls.join(child);
    if (call.attempts === INSTEAD) {
      if (call.cause === OK) call.degraded = FALLBACK;
    } else if (call.cause !== OK && this.catches(call)) {
      if (this.other !== null) {
        call.attempts = INSTEAD;
        this.other.take(this.run.calls.fork(call, draw(call.id, FALLBACK_SALT)));
        return;
      }
      setSuccess(call, FALLBACK, NO_AGE);
    }
    this.above.answer(call);
  }

  protected override withdrawChild(child: Call): void {
    (child.parent?.attempts === INSTEAD ? (this.other as Below) : this.below).withdraw(child);
  }
}
