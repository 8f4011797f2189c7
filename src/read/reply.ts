import type { Value } from '../model/record.js';

/** An error is told in few words. Anything longer is content. */
export const LONGEST_ERROR_BYTES = 2000;

/** Whether markup that opens `<html>` or `<body>` also closes it. Undefined if it opens neither. */
export function hasClosingTags(body: Buffer): boolean | undefined {
  const endings = /<\/(html|body)\s*>/i;
  if (endings.test(body.toString('latin1', Math.max(0, body.length - 500)))) return true;
  const markup = body.toString('latin1');
  return /<(html|body)[\s>]/i.test(markup) ? endings.test(markup) : undefined;
}

function reportsError(name: string, value: Value): boolean {
  if (/^(err(ors?)?|error_?(message|msg)|exception)$/i.test(name)) {
    return typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : Boolean(value) && value !== '0';
  }
  if (/^(success|ok)$/i.test(name)) return value === false;
  return /^(status|result)$/i.test(name) && typeof value === 'string' && /^(error|fail(ed|ure)?)$/i.test(value);
}

/** Whether a reply is JSON that reports an error, as many servers do under status 200. */
export function isErrorJson(body: Buffer): boolean {
  if (body.length > LONGEST_ERROR_BYTES) return false;
  try {
    const json = JSON.parse(body.toString()) as Record<string, Value> | null;
    return Object.entries(json ?? {}).some(([name, value]) => reportsError(name, value));
  } catch {
    return false;
  }
}
