import { constant, type Distribution, isAlwaysOne, Sampler } from "../../kernel/distribution.js";
import { saltOf } from "../../kernel/random.js";
import type { Meter } from "../../metrics/meter.js";
import { meterNameOf, stepsOf } from "../../scenario/graph.js";
import type { ServiceConfig } from "../../scenario/schema/service.js";
import type { Step } from "../../scenario/schema/step.js";
import type { Run } from "../run.js";

export const WAIT = 0;
export const COMPUTE = 1;
/** A call or a group: it goes through a chain of stages that each process builds for itself. */
const DELEGATE = 2;

const ONCE = constant(1);

/** Steps in order, by the first of them; null for none. */
export type Ops = Op | null;

/** A step, ready to run. */
export class Op {
  readonly kind: number;
  readonly time: Sampler;
  readonly salt: number;
  next: Ops = null;
  chance = 1;
  /** Null for once. */
  repeat: Sampler | null = null;
  /** Whether it may run other than once for a request. */
  isIrregular = false;
  /** A group's steps: one list for `steps`, and one for each branch of `parallel`. */
  branches: Ops[] = [];
  meter: Meter | null = null;
  /** Its place among its program's `delegates`. */
  index = -1;

  constructor(
    readonly step: Step,
    place: string,
  ) {
    this.kind = step.wait ? WAIT : step.cpu ? COMPUTE : DELEGATE;
    this.time = new Sampler(step.wait ?? step.cpu ?? ONCE);
    this.salt = saltOf(place);
  }

  setRounds(chance: number, repeat: Distribution): void {
    this.chance = chance;
    this.repeat = isAlwaysOne(repeat) ? null : new Sampler(repeat);
    this.isIrregular = chance < 1 || this.repeat !== null;
  }
}

/** The steps of one version of a service, which all its instances share. */
export class Program {
  /** By endpoint: the service's own steps, each endpoint's, and last the probe's. */
  readonly endpoints: Ops[];
  readonly startup: Ops;
  readonly delegates: Op[] = [];

  constructor(
    private readonly run: Run,
    private readonly service: string,
    config: ServiceConfig,
  ) {
    const works = [["", config] as const, ...Object.entries(config.endpoints ?? {})];
    this.endpoints = [
      ...works.map(([name, work]) => this.compile(stepsOf(work), `${service}/${name}`, true)),
      this.compile(config.health?.steps ?? [], `${service} health`, false),
    ];
    this.startup = Array.isArray(config.startup) ? this.compile(config.startup, `${service} startup`, false) : null;
  }

  private compile(steps: Step[], place: string, serves: boolean): Ops {
    const ops = this.compileEach(steps, place, serves);
    for (const [index, op] of ops.entries()) op.next = ops[index + 1] ?? null;
    return ops[0] ?? null;
  }

  /** A step's draws are salted with its name, or its kind and turn, so a variant that adds a step disturbs no other's. */
  private compileEach(steps: Step[], place: string, serves: boolean): Op[] {
    const turns = new Map<string, number>();
    return steps.map((step) => {
      const label = step.name ?? step.call ?? (step.cpu ? "cpu" : step.wait ? "wait" : "group");
      turns.set(label, (turns.get(label) ?? 0) + 1);
      return this.compileStep(step, `${place}/${label}/${turns.get(label)}`, serves);
    });
  }

  private compileStep(step: Step, place: string, serves: boolean): Op {
    const op = new Op(step, place);
    // The policy of `steps` covers all its rounds, so they are counted by a bare group inside it.
    const rounds =
      step.steps && (!isAlwaysOne(step.repeat) || this.repeatsMayChange())
        ? new Op({ chance: 1, repeat: ONCE, steps: step.steps }, `${place}/round`)
        : op;
    this.run.scope.readSettings(() => {
      rounds.setRounds(1, step.repeat);
      op.setRounds(step.chance, rounds === op ? step.repeat : ONCE);
    });
    if (op.kind !== DELEGATE) return op;
    const name = meterNameOf(step, serves);
    op.meter = name === undefined ? null : this.run.books.meter(`${this.service}.${name}`);
    op.index = this.delegates.push(op) - 1;
    if (step.parallel) op.branches = this.compileEach(step.parallel, place, serves);
    if (step.steps) rounds.branches = [this.compile(step.steps, place, serves)];
    if (rounds !== op) {
      rounds.index = this.delegates.push(rounds) - 1;
      op.branches = [rounds];
    }
    return op;
  }

  private repeatsMayChange(): boolean {
    return this.run.scenario.events.some(({ changes }) => changes.some(({ path }) => path.at(-1) === "repeat"));
  }
}
