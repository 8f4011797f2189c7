import type { OptionsFinding } from '../model/finding.js';
import type { OptionsTask } from '../model/task.js';
import { Retries } from './retry.js';
import type { TaskScope } from './scope.js';

/** Lists the options of a field. An empty list may be a request that failed quietly, so it is asked for twice. */
export function harvestOptions(scope: TaskScope, task: OptionsTask): Promise<OptionsFinding> {
  const { session, secrets, template } = scope;
  const { start, settings } = secrets.reveal(task);
  const retries = new Retries(scope, { isWholeTask: true });
  return retries.run(async () => {
    const options = await session.options({ start, settings, form: template.form, isFresh: true }, task.field);
    if (options.length === 0)
      retries.raise([{ check: 'has-options', message: `${task.field} has no options`, ifRepeated: 'accept' }]);
    return { kind: 'options', options };
  });
}
