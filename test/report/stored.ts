import { seeded } from '../../bench/plan/drive.js';
import { answer } from '../../bench/plan/site.js';
import { recordKey } from '../../src/model/record.js';
import { finish } from '../../src/run/finish.js';
import { prepare } from '../../src/run/prepare.js';
import { resumeOrBegin } from '../../src/run/run-state.js';
import { openForRun } from '../../src/store/database.js';
import { stateFolder } from '../../src/store/scope.js';

export const COUNTIES = ['Alder', 'Birch', 'Cedar', 'Elm', 'Hazel', 'Maple'];
const DAY_MS = 86_400_000;

/** Permits of 2020 to 2023, more of them in the later years. */
export function permits(count) {
  const random = seeded(count);
  const pick = (items) => items[Math.floor(random() ** 2 * items.length)];
  const syllables = 'ma be co sa li ro an del fi gu ha jo ke ne pa tu vi wo'.split(' ');
  const word = () => pick(syllables) + pick(syllables);
  return Array.from({ length: count }, (_, at) => ({
    id: `P${String(at).padStart(5, '0')}`,
    issued: new Date(Date.UTC(2020, 0) + Math.floor(Math.sqrt(random()) * 1461) * DAY_MS).toISOString().slice(0, 10),
    county: pick(COUNTIES),
    owner: word() + word(),
    work: `${word()} ${word()} ${word()}`,
    fee: at % 4 === 0 ? null : 25 * pick([1, 2, 3, 4, 8, 20, 100]),
  }));
}

const iso = (date) => date.replace(/(\d\d)\/(\d\d)\/(\d{4})/, '$3-$1-$2');

export function register(rows, cap = 50) {
  const byId = new Map(rows.map((row) => [row.id, [row]]));
  function find({ From, To, County, Owner, Words, Number }) {
    if (Number) return byId.get(Number) ?? [];
    const [from, to] = [iso(From ?? '0'), iso(To ?? '9')];
    return rows.filter(
      (row) =>
        row.issued >= from &&
        row.issued <= to &&
        (!County || row.county === County) &&
        row.owner.startsWith(Owner ?? '') &&
        (!Words || row.work.split(' ').includes(Words)),
    );
  }
  return { find, options: () => COUNTIES, cap, totals: true };
}

export const DATES = {
  range: ['From', 'To'],
  min: '2020-01-01',
  max: '2023-12-31',
  format: 'MM/dd/yyyy',
  field: 'issued',
};

export const templateWith = (form, cap = 50) => ({
  name: 'permits',
  start: 'https://permits.example.org/search',
  form,
  results: {
    rows: 'tr',
    key: 'id',
    total: '.count',
    cap,
    fields: {
      id: '.id',
      issued: { select: '.issued', type: 'date' },
      county: '.county',
      owner: '.owner',
      work: '.work',
      fee: { select: '.fee', type: 'number', optional: true },
    },
  },
});

/**
 * Stores a run of the real planner against a simulated site, far faster than a browser could.
 * `fails(task, number)` makes a query fail, and `killAt` leaves the run open at that query, with no summary unless `stop` says why.
 */
export async function storeRun(state, template, site, { fails = () => false, killAt = Infinity, stop, ...more } = {}) {
  const options = { state, out: [], ...more };
  const prepared = await prepare(template, options);
  const opened = openForRun(stateFolder(prepared.template, state));
  const stored = await resumeOrBegin(opened.db, prepared, options, () => undefined);
  const { source, ledger, gathered, run } = stored;
  opened.db.transaction(() => {
    for (let task = source.next(); task; task = source.next()) {
      ledger.issue(task);
      if (ledger.queries >= killAt) return;
      const finding = fails(task, ledger.queries) ? { kind: 'failed', reason: 'HTTP 500' } : answer(site, task);
      for (const { fields } of finding.seen ?? [])
        gathered.put({ key: recordKey(fields, ['id']), fields }, { task: task.id, rank: '', inputs: [] });
      ledger.end(task, finding);
      source.learn(task, finding);
      const [requests, at] = [++run.traffic.requests, run.startedAt + run.traffic.requests * 1000];
      ledger.progress(run.traffic, at);
      if (requests < 100 || requests % 50 === 0) ledger.tick({ at, records: gathered.count, requests });
    }
  })();
  const outcome = { stop, account: source.account(), ...source.outlook(), shortCuts: {}, isResumed: false };
  const summary = killAt === Infinity || stop ? await finish(stored, prepared, options, outcome) : undefined;
  opened.close();
  return summary;
}
