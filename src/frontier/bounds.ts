import type { Shard } from '../model/source.js';
import { addressMatcher } from '../template/address-globs.js';
import type { Crawl, Template } from '../template/template.js';
import { canonical } from './identity.js';

/** Which addresses a crawl, or one shard of it, may follow. */
export class CrawlBounds {
  /** The addresses of `start` that this shard begins with. */
  readonly starts: URL[];
  readonly #hosts: Set<string>;
  readonly #othersHosts: Set<string>;
  readonly #included: (url: URL) => boolean;
  readonly #excluded: (url: URL) => boolean;

  constructor(template: Template, crawl: Crawl, shard: Shard = { index: 1, count: 1 }) {
    const starts = template.start.flatMap((address) => canonical(address) ?? []);
    // Dealt out in turn, because a hash would leave some shards without a host.
    const names = [...new Set(starts.map((url) => url.hostname))].sort();
    this.#othersHosts = new Set(names.filter((_, at) => at % shard.count !== shard.index - 1));
    this.starts = starts.filter((url) => !this.isOthers(url));
    this.#hosts = new Set([...names, ...template.hosts.map((name) => name.toLowerCase())]);
    this.#included = crawl.include.length > 0 ? addressMatcher(crawl.include) : () => true;
    this.#excluded = addressMatcher(crawl.exclude);
  }

  hasHost(url: URL): boolean {
    return this.#hosts.has(url.hostname);
  }

  /** Whether its host is another shard's. */
  isOthers(url: URL): boolean {
    return this.#othersHosts.has(url.hostname);
  }

  excludes(url: URL): boolean {
    return this.#excluded(url);
  }

  /** Whether `include` and `exclude` let it through. */
  passesGlobs(url: URL): boolean {
    return this.#included(url) && !this.#excluded(url);
  }
}
