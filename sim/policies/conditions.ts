import { CAUSES, type Cause, type CauseName, causeOf, TIMEOUT } from "../metrics/outcomes.js";

/** A failure as one hop sees it. */
export interface Failure {
  readonly cause: Cause;
  readonly status: number;
  readonly fromInstance: boolean;
}

/** A list such as `on: [timeout, 503]`, ready to test failures against. */
export class Conditions {
  private constructor(
    /** A bit for each cause. */
    private readonly causes: number,
    private readonly statuses: readonly number[],
    private readonly asProxy: boolean,
  ) {}

  /** As a caller reads it: each word is a cause. */
  static ofCaller(list: readonly (string | number)[]): Conditions {
    return new Conditions(maskOf(CAUSES.filter((cause) => list.includes(cause))), statusesIn(list), false);
  }

  /**
   * As NGINX reads it: `error` and `timeout` are failures to get any answer, and a status counts only if an instance
   * sent it.
   */
  static ofProxy(list: readonly (string | number)[]): Conditions {
    const errors = list.includes("error") ? ~(1 << TIMEOUT) : 0;
    return new Conditions(errors | (list.includes("timeout") ? 1 << TIMEOUT : 0), statusesIn(list), true);
  }

  match({ cause, status, fromInstance }: Failure): boolean {
    const byCause = (this.causes & (1 << cause)) !== 0;
    if (!this.asProxy) return byCause || this.statuses.includes(status);
    return fromInstance ? this.statuses.includes(status) : byCause;
  }
}

function maskOf(causes: CauseName[]): number {
  return causes.reduce((mask, cause) => mask | (1 << causeOf(cause)), 0);
}

function statusesIn(list: readonly (string | number)[]): number[] {
  return list.filter((entry) => typeof entry === "number");
}
