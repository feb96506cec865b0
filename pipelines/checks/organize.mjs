// Moves files by a plan, and proves that none was lost or changed. Usage: organize.mjs inventory|check|apply
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { filesIn, folderOf, isInside, needsConverting, pathFinder, prepareOutput, textOf, tidy } from "./files.mjs";
import { demand, demandTexts, isText, keepReply, objectsIn, output, readJson, settle, stop } from "./gate.mjs";

const MOST_LISTED = 200;
const OPENING_LENGTH = 200;
const LONGEST_NAME_BYTES = 255;

const folder = folderOf("folder");
const statOf = (path) => fs.lstatSync(path, { throwIfNoEntry: false });
const isHidden = (path) => /(^|\/)\./.test(relative(folder, path));
const isBelow = (path) => isInside(path, folder) && path !== tidy(folder);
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

function describe(path, twin) {
  const stat = statOf(path);
  const text = stat.isFile() && needsConverting(path) ? textOf(path) : undefined;
  const facts = [
    stat.isFile() ? `${stat.size} bytes` : "no plain file, so it stays",
    stat.mtime.toISOString().slice(0, 10),
    twin !== path && stat.isFile() && stat.size > 0 && `the same as ${JSON.stringify(twin)}`,
    text && `begins ${JSON.stringify(text.trim().replace(/\s+/g, " ").slice(0, OPENING_LENGTH))}`,
  ];
  return `- ${JSON.stringify(path)} (${facts.filter(Boolean).join(", ")})`;
}

async function takeInventory() {
  prepareOutput(["moves.json", "undo.sh"]);
  const files = new Map();
  for (const path of filesIn(folder, (name) => name.startsWith("."))) files.set(path, await fingerprint(path));
  const firstWith = new Map([...files].reverse().map(([path, print]) => [print, path]));
  const lines = [...files].map(([path, print]) => describe(path, firstWith.get(print)));
  if (lines.length === 0) stop(`There is no file in ${folder}.`);
  fs.writeFileSync(output("inventory.json"), JSON.stringify([...files]));
  fs.writeFileSync(output("inventory.txt"), `${lines.join("\n")}\n`);
  console.log(lines.slice(0, MOST_LISTED).join("\n"));
  if (lines.length > MOST_LISTED) console.log(`All ${lines.length} are listed in ${output("inventory.txt")}.`);
}

/** Each file that an entry of the plan names, with where it goes. */
function pairsOf({ from, to }) {
  const names = [from].flat();
  if (!demand(names.every(isText) && isText(to), 'Each move needs "from" and "to".')) return [];
  demand(names.length === 1 || to.endsWith("/"), `${to} must end with a slash, to take several files.`);
  return names.map((name) => [name, to]);
}

/** A repository below the folder is one thing. Its files would leave their history behind. */
function repositoryOf(path) {
  return parentsOf(path).find((parent) => isBelow(parent) && fs.existsSync(join(parent, ".git")));
}

/** The plan's moves, from old path to new. No target is a path that the inventory has, so their order cannot matter. */
function readMoves(inventory) {
  const plan = readJson("moves.json");
  demandTexts(plan, ["scheme"], "The plan");
  const find = pathFinder(inventory.keys());
  const moves = new Map();
  const taken = new Set([...inventory.keys()].map(folded));
  for (const [name, target] of objectsIn(plan.moves, '"moves"', 0).flatMap(pairsOf)) {
    const from = find(name);
    if (!demand(from, `${name} is not in the inventory. Move files, not folders.`)) continue;
    const to = tidy(target.endsWith("/") ? join(target, basename(from)) : target);
    if (find(to) === from) continue;
    demand(!moves.has(from), `${from} is moved twice.`);
    demand(!inventory.get(from).startsWith("link"), `${from} is a link, and could break if it moved.`);
    demand(isBelow(to) && !isInside(to, process.env.out), `${to} is outside ${folder}, or among the deliverables.`);
    demand(!isHidden(to), `${to} would be hidden.`);
    demand(!(repositoryOf(from) ?? repositoryOf(to)), `${from} -> ${to}: nothing moves in or out of a git repository.`);
    const fits = to.split("/").every((part) => Buffer.byteLength(part) <= LONGEST_NAME_BYTES);
    demand(fits && !/\p{Cc}/u.test(target), `${JSON.stringify(to)} cannot be a file's name.`);
    demand(!taken.has(folded(to)), `${to} is, or would be, the name of another file. Choose another.`);
    taken.add(folded(to));
    moves.set(from, to);
  }
  for (const to of moves.values()) {
    const file = parentsOf(to).find((parent) => taken.has(folded(parent)));
    demand(!file, `${to} needs a folder ${file}, and a file has that name.`);
  }
  settle();
  for (const to of moves.values()) demand(!statOf(to)?.isDirectory(), `${to} is a folder. End it with a slash.`);
  settle();
  return moves;
}

/** Demands that each file of the inventory is at the path that `placeOf` gives, unchanged. */
async function audit(inventory, placeOf) {
  for (const [path, print] of inventory) {
    const place = placeOf(path);
    if (demand(statOf(place), `${place} is missing.`))
      demand((await fingerprint(place)) === print, `${place} was changed.`);
  }
  settle();
}

/** It goes on past a file that it cannot put back, and then fails. */
const UNDO = `# Puts every file back, and replaces none. Run it with sh, in the workspace.
status=0
back() {
  if [ -e "$2" ] && [ ! -e "$1" ]; then return; fi
  if [ ! -e "$2" ] && mkdir -p "$3" && mv -n "$1" "$2"; then return; fi
  echo "Cannot put $1 back as $2." >&2
  status=1
}`;

function writeUndo(moves) {
  const words = (...paths) => paths.map((path) => `'./${path.replaceAll("'", "'\\''")}'`).join(" ");
  const steps = [...moves].map(([from, to]) => `back ${words(to, from, dirname(from))}`);
  const made = [...new Set([...moves.values()].flatMap(parentsOf))].filter((parent) => !statOf(parent));
  const removals = made
    .sort()
    .reverse()
    .map((parent) => `rmdir ${words(parent)} 2>/dev/null`);
  fs.writeFileSync(output("undo.sh"), `${[UNDO, ...steps, ...removals, "exit $status"].join("\n")}\n`);
}

async function apply(inventory, moves) {
  // After an interruption, some of the moves have been made.
  const waiting = new Map([...moves].filter(([from]) => statOf(from)));
  await audit(inventory, (path) => (waiting.has(path) ? path : (moves.get(path) ?? path)));
  for (const to of waiting.values()) demand(!statOf(to), `${to} has appeared since the inventory was taken.`);
  settle();
  if (waiting.size === moves.size) writeUndo(moves);
  for (const [from, to] of waiting) {
    if (statOf(to)) stop(`${to} exists, so ${from} was left where it is.`);
    fs.mkdirSync(dirname(to), { recursive: true });
    fs.renameSync(from, to);
  }
  for (const parent of [...moves.keys()].flatMap(parentsOf)) {
    if (isBelow(parent) && statOf(parent) && fs.readdirSync(parent).length === 0) fs.rmdirSync(parent);
  }
  await audit(inventory, (path) => moves.get(path) ?? path);
  console.log(`Moved ${moves.size} of ${inventory.size} files, and all are intact. To undo: sh ${output("undo.sh")}`);
}

if (process.argv[2] === "inventory") await takeInventory();
else {
  const inventory = new Map(readJson("inventory.json"));
  if (process.argv[2] === "check") keepReply("moves.json");
  const moves = readMoves(inventory);
  if (process.argv[2] === "apply") await apply(inventory, moves);
}
