/** What may stand in a template. Text is escaped, lists are joined, and `false`, `null` and `undefined` are left out. */
export type Content = Markup | string | number | false | null | undefined | Content[];

/** Only `html` makes these, so text cannot reach the page unescaped. */
class Markup {
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  toString(): string {
    return this.#source;
  }
}
export type { Markup };

function written(content: Content): string {
  if (content instanceof Markup) return content.toString();
  if (Array.isArray(content)) return content.map(written).join('');
  if (content === false || content === null || content === undefined) return '';
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** HTML or SVG, with every value escaped. Attributes must be quoted. The source's indentation is dropped. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, at) => part.replace(/\s*\n\s*/g, ' ') + written(values[at])).join(''));
}

export function clipped(text: string, length = 200): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '')}…` : text;
}

const LONGEST_LINK = 2000;

/** A link if the address is an http or https one, and else plain text. It shows `text`, or the address. */
export function link(address: string, text?: string): Markup {
  const url = address.length <= LONGEST_LINK && /^https?:\/\/\S+$/i.test(address) ? URL.parse(address) : null;
  if (!url) return html`<bdi>${clipped(text ?? address)}</bdi>`;
  url.username = url.password = '';
  return html`<a href="${url.href}" rel="noreferrer"
    >${text === undefined ? clipped(url.href) : html`<bdi>${clipped(text)}</bdi>`}</a
  >`;
}
