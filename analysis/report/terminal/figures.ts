import { describeMetric } from "../../../sim/metrics/catalog.js";
import { CAUSES } from "../../../sim/metrics/outcomes.js";
import type { Estimate, Result } from "../../summary.js";
import {
  formatChange,
  formatMetric,
  formatRange,
  formatSeconds,
  formatShare,
  hasValue,
  NO_VALUE,
  unitOf,
} from "../format.js";
import type { Column, TableCell } from "./table.js";

/** A client, call step, service, queue or alert in one result. */
export interface Subject {
  name: string;
  result: Result;
}

/** A column of a table of subjects. It is left out if no subject has anything to say in it. */
export interface Figure extends Column {
  of(subject: Subject): TableCell;
  /** Whether the subject has something to say. By default, if its cell is not empty. */
  matters?(subject: Subject): boolean;
}

export function estimateOf({ name, result }: Subject, metric: string): Estimate | undefined {
  return result.metrics[`${name}.${metric}`];
}

/** The mean over runs. */
export function mean(title: string, metric: string, optional: boolean = false): Figure {
  return {
    title,
    optional,
    align: "right",
    of: (subject) => formatMetric(`.${metric}`, estimateOf(subject, metric)?.mean),
    matters: (subject) => Boolean(estimateOf(subject, metric)?.mean),
  };
}

/** Shown even when it is 0 or has no value. */
export function always(figure: Figure): Figure {
  return { ...figure, matters: () => true };
}

export function interval(metric: string, optional: boolean = false): Figure {
  return {
    title: "95% interval",
    optional,
    of(subject) {
      const estimate = estimateOf(subject, metric);
      return { text: estimate ? formatRange(estimate, unitOf(`.${metric}`)) : "", tone: "dim" };
    },
  };
}

/** The paired difference and the half width of its interval. It is coloured only if the interval leaves out 0. */
export function versus(baseline: string, metric: string, optional: boolean = false): Figure {
  const { unit = "ratio", better } = describeMetric(`.${metric}`) ?? {};
  return {
    title: `vs ${baseline}`,
    optional,
    align: "right",
    of({ name, result }) {
      const { mean: change, low, high } = result.versus_base[`${name}.${metric}`] ?? {};
      if (!hasValue(change)) return "";
      if (!hasValue(low) || !hasValue(high)) return formatChange(change, unit);
      if (low === 0 && high === 0) return { text: "same", tone: "dim" };
      const margin = Math.max(high - change, change - low);
      // A margin needs only two digits, and the unit only if it differs.
      const [size, own] = formatChange(Number(margin.toPrecision(2)), unit)
        .replace("+", "")
        .split(" ");
      const [amount, shared] = formatChange(change, unit).split(" ");
      const text = own === shared ? `${amount} ±${size} ${own}` : `${amount} ${shared} ±${size} ${own}`;
      if (low <= 0 && high >= 0) return { text, tone: "dim" };
      return { text, tone: change > 0 === (better === "higher") ? "good" : "bad" };
    },
  };
}

/** Each cause's share of all requests. */
export const FAILURES: Figure[] = CAUSES.map((cause) => ({
  title: cause,
  align: "right",
  of(subject) {
    const [failed, requests] = [`failed.${cause}`, "requests"].map((metric) => estimateOf(subject, metric)?.mean);
    return failed && requests ? formatShare(failed / requests) : "";
  },
}));

/** A mean time is only over the runs that recovered, so it never stands without their number. */
export const RECOVERY: Figure = {
  title: "recovery",
  align: "right",
  of(subject) {
    const { n = 0, values = [] } = estimateOf(subject, "recovered") ?? {};
    const count = values.filter((value) => value === 1).length;
    if (n === 0) return "";
    if (count === 0) return { text: "never", tone: "bad" };
    const time = formatSeconds(estimateOf(subject, "recovery_s")?.mean);
    return count === n ? time : { text: `${time} in ${count}/${n}`, tone: "warn" };
  },
};

export const RETRIES: Figure = {
  ...mean("tries each", "retry_factor"),
  matters: (subject) => (estimateOf(subject, "retry_factor")?.mean ?? 1) !== 1,
};

export const FIRED: Figure = {
  title: "fired",
  of(subject) {
    const { values = [] } = estimateOf(subject, "fired") ?? {};
    const count = values.filter((value) => value === 1).length;
    return count === 0 ? "never" : `in ${count}/${values.length} runs`;
  },
};

export const LEAD: Figure = {
  title: "against the harm to users",
  of(subject) {
    const lead = estimateOf(subject, "lead_s")?.mean;
    return hasValue(lead) ? `${formatSeconds(Math.abs(lead))} ${lead < 0 ? "after" : "before"}` : "";
  },
};

/** A queue that held messages and never emptied has no time to show, which must not read as none needed. */
export const DRAIN: Figure = {
  title: "drained in",
  align: "right",
  of(subject) {
    const { mean: seconds, n = 0, values = [] } = estimateOf(subject, "drain_s") ?? {};
    if (!estimateOf(subject, "depth_max")?.mean) return NO_VALUE;
    if (n === 0) return { text: "never", tone: "bad" };
    return n === values.length
      ? formatSeconds(seconds)
      : { text: `${formatSeconds(seconds)} in ${n}/${values.length}`, tone: "warn" };
  },
};
