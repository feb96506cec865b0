// Moves files by a plan, and proves that none was lost or changed. Usage: organize.mjs inventory|check|apply
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { filesIn, folderOf, isInside, prepareOutput, tidy } from "./files.mjs";
import { demand, demandTexts, isText, objectsIn, output, readJson, settle, stop } from "./gate.mjs";

/** Beside this script, in the run's folder, where a model cannot write. */
const INVENTORY = fileURLToPath(new URL("inventory.json", import.meta.url));
const MOST_LISTED = 200;

const folder = folderOf("folder");
const statOf = (path) => fs.lstatSync(path, { throwIfNoEntry: false });
const isHidden = (path) => /(^|\/)\./.test(relative(folder, path));
/** Many disks take two spellings for one name. */
const folded = (path) => path.normalize("NFC").toLowerCase();
const parentsOf = (path) => (dirname(path) === "." ? [] : [dirname(path), ...parentsOf(dirname(path))]);

async function fingerprint(path) {
  const stat = statOf(path);
  if (!stat.isFile()) return stat.isSymbolicLink() ? `link to ${fs.readlinkSync(path)}` : "special";
  const hash = createHash("sha256");
  for await (const chunk of fs.createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

async function survey() {
  const found = new Map();
  for (const path of filesIn(folder, (name) => name === ".git")) found.set(path, await fingerprint(path));
  return found;
}

async function takeInventory() {
  prepareOutput(["moves.json", "undo.sh"]);
  const files = await survey();
  const firstWith = new Map([...files].reverse().map(([path, print]) => [print, path]));
  const lines = [...files]
    .filter(([path]) => !isHidden(path))
    .map(([path, print]) => {
      const { size, mtime } = statOf(path);
      const twin = firstWith.get(print) === path ? "" : `, the same as ${firstWith.get(print)}`;
      return `- ${path} (${size} bytes, ${mtime.toISOString().slice(0, 10)}${twin})`;
    });
  if (lines.length === 0) stop(`There is no file in ${folder}.`);
  fs.writeFileSync(INVENTORY, JSON.stringify([...files]));
  fs.writeFileSync(output("inventory.txt"), `${lines.join("\n")}\n`);
  console.log(lines.slice(0, MOST_LISTED).join("\n"));
  if (lines.length > MOST_LISTED) console.log(`All ${lines.length} are listed in ${output("inventory.txt")}.`);
}

/** The plan's moves, from old path to new. No target is a path that the inventory has, so their order cannot matter. */
function readMoves(inventory) {
  const plan = readJson("moves.json");
  demandTexts(plan, ["scheme"], "moves.json");
  const moves = new Map();
  const taken = new Set([...inventory.keys()].map(folded));
  for (const move of objectsIn(plan.moves, '"moves" in moves.json', 0)) {
    if (!demand(isText(move.from) && isText(move.to), 'Each move needs "from" and "to".')) continue;
    const [from, to] = [tidy(move.from), tidy(move.to)];
    if (!demand(inventory.has(from), `${from} is not in the inventory. Move files, not folders.`) || from === to)
      continue;
    demand(!moves.has(from), `${from} is moved twice.`);
    demand(!inventory.get(from).startsWith("link"), `${from} is a link, and could break if it moved.`);
    demand(
      isInside(to, folder) && !isInside(to, process.env.out),
      `${to} is outside ${folder}, or among the deliverables.`,
    );
    demand(!isHidden(from) && !isHidden(to), `${from} -> ${to}: hidden files stay, and no file is hidden.`);
    demand(!/\p{Cc}|[^/]{256}|\/$/u.test(move.to), `${JSON.stringify(move.to)} cannot be a file's name.`);
    demand(!taken.has(folded(to)), `${to} is, or would be, the name of another file. Choose another.`);
    taken.add(folded(to));
    moves.set(from, to);
  }
  for (const to of moves.values()) {
    const file = parentsOf(to).find((parent) => taken.has(folded(parent)));
    demand(!file, `${to} needs a folder ${file}, and a file has that name.`);
  }
  settle();
  for (const to of moves.values())
    demand(!statOf(to)?.isDirectory(), `${to} is a folder. Give the file's whole new path.`);
  settle();
  return moves;
}

/** Demands that the folder holds each file of the inventory, unchanged, at the path that `placeOf` gives, and no other. */
async function audit(inventory, placeOf) {
  const found = await survey();
  for (const [path, print] of inventory) {
    const place = placeOf(path);
    if (demand(found.has(place), `${place} is missing.`)) demand(found.get(place) === print, `${place} was changed.`);
    found.delete(place);
  }
  for (const path of found.keys()) demand(false, `${path} was not there at the start.`);
  settle();
}

function writeUndo(moves) {
  const word = (path) => `'./${path.replaceAll("'", "'\\''")}'`;
  const steps = [...moves].map(([from, to]) => `mkdir -p ${word(dirname(from))} && mv -n ${word(to)} ${word(from)}`);
  const heading = "# Puts every file back. Run it with sh, in the workspace.";
  fs.writeFileSync(output("undo.sh"), `${[heading, ...steps].join("\n")}\n`);
}

async function apply(inventory, moves) {
  // After an interruption, some of the moves have been made.
  const waiting = new Map([...moves].filter(([from]) => statOf(from)));
  await audit(inventory, (path) => (waiting.has(path) ? path : (moves.get(path) ?? path)));
  writeUndo(moves);
  for (const [from, to] of waiting) {
    if (statOf(to)) stop(`${to} exists, so ${from} was left where it is.`);
    fs.mkdirSync(dirname(to), { recursive: true });
    fs.renameSync(from, to);
  }
  for (const parent of [...moves.keys()].flatMap(parentsOf)) {
    const isOurs = isInside(parent, folder) && parent !== tidy(folder);
    if (isOurs && statOf(parent) && fs.readdirSync(parent).length === 0) fs.rmdirSync(parent);
  }
  await audit(inventory, (path) => moves.get(path) ?? path);
  console.log(`Moved ${moves.size} of ${inventory.size} files, and all are intact. To undo: sh ${output("undo.sh")}`);
}

if (process.argv[2] === "inventory") await takeInventory();
else {
  if (!fs.existsSync(INVENTORY)) stop("This run has taken no inventory. Start it anew, or fork it from that stage.");
  const inventory = new Map(JSON.parse(fs.readFileSync(INVENTORY, "utf8")));
  const moves = readMoves(inventory);
  await (process.argv[2] === "apply" ? apply(inventory, moves) : audit(inventory, (path) => path));
}
