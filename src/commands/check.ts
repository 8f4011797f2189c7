import { loadHooks } from '../template/hooks.js';
import { loadTemplate, type LoadOptions } from '../template/load.js';
import { Secrets, missingSecrets } from '../template/secrets.js';
import type { TemplateInput } from '../run/options.js';

/** Checks a template without any request. It throws a UsageError for a fault, and gives what is only worth a warning. */
export async function check(input: TemplateInput, options: LoadOptions): Promise<string[]> {
  const template = await loadTemplate(input, options);
  await loadHooks(template);
  const env = options.env ?? process.env;
  // A template can be sound on a machine that lacks its secrets.
  const warnings = missingSecrets(template, env);
  if (warnings.length === 0) new Secrets(template, env);
  const { results, form } = template;
  if (form && results && !results.empty && !results.total && !results.response && !results.export) {
    warnings.push(
      `${template.places['results.rows']}  with neither \`empty\` nor \`total\`, a query that finds nothing will be a gap`,
    );
  }
  if (form?.split.length && !results?.cap && !results?.capped && !results?.total) {
    warnings.push(
      `${template.places.form}  with none of \`cap\`, \`capped\` and \`total\`, no query is ever seen to need its split`,
    );
  }
  return warnings;
}
