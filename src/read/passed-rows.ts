import { hash } from 'node:crypto';
import type { PassedRows } from '../model/page.js';
import type { Template } from '../template/template.js';
import { siteId, type IdentifiedRow } from './identity.js';

const HASH_DIGITS = 12;

/** The rows that a page has left out, and these as well. It does not depend on their order. */
export function withRows(passed: PassedRows | undefined, rows: IdentifiedRow[], template: Template): PassedRows {
  const hashOf = (row: IdentifiedRow): number =>
    Number.parseInt(hash('md5', siteId(row, template)).slice(0, HASH_DIGITS), 16);
  return {
    count: (passed?.count ?? 0) + rows.length,
    sum: rows.reduce((sum, row) => (sum + hashOf(row)) % 16 ** HASH_DIGITS, passed?.sum ?? 0),
  };
}

/** The signature of a long list, which is the same however many of its rows the snapshot leaves out. */
export const signatureOfAll = (outcome: string, { count, sum }: PassedRows): string => `${outcome} ${count} ${sum}`;
