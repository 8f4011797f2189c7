import { setTimeout as sleep } from 'node:timers/promises';
import type { CDPSession } from 'playwright';
import { connectionError } from '../../model/errors.js';
import { MEGABYTE, MOST_PAGE_BYTES, tooLarge } from '../../gate/transport.js';
import { StaleSessionError } from '../../model/errors.js';

/** The browser buffers a paused reply without limit, so one that is kept only for a proof gets this long. */
const PROOF_BODY_MS = 3000;

/** A page was too slow to keep for a proof. It has to be asked for again, and left to flow. */
export class SlowBodyError extends StaleSessionError {}

/** The body of a paused reply, which the page still gets. It fails if the reply is cut short. */
export async function wholeBody(cdp: CDPSession, requestId: string, url: string, isForProof: boolean): Promise<Buffer> {
  const read = cdp.send('Fetch.getResponseBody', { requestId }).catch(() => {
    throw connectionError(url, 'the reply was cut short');
  });
  const over = new AbortController();
  const result = await (isForProof ? Promise.race([read, sleep(PROOF_BODY_MS, undefined, over)]) : read).finally(() =>
    over.abort(null),
  );
  if (!result) throw new SlowBodyError(`${url} was slow to arrive`);
  return Buffer.from(result.body, result.base64Encoded ? 'base64' : 'utf8');
}

/** Takes the body of a paused reply away from the page, up to the limit. A cut goes unnoticed, so it serves only JSON. */
export async function takenBody(cdp: CDPSession, requestId: string, url: string): Promise<Buffer> {
  const { stream: handle } = await cdp.send('Fetch.takeResponseBodyAsStream', { requestId });
  const chunks: Buffer[] = [];
  try {
    for (let size = 0; size <= MOST_PAGE_BYTES; size += chunks.at(-1)!.length) {
      const { data, base64Encoded, eof } = await cdp.send('IO.read', { handle, size: MEGABYTE });
      chunks.push(Buffer.from(data, base64Encoded ? 'base64' : 'utf8'));
      if (eof) return Buffer.concat(chunks);
    }
    throw tooLarge(url, MOST_PAGE_BYTES);
  } finally {
    await cdp.send('IO.close', { handle });
  }
}
