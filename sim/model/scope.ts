import type { ReverseProxy } from "./proxy/proxy.js";
import type { Run } from "./run.js";
import type { Service } from "./service/service.js";

/** The life of one calling process, or of the run: what is built in it ends with it. */
export class Scope {
  /** The process's own proxy to each service that has `count: per_caller`. */
  readonly sidecars = new Map<Service, ReverseProxy>();
  private readonly cleanUps: (() => void)[] = [];

  /** `name` is the component's, and `zone` is where it runs. */
  constructor(
    readonly run: Run,
    readonly name: string,
    readonly zone: number,
  ) {}

  onClose(cleanUp: () => void): void {
    this.cleanUps.push(cleanUp);
  }

  /** Keeps `member` in `set` for as long as the scope lasts. */
  enrol<T>(set: Set<T>, member: T): void {
    set.add(member);
    this.onClose(() => set.delete(member));
  }

  /** Calls `read` now, and again whenever a `set` event has changed the scenario. */
  readSettings(read: () => void): void {
    read();
    this.enrol(this.run.settingsReaders, read);
  }

  /** Cleans up in the reverse order of building. */
  close(): void {
    while (this.cleanUps.length > 0) this.cleanUps.pop()?.();
  }
}
