export {
  type AppendOptions,
  InMemoryJournal,
  type Journal,
  type JournalEntry,
  type JournalFormat,
  type JournalInfo,
  newId,
} from "./journal.js";
export type { Claim } from "./locks.js";
export type { MemoryEntry, ProjectMemory } from "./project-memory.js";
export { type CopiedRecords, type InboxMessage, type ListOptions, Store } from "./store.js";
export { StoreError } from "./store-error.js";
