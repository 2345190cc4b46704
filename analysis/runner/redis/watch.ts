import { UserError } from "../../../sim/kernel/errors.js";
import { buildId } from "../../installation.js";
import { listOf } from "../../lists.js";
import { arithmeticDigest, type Member } from "./roster.js";

/** Long enough for a server or a worker to restart. */
const PATIENCE_MS = 30_000;
const WARN_AFTER_MS = 3000;
/** When the only workers at the start are the wrong ones, waiting seldom helps. */
const WRONG_WORKERS_PATIENCE_MS = 5000;

/** Tells the user what a command is waiting for, and decides when it has waited enough. Times are from one steady clock. */
export class Watch {
  /** The threads of the workers that can do this command's runs. */
  threads = 0;
  private answeredMs: number;
  private staffedMs: number;
  private wasStaffed = false;
  private refused: string[] = [];
  private readonly said = new Set<string>();
  private readonly arithmetic = arithmeticDigest();

  constructor(
    private readonly label: string,
    private readonly policies: string | null,
    private readonly warn: (message: string) => void,
    nowMs: number,
  ) {
    this.answeredMs = nowMs;
    this.staffedMs = nowMs;
  }

  /** The server has answered, with these workers. */
  saw(members: Member[], nowMs: number): void {
    // After an outage the workers need their own time to come back.
    if (nowMs - this.answeredMs > WARN_AFTER_MS) this.staffedMs = nowMs;
    this.answeredMs = nowMs;
    const fit = members.filter((member) => this.refusalOf(member) === null);
    this.refused = members.flatMap((member) => this.refusalOf(member) ?? []);
    this.threads = fit.reduce((sum, { threads }) => sum + threads, 0);
    if (fit.length === 0) return;
    [this.staffedMs, this.wasStaffed] = [nowMs, true];
    for (const refusal of this.refused) this.sayOnce(refusal);
    const odd = fit.filter(({ arithmetic }) => arithmetic !== this.arithmetic).map(({ name }) => name);
    if (odd.length > 0) {
      this.sayOnce(
        `Node.js on ${listOf(odd.sort())} rounds exp, log or pow differently from here. The result is as valid, but may ` +
          "not be the same bytes as a local one. Use one Node.js version and one kind of processor for that.",
      );
    }
  }

  /** Throws `UserError` when it is time to give up. */
  check(nowMs: number): void {
    const [silentMs, idleMs] = [nowMs - this.answeredMs, this.answeredMs - this.staffedMs];
    const seconds = PATIENCE_MS / 1000;
    if (silentMs > PATIENCE_MS) throw new UserError(`Redis at ${this.label} has not answered for ${seconds} s.`);
    if (silentMs > WARN_AFTER_MS) this.sayOnce(`Redis at ${this.label} is not answering. Waiting up to ${seconds} s.`);
    if (this.threads > 0) return;
    const start = `brownout worker --redis ${this.label}${this.policies === null ? "" : " --policies MODULE"}`;
    const absence = `No worker${this.refused.length > 0 ? " that can do these runs" : ""} is connected to ${this.label}.`;
    const patienceMs = this.refused.length > 0 && !this.wasStaffed ? WRONG_WORKERS_PATIENCE_MS : PATIENCE_MS;
    if (idleMs >= patienceMs) throw new UserError([...this.refused, `${absence} Start one with: ${start}`].join("\n"));
    if (idleMs >= (this.wasStaffed ? WARN_AFTER_MS : 0)) {
      this.sayOnce(`${absence} Waiting up to ${patienceMs / 1000} s for: ${start}`);
    }
  }

  private refusalOf({ name, build, policies }: Member): string | null {
    if (build !== buildId())
      return `The worker ${name} is refused: it runs Brownout ${build}, and this is ${buildId()}.`;
    if (this.policies === null || policies === this.policies) return null;
    const reason = policies === null ? "without --policies" : "with another --policies module";
    return `The worker ${name} is refused: it was started ${reason}, and custom policies are never sent to a worker.`;
  }

  private sayOnce(message: string): void {
    if (!this.said.has(message)) this.warn(message);
    this.said.add(message);
  }
}
