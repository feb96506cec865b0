// Stands in for a model in `npm start`. Like a hasty real one, it sees only one of the two bugs at first.
import { setTimeout as sleep } from "node:timers/promises";

const file_path = "src/median.js";

const call = (name, args) => ({ toolCalls: [{ name, arguments: args }] });
const edit = (old_string, new_string) => call("edit_file", { file_path, old_string, new_string });
const done = (text) => ({ text, ...call("report_outcome", { outcome: "success" }) });

const REPLIES = {
  plan: [
    call("grep", { pattern: "median" }),
    call("read_file", { file_path }),
    "sort() compares as text, so 100 comes before 9. Give it a numeric comparison in src/median.js.",
  ],
  implement: [
    call("read_file", { file_path }),
    edit(".sort()", ".sort((a, b) => a - b)"),
    done("median() now sorts by value."),
  ],
  fix: [
    call("read_file", { file_path }),
    edit(
      "  return sorted[Math.floor(sorted.length / 2)];",
      "  const middle = (sorted.length - 1) / 2;\n  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;",
    ),
    done("An even count has two middle values. median() now takes their mean."),
  ],
};

export async function scriptedModel({ request, turn }, thinkingMs = 400) {
  const prompt = request.messages.find(({ role }) => role === "user").content[0].text;
  const [, stage] = /the stage "(\w+)"/.exec(prompt);
  await sleep(thinkingMs);
  return REPLIES[stage][turn];
}
