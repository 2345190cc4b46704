import { quote } from "../../sim/scenario/problems.js";
import { ValueError } from "../../sim/scenario/units.js";

export type Decimal = "point" | "comma";

/** A cell such as `1,234.5`, `1.2e3` or `1.2K req/s`, before it is known which mark is the decimal one. */
export interface Amount {
  /** With its sign and marks. */
  digits: string;
  exponent: string;
  /** What follows the number. */
  unit: string;
}

const CELL_LENGTH_MAX = 64;
const AMOUNT = /^([-+]?(?:\d{1,3}(?:[ '’]\d{3})+(?!\d)|\d|[.,]\d)[\d.,]*)(e[-+]?\d+)? *([\p{L}/%][\p{L}/ .]*)?$/iu;
const WRITTEN: Record<Decimal, RegExp> = {
  point: /^[-+]?(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?$/,
  comma: /^[-+]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?$/,
};

export function amountOf(cell: string): Amount | undefined {
  const match = cell.length <= CELL_LENGTH_MAX ? AMOUNT.exec(cell) : null;
  if (!match) return undefined;
  const amount = { digits: match[1].replace(/[ '’]/g, ""), exponent: match[2] ?? "", unit: match[3] ?? "" };
  return fits(amount, "point") || fits(amount, "comma") ? amount : undefined;
}

function fits({ digits }: Amount, decimal: Decimal): boolean {
  return WRITTEN[decimal].test(digits);
}

/** The decimal mark that this number proves, as `12,5` and `1.234.567` do and `1,234` does not. */
export function decimalShownBy(amount: Amount): Decimal | undefined {
  if (!fits(amount, "comma")) return "point";
  if (!fits(amount, "point")) return "comma";
  // Nobody groups thousands in front of an exponent or a K.
  if (!amount.exponent && !/^[kKMB]\b/.test(amount.unit)) return undefined;
  return amount.digits.includes(".") ? "point" : amount.digits.includes(",") ? "comma" : undefined;
}

export function numberOf(amount: Amount, known: Decimal | undefined): number {
  const decimal = known ?? decimalShownBy(amount);
  const { digits, exponent } = amount;
  if (decimal && !fits(amount, decimal)) {
    throw new ValueError(`${quote(digits)} does not fit a file with a decimal ${decimal}. Write all numbers one way.`);
  }
  if (!decimal && /[.,]/.test(digits)) {
    const ways = `${numberOf(amount, "point")} (\`decimal: point\`) or ${numberOf(amount, "comma")} (\`decimal: comma\`)`;
    throw new ValueError(`${quote(digits)} could be ${ways}. Say which beside \`file\`.`);
  }
  const plain = decimal === "comma" ? digits.replaceAll(".", "").replace(",", ".") : digits.replaceAll(",", "");
  return Number(plain + exponent);
}
