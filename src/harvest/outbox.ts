import type { Batch, Capture, LateFlaw, Skip, Total } from '../model/finding.js';
import type { Exchange, Page } from '../model/page.js';
import type { ArchivedPage, ProofPair } from '../model/sources.js';
import type { TaskContext } from './contract.js';

const NOT_CAPTURED = /^(set-cookie2?|content-(encoding|length)|transfer-encoding)$/;

/** What a task has to tell its run. It goes out with the next records. */
export class Outbox {
  readonly warnings: string[] = [];
  readonly skipped: Skip[] = [];
  readonly lateFlaws: LateFlaw[] = [];
  total: Total | undefined;
  readonly pages: ArchivedPage[] = [];
  readonly proofs: ProofPair[] = [];
  readonly #captures: Capture[] = [];
  readonly #onceSent: (() => void)[] = [];
  readonly #context: TaskContext;

  constructor(context: TaskContext) {
    this.#context = context;
  }

  /** Keeps the replies behind a page for the WARC file. Cookies and posted forms are left out, as they may be secrets. */
  capture({ exchanges, fetchedAt, dom }: Page): void {
    for (const exchange of exchanges) this.#captureReply(exchange, dom.url, fetchedAt);
  }

  onceSent(then: () => void): void {
    this.#onceSent.push(then);
  }

  async send({ records = [], deferred = [], withdrawn = [] }: Partial<Batch> = {}): Promise<void> {
    const captures = this.#captures.splice(0);
    const notes = {
      warnings: [...new Set(this.warnings.splice(0))],
      skipped: this.skipped.splice(0),
      lateFlaws: this.lateFlaws.splice(0),
      pages: this.pages.splice(0),
      proofs: this.proofs.splice(0),
    };
    const waiting = this.#onceSent.splice(0);
    const { total } = this;
    this.total = undefined;
    const isEmpty = [records, deferred, withdrawn, captures, ...Object.values(notes)].every(
      ({ length }) => length === 0,
    );
    if (total || !isEmpty) await this.#context.deliver({ records, deferred, withdrawn, captures, total, ...notes });
    for (const then of waiting) then();
  }

  #captureReply({ request, status, headers, body }: Exchange, page: string, at: string): void {
    if (!status || !headers || status === 304) return;
    if (!body && !headers.location) return;
    const kept = Object.entries(headers).filter(([name]) => !NOT_CAPTURED.test(name));
    this.#captures.push({
      url: request.url,
      page,
      method: request.method,
      status,
      headers: Object.fromEntries(kept.map(([name, value]) => [name, [value ?? ''].flat().join(', ')])),
      at,
      bodyBase64: (body ?? Buffer.alloc(0)).toString('base64'),
    });
  }
}
