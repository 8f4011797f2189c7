// What the checks and audits add to the requests of healthy runs, on generated sites of 1,000 to 3,000 records.
import { Chance } from './simulator/chance.js';
import { designOf } from './simulator/design.js';
import { checkingRequests } from './simulator/overhead.js';
import { claimsSuccess, simulate } from './simulator/simulate.js';

const SITES = 100;

const costs: { groups: string[]; needed: number; added: number }[] = [];
for (let seed = 0; seed < SITES; seed++) {
  const chance = new Chance(seed);
  const design = designOf(chance, chance.between(1000, 3000));
  const run = await simulate(design, seed);
  if (!claimsSuccess(run)) console.log(`Seed ${seed} ended ${run.summary.status}`);
  const added = checkingRequests(run.site);
  const kind =
    design.details === 'none' ? `lists alone, total ${design.total}` : 'with a page or a file for each record';
  costs.push({ groups: ['all', kind], needed: run.site.requests - added, added });
}

const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
console.table(
  [...new Set(costs.flatMap(({ groups }) => groups))].sort().map((sites) => {
    const runs = costs.filter(({ groups }) => groups.includes(sites));
    const sum = (name: 'needed' | 'added'): number => runs.reduce((total, run) => total + run[name], 0);
    const shares = runs.map(({ needed, added }) => added / needed).sort((a, b) => a - b);
    return {
      sites,
      runs: runs.length,
      'added in all': percent(sum('added') / sum('needed')),
      median: percent(shares[Math.floor(shares.length / 2)]!),
      worst: percent(shares.at(-1)!),
      'under 3%': shares.filter((share) => share < 0.03).length,
    };
  }),
);
