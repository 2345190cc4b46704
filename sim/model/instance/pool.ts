import { List } from "../../kernel/list.js";
import type { Tally } from "../../metrics/tally.js";
import type { PoolConfig } from "../../scenario/schema/service.js";
import { Alarm, every } from "../alarm.js";
import type { Call } from "../call.js";
import type { Scope } from "../scope.js";
import type { Connections } from "../service/connections.js";
import type { Service } from "../service/service.js";
import type { Borrow } from "../stages/borrow.js";

// HikariCP's own timings.
const OPEN_PAUSE_MS = 30;
const REFUSED_FIRST_MS = 10;
const REFUSED_MAX_MS = 5000;
const IDLE_TIMEOUT_MS = 600_000;

/** One process's HikariCP pool: a background thread opens connections one by one, and borrowers wait in order. */
export class Pool {
  inUse = 0;
  readonly waiters = new List<Call>();
  /** Open connections. It falls below `inUse` when a server dies under its borrowers. */
  private total = 0;
  private inUseMax = 0;
  private isClosed = false;
  private refusedMs = REFUSED_FIRST_MS;
  private readonly size: number;
  private readonly idleMin: number;
  private readonly server: Connections;
  private readonly opener: Alarm;
  private readonly housekeeper: Alarm | null;

  constructor(
    readonly scope: Scope,
    readonly config: PoolConfig,
    readonly tally: Tally,
  ) {
    const { clock, services } = scope.run;
    this.size = config.size;
    this.idleMin = Math.min(config.min_idle ?? config.size, config.size);
    this.server = (services.get(config.to) as Service).connections;
    this.opener = new Alarm(clock, () => this.openOne());
    this.housekeeper =
      this.idleMin < this.size ? every(clock, IDLE_TIMEOUT_MS, IDLE_TIMEOUT_MS, () => this.retireIdle()) : null;
  }

  /** At time 0 a pool already holds all that it wants and can get. */
  fill(): void {
    while (this.wantsMore() && this.server.open(this)) this.total++;
    this.wakeOpener();
  }

  /** A start-up needs one connection, or the application gives up. */
  connectOnce(): boolean {
    if (!this.server.open(this)) return false;
    if (this.idleMin === 0) this.server.close(this, 1);
    else this.total++;
    this.wakeOpener();
    return true;
  }

  tryBorrow(): boolean {
    if (this.inUse >= this.total) return false;
    this.noteBorrow();
    return true;
  }

  addWaiter(call: Call): void {
    this.waiters.push(call);
    this.wakeOpener();
  }

  giveBack(): void {
    this.inUse--;
    if (this.waiters.size > 0) this.serveWaiters();
  }

  /** The server at the other end of some connections has gone. */
  lose(count: number): void {
    this.total -= count;
    this.wakeOpener();
  }

  close(): void {
    this.isClosed = true;
    this.opener.cancel();
    this.housekeeper?.cancel();
    this.server.close(this, this.total);
    this.total = 0;
  }

  private noteBorrow(): void {
    if (++this.inUse > this.inUseMax) this.inUseMax = this.inUse;
    if (this.total < this.size) this.wakeOpener();
  }

  private serveWaiters(): void {
    for (let call = this.waiters.first; call !== null && this.inUse < this.total; call = this.waiters.first) {
      this.waiters.remove(call);
      this.noteBorrow();
      (call.waitingAt as Borrow).grant(call);
    }
  }

  private wantsMore(): boolean {
    const idle = Math.max(0, this.total - this.inUse);
    return !this.isClosed && this.total < this.size && (idle < this.idleMin || this.waiters.size > idle);
  }

  private wakeOpener(): void {
    if (!this.opener.isSet && this.wantsMore()) this.opener.setSoon();
  }

  private openOne(): void {
    const isWanted = this.wantsMore();
    if (isWanted && !this.server.open(this)) {
      this.opener.setAfter(this.refusedMs);
      this.refusedMs = Math.min(2 * this.refusedMs, REFUSED_MAX_MS);
      return;
    }
    this.refusedMs = REFUSED_FIRST_MS;
    if (!isWanted) return;
    this.total++;
    this.opener.setAfter(OPEN_PAUSE_MS);
    this.serveWaiters();
  }

  /** Closes what has not been needed since the last time. */
  private retireIdle(): void {
    const spare = Math.max(0, this.total - Math.max(this.inUseMax, this.inUse + this.idleMin));
    this.server.close(this, spare);
    this.total -= spare;
    this.inUseMax = this.inUse;
  }
}
