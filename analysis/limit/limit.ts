import { sum } from "d3-array";
import { UserError } from "../../sim/kernel/errors.js";
import { rateSegmentsOf, requestsUntil } from "../../sim/scenario/load.js";
import type { Scenario } from "../../sim/scenario/scenario.js";
import { digestOf, type Family, rethrowAt } from "../family.js";
import { type Breach, firstBreach } from "../holds.js";
import { VERSION } from "../installation.js";
import { type Range, tidy, written } from "../range.js";
import type { Runner, Session } from "../runner/runner.js";
import { conclude, scanOf, search } from "./search.js";
import type { LimitSummary, Probe } from "./summary.js";
import { limitVerdictOf } from "./verdict.js";

/** About how many halvings take a gap of the scan down to a bracket. */
const HALVINGS_EXPECTED = 5;

/** A search that has been checked and can be run. */
export interface LimitPlan {
  family: Family;
  path: string;
  range: Range;
  first: Scenario;
  placeholders: string[];
  notes: string[];
}

function silentClientsOf({ clients, load, duration }: Scenario): number {
  return Object.values(clients).filter((client) =>
    client.rate ? requestsUntil(rateSegmentsOf(client, load), duration) === 0 : (client.users ?? 0) * load === 0,
  ).length;
}

/** Checks the values of the scan in every variant and case, before any run. Throws `UserError`. */
export async function planLimit(family: Family, path: string, given: Range): Promise<LimitPlan> {
  const { variants, cases } = family;
  const at = (value: number, variant = variants[0], inCase = cases[0]): Promise<Scenario> =>
    family.scenarioAt(variant, inCase, { [path]: written(value, given.unit) });
  const plan: LimitPlan = { family, path, range: given, first: await at(given.high), placeholders: [], notes: [] };
  // With no requests there is no success rate, which breaks an objective but is no limit.
  if (given.low === 0 && silentClientsOf(await at(0)) > silentClientsOf(plan.first)) {
    plan.range = { ...given, low: given.step ?? tidy(given.high / 100) };
    plan.notes.push(`At ${path}=0 no request is sent, so the search starts at ${written(plan.range.low, given.unit)}.`);
  }
  for (const variant of variants) {
    const scenarios: Scenario[] = [];
    for (const inCase of cases) {
      for (const value of scanOf(plan.range)) scenarios.push(await at(value, variant, inCase));
    }
    plan.placeholders = [...new Set([...plan.placeholders, ...scenarios.flatMap((one) => one.placeholders)])];
    if (scenarios.some(({ slo }) => slo.length > 0)) continue;
    throw new UserError(
      `${variants.length > 1 && variant !== "base" ? `Variant "${variant}"` : "The scenario"} has no objectives, so there is no limit to find. ` +
        `Add some under \`slo\`, such as "${Object.keys(plan.first.clients)[0]}.success_rate >= 99.9%".`,
    );
  }
  return plan;
}

/** Where each variant's objectives stop holding in every run of every case. */
export async function findLimits(plan: LimitPlan, session: Session): Promise<LimitSummary> {
  const { family, path, range, first } = plan;
  const prober = new Prober(plan, session);
  const results = await Promise.all(
    family.variants.map(async (variant) => conclude(variant, await prober.searchVariant(variant))),
  );
  const summary: LimitSummary = {
    format: 1,
    version: VERSION,
    scenario: first.name,
    seed: first.seed,
    runs: first.runs,
    placeholders: plan.placeholders,
    verdict: "",
    notes: plan.notes,
    variants: family.variants,
    cases: family.cases,
    path,
    unit: range.unit,
    low: range.low,
    high: range.high,
    step: range.step,
    results,
  };
  summary.verdict = limitVerdictOf(summary);
  return summary;
}

/** Judges values, and keeps count of the runs done and of those likely still to come. */
class Prober {
  private done = 0;
  /** By variant. */
  private readonly probesLeft = new Map<string, number>();
  /** Runs of the probes under way that have not ended yet. */
  private owed = 0;
  private underWay = 0;
  /** The varied value can make two cases, or two variants, one scenario. */
  private readonly judged = new Map<string, Promise<Breach | null>>();

  constructor(
    private readonly plan: LimitPlan,
    private readonly session: Session,
  ) {}

  async searchVariant(variant: string): Promise<Probe[]> {
    this.probesLeft.set(variant, scanOf(this.plan.range).length + HALVINGS_EXPECTED);
    const probes = await search(this.plan.range, (value) => this.probe(variant, value));
    this.probesLeft.delete(variant);
    this.report();
    return probes;
  }

  private async probe(variant: string, value: number): Promise<Probe> {
    const { family, path, range, first } = this.plan;
    const values = { [path]: written(value, range.unit) };
    let owed = family.cases.length * first.runs;
    this.owed += owed;
    this.underWay++;
    this.probesLeft.set(variant, Math.max(0, (this.probesLeft.get(variant) ?? 0) - 1));
    const onProgress = (): void => {
      [owed, this.owed, this.done] = [owed - 1, this.owed - 1, this.done + 1];
      this.report();
    };
    try {
      for (const inCase of family.cases) {
        const scenario = await family.scenarioAt(variant, inCase, values);
        if (scenario.slo.length === 0) continue;
        const key = digestOf(JSON.stringify(scenario));
        const judging = this.judged.getOrInsertComputed(key, () =>
          firstBreach(scenario, { ...this.session, runner: this.fairShare(), onProgress }),
        );
        const breach = await judging.catch((error) => rethrowAt(error, variant, inCase, values));
        if (breach) return { value, holds: false, breach: { case: inCase, ...breach } };
      }
      return { value, holds: true, breach: null };
    } finally {
      this.owed -= owed;
      this.underWay--;
    }
  }

  /** A failing run makes its probe's later runs useless, so a probe runs ahead only as far as the others leave room. */
  private fairShare(): Runner {
    const { runner } = this.session;
    const width = (): number => Math.ceil(runner.width / Math.max(1, this.underWay));
    return {
      get width(): number {
        return width();
      },
      run: (job, unwanted) => runner.run(job, unwanted),
      close: () => runner.close(),
    };
  }

  private report(): void {
    const { family, first } = this.plan;
    const probes = sum(this.probesLeft.values());
    this.session.onProgress?.(this.done, this.done + this.owed + probes * family.cases.length * first.runs);
  }
}
