import type { HostLimits } from '../gate/host-limits.js';
import { Harvester } from '../harvest/harvester.js';
import type { Exploration } from '../draft/explore.js';
import { dropDetail, mend } from '../draft/mend.js';
import type { Entry } from '../draft/entry.js';
import { Halt } from '../model/halt.js';
import type { Fields } from '../model/record.js';
import type { Setting, Task } from '../model/task.js';
import { takeSample, type Sample } from '../run/sample.js';
import { Secrets } from '../template/secrets.js';
import type { Template } from '../template/template.js';
import type { Environment } from '../template/variables.js';

/** A record with details costs a request. */
const SAMPLE_SIZE = { rowsOnly: 200, withDetails: 3 };
const MOST_TRIALS = 4;

export interface TrialSetup {
  /** Writes the template with these sections, and loads it as a run would. */
  write(sections: Entry[][]): Promise<Template>;
  hostLimits: HostLimits;
  env: Environment;
  signInFile?: string;
  signal?: AbortSignal;
  notice?(message: string): void;
}

interface Trial {
  records: Fields[];
  flaws: string[];
  /** Why a query failed, if one did. */
  failure?: string;
  requests: number;
}

export interface TriedDraft extends Pick<Trial, 'records' | 'requests'> {
  sections: Entry[][];
  notes: string[];
  /** Set if the template reads no records, even after mending. */
  problem?: string;
}

/** A refusal ends `init` as it would a run, and above all a refused password is not sent again. */
function failureOf({ finding }: Sample): string | undefined {
  if (finding?.kind === 'halt' && finding.status === 'blocked') throw new Halt('blocked', finding.reason);
  return finding && 'reason' in finding ? finding.reason : undefined;
}

/** Has the harvester ask what a run would ask first, into its second page, and then a query that finds nothing. */
async function runTrial(template: Template, found: Exploration, setup: TrialSetup): Promise<Trial> {
  const { hostLimits, env, signInFile, signal } = setup;
  const harvester = new Harvester({
    // A failure is wanted as news, and waiting to try it again and again would only keep the user waiting.
    secrets: new Secrets({ ...template, pace: { ...template.pace, retries: 1 } }, env),
    settings: { engine: 'browser', filesDir: '', capture: false, headed: false, slowMoMs: 0, signInFile },
    hostLimits,
    isSample: true,
  });
  const size =
    template.details.length > 0 ? SAMPLE_SIZE.withDetails : Math.min(found.pageSize + 1, SAMPLE_SIZE.rowsOnly);
  const ask = (settings?: Setting[]): Promise<Sample> => {
    const first: Task | undefined = settings && {
      kind: 'query',
      id: 'sample',
      start: template.start[0]!,
      settings,
      whenCapped: 'read',
    };
    return takeSample(harvester, template, { size, first, signal });
  };
  try {
    let sample = await ask();
    if (sample.records.length === 0 && !failureOf(sample)) sample = await ask(found.settings);
    let failure = failureOf(sample);
    const { results } = template;
    const knowsEmpty = (results?.empty ?? results?.response) !== undefined;
    const asksMany = template.form !== undefined && template.form.split.length + template.form.fields.length > 0;
    if (!failure && found.nothing && knowsEmpty && asksMany) failure = failureOf(await ask(found.nothing));
    return { records: sample.records, flaws: sample.flaws, failure, requests: harvester.takeTraffic().requests };
  } finally {
    await harvester.close();
  }
}

/** Runs a draft through the harvester and its checks, and mends it until they find nothing or nothing more can be done. */
export async function tryDraft(found: Exploration, setup: TrialSetup): Promise<TriedDraft> {
  const fallbacks = [...found.fallbacks];
  let { sections } = found;
  let requests = 0;
  for (let trials = 1; ; trials++) {
    const { records, flaws, failure, ...trial } = await runTrial(await setup.write(sections), found, setup);
    requests += trial.requests;
    const problems = [...new Set([...(failure ? [failure] : []), ...flaws])];
    if (records.length === 0 && !failure) problems.push('its first queries gave no records');
    const [first] = problems;

    const change = (): string | undefined => {
      const mended = mend(sections, flaws);
      if (mended.length > 0) return mended.join('; ');
      const isEveryDetail = !failure && records.length > 0 && flaws.length >= records.length;
      if (isEveryDetail && dropDetail(sections, first!)) return `\`detail\` is left out: ${first}`;
      if (fallbacks.length === 0) return undefined;
      sections = fallbacks.shift()!;
      return `the page is read in place of the site's data: ${first}`;
    };
    const changed = first !== undefined && trials < MOST_TRIALS ? change() : undefined;
    if (changed) {
      setup.notice?.(`mended after a trial run: ${changed}`);
      continue;
    }
    if (records.length === 0)
      return { sections, records, requests, notes: [], problem: `a trial run failed: ${first}` };
    return { sections, records, requests, notes: problems.map((problem) => `A trial run found: ${problem}`) };
  }
}
