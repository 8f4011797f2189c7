import { counted, figure } from '../../model/figures.js';
import { exactCount, isRound } from '../../model/finding.js';
import type { Split, Template } from '../../template/template.js';
import { CombinationPicker, Spread, type Pick } from './combinations.js';
import { sumOf } from './cost.js';
import { Counter, totalOf, type Count } from './counter.js';
import type { Sampler } from './sampler.js';
import { workloadOf, type SiteShape, type Workload } from './workload.js';

/** How many combinations, or parts of one, are sampled. */
const SAMPLES = 10;
/** The blank form's total is believed if it is within this factor of what the sample suggests. */
const MOST_DISAGREEMENT = 5;
/** Stands in for the cap of a site that shows only a sign. */
const GUESSED_CAP = 100;

/** The size of a run, and in sentences what that rests on. */
export interface Survey extends Workload {
  combinations: number;
  listings: number;
  isLowerBound: boolean;
  basis: string[];
}

/** Twice the standard error of the mean, as a share of the mean. */
function marginOf(counts: number[], population: number): number {
  const mean = sumOf(counts) / counts.length;
  const variance = sumOf(counts.map((count) => (count - mean) ** 2)) / Math.max(1, counts.length - 1);
  return (2 * Math.sqrt((variance / counts.length) * (1 - counts.length / population))) / mean;
}

/** Works out how much a form's run would ask, from a sample of its queries. */
export class Surveyor {
  readonly #template: Template;
  readonly #splits: Split[];
  readonly #sampler: Sampler;
  readonly #picker: CombinationPicker;
  readonly #counter: Counter;
  readonly #basis: string[] = [];

  constructor(template: Template, today: string, sampler: Sampler) {
    const spread = new Spread();
    this.#template = template;
    this.#splits = template.form?.split ?? [];
    this.#sampler = sampler;
    this.#picker = new CombinationPicker(template, today, sampler, spread);
    this.#counter = new Counter(template, today, sampler, spread);
  }

  async survey(): Promise<Survey> {
    const { picks, listings } = await this.#picker.pick(SAMPLES);
    const budget = Math.floor(SAMPLES / picks.length);
    const terms: [number, Count][] = [];
    for (const pick of picks)
      terms.push([pick.weight, await this.#counter.count(this.#counter.withRanges(pick), this.#splits, budget)]);
    await this.#sampler.readDeferred();

    const sampled = totalOf(terms);
    const combinations = Math.round(sumOf(picks.map(({ weight }) => weight)));
    const stated = combinations > picks.length ? await this.#statedTotal(picks, sampled) : undefined;
    if (stated === undefined) this.#explainSample(terms, combinations);
    else this.#basis.push(`The site states a total of ${figure(stated)} with no option chosen.`);

    const scale = stated === undefined ? 1 : stated / sampled.records;
    const site = await this.#siteShape(picks[0], sampled);
    const loads = terms.map(([weight, { records }]) => ({
      weight,
      ...workloadOf(records * scale, this.#splits, site),
    }));
    const all = (name: keyof Workload): number => sumOf(loads.map((load) => load.weight * load[name]));
    this.#explainCap(
      site,
      terms.some(([, { records }]) => records > site.cap),
    );
    return {
      records: all('records'),
      queries: all('queries'),
      laterPages: all('laterPages'),
      combinations,
      listings,
      isLowerBound: sampled.isLowerBound && stated === undefined,
      basis: this.#basis,
    };
  }

  /** Where the page's own options make the combinations, the form with none chosen counts them all at once. */
  async #statedTotal(picks: Pick[], sampled: Count): Promise<number | undefined> {
    const { form, results } = this.#template;
    const listed = (form?.fields ?? []).flatMap(({ name, domain, widget }) =>
      domain.kind === 'options' && widget.kind !== 'links' ? name : [],
    );
    const blanks = picks.map(({ start, settings }) => ({
      start,
      settings: settings.filter(([name]) => !listed.includes(name)),
    }));
    const isOneGroup = new Set(blanks.map((blank) => JSON.stringify(blank))).size === 1;
    const needsParts = this.#splits.some((split) => this.#counter.leastParts(split) > 1);
    if (!results?.total || listed.length === 0 || !isOneGroup || needsParts) return undefined;
    const total = exactCount((await this.#sampler.audit(this.#counter.withRanges(blanks[0]!)))?.total);
    if (total === undefined) return undefined;
    const ratio = total / sampled.records;
    // A round total below what the sample suggests may be where the site stops counting.
    const least = isRound(total) ? 1 / 2 : 1 / MOST_DISAGREEMENT;
    return ratio >= least && ratio <= MOST_DISAGREEMENT ? total : undefined;
  }

  async #siteShape(first: Pick | undefined, { records }: Count): Promise<SiteShape> {
    const { findings, pageSize = Infinity } = this.#sampler;
    const cut = findings.filter(({ end, pagedToEnd, rows }) => end !== 'whole' && pagedToEnd && rows > 0);
    // A site that refuses wide queries takes at least the largest that it has answered.
    const answered = findings.flatMap(({ end, rows, total }) => (end === 'whole' ? (total?.count ?? rows) : []));
    const isRefusing = findings.some(({ showsCappedSign }) => showsCappedSign);
    const cap =
      this.#template.results?.cap ?? cut[0]?.rows ?? (isRefusing ? Math.max(GUESSED_CAP, ...answered) : Infinity);

    const parts = new Map(this.#splits.map((split) => [split, this.#counter.leastParts(split)]));
    const [split] = this.#splits;
    if (first && split?.kind === 'options' && records > cap) {
      const options = await this.#sampler.options(this.#counter.withRanges(first), split.control, split.except);
      parts.set(split, Math.max(1, options.length));
    }
    return {
      cap,
      pageSize,
      statesTotals: findings.some(({ total }) => total?.precision === 'exact'),
      partsOf: (each) => parts.get(each)!,
      opens: (each) => this.#counter.leastParts(each) > 1,
    };
  }

  #explainSample(terms: [number, Count][], combinations: number): void {
    const basis = this.#basis;
    const counts = terms.map(([, count]) => count);
    const { findings } = this.#sampler;
    const hasTotals = findings.some(({ total }) => total && total.precision !== 'over');
    const way = hasTotals ? "the site's totals" : 'reading to the end';
    if (counts.some(({ isLowerBound }) => isLowerBound)) {
      basis.push(
        'The site states no full total, and a few pages did not reach every record. So the true size is unknown.',
      );
    } else if (counts.some(({ isSampled }) => isSampled)) {
      basis.push(
        `Records were counted by ${way} in a few parts of the split, and scaled up. Crowded parts may be missed.`,
      );
    } else {
      basis.push(`Records were counted by ${way}.`);
    }
    if (combinations <= terms.length) return;
    const margin = marginOf(
      counts.map(({ records }) => records),
      combinations,
    );
    const error = Number.isNaN(margin) ? 'None had a record' : `The margin of error is ${Math.round(100 * margin)}%`;
    basis.push(
      `${terms.length} of ${counted(combinations, 'combination')} were asked, from across the lists. ${error}.`,
    );
  }

  #explainCap({ cap }: SiteShape, isCapped: boolean): void {
    const basis = this.#basis;
    const [split] = this.#splits;
    if (isCapped && !split)
      basis.push(`Some queries pass the cap of ${figure(cap)}, and only a split would reach the rest.`);
    if (!isCapped || !split) return;
    const isRough = split.kind === 'prefix' || split.kind === 'keywords';
    const source = this.#template.results?.cap === undefined ? ', which `results.cap` does not confirm' : '';
    basis.push(
      `The queries are ${isRough ? 'a rough guess at ' : ''}what a first run's ${split.kind} split takes at a cap of ${figure(cap)}${source}.`,
    );
  }
}
