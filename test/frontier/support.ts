import { HOME, drive, pageAt, seeded, type DriveOptions, type Web } from '../../bench/crawl/drive.js';
import type { PageFinding } from '../../src/model/finding.js';
import { loadTemplate } from '../../src/template/load.js';

type Site = Record<string, string[] | ({ links?: string[] } & Partial<Omit<PageFinding, 'links'>>)>;

export const pathOf = (url: string) => url.replace(HOME, '');

/** A web from each path to its links, or to its finding. Any other path is a 404, and `url` is where a path redirects. */
export function webOf(site: Site): Web {
  return function answer(task) {
    const page = site[pathOf(task.url)] ?? { status: 404 };
    const { links = [], url, ...more } = Array.isArray(page) ? { links: page, url: undefined } : page;
    return url ? answer({ ...task, url: new URL(url, HOME).href }) : pageAt(task.url, links, more);
  };
}

export async function crawl(settings: object, site: Site | Web, options: DriveOptions & { more?: object } = {}) {
  const template = await loadTemplate({ start: `${HOME}/`, crawl: settings, ...options.more });
  const { asked, records, account } = drive(template, typeof site === 'function' ? site : webOf(site), options);
  const byPath = Object.fromEntries([...records].map(([url, fields]) => [pathOf(url), fields]));
  return { asked: asked.map(pathOf), records: byPath, paths: Object.keys(byPath).sort(), ...account };
}

/** Made-up words that share no more than chance with those of another seed. */
export function prose(seed: string, length = 300) {
  const random = seeded(seed);
  const letter = () => String.fromCharCode(97 + Math.floor(random() * 26));
  return Array.from({ length }, () => Array.from({ length: 6 }, letter).join('')).join(' ');
}
