import { resolve } from 'node:path';
import { serve } from '../../fixtures/demo/server.js';
import { allPortals } from '../../fixtures/portals.js';
import { test as base } from '../support/harness.js';

export { expect } from '../support/harness.js';

/** The practice portals in their first state, and a desk to harvest them from. */
class Portals {
  visits = [];

  constructor(desk, engine) {
    this.desk = desk;
    this.engine = engine;
  }

  async open() {
    const site = await serve(allPortals(), 0, (visit) => this.visits.push(visit));
    this.desk.cleanups.push(() => site.close());
    this.url = site.url;
    return this;
  }

  asked(path) {
    return this.visits.filter((visit) => visit.path === path);
  }

  async post(path, body) {
    await fetch(this.url + path, { method: 'POST', body });
  }

  /** The arguments that name a template of forms/ and point it here. */
  example(name) {
    return [resolve('forms', name), '--var', `site=${this.url}`, '--var', 'rate=unlimited'];
  }

  /** Runs a template of forms/ as it is. `records` are those of its own output, partial or not. */
  async runExample(name, { output = name.replace('.yaml', ''), env } = {}) {
    const args = ['run', ...this.example(name), '--engine', this.engine, '--summary', 'summary.json'];
    const ended = await this.desk.cli(args, { env });
    const records = this.desk.lines(`out/${output}${ended.code === 0 ? '' : '.partial'}.jsonl`);
    return { ...ended, records, summary: JSON.parse(this.desk.read('summary.json') ?? '{}') };
  }

  /** Runs a template that is given as an object, with `start` as a path or several. */
  run({ start, pace, ...rest }) {
    const template = { start: [start].flat().map((path) => this.url + path), ...rest };
    return this.desk.run({ ...template, pace: { rate: 'unlimited', ...pace } }, { args: ['--engine', this.engine] });
  }
}

export const test = base.extend({
  engine: ['auto', { option: true }],
  portals: async ({ desk, engine }, use) => use(await new Portals(desk, engine).open()),
});

/** Declares some tests once for each engine. Both are held to the same records. */
export function underBothEngines(declare) {
  for (const engine of ['auto', 'browser']) {
    test.describe(`--engine ${engine}`, () => {
      test.use({ engine });
      declare();
    });
  }
}

/** Items as an output holds them: these fields only, sorted by the first. */
export function asRecords(items, ...names) {
  const records = items.map((item) => Object.fromEntries(names.map((name) => [name, item[name]])));
  return records.sort((a, b) => (a[names[0]] < b[names[0]] ? -1 : 1));
}
