import type { Database } from "./database.js";

export function addMessage(database: Database, journalId: string, body: unknown): void {
  database.run("INSERT INTO inbox (journal_id, data) VALUES (?, ?)", journalId, JSON.stringify(body));
}

export function messagesFor(database: Database, journalId: string): { id: number; body: unknown }[] {
  return database
    .all<{ id: number; data: string }>("SELECT id, data FROM inbox WHERE journal_id = ? ORDER BY id", journalId)
    .map((row) => ({ id: row.id, body: JSON.parse(row.data) }));
}

export function removeMessage(database: Database, messageId: number): void {
  database.run("DELETE FROM inbox WHERE id = ?", messageId);
}
