import { parseHtml } from '../../dom/parse.js';
import type { Page, PageKind } from '../../model/page.js';
import type { Fields } from '../../model/record.js';
import { digestOf } from '../../read/digest.js';
import type { Reading } from '../../read/fields.js';
import type { PageReader } from '../../read/reader.js';
import { Boilerplate } from './boilerplate.js';
import { KnownMarkup, hasScripts } from './known-markup.js';
import { KnownProse } from './known-prose.js';

const isTraitOf = (name: string, trait: string): boolean => trait === name || trait.startsWith(`${name}: `);

/** Whether the pages that a proof compared also vouch for fields that were added or edited later. */
export class StoredProof {
  readonly #reader: PageReader;
  readonly #kind: PageKind;
  readonly #edited: string[];
  readonly #knownMarkup: KnownMarkup;
  readonly #boilerplate = new Boilerplate();
  readonly #disagreeing = new Set<string>();
  /** The blanks and the shapes of value that some pair has covered. */
  readonly #covered = new Set<string>();

  /** `pairs` is called twice, so that its pages need not all be held at once. */
  constructor(
    reader: PageReader,
    kind: PageKind,
    edited: string[],
    pairs: () => Iterable<{ sent: Page; drawn: Page }>,
  ) {
    this.#reader = reader;
    this.#kind = kind;
    this.#edited = edited;
    this.#knownMarkup = new KnownMarkup(kind.kind === 'crawled' ? new KnownProse() : undefined);
    let count = 0;
    for (const { sent, drawn } of pairs()) {
      // A page that only did without some requests was drawn by the browser, and shows what that hid.
      if (sent.markup !== undefined) this.#knownMarkup.study(sent.dom, drawn.dom)(true);
      count++;
      if (kind.kind === 'detail') this.#studyBoilerplate(sent);
    }
    if (count === 0) for (const name of edited) this.#disagreeing.add(name);
    for (const { sent, drawn } of edited.length > 0 ? pairs() : []) this.#compare(sent, drawn);
  }

  /** Markup without the menus and footers that no field reads, which are most of the time that it takes to parse. */
  cut(markup: string): string {
    return this.#boilerplate.cut(markup);
  }

  /** Hides in a page what the browser would have, and gives the fields that cannot be trusted on it. */
  unprovenOn(page: Page): string[] {
    this.#knownMarkup.hideKnown(page.dom);
    if (this.#edited.length === 0) return [];
    // With no script, no value can have been filled in or rewritten.
    const strange = hasScripts(page.dom) ? this.#traitsOf(page).filter((trait) => !this.#covered.has(trait)) : [];
    return this.#edited.filter(
      (name) => this.#disagreeing.has(name) || strange.some((trait) => isTraitOf(name, trait)),
    );
  }

  #studyBoilerplate(sent: Page): void {
    const read = (markup: string): string => {
      const page = { ...sent, dom: parseHtml(markup, sent.dom.url) };
      return digestOf(this.#reader, page, { ...this.#kind, settings: [] }).text;
    };
    if (sent.markup !== undefined) this.#boilerplate.study(sent.markup, read);
  }

  #compare(sent: Page, drawn: Page): void {
    this.#knownMarkup.hideKnown(sent.dom);
    const asSent = this.#readingsOf(sent);
    const asDrawn = this.#readingsOf(drawn);
    const textOf = (readings: Pick<Reading, 'fields' | 'files'>[], name: string): string =>
      JSON.stringify(
        readings.map(({ fields, files }) => [
          fields[name],
          files.flatMap(({ field, url }) => (field === name ? [url] : [])),
        ]),
      );
    for (const name of this.#edited) if (textOf(asSent, name) !== textOf(asDrawn, name)) this.#disagreeing.add(name);
    for (const trait of this.#traitsOf(drawn)) this.#covered.add(trait);
  }

  #traitsOf(page: Page): string[] {
    const { blanks, shapes } = digestOf(this.#reader, page, { ...this.#kind, settings: [] });
    return [...blanks, ...shapes];
  }

  #readingsOf(page: Page): Pick<Reading, 'fields' | 'files'>[] {
    const kind = this.#kind;
    if (kind.kind === 'detail') return [this.#reader.detail(page, kind.level, [])];
    if (kind.kind === 'results') return this.#reader.results(page, []).rows;
    const { rows, title, text } = this.#reader.crawled(page);
    const fields: Fields = { title, text };
    return this.#reader.template.results ? rows : [{ fields, files: [] }];
  }
}
