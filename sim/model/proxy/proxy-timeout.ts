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
  private readonly limitsReads: boolean;

  /** At least one of the two must be given. Without `countsFailures` it is a probe's. */
  constructor(
    run: Run,
    { timeout, connect_timeout }: { timeout?: number; connect_timeout?: number },
    private readonly countsFailures: boolean = true,
  ) {
    super(run, timeout ?? 0);
    this.limitsReads = timeout !== undefined;
    this.connectMs = connect_timeout ?? timeout ?? 0;
  }

  override take(call: Call): void {
    const instance = call.instance as Instance;
    call.connected = !instance.isDark && !this.run.network.isCut(call.zone, instance.zone);
    if (!call.connected) this.arm(call, this.connectMs);
    else if (this.limitsReads) this.arm(call, this.lengthMs);
    this.below.take(call);
  }

  protected override setExpired(call: Call): void {
    if (this.countsFailures) call.instance?.tally.count(FAILED_WITH + TIMEOUT);
    setFailure(call, TIMEOUT, GATEWAY_TIMEOUT);
  }
}
