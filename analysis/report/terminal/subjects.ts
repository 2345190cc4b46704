import { groups } from "d3-array";
import type { Result } from "../../summary.js";
import { plural } from "../format.js";
import type { Figure, Subject } from "./figures.js";
import { type TableCell, type TableRow, table } from "./table.js";
import { paragraph } from "./text.js";

/** Past these a terminal is no place to read on, and the report has them all. */
const ROWS_MAX = 20;
const TABLES_MAX = 4;

export function heading(title: string, remark: string = ""): string {
  const [bold, dim] = [paragraph(title, { tone: "bold" }), paragraph(remark, { tone: "dim" })];
  if (remark === "") return bold;
  return paragraph(`${title}__${remark}`).includes("\n") ? `${bold}\n${dim}` : `${bold}  ${dim}`;
}

function isEmpty(cell: TableCell): boolean {
  return (typeof cell === "string" ? cell : cell.text) === "";
}

function shownOf(figures: Figure[], subjects: Subject[]): Figure[] {
  return figures.filter((figure) => subjects.some(figure.matters ?? ((subject) => !isEmpty(figure.of(subject)))));
}

/** A row for each result. With several variants and several cases, each case that has something to say is a block. */
export function gridTable(all: Figure[], subjects: Subject[]): string {
  const figures = shownOf(all, subjects);
  const [hasVariants, hasCases] = (["variant", "case"] as const).map((key) =>
    subjects.some(({ result }) => result[key] !== subjects[0].result[key]),
  );
  const labels = [...(hasCases ? ["case"] : []), ...(hasVariants || !hasCases ? ["variant"] : [])] as (
    | "case"
    | "variant"
  )[];
  const inBlocks = labels.length === 2;
  const rowOf = (subject: Subject): TableRow => [
    subject.result[labels.at(-1) ?? "variant"],
    ...figures.map((figure) => figure.of(subject)),
  ];
  const rows = inBlocks
    ? groups(subjects, ({ result }) => result.case).flatMap(([name, own]) =>
        shownOf(figures, own).length > 0 ? [`case ${name}`, ...own.map(rowOf)] : [],
      )
    : subjects.map(rowOf);
  return table([{ title: labels.at(-1) ?? "variant" }, ...figures], rows);
}

export interface Section {
  title: string;
  remark?: string;
  /** What a subject is called, such as `client`. */
  noun: string;
  /** Those that matter most come first. */
  names: string[];
  figures: Figure[];
}

/** For one result, a row for each subject. For several, a table for each subject with a row for each result. */
export function sectionText({ title, remark, noun, names, figures }: Section, results: Result[]): string[] {
  const subjectsOf = (name: string): Subject[] =>
    results
      .filter(({ metrics }) => MARKS.some((mark) => `${name}.${mark}` in metrics))
      .map((result) => ({ name, result }));
  const telling = names.filter((name) => shownOf(figures, subjectsOf(name)).length > 0);
  const shown = telling.slice(0, results.length === 1 ? ROWS_MAX : TABLES_MAX);
  const left = telling.length - shown.length;
  const more =
    left > 0
      ? [paragraph(`${plural(left, `more ${noun}`)} in the report and in --json.`, { lead: "  ", tone: "dim" })]
      : [];
  if (shown.length === 0) return [];
  if (results.length > 1) {
    const tables = shown.map((name) => {
      const subjects = subjectsOf(name);
      return `${heading(`${title}: ${name}`, remark)}\n${gridTable(figures, subjects)}`;
    });
    return [...tables, ...more];
  }
  const subjects = shown.flatMap(subjectsOf);
  const columns = shownOf(figures, subjects);
  const rows = subjects.map((subject) => [subject.name, ...columns.map((figure) => figure.of(subject))]);
  return [[heading(title, remark), table([{ title: noun }, ...columns], rows), ...more].join("\n")];
}

/** A subject that a result has, has one of these. A variant may add or remove one. */
const MARKS = ["requests", "received", "published", "fired"];
