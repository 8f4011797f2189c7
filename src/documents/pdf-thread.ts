import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { DocumentError, type DocumentLimits } from './limits.js';
import type { PdfAnswer, PdfRequest } from './pdf-worker.js';

/** WebAssembly never gives memory back, so a thread with nothing to do is ended. */
const IDLE_MILLISECONDS = 10_000;

let idle: { worker: Worker; timer: NodeJS.Timeout } | undefined;

function takeWorker(): Worker {
  clearTimeout(idle?.timer);
  const worker = idle?.worker ?? new Worker(new URL('pdf-worker.js', import.meta.url), { execArgv: [] });
  idle = undefined;
  worker.ref();
  return worker;
}

function keepWorker(worker: Worker): void {
  const end = (): void => {
    idle = undefined;
    void worker.terminate();
  };
  worker.unref();
  idle = { worker, timer: setTimeout(end, IDLE_MILLISECONDS).unref() };
}

/** Reads a PDF in a thread of its own, which alone loads the library. A thread that has failed is not used again. */
export async function pdfText(bytes: Uint8Array, limits: DocumentLimits, signal?: AbortSignal): Promise<string> {
  const worker = takeWorker();
  const stop = new AbortController();
  const abort = (): void => stop.abort(signal?.reason);
  const giveUp = (): void => stop.abort(new DocumentError(`took more than ${limits.seconds} s to read`));
  const timer = setTimeout(giveUp, limits.seconds * 1000);
  signal?.addEventListener('abort', abort);
  try {
    worker.postMessage({ bytes, limits } satisfies PdfRequest);
    const [answer] = (await once(worker, 'message', { signal: stop.signal })) as [PdfAnswer];
    if ('problem' in answer) throw new DocumentError(answer.problem);
    keepWorker(worker);
    return answer.text;
  } catch (error) {
    await worker.terminate();
    throw stop.signal.aborted ? stop.signal.reason : error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}
