import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { seeded } from './drive.js';

const CHAPTERS = 20;
const ASSETS: Record<string, [type: string, body: string]> = {
  '/site.css': ['text/css', '.phone-menu { display: none } .note { border: 1px solid }'],
  '/site.js': ['text/javascript', "document.documentElement.addEventListener('keydown', () => undefined);"],
};

const pathOf = (number: number): string => (number === 0 ? '/' : `/part-${number % CHAPTERS}/page-${number}.html`);

/** A page of about 12 kB: a menu, a search box, five sections of prose with links, and links on to four new pages. */
function pageOf(number: number, pages: number): string {
  const random = seeded(`page ${number}`);
  const below = (most: number): number => Math.floor(random() * most);
  const word = (): string => (1e3 + below(5000) * 7919).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[+digit]!);
  const words = (count: number): string => Array.from({ length: count }, word).join(' ');
  const link = (to: number): string => `<a href="${pathOf(to)}">${words(2)}</a>`;
  const list = (items: string[]): string => `<ul>${items.map((item) => `<li>${item}</li>`).join('')}</ul>`;
  const paragraph = (): string => `<p>${words(40)} <code>${word()}</code>, ${words(40)}.</p>`;
  const section = (): string =>
    `<section id="${word()}"><h2>${words(3)}</h2>${paragraph()}${paragraph()}
     <p class="note">${words(30)} ${link(below(pages))} ${words(30)}.</p>${list([words(8), words(8), words(8)])}</section>`;
  const menu = list(Array.from({ length: Math.min(CHAPTERS, pages) }, (_, at) => link(at)));
  const onward = [1, 2, 3, 4].map((step) => 4 * number + step).filter((next) => next < pages);
  return `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Page ${number}</title>
    <link rel="stylesheet" href="/site.css"><script src="/site.js"></script></head><body>
    <header><form action="/search" role="search"><input name="q" aria-label="Search"><button>Search</button></form></header>
    <nav>${menu}</nav><div class="phone-menu">${link(0)}</div>
    <main><h1>${words(4)}</h1>${Array.from({ length: 5 }, section).join('')}</main>
    <footer>${onward.map(link).join(' ')}<p>${words(20)}</p></footer></body></html>`;
}

/** Serves a made-up manual of static pages on loopback. */
export async function startManual(pages: number): Promise<{ url: string; close(): void }> {
  const bodies = new Map(Array.from({ length: pages }, (_, number) => [pathOf(number), pageOf(number, pages)]));
  const server = createServer(({ url = '' }, response) => {
    const [type, body] = ASSETS[url] ?? ['text/html; charset=utf-8', bodies.get(url)];
    response.writeHead(body ? 200 : 404, { 'content-type': type, 'cache-control': 'max-age=3600' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close: () => server.close() };
}
