import { grown } from "../../kernel/arrays.js";
import type { Clock } from "../../kernel/clock.js";
import { constant, Sampler } from "../../kernel/distribution.js";
import { draw, saltOf } from "../../kernel/random.js";
import { usersOf } from "../../scenario/load.js";
import type { Client } from "./client.js";

const THINK_SALT = saltOf("think");
/** A user's next request comes at least this long after the last began, or an instant refusal would spin. */
const REQUEST_GAP_MS = 1;

/** Its multiples lie evenly between whole numbers, however many of them are taken. */
const GOLDEN_SHARE = (Math.sqrt(5) - 1) / 2;

/** Users who each think, send, wait for the outcome, and repeat. */
export class ClosedLoad {
  private readonly clock: Clock;
  private readonly id: number;
  private think!: Sampler;
  private users = 0;
  private endMs: number;
  /** By user: requests sent, and whether the user is thinking or waiting. */
  private sent = new Int32Array(0);
  private isActive = new Uint8Array(0);

  constructor(private readonly client: Client) {
    const { run, config, name } = client;
    this.clock = run.clock;
    this.id = run.stream(`client/${name}`).int32();
    this.endMs = config.at + (config.for ?? Infinity);
    client.onOutcome = (user, startedMs): void =>
      this.thinkThenSend(user, this.clock.nowMs, startedMs + REQUEST_GAP_MS);
    run.scope.readSettings(() => {
      this.think = new Sampler(config.think ?? constant(0));
      this.setUsers(usersOf(config, run.scenario.load), Math.max(config.at, this.clock.nowMs));
    });
    run.scope.onClose(() => {
      this.endMs = 0;
    });
  }

  /** Users above the number leave when their turn comes. */
  private setUsers(users: number, fromMs: number): void {
    this.users = users;
    if (users > this.sent.length) {
      this.sent = grown(this.sent, users);
      this.isActive = grown(this.isActive, users);
    }
    // An exponential think has no memory. With any other, users who began it together would send together for ever.
    const isSpread = this.client.config.think?.kind !== "exponential";
    for (let user = 0; user < users; user++) {
      const share = isSpread ? 1 - ((user * GOLDEN_SHARE) % 1) : 1;
      if (this.isActive[user] === 0) this.thinkThenSend(user, fromMs, fromMs, share);
      this.isActive[user] = 1;
    }
  }

  private thinkThenSend(user: number, fromMs: number, earliestMs: number, share: number = 1): void {
    const thinkMs = share * this.think.sample(draw(this.nextId(user), THINK_SALT));
    this.clock.at(Math.max(fromMs + thinkMs, earliestMs), this.send, user);
  }

  private readonly send = (user: number): void => {
    if (user >= this.users || this.clock.nowMs >= this.endMs) {
      this.isActive[user] = 0;
      return;
    }
    const id = this.nextId(user);
    this.sent[user]++;
    this.client.send(id, user);
  };

  /** A user's nth request is the same in every variant, whenever it is sent. */
  private nextId(user: number): number {
    return draw(draw(this.id, user), this.sent[user]);
  }
}
