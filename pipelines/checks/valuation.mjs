// The three cases are calculations that come out in order, and their weights add up to one.
import { demand, demandTexts, readJson, settle } from "./gate.mjs";
import { readCalculations, readEvidence } from "./ledger.mjs";

const calculations = readCalculations(readEvidence());
const valuation = readJson("valuation.json");
demandTexts(valuation, ["method", "unit"], "valuation.json");
const [bear, base, bull] = ["bear", "base", "bull"].map((name) => {
  const { calculation, weight, ...rest } = valuation[name] ?? {};
  demandTexts(rest, ["story"], `The ${name} case`);
  demand(calculations.has(calculation), `The ${name} case needs "calculation", with an id from calculations.json.`);
  demand(Number.isFinite(weight) && weight > 0, `The ${name} case needs a "weight" above 0.`);
  return { value: calculations.get(calculation)?.value, weight };
});
const inputs = [...calculations.values()].flatMap((each) => Object.values(each.inputs ?? {}));
demand(
  inputs.some((input) => input?.from && !calculations.has(input.from) && !input.assumption),
  "Every input is assumed. Start from reported figures.",
);
settle();

demand(
  bear.value < base.value && base.value < bull.value,
  `The cases must rise from bear to bull, and are ${bear.value}, ${base.value} and ${bull.value}.`,
);
const total = bear.weight + base.weight + bull.weight;
demand(Math.abs(total - 1) < 0.011, `The weights add up to ${total}, not to 1.`);
settle();
