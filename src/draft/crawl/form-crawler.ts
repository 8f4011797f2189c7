import type { FormCrawler } from '../../harvest/scope.js';
import type { Template } from '../../template/template.js';

/** What a harvester needs for `crawl.forms`. Drafting is loaded only for a template that asks for it. */
export function formCrawlerFor({ crawl }: Template): FormCrawler | undefined {
  if (!crawl?.forms) return undefined;
  return {
    formsOn: async (page) => [...(await import('./forms-on.js')).formsOn(page).keys()],
    takeStep: async (scope, task) => (await import('./form-step.js')).takeFormStep(scope, task),
  };
}
