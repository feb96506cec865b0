// The comparison has a cell for every company under every criterion, and a cell has evidence or says "unknown".
import { demand, demandTexts, itemsOf, objectsIn, readJson, settle } from "./gate.mjs";
import { demandIds, readEvidence } from "./ledger.mjs";

const RATINGS = ["strong", "adequate", "weak", "unknown"];

const evidence = readEvidence();
const companies = [process.env.company.trim(), ...itemsOf(process.env.competitors)];
const criteria = objectsIn(readJson("matrix.json"), "matrix.json", 3);
for (const row of criteria) {
  demandTexts(row, ["criterion", "why_it_matters"], "Each entry of matrix.json");
  for (const company of companies) {
    const place = `"${company}" under "${row.criterion}"`;
    const cell = row.companies?.[company];
    if (!demand(RATINGS.includes(cell?.rating), `${place} needs a "rating": ${RATINGS.join(", ")}.`)) continue;
    if (cell.rating !== "unknown") demandIds(cell.evidence, evidence, `The "evidence" of ${place}`);
  }
}
const isRated = (row, company) => row.companies?.[company]?.rating !== "unknown";
demand(
  criteria.some((row) => companies.slice(1).some((competitor) => isRated(row, competitor))),
  "Every competitor is unknown under every criterion, so there is nothing to compare.",
);
settle();
