import { isAlwaysOne, Sampler } from "../../kernel/distribution.js";
import { draw, saltOf } from "../../kernel/random.js";
import { Zipf } from "../../kernel/zipf.js";
import type { Meter } from "../../metrics/meter.js";
import { OUTSIDE } from "../../scenario/placement.js";
import type { Client as ClientConfig } from "../../scenario/schema/client.js";
import { type Answerable, type Call, NO_KEY } from "../call.js";
import { callerChain } from "../caller.js";
import type { Calls } from "../calls.js";
import { linkTo } from "../link.js";
import type { Run } from "../run.js";
import { Scope } from "../scope.js";
import type { Below } from "../stage.js";

const SIZE_SALT = saltOf("size");
const KEY_SALT = saltOf("key");

/** Makes one client's requests and counts how they end. When they are made is up to its load. */
export class Client implements Answerable {
  readonly config: ClientConfig;
  readonly meter: Meter;
  /** Told of each outcome, with the call's tag and start. */
  onOutcome: ((tag: number, startedMs: number) => void) | null = null;
  private readonly calls: Calls;
  private readonly zone: number;
  /** One for each process. */
  private readonly chains: Below[];
  /** Null if every request has size 1. */
  private readonly sizes: Sampler | null;
  private readonly keys: Zipf | null;
  private readonly request: { size: number; key: number; priority: number; idempotent: boolean };

  constructor(
    readonly run: Run,
    readonly name: string,
  ) {
    const config = run.scenario.clients[name];
    this.config = config;
    this.meter = run.books.meter(name);
    this.calls = run.calls;
    // With one zone there is no outside to call from.
    this.zone =
      config.zone !== undefined
        ? run.scenario.zones.indexOf(config.zone)
        : run.scenario.zones.length === 1
          ? 0
          : OUTSIDE;
    this.sizes = isAlwaysOne(config.size) ? null : new Sampler(config.size);
    this.keys = config.keys ? new Zipf(config.keys.count, config.keys.zipf) : null;
    this.request = { size: 1, key: NO_KEY, priority: config.priority, idempotent: config.idempotent };
    this.chains = Array.from({ length: config.count }, () => {
      const scope = new Scope(run, name, this.zone);
      run.scope.onClose(() => scope.close());
      const caller = {
        scope,
        policy: config,
        meter: this.meter,
        pool: null,
        keyCount: (): number => config.keys?.count ?? 0,
      };
      return callerChain(caller, this, linkTo(scope, config.call));
    });
  }

  /** `id` is the request's random number. `tag` is not negative, and says which process sends it. */
  send(id: number, tag: number): void {
    const call = this.calls.make(this, id, this.request, this.zone);
    if (this.sizes !== null) call.size = this.sizes.sample(draw(id, SIZE_SALT));
    if (this.keys !== null) call.key = this.keys.sample(draw(id, KEY_SALT));
    call.tag = tag;
    this.meter.begin(call);
    this.chainOf(tag).take(call);
  }

  answer(call: Call): void {
    const { tag, startedMs } = call;
    this.meter.end(call);
    this.calls.free(call);
    if (this.onOutcome !== null) this.onOutcome(tag, startedMs);
  }

  /** Gives up every open request, for the audit of a finished run. */
  clear(): void {
    for (const call of this.calls.records.all.filter(({ maker }) => maker === this)) {
      this.chainOf(call.tag).withdraw(call);
      this.meter.abandon(call);
      this.calls.free(call);
    }
  }

  private chainOf(tag: number): Below {
    const { chains } = this;
    return chains.length === 1 ? chains[0] : chains[tag % chains.length];
  }
}
