import { NonRetryableError, RetryableError } from '../model/errors.js';
import { Halt } from '../model/halt.js';
import { TemplateMismatchError } from '../forms/naming.js';
import { StaleSessionError } from '../session/session.js';
import type { Job } from './job.js';
import { Retries, isRefusal } from './retry.js';

const MOST_LAPSES = 4;

/** A form that never fitted stops the run. One that has, or an option that the site itself had listed, costs one query. */
function judgeMisfit({ template, doubts }: Job, { message, field, option }: TemplateMismatchError): Error {
  const domain = template.form?.fields.find(({ name }) => name === field)?.domain;
  if (option !== undefined && field !== undefined && (domain?.kind === 'options' || (!domain && doubts.hasFitted)))
    return new NonRetryableError(message);
  if (option === undefined && doubts.hasFitted) return new RetryableError(message);
  const place =
    template.places[`form.fields.${field}`] ??
    template.places[template.before.length > 0 && !field ? 'before' : 'form'];
  return new Halt('unexpected', `${place}  ${message}`);
}

/**
 * Does a task's work from the start until it succeeds or its retries are spent. `progress` is a count that goes up as
 * the work gets further.
 */
export async function persist<T>(
  job: Job,
  attempt: (careful: boolean) => Promise<T>,
  progress = (): number => 0,
): Promise<T> {
  const retries = new Retries(job);
  for (let [lapses, reached] = [0, progress()]; ; reached = progress()) {
    try {
      return await attempt(retries.careful);
    } catch (thrown) {
      if (progress() > reached) {
        lapses = 0;
        retries.progressed();
      }
      const error = thrown instanceof TemplateMismatchError ? judgeMisfit(job, thrown) : thrown;
      if (error instanceof StaleSessionError) {
        if (++lapses >= MOST_LAPSES) throw new NonRetryableError(`${error.message}, ${MOST_LAPSES} times in a row`);
        retries.careful = true;
      } else {
        await retries.after(error).catch(async (last: unknown) => {
          // One forbidden page of a link crawl is a dead link. A forbidden search is the site's answer.
          throw isRefusal(last) && !job.template.crawl
            ? await job.gate.block(last.url!, `${last.message}, each time that it was asked`)
            : last;
        });
      }
      await job.session.reset();
    }
  }
}
