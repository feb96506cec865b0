// The plan spends exactly the budget, on chosen segments, and says how each campaign is measured and when it stops.
// With --budget, it checks only that input.
import { demand, demandTexts, objectsIn, readJson, settle, stop } from "./gate.mjs";
import { demandIds, readEvidence } from "./ledger.mjs";

if (!/^\d+(\.\d+)?$/.test(process.env.budget))
  stop(`budget=${process.env.budget} must be a plain number, such as 50000.`);
if (process.argv[2] === "--budget") process.exit(0);

const budget = Number(process.env.budget);
const evidence = readEvidence();
const plan = readJson("plan.json");
const segments = objectsIn(plan.segments, '"segments" in plan.json');
for (const segment of segments) {
  demandTexts(segment, ["name", "need", "message"], "Each segment");
  demandIds(segment.evidence, evidence, `The "evidence" of the segment "${segment.name}"`);
}
const isAmount = (amount) => Number.isFinite(amount) && amount >= 0;
const campaigns = objectsIn(plan.campaigns, '"campaigns" in plan.json');
for (const campaign of campaigns) {
  const place = `The campaign "${campaign.channel}"`;
  demandTexts(campaign, ["channel", "metric", "target", "stop_if"], place);
  demand(
    segments.some(({ name }) => name === campaign.segment),
    `${place} needs a "segment" that the plan names.`,
  );
  demand(isAmount(campaign.spend), `${place} needs a "spend" that is a number, 0 or more.`);
}
demand(isAmount(plan.reserve), 'plan.json needs a "reserve" that is a number, 0 or more.');
settle();

const total = campaigns.reduce((sum, { spend }) => sum + spend, plan.reserve);
demand(
  Math.abs(total - budget) < 0.01,
  `The campaigns and the reserve add up to ${total}, and the budget is ${budget}.`,
);
settle();
