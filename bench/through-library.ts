// What a user's script does: prints the summary of one scenario.
import { run } from "brownout-sim";

const { summary } = await run(process.argv[2]);
console.log(JSON.stringify({ results: summary.results.map(({ metrics }) => ({ metrics })) }));
