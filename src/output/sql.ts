/** The name of a table or column, as SQLite and PostgreSQL take it. */
export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;
