// The benchmark's job in one of Crawlee's crawlers: KIND START_URL OUT_FILE [BROWSER].
import { writeFileSync } from 'node:fs';
import {
  AdaptivePlaywrightCrawler,
  CheerioCrawler,
  Dataset,
  PlaywrightCrawler,
  type CheerioRoot,
  type Request,
  type RequestOptions,
} from 'crawlee';

interface Context {
  request: Request;
  parseWithCheerio: () => Promise<CheerioRoot>;
  addRequests: (requests: RequestOptions[]) => Promise<void>;
  pushData: (record: Record<string, string>) => Promise<void>;
}

const [kind, start, out, executablePath] = process.argv.slice(2);

async function requestHandler({ request, parseWithCheerio, addRequests, pushData }: Context): Promise<void> {
  const $ = await parseWithCheerio();
  const { pathname } = new URL(request.url);
  if (pathname.startsWith('/licence/')) {
    const [trade, street] = $('dd')
      .toArray()
      .map((dd) => $(dd).text());
    return pushData({ id: request.userData.id, owner: request.userData.owner, trade, street });
  }
  const offices =
    pathname === '/'
      ? $('option:not([value])')
          .toArray()
          .map((option) => ({ url: `${start}list?office=${$(option).text()}` }))
      : [];
  const links = $('tbody a, a[rel=next]')
    .toArray()
    .map((link) => ({
      url: new URL(link.attribs.href, start).href,
      userData: { id: $(link).text(), owner: $(link).parent().next().text() },
    }));
  return addRequests([...offices, ...links]);
}

const options = { requestHandler, minConcurrency: 4, maxConcurrency: 4 };
const quiet = ['--disable-background-networking', '--disable-component-update', '--disable-sync'];
const inBrowser = { ...options, launchContext: { launchOptions: { executablePath, args: quiet } } };
const crawler =
  kind === 'cheerio'
    ? new CheerioCrawler(options)
    : kind === 'adaptive'
      ? new AdaptivePlaywrightCrawler(inBrowser)
      : new PlaywrightCrawler(inBrowser);
await crawler.run([start]);
writeFileSync(out, (await Dataset.getData()).items.map((item) => JSON.stringify(item)).join('\n'));
