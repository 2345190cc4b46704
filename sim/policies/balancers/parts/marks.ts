/** Rising marks on a line, with a table that finds the one next to a point in constant time. */
export class Marks {
  private readonly firstInBucket: Int32Array;
  private readonly bucketsPerUnit: number;

  /** Points lie below `length`. */
  constructor(
    private readonly marks: Float64Array | Uint32Array,
    length: number,
  ) {
    this.bucketsPerUnit = marks.length / length;
    this.firstInBucket = new Int32Array(marks.length + 1);
    let position = 0;
    for (let bucket = 0; bucket <= marks.length; bucket++) {
      while (position < marks.length && marks[position] * this.bucketsPerUnit < bucket) position++;
      this.firstInBucket[bucket] = position;
    }
  }

  /** The position of the first mark at or after `point`; their count if there is none. */
  firstFrom(point: number): number {
    const { marks } = this;
    let position = this.firstInBucket[(point * this.bucketsPerUnit) | 0];
    while (position < marks.length && marks[position] < point) position++;
    return position;
  }
}
