import { TIMEOUT } from "../../metrics/outcomes.js";
import { FAILED_WITH } from "../../metrics/server-figures.js";
import type { Call } from "../call.js";
import { GATEWAY_TIMEOUT, setFailure } from "../calls.js";
import type { Instance } from "../instance/instance.js";
import type { Run } from "../run.js";
import { Timeout } from "../stages/timeout.js";

/** An attempt on an instance that cannot be reached waits for the connect timeout, and any other for the read timeout. */
export class ProxyTimeout extends Timeout {
  private readonly connectMs: number;

  /** Without `countsFailures` it is a probe's. */
  constructor(
    run: Run,
    { timeout, connect_timeout }: { timeout?: number; connect_timeout?: number },
    private readonly countsFailures: boolean = true,
  ) {
    super(run, timeout ?? Infinity);
    this.connectMs = connect_timeout ?? this.lengthMs;
  }

  override take(call: Call): void {
    const instance = call.instance as Instance;
    call.connected = !instance.isDark && !this.run.network.isCut(call.zone, instance.zone);
    this.below.take(this.timed(call, call.connected ? this.lengthMs : this.connectMs));
  }

  protected override setExpired(call: Call): void {
    if (this.countsFailures) call.instance?.tally.count(FAILED_WITH + TIMEOUT);
    setFailure(call, TIMEOUT, GATEWAY_TIMEOUT);
  }
}
