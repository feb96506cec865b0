// Each branch of the issue tree has hypotheses that can be refuted. With --tested, each has a verdict and its grounds.
import { byId, demand, demandTexts, objectsIn, readJson, settle } from "./gate.mjs";
import { demandIds, readCalculations, readEvidence } from "./ledger.mjs";

const VERDICTS = ["supported", "refuted", "inconclusive"];

const tree = readJson("issue-tree.json");
demandTexts(tree, ["question"], "issue-tree.json");
const listed = objectsIn(tree.branches, '"branches" in issue-tree.json', 2).flatMap((branch) => {
  demandTexts(branch, ["issue"], "Each branch");
  return objectsIn(branch.hypotheses, `"hypotheses" under "${branch.issue}"`);
});
const hypotheses = byId(listed, "H", "issue-tree.json");
for (const [id, hypothesis] of hypotheses) demandTexts(hypothesis, ["claim", "refuted_if"], id);

if (process.argv[2] === "--tested") {
  const evidence = readEvidence();
  const grounds = new Map([...evidence, ...readCalculations(evidence)]);
  const findings = byId(objectsIn(readJson("findings.json"), "findings.json"), "H", "findings.json");
  for (const id of hypotheses.keys()) demand(findings.has(id), `findings.json has no finding for ${id}.`);
  for (const [id, finding] of findings) {
    demand(hypotheses.has(id) || finding.claim, `${id} is not in the issue tree, so its finding needs a "claim".`);
    demand(VERDICTS.includes(finding.verdict), `${id} needs a "verdict": ${VERDICTS.join(", ")}.`);
    demandTexts(finding, [finding.verdict === "inconclusive" ? "data_needed" : "so_what"], id);
    if (finding.verdict !== "inconclusive") demandIds(finding.grounds, grounds, `The "grounds" of ${id}`);
  }
}
settle();
