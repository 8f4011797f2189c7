import { StaleSessionError, type View } from '../session/session.js';

const kindOf = (url: string): string => url.replace(/[?#].*/s, '').replace(/\d+/g, '0');

/**
 * Decides whether a page can be believed although a request of its own failed or was ruled out. Such a request is taken
 * to matter, unless it never works and pages are whole without it, as with a broken counter.
 */
export class Doubts {
  /** Whether Next on this site's last page is known to lead to an empty one. */
  endsEmpty = false;
  /** Whether the form has been filled in once, after which a page without it is a passing fault. */
  hasFitted = false;
  /** The entries of `detail` whose fields some page has had, after which a page with none is a passing fault too. */
  readonly fittingDetails = new Set<number>();
  /** How many detail pages had none of their fields before any had fitted. */
  bareDetails = 0;
  readonly #worked = new Set<string>();
  readonly #suspects = new Set<string>();
  readonly #harmless = new Set<string>();

  /** `isConvincing` says that the view shows all that was looked for. Gives a warning the first time that one is let pass. */
  check({ trouble, disallowed, exchanges }: View, isConvincing: boolean): string | undefined {
    for (const { kind, status, request } of exchanges) {
      if (kind !== 'page' && status && status < 400 && request.url !== trouble?.url && this.#worked.size < 10_000)
        this.#worked.add(kindOf(request.url));
    }
    const fault = trouble ?? disallowed;
    const kind = kindOf(fault?.url ?? '');
    if (!fault || (this.#harmless.has(kind) && !this.#worked.has(kind))) return undefined;
    if (!isConvincing || this.#worked.has(kind) || trouble?.status === 429) throw fault;
    if (trouble && !this.#suspects.has(kind)) {
      this.#suspects.add(kind);
      throw new StaleSessionError(trouble.message);
    }
    this.#harmless.add(kind);
    return `pages were read without a request of theirs, to ${fault.url}: ${fault.message}`;
  }
}
