import { restorePage, type PageContent } from '../dom/stored-page.js';
import type { Page, PageKind } from '../model/page.js';
import type { PageRef } from '../model/page-ref.js';
import type { ArchiveReader, FieldDigests } from '../model/sources.js';
import type { PageReader } from '../read/reader.js';
import { StoredProof } from '../session/short-cut/stored-proof.js';
import { REDACTED } from '../template/secrets.js';

export interface StoredPage {
  page: Page;
  /** The fields that only a browser could be trusted to read on it. */
  unproven: string[];
  /** A secret was taken out of it, so its links may not work. */
  isRedacted: boolean;
}

/** The pages of the archive, made ready to be read by today's template. */
export class StoredPages {
  readonly #archive: ArchiveReader;
  readonly #reader: PageReader;
  readonly #fields: FieldDigests;
  readonly #proofs = new Map<string, StoredProof>();
  #lastList: { name: string; stored: StoredPage | undefined } | undefined;

  constructor(archive: ArchiveReader, reader: PageReader, fields: FieldDigests) {
    this.#archive = archive;
    this.#reader = reader;
    this.#fields = fields;
  }

  /** Nothing if the archive lacks it. */
  get(ref: PageRef, kind: PageKind): StoredPage | undefined {
    if (kind.kind === 'detail') return this.#restore(ref, kind);
    // One page of results serves all its rows.
    const name = `${ref.digest} ${ref.url} ${ref.fetchedAt}`;
    if (this.#lastList?.name !== name) this.#lastList = { name, stored: this.#restore(ref, kind) };
    return this.#lastList.stored;
  }

  #restore(ref: PageRef, kind: PageKind): StoredPage | undefined {
    const text = ref.digest && this.#archive.content(ref.digest);
    if (!text) return undefined;
    const content = JSON.parse(text) as PageContent;
    const proof = ref.proof ? this.#proof(ref.proof, kind) : undefined;
    if (proof && content.markup) content.markup = proof.cut(content.markup);
    const page = restorePage(content, ref);
    const unproven = proof?.unprovenOn(page) ?? [];
    return { page, unproven, isRedacted: text.includes(REDACTED) };
  }

  #proof(name: string, kind: PageKind): StoredProof {
    const known = this.#proofs.get(name);
    if (known) return known;
    const { results, details } = this.#reader.template;
    const { pairs, fields } = this.#archive.proof(name);
    const onPage = kind.kind === 'detail' ? details[kind.level]!.fields : (results?.fields ?? this.#fields);
    const edited = Object.keys(onPage).filter((field) => fields[field] !== this.#fields[field]);
    const pageOf = (digest: string, url: string): Page => this.#restore({ digest, url, fetchedAt: '' }, kind)!.page;
    const proof = new StoredProof(this.#reader, kind, edited, function* () {
      for (const { url, sent, drawn } of pairs) yield { sent: pageOf(sent, url), drawn: pageOf(drawn, url) };
    });
    this.#proofs.set(name, proof);
    return proof;
  }
}
