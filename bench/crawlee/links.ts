// A link crawl in Crawlee's Cheerio crawler, which keeps each page's title and text: START_URL OUT_FILE.
import { writeFileSync } from 'node:fs';
import { CheerioCrawler, Dataset } from 'crawlee';

const [start, out] = process.argv.slice(2);
const crawler = new CheerioCrawler({
  minConcurrency: 4,
  maxConcurrency: 4,
  async requestHandler({ request, $, enqueueLinks, pushData }): Promise<void> {
    await pushData({ url: request.url, title: $('title').text(), text: $('main').text() });
    await enqueueLinks();
  },
});
await crawler.run([start]);
writeFileSync(out, (await Dataset.getData()).items.map((item) => JSON.stringify(item)).join('\n'));
