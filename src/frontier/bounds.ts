import { unescape } from 'node:querystring';
import picomatch from 'picomatch';
import type { Shard } from '../model/source.js';
import type { Crawl, Template } from '../template/template.js';
import { canonical } from './identity.js';

/** Which addresses a crawl, or one shard of it, may follow. */
export class CrawlBounds {
  /** The addresses of `start` that this shard begins with. */
  readonly starts: URL[];
  readonly #hosts: Set<string>;
  readonly #othersHosts: Set<string>;
  readonly #included: (path: string) => boolean;
  readonly #excluded: (path: string) => boolean;

  constructor(template: Template, crawl: Crawl, shard: Shard = { index: 1, count: 1 }) {
    const starts = template.start.flatMap((address) => canonical(address) ?? []);
    // Dealt out in turn, because a hash would leave some shards without a host.
    const names = [...new Set(starts.map((url) => url.hostname))].sort();
    this.#othersHosts = new Set(names.filter((_, at) => at % shard.count !== shard.index - 1));
    this.starts = starts.filter((url) => !this.isOthers(url));
    this.#hosts = new Set([...names, ...template.hosts.map((name) => name.toLowerCase())]);
    this.#included = crawl.include.length > 0 ? picomatch(crawl.include, { dot: true }) : () => true;
    this.#excluded = picomatch(crawl.exclude, { dot: true });
  }

  hasHost(url: URL): boolean {
    return this.#hosts.has(url.hostname);
  }

  /** Whether its host is another shard's. */
  isOthers(url: URL): boolean {
    return this.#othersHosts.has(url.hostname);
  }

  /** A glob may spell the path with escapes or without, and `/guide` also names `/guide/`. */
  hasPath({ pathname }: URL): boolean {
    const spellings = [...new Set([pathname, unescape(pathname), pathname.replace(/(?<=.)\/$/, '')])];
    return spellings.some((path) => this.#included(path)) && !spellings.some((path) => this.#excluded(path));
  }
}
