import type { Reply } from '../../src/model/http.js';
import type { Chance } from './chance.js';
import type { Design, Permit } from './design.js';
import type { FaultInjector, FaultKind } from './faults.js';
import { BLANK_SEARCH, EXPIRED, NOTICE, NOT_FOUND, detailPage, fileOf, formPage, listPage } from './pages.js';
import type { ListView, Search } from './pages.js';
import { Register } from './register.js';

/** What the site keeps for one cookie. */
export interface Visitor {
  id: number;
  search?: Search;
}

/** A page of a list that was asked for, and what the site truly holds there. */
export interface ListRequest {
  place: string;
  search: Search;
  number: number;
  pages: number;
  rows: Permit[];
  /** The query's rows, as far as the cap. */
  allRows: Permit[];
  isCut: boolean;
  isAudit: boolean;
}

type Answer = string | { status?: number; type?: string; body: string };

const MOST_REQUESTS = 20_000;
const SERVER_ERROR = { status: 500, body: 'Internal Server Error' };

function searchIn({ searchParams }: URL): Search {
  const value = (name: string): string => searchParams.get(name) ?? '';
  return { district: value('district'), from: value('from'), to: value('to'), name: value('name') };
}

const isSame = (a: Search, b: Search): boolean => JSON.stringify(a) === JSON.stringify(b);

/** A search site as a function from requests to replies, with faults at the moments that the injector picks. */
export class SimulatedSite {
  readonly register: Register;
  readonly faults: FaultInjector;
  /** The list requests so far, and the one that the fault first struck. */
  readonly lists: ListRequest[] = [];
  struck: ListRequest | undefined;
  requests = 0;
  /** The other requests: a form with its visitor, and each permit's page or file. */
  readonly others: string[] = [];
  /** The run says so, since the site could not tell. */
  isBeingAudited = false;
  readonly #design: Design;
  readonly #chance: Chance;
  /** Where a reply that is cut off ends, as a share of its rows. */
  readonly #cutAt: number;

  constructor(design: Design, faults: FaultInjector, chance: Chance) {
    this.register = new Register(design, faults, chance);
    this.faults = faults;
    this.#design = design;
    this.#chance = chance;
    this.#cutAt = chance.next();
  }

  answer(address: string, visitor: Visitor): Reply {
    if (++this.requests > MOST_REQUESTS) throw new Error('the run does not end');
    const given = this.#route(new URL(address), visitor);
    const {
      status = 200,
      type = 'text/html; charset=utf-8',
      body,
    } = typeof given === 'string' ? { body: given } : given;
    return { url: address, status, headers: { 'content-type': type }, body: Buffer.from(body) };
  }

  /** The form as it opens when its options are to be read. */
  optionsPage(): string {
    const { districts } = this.#design;
    this.requests++;
    if (this.faults.strikes('options: none')) return formPage([]);
    return formPage(this.faults.strikes('options: some missing') ? districts.slice(0, -1) : districts);
  }

  /** If the submit is to do nothing, the page that stays: the list that the site opens with, under the filled form. */
  pageIfUnsent(address: string, visitor: Visitor): string | undefined {
    const search = searchIn(new URL(address));
    if (isSame(search, BLANK_SEARCH) || !this.faults.strikes('list: search not sent', address)) return undefined;
    return listPage(this.#design, { ...this.#view(BLANK_SEARCH, 1, visitor), form: search });
  }

  #route(url: URL, visitor: Visitor): Answer {
    if (url.pathname === '/list') return this.#list(url, visitor);
    this.others.push(`${url.pathname} ${url.searchParams.get('n') ?? visitor.id}`);
    if (url.pathname === '/') return formPage(this.#design.districts);
    const permit = this.register.all[Number(url.searchParams.get('n'))]!;
    if (url.pathname === '/permit.pdf') return this.#file(permit);
    const token = url.searchParams.get('token');
    return token === null || token === String(visitor.id) ? this.#detail(permit) : EXPIRED;
  }

  #list(url: URL, visitor: Visitor): Answer {
    const isTurn = url.searchParams.has('page');
    const before = visitor.search;
    const search = isTurn && this.#design.keepsSearchInCookie ? (before ?? BLANK_SEARCH) : searchIn(url);
    const number = Number(url.searchParams.get('page') ?? 1);
    visitor.search = search;
    const request = this.#note(search, number);
    if (this.#change(request)) this.struck = request;
    const strikes = (kind: FaultKind): boolean => {
      const hasStruck = this.faults.strikes(kind, request.place);
      if (hasStruck) this.struck ??= request;
      return hasStruck;
    };

    if (strikes('list: server error')) return SERVER_ERROR;
    if (strikes('list: notice')) return NOTICE;
    if (!isSame(search, BLANK_SEARCH) && strikes('list: search lost')) visitor.search = BLANK_SEARCH;
    const isNewSearch = !isTurn && before !== undefined && !isSame(search, before);
    if (isNewSearch && strikes('list: answer to the search before')) visitor.search = before;
    const isBack = number > 1 && number <= request.pages && strikes('list: page before');
    const view = this.#view(visitor.search, isBack ? number - 1 : number, visitor);
    if (view.rows.length === 0) return listPage(this.#design, view);

    if (strikes('list: false "nothing found"')) view.rows = [];
    if (number < view.pages && strikes('list: pager missing')) view.hasPager = false;
    if (view.count !== undefined && strikes('list: total missing')) view.count = undefined;
    if (!isTurn && strikes('list: column missing')) view.hasNames = false;
    const page = listPage(this.#design, view);
    return strikes('list: cut off') ? this.#cutOff(page, '<tbody>', '</tbody>') : page;
  }

  /** A row that comes or goes before this page moves the others across its first edge. */
  #change({ number, allRows }: ListRequest): boolean {
    if (number === 1 || allRows.length === 0) return false;
    const passed = allRows.slice(0, (number - 1) * this.#design.pageSize);
    if (this.faults.strikes('row added')) this.register.addBefore(this.#chance.pick(passed));
    else if (this.faults.strikes('row deleted')) this.register.delete(this.#chance.pick(passed));
    else return false;
    return true;
  }

  #note(search: Search, number: number): ListRequest {
    const { rows: allRows, isCut } = this.register.find(search);
    const place = JSON.stringify([search, number]);
    const request = {
      place,
      search,
      number,
      allRows,
      isCut,
      isAudit: this.isBeingAudited,
      ...this.#pageOf(allRows, number),
    };
    this.lists.push(request);
    return request;
  }

  #pageOf(all: Permit[], number: number): { rows: Permit[]; pages: number } {
    const size = Math.min(this.#design.pageSize, all.length + 1);
    return { rows: all.slice((number - 1) * size, number * size), pages: Math.ceil(all.length / size) };
  }

  #view(search: Search, number: number, visitor: Visitor): ListView {
    const { districts, keepsForm, keepsSearchInCookie, details } = this.#design;
    const { rows, count, isCut } = this.register.find(search);
    const query = keepsSearchInCookie ? '' : `${new URLSearchParams({ ...search }).toString()}&`;
    const linkTo = (permit: Permit): string | undefined => {
      const n = this.register.all.indexOf(permit);
      return {
        none: undefined,
        page: `/permit?n=${n}`,
        'session-bound page': `/permit?n=${n}&token=${visitor.id}`,
        file: `/permit.pdf?n=${n}`,
      }[details];
    };
    return {
      ...this.#pageOf(rows, number),
      form: keepsForm ? search : BLANK_SEARCH,
      districts,
      count,
      isCut,
      number,
      hasPager: true,
      hasNames: true,
      linkTo,
      pageAddress: (to) => `/list?${query}page=${to}`,
    };
  }

  #detail(permit: Permit): Answer {
    const strikes = (kind: FaultKind): boolean => this.faults.strikes(kind, permit.id);
    if (strikes('detail: server error')) return SERVER_ERROR;
    if (strikes('detail: notice')) return NOTICE;
    if (strikes('detail: not found')) return { status: 404, body: NOT_FOUND };
    if (strikes('detail: cut off')) return this.#cutOff(detailPage(permit), '<dl', '</dl>');
    const other = this.register.all.find((each) => each !== permit);
    return detailPage(other && strikes('detail: other record') ? other : permit);
  }

  #file(permit: Permit): Answer {
    if (this.faults.strikes('file: notice', permit.id)) return NOTICE;
    const body = fileOf(permit);
    const isCut = this.faults.strikes('file: cut off', permit.id);
    return { type: 'application/pdf', body: isCut ? this.#cutOff(body, '\n', '%%EOF') : body };
  }

  #cutOff(text: string, from: string, to: string): string {
    const start = text.indexOf(from);
    return text.slice(0, start + 1 + Math.floor((text.indexOf(to) - start) * this.#cutAt));
  }
}
