/** Names are in lower case. */
export type HeaderMap = Record<string, string | string[] | undefined>;

export interface Request {
  url: string;
  method: string;
  headers: Record<string, string>;
  /** The Cookie header, which a site may have set in any encoding. */
  cookieBytes?: Buffer;
  body?: Buffer;
}

export interface Reply {
  url: string;
  status: number;
  headers: HeaderMap;
  body: Buffer;
  /** Set for a large download, which lies in this temporary file. `body` then holds only its start and its end. */
  spooled?: { path: string; size: number };
}

/** The content type without its parameters, such as `text/html`. */
export function mediaType(reply: { headers: HeaderMap }): string {
  return header(reply, 'content-type').split(';', 1)[0]!.trim().toLowerCase();
}

export function header({ headers }: { headers: HeaderMap }, name: string): string {
  return [headers[name] ?? ''].flat()[0] ?? '';
}
