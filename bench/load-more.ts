// What a step of a growing list costs: Load more and scrolling, at some steps and at ten times as many.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { harvest, rounded } from './whole/process.js';

const ROWS_A_STEP = 20;
const LOAD = `let step = 1;
  async function load() {
    const rows = await (await fetch('/rows?step=' + step++)).text();
    document.querySelector('tbody').insertAdjacentHTML('beforeend', rows);
  }`;
const WAYS = {
  more: { pages: { more: 'button' }, markup: `<button onclick="load()">Load more</button><script>${LOAD}</script>` },
  scroll: {
    pages: { scroll: true },
    markup: `<div id="end">Loading</div><script>${LOAD}
      new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && load()).observe(end)</script>`,
  },
};

function rowsOf(step: number, steps: number): string {
  const ids = Array.from({ length: step < steps ? ROWS_A_STEP : 0 }, (_, at) => step * ROWS_A_STEP + at);
  return ids
    .map((id) => `<tr style="height: 60px"><td>L${id}</td><td>Firm ${(id * 7919) % 10_007}</td></tr>\n`)
    .join('');
}

const figures = [];
for (const [way, { pages, markup }] of Object.entries(WAYS)) {
  for (const steps of [51, 501]) {
    const records = steps * ROWS_A_STEP;
    const server = createServer(({ url = '' }, response) => {
      const step = /^\/rows\?step=(\d+)/.exec(url)?.[1];
      const page = `<!doctype html><p>${records} licences</p><table><thead><tr><th>Licence<th>Owner</thead>
        <tbody>${rowsOf(0, steps)}</tbody></table>${markup}`;
      response.writeHead(step || url === '/' ? 200 : 404, { 'content-type': 'text/html' });
      response.end(step ? rowsOf(Number(step), steps) : page);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const fields = { id: { column: 'Licence' }, owner: { column: 'Owner' } };
    const template = {
      start: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
      results: { rows: 'tbody > tr', key: 'id', fields, total: 'p' },
      pages,
      pace: { rate: 'unlimited' },
    };
    const { cpuSeconds, ownCpuSeconds } = await harvest(`${way}${steps}`, template, records);
    server.close().closeAllConnections();
    figures.push({
      way,
      steps: steps - 1,
      records,
      'CPU s': rounded(cpuSeconds),
      'of which Node': rounded(ownCpuSeconds),
    });
  }
}
console.table(figures);
