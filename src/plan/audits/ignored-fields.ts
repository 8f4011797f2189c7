import type { QueryFinding } from '../../model/finding.js';
import type { Gap } from '../../model/source.js';
import { fieldsOf, type Template } from '../../template/template.js';
import { digest } from '../dispatcher.js';
import type { Scope } from '../scope.js';

const MOST_COMPARED = 1000;

interface Comparisons {
  /** The first answer under each combination of the other fields, and how many values have given it. */
  answers: Map<string, { answer: string; values: number }>;
  /** The most values that have given one answer. */
  alike: number;
  hasDiffered: boolean;
}

/** The form fields whose values go into the records. */
export function echoedFields(template: Template): string[] {
  return Object.values(fieldsOf(template)).flatMap(({ source }) => (source.kind === 'input' ? source.field : []));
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
      if (earlier === undefined && seen.answers.size < MOST_COMPARED) seen.answers.set(others, { answer, values: 1 });
      if (earlier === undefined) continue;
      if (earlier.answer !== answer) seen.hasDiffered = true;
      else if (rows > 0) seen.alike = Math.max(seen.alike, ++earlier.values);
    }
  }

  /** Two values that are alike may be two spellings of one, which matters only if a record is to say which it was. */
  gaps(): Gap[] {
    const { form } = this.#template;
    const inputs = echoedFields(this.#template);
    return (form?.fields ?? []).flatMap(({ name, domain }) => {
      const { alike, hasDiffered } = this.#fields.get(name)!;
      const enough = domain.kind === 'options' && inputs.includes(name) ? 2 : 3;
      const reason = 'all give the same rows, so the site ignores the field or the form is not sent [values-differ]';
      return !hasDiffered && alike >= enough ? { query: `the values of ${name}`, reason } : [];
    });
  }
}
