// Every quote stands in the file that it names, and every calculation comes out as it says.
import { settle } from "./gate.mjs";
import { readCalculations, readEvidence } from "./ledger.mjs";

readCalculations(readEvidence());
settle();
