import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { UsageError } from '../model/halt.js';
import { DEFAULT_STATE, makeStateFolder } from '../store/database.js';
import { digestOf } from '../store/scope.js';
import { sameSiteHosts, typedAddress } from '../template/typed-address.js';
import { loadTemplate } from '../template/load.js';
import type { WrittenTemplate } from '../template/written.js';

const LONGEST_NAME = 60;

type WrittenCrawl = NonNullable<WrittenTemplate['crawl']>;

/** The keys of a template that `deepcrawl crawl` takes as options. */
export interface CrawlOptions extends WrittenCrawl, Pick<WrittenTemplate, 'hosts'> {
  rate?: string;
  concurrency?: number;
  state?: string;
}

/** Each start has a history of its own, so a name that would lose part of it ends in a digest. */
function nameOf({ host, pathname, search }: URL): string {
  const place = host.replace(/^www\./, '') + pathname.replace(/\/$/, '') + search;
  const name = place.replace(/[^a-z\d]+/gi, '-').replace(/^-|-$/g, '');
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}-${digestOf(place).slice(0, 6)}` : name;
}

/** A template's complaint, with each key named as the option that set it. */
function inOptions({ message }: UsageError): string {
  const asOption = (_: string, key: string): string => `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
  return message.replace(/^template {2}/gm, '').replace(/`(\w+)`/g, asOption);
}

/** Writes the template of a crawl from an address into the crawl's state folder, and gives its path. */
export async function crawlTemplate(url: string, options: CrawlOptions = {}): Promise<string> {
  const { rate, concurrency, hosts = [], state = DEFAULT_STATE, ...crawl } = options;
  const start = typedAddress(url);
  const name = nameOf(start);
  const template: WrittenTemplate = {
    name,
    start: start.href.replaceAll('${', '$%7B'),
    hosts: [...sameSiteHosts(start), ...[hosts].flat()],
    crawl,
    pace: { rate, concurrency },
  };
  await loadTemplate(template).catch((cause: unknown) => {
    throw cause instanceof UsageError ? new UsageError(inOptions(cause), { cause }) : cause;
  });
  const file = join(state, name, 'crawl.yaml');
  makeStateFolder(join(state, name));
  writeFileSync(file, `# Written anew by each \`deepcrawl crawl\`. Copy it to change it.\n${stringify(template)}`);
  return file;
}
