// Turns the pages that records were read from into entries of the archive.
import { hash } from 'node:crypto';
import { contentOf } from '../dom/stored-page.js';
import { header, type HeaderMap, type Reply } from '../model/http.js';
import type { Page } from '../model/page.js';
import type { ListRef, PageRef } from '../model/page-ref.js';
import type { ArchivedPage, DetailRef } from '../model/sources.js';
import type { Validators } from '../model/task.js';
import type { Secrets } from '../template/secrets.js';
import type { TaskScope } from './scope.js';

/** 132 bits. */
const DIGEST_LENGTH = 22;

function entryOf(secrets: Secrets, page: Page, step: string): ArchivedPage {
  const safe = (file: Reply | undefined): Reply | undefined =>
    file && secrets.exist ? { ...file, body: secrets.redactBytes(file.body) } : file;
  const stored = contentOf({ ...page, file: safe(page.file), exported: safe(page.exported) });
  const content = JSON.stringify(secrets.redact(stored));
  const kind = `${step} ${stored.markup === undefined ? 'drawn' : 'sent'}`;
  return { digest: hash('sha256', content, 'base64url').slice(0, DIGEST_LENGTH), kind, content };
}

/** Sends a page to the archive with the task's next records, along with any proofs that it rests on. */
function archive({ template, secrets, outbox }: TaskScope, page: Page, step: string): PageRef {
  const { dom, fetchedAt, proof } = page;
  const ref = { url: secrets.redact(dom.url), fetchedAt };
  if (template.archive === 'none') {
    proof?.pairs.splice(0);
    return ref;
  }
  const entry = entryOf(secrets, page, step);
  outbox.pages.push(entry);
  for (const pair of proof?.pairs ?? []) {
    const sent = entryOf(secrets, pair.sent, step);
    const drawn = entryOf(secrets, pair.drawn, step);
    outbox.pages.push(sent, drawn);
    outbox.proofs.push({
      proof: proof!.name,
      url: secrets.redact(pair.sent.dom.url),
      sent: sent.digest,
      drawn: drawn.digest,
    });
    // Until then another task may send it too, as this one may never get that far.
    outbox.onceSent(() => (proof!.pairs = proof!.pairs.filter((other) => other !== pair)));
  }
  return { ...ref, digest: entry.digest, proof: proof?.name };
}

export function validatorsOf(reply: { headers: HeaderMap }): Validators | undefined {
  const etag = header(reply, 'etag') || undefined;
  const lastModified = header(reply, 'last-modified') || undefined;
  return etag || lastModified ? { etag, lastModified } : undefined;
}

/** Whether the document is all there is to a page, so that an answer of 304 would speak for the whole. */
function isSelfContained({ markup, exchanges, scripts = [], dom }: Page): boolean {
  if (markup !== undefined) return true;
  const isOneDocument = exchanges.length > 0 && exchanges.every(({ kind }) => kind === 'page');
  return isOneDocument && scripts.length === 0 && !dom.url.includes('#');
}

export function archiveDetail(scope: TaskScope, page: Page, level: number, askedBy: string): DetailRef {
  const validators = isSelfContained(page) ? scope.secrets.redact(validatorsOf(page)) : undefined;
  return { ...archive(scope, page, `detail ${level}`), askedBy: scope.secrets.redact(askedBy), validators };
}

/** A file's text is in its record, and an answer of 304 has no content. */
export function archiveCrawled(scope: TaskScope, page: Page, askedBy: string): DetailRef {
  const { dom, fetchedAt, file, status } = page;
  const hasContent = !file && status !== 304;
  return { ...(hasContent ? archive(scope, page, 'crawled') : { url: dom.url, fetchedAt }), askedBy };
}

/** Archives a page of results with this many rows. Gives the reference for the row at each place. */
export function archiveList(scope: TaskScope, page: Page, rows: number): (at: number) => ListRef {
  const ref = archive(scope, page, 'results');
  return (at) => ({ ...ref, at, rows });
}
