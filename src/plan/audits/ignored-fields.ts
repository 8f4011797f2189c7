import type { QueryFinding } from '../../model/finding.js';
import type { Gap } from '../../model/source.js';
import { fieldsOf, type Template } from '../../template/template.js';
import { digest } from '../dispatcher.js';
import type { Scope } from '../scope.js';

const MOST_COMPARED = 1000;

interface Comparisons {
  /** The first answer under each combination of the other fields. */
  answers: Map<string, string>;
  alike: number;
  hasDiffered: boolean;
}

/** Notices a form field whose values all give the same rows. */
export class IgnoredFields {
  readonly #template: Template;
  readonly #fields = new Map<string, Comparisons>();

  constructor(template: Template) {
    this.#template = template;
    for (const { name } of template.form?.fields ?? [])
      this.#fields.set(name, { answers: new Map(), alike: 0, hasDiffered: false });
  }

  /** Takes in the answer to one combination. */
  observe({ start, fields }: Scope, { signature, total, rows }: QueryFinding): void {
    const answer = `${signature} ${total?.count}`;
    for (const [name, seen] of signature === undefined ? [] : this.#fields) {
      if (seen.hasDiffered) continue;
      const others = digest([start, fields.filter(([field]) => field !== name)]);
      const earlier = seen.answers.get(others);
      if (earlier === undefined && seen.answers.size < MOST_COMPARED) seen.answers.set(others, answer);
      else if (earlier !== undefined && earlier !== answer) seen.hasDiffered = true;
      else if (earlier === answer && rows > 0) seen.alike += 1;
    }
  }

  /** Two values that are alike may be two spellings of one, which matters only if a record is to say which it was. */
  gaps(): Gap[] {
    const { form } = this.#template;
    const inputs = Object.values(fieldsOf(this.#template)).flatMap(({ source }) =>
      source.kind === 'input' ? source.field : [],
    );
    return (form?.fields ?? []).flatMap(({ name, domain }) => {
      const { alike, hasDiffered } = this.#fields.get(name)!;
      const enough = domain.kind === 'options' && inputs.includes(name) ? 1 : 2;
      const reason = 'all give the same rows, so the site ignores the field or the form is not sent [values-differ]';
      return !hasDiffered && alike >= enough ? { query: `the values of ${name}`, reason } : [];
    });
  }
}
