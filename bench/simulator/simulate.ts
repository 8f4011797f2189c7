import type { Fields } from '../../src/model/record.js';
import { EXIT_CODES, type Summary } from '../../src/model/summary.js';
import { Chance } from './chance.js';
import { designOf, type Design, type Permit } from './design.js';
import { FaultInjector, PASSING_FAULTS, type Fault } from './faults.js';
import { harvest } from './harvest.js';
import { fileOf } from './pages.js';
import { SimulatedSite } from './site.js';
import { templateOf } from './template.js';

export interface SimulatedRun {
  design: Design;
  fault: Fault | undefined;
  site: SimulatedSite;
  summary: Summary;
  /** How the output differs from the site's records. */
  errors: string[];
}

function recordOf({ id, name, issued, district, fee }: Permit, { details }: Design): Fields {
  const row = { id, name, issued: issued || null, district: district || null };
  if (details === 'none') return row;
  return details === 'file' ? { ...row, file: fileOf({ id } as Permit) } : { ...row, fee, holder: name };
}

/** A record that came or went during the run may be there or not. */
function errorsIn(records: Fields[], { register }: SimulatedSite, design: Design): string[] {
  const textOf = (permit: Permit): string => JSON.stringify(recordOf(permit, design));
  const held = new Set(records.map((record) => JSON.stringify(record)));
  const real = new Set(register.all.map(textOf));
  return [
    ...[...register.lasting].map(textOf).flatMap((record) => (held.has(record) ? [] : `missing ${record}`)),
    ...[...held].flatMap((record) => (real.has(record) ? [] : `false ${record}`)),
  ];
}

export async function simulate(design: Design, seed: number, fault?: Fault): Promise<SimulatedRun> {
  const site = new SimulatedSite(design, new FaultInjector(fault), new Chance(seed));
  const { summary, records } = await harvest(templateOf(design), site);
  return { design, fault, site, summary, errors: errorsIn(records, site, design) };
}

/** One fault at a random place among those that the healthy run came to. */
function faultFor({ site }: SimulatedRun, chance: Chance): Fault {
  const [kind, occasions] = chance.pick([...site.faults.occasions]);
  const mayLast = (PASSING_FAULTS as readonly string[]).includes(kind);
  return { kind, occasion: chance.between(0, occasions - 1), isLasting: mayLast && chance.happens(0.5) };
}

/** A generated site, run once in health and once with a fault. */
export async function simulatePair(seed: number): Promise<{ healthy: SimulatedRun; faulty: SimulatedRun }> {
  const chance = new Chance(seed);
  const design = designOf(chance);
  const healthy = await simulate(design, seed);
  return { healthy, faulty: await simulate(design, seed, faultFor(healthy, chance)) };
}

export const claimsSuccess = ({ summary }: SimulatedRun): boolean => EXIT_CODES[summary.status] === 0;
export const isFalseSuccess = (run: SimulatedRun): boolean => claimsSuccess(run) && run.errors.length > 0;
