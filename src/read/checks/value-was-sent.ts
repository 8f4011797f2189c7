import { saysAll } from '../../detect/forms/prompts.js';
import { daysIn } from '../../forms/written-days.js';
import type { Request } from '../../model/http.js';
import type { Input, Setting } from '../../model/task.js';
import type { ResultPage } from '../results.js';
import type { Doubt } from './check.js';
import type { Submission } from './seen.js';

function textOfRequest({ url, body }: Request): string {
  const { pathname, search } = new URL(url);
  const bytes = `${pathname}${search} ${String(body ?? '')}`.replaceAll('+', ' ');
  return bytes.replace(/(%[\da-f]{2})+/gi, (escaped) => Buffer.from(escaped.replaceAll('%', ''), 'hex').toString());
}

function carries(request: string, input: Input): boolean {
  const sentDays = new Set(
    [true, false].flatMap((isDayFirst) => daysIn(request, isDayFirst)).map((day) => JSON.stringify(day)),
  );
  const spaced = (text: string): string =>
    ` ${text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, ' ')
      .trim()} `;
  const isSent = (value: string): boolean => {
    const days = daysIn(value, false);
    return (
      spaced(request).includes(spaced(value)) ||
      (days.length > 0 && days.every((day) => sentDays.has(JSON.stringify(day))))
    );
  };
  return [input].flat().every(isSent);
}

/** The settings that went through a script, and that no request of the search spells out. */
export function unseenSettings(settings: Setting[], { scripted = [], requests = [] }: Submission): Setting[] {
  const sent = requests.map(textOfRequest).join('\n');
  const shouldNarrow = ([field, input]: Setting): boolean =>
    scripted.includes(field) && input !== '' && !saysAll(String(input));
  return requests.length === 0 ? [] : settings.filter((setting) => shouldNarrow(setting) && !carries(sent, setting[1]));
}

/** What a search asked and was told. The numbers that only defeat caches are left out. */
export function searchPrint({ requests = [] }: Submission, { signature, total }: ResultPage): string {
  const asked = requests.map((request) => `${request.method} ${textOfRequest(request)}`.replace(/\d{10,}/g, '#'));
  return JSON.stringify([asked, signature, total?.count]);
}

export function valueNotSet([field, input]: Setting): Doubt {
  const advice = 'Set it with `steps`, or leave it out if the form opens with this value';
  const message = `the request and its answer are the same without ${field}, so "${String(input)}" was not set. ${advice}`;
  return { check: 'value-was-sent', message, ifRepeated: 'gap' };
}
