import type { Purpose } from '../../read/digest.js';
import type { Template } from '../../template/template.js';
import { nameOf, type DigestOf } from '../short-cut/proof.js';
import { RecentRequests, RequestProof } from './request-proof.js';

/** What has been learned about the requests that one site's pages make. It lasts one run. */
export class RequestProofs {
  readonly digestOf: DigestOf;
  readonly recent = new RecentRequests();
  readonly #template: Template;
  readonly #steps = new Map<string, RequestProof>();

  constructor(template: Template, digestOf: DigestOf) {
    this.#template = template;
    this.digestOf = digestOf;
  }

  of(purpose: Purpose): RequestProof {
    const name = `requests of ${purpose.kind === 'results' ? 'results' : nameOf(purpose)}`;
    if (!this.#steps.has(name)) this.#steps.set(name, new RequestProof(name, this.#isLastStep(purpose)));
    return this.#steps.get(name)!;
  }

  get verdicts(): Record<string, string> {
    const tried = [...this.#steps.values()].filter(({ wasTried }) => wasTried);
    return Object.fromEntries(tried.map(({ step, verdict }) => [step, verdict]));
  }

  #isLastStep(purpose: Purpose): boolean {
    if (purpose.kind !== 'detail') return purpose.kind === 'crawled';
    const { details } = this.#template;
    const hasFiles = Object.values(details[purpose.level]!.fields).some(({ download }) => download);
    return purpose.level === details.length - 1 && !hasFiles;
  }
}
