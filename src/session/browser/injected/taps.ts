import type { Tracker, Work } from './watch.js';

/** Added to the address of a page's polling, so that the gate knows it. A fragment is never sent to the site. */
export const POLL_MARK = '#deepcrawl-poll';

/** Runs in every frame, and has its timers, requests and listeners report to the tracker. They work as before. */
export function tapPage(tracker: Tracker, pollMark: string): void {
  const SCRIPT_MS = 10_000;
  // oxlint-disable-next-line typescript/unbound-method -- a window's functions need no `this`.
  const { setTimeout, clearTimeout, setInterval, requestAnimationFrame, cancelAnimationFrame, fetch } = window;
  const timers = new Map<string, Work>();

  function timer(
    kind: 'once' | 'interval' | 'frame',
    callback: Function,
    delayMs: number,
    schedule: (run: (...args: unknown[]) => void) => number,
  ): number {
    const work = tracker.startTimer(`${delayMs} ${Function.prototype.toString.call(callback).slice(0, 200)}`, delayMs);
    let hasRun = false;
    const id = schedule((...args) => {
      // An interval is a loop only from its second tick: RxJS makes every timeout out of one.
      if (!hasRun) tracker.end(work, kind === 'interval');
      else if (!tracker.tick(work)) return;
      if (kind !== 'interval') timers.delete(name);
      hasRun = true;
      callback.apply(window, args);
    });
    const name = `${kind === 'frame'} ${id}`;
    timers.set(name, work);
    return id;
  }

  function cancel(isFrame: boolean, id: number): number {
    tracker.cancel(timers.get(`${isFrame} ${id}`));
    timers.delete(`${isFrame} ${id}`);
    return id;
  }

  const tapped =
    (kind: 'once' | 'interval', set: typeof window.setTimeout) =>
    (callback: TimerHandler, ms?: number, ...args: unknown[]): number =>
      typeof callback === 'function'
        ? timer(kind, callback, Number(ms) || 0, (run) => set(run as TimerHandler, ms, ...args))
        : set(callback, ms);
  Object.assign(window, {
    setTimeout: tapped('once', setTimeout),
    setInterval: tapped('interval', setInterval as typeof window.setTimeout),
    requestAnimationFrame: (callback: FrameRequestCallback) =>
      timer('frame', callback, 16, (run) => requestAnimationFrame(run)),
    cancelAnimationFrame: (id: number) => cancelAnimationFrame(cancel(true, id)),
    clearTimeout: (id: number) => clearTimeout(cancel(false, id)),
    clearInterval: (id: number) => clearTimeout(cancel(false, id)),
  });

  const marked = (url: string | URL): string | URL =>
    tracker.isPoll(String(url)) ? String(url).replace(/#.*/s, '') + pollMark : url;
  const addresses = new WeakMap<object, string>();
  function noteReply(holder: Response | XMLHttpRequest, url: string): void {
    const address = URL.parse(url, document.baseURI)?.href ?? url;
    addresses.set(holder, address);
    tracker.noteReply(address, false);
  }
  function tapReading(prototype: object, names: string): void {
    for (const name of names.split(' ')) {
      const property = Object.getOwnPropertyDescriptor(prototype, name);
      const part = property && 'get' in property ? 'get' : 'value';
      const read = property && (Reflect.get(property, part) as Function);
      if (!read) continue;
      const tap = function (this: object, ...args: unknown[]): unknown {
        const address = addresses.get(this);
        addresses.delete(this);
        if (address) tracker.noteReply(address, true);
        return Reflect.apply(read, this, args);
      };
      Object.defineProperty(prototype, name, { ...property, [part]: tap });
    }
  }
  tapReading(Response.prototype, 'ok status statusText headers url redirected body clone');
  tapReading(Response.prototype, 'json text blob arrayBuffer formData bytes');
  tapReading(XMLHttpRequest.prototype, 'status statusText response responseText responseXML responseURL');
  tapReading(XMLHttpRequest.prototype, 'getResponseHeader getAllResponseHeaders');

  const replies = new WeakMap<Response, Work>();
  window.fetch = (input, init) => {
    const sent = fetch(input instanceof Request ? input : marked(input), init);
    const url = input instanceof Request ? input.url : String(input);
    const done = tracker.startRequest(url);
    sent.then((reply) => {
      noteReply(reply, url);
      replies.set(reply, done());
    }, done);
    return sent;
  };
  for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'formData'] as const) {
    const read = Response.prototype[name] as (this: Response) => Promise<never>;
    Response.prototype[name] = function (): Promise<never> {
      const work = tracker.resume(replies.get(this));
      return read.call(this).finally(() => tracker.end(work));
    };
  }

  const sendings = new WeakMap<XMLHttpRequest, { url: string; done?: () => Work }>();
  function finish(request: XMLHttpRequest): void {
    const sending = sendings.get(request);
    sending?.done?.();
    if (sending) sending.done = undefined;
  }
  const { open, send } = Object.getOwnPropertyDescriptors(XMLHttpRequest.prototype);
  XMLHttpRequest.prototype.open = function (method: string, url: string | URL, ...rest: unknown[]): void {
    finish(this);
    if (!sendings.has(this))
      this.addEventListener('readystatechange', () => this.readyState === 4 && finish(this), true);
    sendings.set(this, { url: String(url) });
    noteReply(this, String(url));
    Reflect.apply(open.value!, this, [method, marked(url), ...rest]);
  };
  XMLHttpRequest.prototype.send = function (body): void {
    const sending = sendings.get(this);
    if (sending) sending.done = tracker.startRequest(sending.url);
    try {
      send.value!.call(this, body);
    } finally {
      if (this.readyState === 4) finish(this);
    }
  };

  // A script that a script adds may carry data (JSONP), or the code that will draw the results.
  const { createElement } = Object.getOwnPropertyDescriptors(Document.prototype);
  Document.prototype.createElement = function (this: Document, ...args: [string]): HTMLElement {
    const element = Reflect.apply(createElement.value!, this, args) as HTMLElement;
    if (!(element instanceof HTMLScriptElement)) return element;
    queueMicrotask(() => {
      if (!element.isConnected || !element.src || element.noModule || !/^$|script|module/i.test(element.type)) return;
      const ended = new Promise((resolve) => {
        for (const type of ['load', 'error']) element.addEventListener(type, resolve);
        setTimeout(resolve, SCRIPT_MS);
      });
      void ended.then(tracker.startRequest(element.src));
    });
    return element;
  } as Document['createElement'];

  const signs = {
    WebSocket: ['channel'],
    EventSource: ['channel'],
    Worker: ['channel'],
    MessageChannel: ['scheduler'],
    IntersectionObserver: ['scheduler', 'scrolling'],
  } as const;
  for (const [name, notes] of Object.entries(signs)) {
    const construct: ProxyHandler<Function>['construct'] = (...args) => {
      for (const note of notes) tracker.note(note);
      return Reflect.construct(...args) as object;
    };
    Reflect.set(window, name, new Proxy(Reflect.get(window, name) as Function, { construct }));
  }
  for (const type of 'pointerdown pointerup mousedown mouseup click keydown keypress keyup input'.split(' ')) {
    window.addEventListener(type, ({ isTrusted }) => isTrusted && tracker.note('input'), true);
  }
  const onscroll = Object.getOwnPropertyDescriptor(HTMLElement.prototype, 'onscroll')!;
  Object.defineProperty(HTMLElement.prototype, 'onscroll', {
    ...onscroll,
    set(this: HTMLElement, listener: unknown) {
      if (listener) tracker.note('scrolling');
      onscroll.set!.call(this, listener);
    },
  });
  const { addEventListener } = Object.getOwnPropertyDescriptors(EventTarget.prototype);
  EventTarget.prototype.addEventListener = function (...args): void {
    if (args[0] === 'scroll') tracker.note('scrolling');
    addEventListener.value!.apply(this ?? window, args);
  };
}
