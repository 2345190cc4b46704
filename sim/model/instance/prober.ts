import type { Stream } from "../../kernel/random.js";
import { OK } from "../../metrics/outcomes.js";
import { type Answerable, type Call, NO_KEY } from "../call.js";
import type { Request } from "../calls.js";
import type { Run } from "../run.js";
import { type Below, chain, type Stage } from "../stage.js";
import type { Instance } from "./instance.js";
import { toInstance } from "./port.js";

/** The request of a probe or a start-up. */
export const OWN_REQUEST: Request = { size: 1, key: NO_KEY, priority: 0, idempotent: true };

/** Asks one instance for its health, one probe at a time. */
export class Prober implements Answerable {
  private readonly top: Below;
  private open: Call | null = null;

  constructor(
    private readonly run: Run,
    private readonly instance: Instance,
    private readonly zone: number,
    private readonly stream: Stream,
    stages: (Stage | null)[],
    private readonly onResult: (passed: boolean) => void,
  ) {
    this.top = chain(this, stages, toInstance);
  }

  /** Does nothing while the probe before is still open. */
  send(): void {
    if (this.open !== null) return;
    const call = this.run.calls.make(this, this.stream.int32(), OWN_REQUEST, this.zone);
    call.instance = this.instance;
    call.endpoint = this.instance.service.probeEndpoint;
    this.open = call;
    this.top.take(call);
  }

  answer(call: Call): void {
    const passed = call.cause === OK;
    this.open = null;
    this.run.calls.free(call);
    this.onResult(passed);
  }

  cancel(): void {
    const call = this.open;
    if (call === null) return;
    this.open = null;
    this.top.withdraw(call);
    this.run.calls.free(call);
  }
}
