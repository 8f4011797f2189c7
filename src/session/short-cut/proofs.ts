import { isJsonPath, type Template } from '../../template/template.js';
import { JsonSearchProof, JsonTurnProof } from './json-proof.js';
import { PageProof, nameOf, type DigestOf, type PageStep } from './proof.js';
import { WarmUp } from './warm-up.js';

/** A browser keeps up with any pace slower than this, so nothing is replayed there. */
const BROWSER_KEEPS_UP_MS = 200;

interface EngineOptions {
  engine: string;
  headed: boolean;
  traceDir?: string;
}

/** Why the browser must make every request itself, if it must. */
export function reasonForAllRequests({ engine, headed, traceDir }: EngineOptions): string | undefined {
  if (engine === 'browser') return 'that engine was chosen';
  return headed || traceDir ? 'the run is being watched or traced' : undefined;
}

/** Why the short cut is not tried at all, if it is not. */
export function reasonAgainst({ pace }: Template, options: EngineOptions): string | undefined {
  const reason = reasonForAllRequests(options);
  if (reason) return reason;
  return pace.intervalMs >= BROWSER_KEEPS_UP_MS ? 'it keeps up with this pace' : undefined;
}

function reasonAgainstSearch({ form, results, pages }: Template): string | undefined {
  if (form?.fields.some(({ widget }) => widget.kind !== 'control'))
    return 'the form has widgets that only a browser can work';
  if (form && (form.after.length > 0 || form.submit === 'none')) return 'the search takes more than one submit';
  if (pages.kind === 'scroll' || pages.kind === 'more') return 'the list grows by script';
  if (results?.export) return 'the rows come from an export';
  const hasSignOnPage = [results?.capped, results?.rejected].some((sign) => sign && !isJsonPath(sign));
  if (results?.response && hasSignOnPage) return '`capped` and `rejected` are signs on the page';
  if (results?.response && !results.total && pages.kind !== 'none')
    return 'with no `total`, only the page shows where the list ends';
  return undefined;
}

/** What the short cut has learned about one site. It lasts one run. */
export class Proofs {
  readonly jsonSearch = new JsonSearchProof('JSON searches');
  readonly jsonTurn = new JsonTurnProof('JSON next pages');
  readonly digestOf: DigestOf;
  readonly warmUp: WarmUp;
  readonly #pages = new Map<string, PageProof>();
  readonly #isJson: boolean;

  constructor(template: Template, digestOf: DigestOf) {
    this.digestOf = digestOf;
    this.warmUp = new WarmUp(template);
    this.#isJson = template.results?.response !== undefined;
    const reason = reasonAgainstSearch(template);
    if (reason) (this.#isJson ? this.jsonSearch : this.of({ kind: 'search' })).giveUp(reason);
  }

  of(step: PageStep): PageProof {
    const name = nameOf(step);
    if (!this.#pages.has(name)) this.#pages.set(name, new PageProof(step, this.digestOf));
    return this.#pages.get(name)!;
  }

  /** Whether plain HTTP has taken a step over, or still may. */
  mayTake(step: PageStep): boolean {
    const isOfResults = step.kind === 'search' || step.kind === 'turn';
    return !(this.#isJson && isOfResults) && !this.of(step).isOff;
  }

  get verdicts(): Record<string, string> {
    const pages = [...this.#pages.values()].filter(({ wasTried }) => wasTried);
    const json = this.#isJson ? [this.jsonSearch, ...(this.jsonTurn.isNeeded ? [this.jsonTurn] : [])] : [];
    return Object.fromEntries([...json, ...pages].map(({ step, verdict }) => [step, verdict]));
  }
}
