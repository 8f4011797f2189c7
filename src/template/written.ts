// Written by `npm run schema`. Change the schema, and not this file.

type Scalar = string | number | boolean;

type Part0 =
  | Scalar
  | {
      /** CSS, text=... or xpath=... */
      select?: Scalar;
      /** The cell under this header. */
      column?: Scalar;
      /** The value beside this caption. */
      label?: Scalar;
      /** What the query put in this form field. */
      input?: Scalar;
      /** Fixed text. */
      value?: Scalar;
      /** The page's address, or the time at which it was fetched. */
      page?: 'url' | 'fetchedAt' | (string & {});
      /** An extractor of the hooks module. */
      hook?: Scalar;
      /** The text of the PDF or text file that this other field saves. */
      textOf?: Scalar;
      /** With `textOf`: of a text file, if the site does not name it and it is not UTF-8. */
      encoding?: Scalar;
      attr?: Scalar;
      /** The value is HTML, and its text is wanted. */
      stripTags?: Scalar;
      /** Keeps group 1, else the match. */
      regex?: Scalar;
      type?: 'text' | 'number' | 'date' | 'html' | (string & {});
      /** Of a date: tokens such as MM/dd/yyyy, or epoch-ms; or a list of formats. */
      format?: Scalar | readonly Scalar[];
      /** Of a date. Default: the template's, else the locale's. */
      calendar?: 'gregory' | 'buddhist' | 'roc' | 'japanese' | 'persian' | 'islamic-umalqura' | (string & {});
      /** The date is never in the future. */
      past?: Scalar;
      many?: Scalar;
      fields?: { [name: string]: Part0 };
      /** With `fields`: a table of its own in CSV, Excel, SQLite and PostgreSQL. */
      table?: Scalar;
      download?: Scalar;
      optional?: Scalar;
    };

/** A template as it is written, with the keys of its YAML file. */
export interface WrittenTemplate {
  /** A template to start from. Maps merge, and anything else replaces. */
  extends?: Scalar;
  /** Names the state and the default output. Default: the file's name. */
  name?: Scalar;
  /** The page with the form, or a list of them. */
  start?: readonly Scalar[] | Scalar;
  /** Of the browser, and for reading numbers and dates. */
  locale?: Scalar;
  timezone?: Scalar;
  /** Of every date that is read or typed. Default for reading: the locale's. */
  calendar?: 'gregory' | 'buddhist' | 'roc' | 'japanese' | 'persian' | 'islamic-umalqura' | (string & {});
  /** ${NAME} works in any value; ${env.NAME} reads a secret. */
  vars?: { [name: string]: Scalar };
  login?: {
    url?: Scalar;
    /** Leave out where a person signs in, with `deepcrawl login`. */
    fields?: { [name: string]: Scalar | readonly Scalar[] };
    /** CSS, text=... or xpath=... */
    submit?: Scalar;
    /** A sign that is there only while signed in. */
    signedIn?: Scalar;
    /** Gives each session its own sign-in. */
    parallel?: Scalar;
  };
  /** Steps at each opening of `start`. */
  before?:
    | readonly {
        /** CSS, text=... or xpath=... */
        click?: Scalar;
        fill?: { [name: string]: Scalar | readonly Scalar[] };
        press?: Scalar;
        /** CSS, text=... or xpath=... */
        wait?: Scalar;
        goto?: Scalar;
        hook?: Scalar;
        /** Its target may be absent. */
        optional?: Scalar;
      }[]
    | {
        /** CSS, text=... or xpath=... */
        click?: Scalar;
        fill?: { [name: string]: Scalar | readonly Scalar[] };
        press?: Scalar;
        /** CSS, text=... or xpath=... */
        wait?: Scalar;
        goto?: Scalar;
        hook?: Scalar;
        /** Its target may be absent. */
        optional?: Scalar;
      };
  form?: {
    /** The form, or the box around its controls. */
    within?: Scalar;
    /** Filled in this order. Lists multiply into queries. */
    fields?: {
      [name: string]:
        | readonly Scalar[]
        | Scalar
        | {
            /** Picks all of these in one query. */
            together?: readonly Scalar[];
            /** `option`, or a locator of things to click: one query for each. */
            each?: Scalar;
            except?: readonly Scalar[] | Scalar;
            /** What to click to show the things that `each` matches. */
            open?: Scalar;
            min?: Scalar;
            max?: Scalar;
            step?: Scalar;
            format?: Scalar;
            calendar?: 'gregory' | 'buddhist' | 'roc' | 'japanese' | 'persian' | 'islamic-umalqura' | (string & {});
            /** A CSV or .xlsx file, or a list, beside the template: one query for each row. */
            file?: Scalar;
            column?: Scalar;
            /** Of a file that is not UTF-8, such as windows-1252 or gbk. */
            encoding?: Scalar;
            /** Of a workbook in which several would fit. */
            sheet?: Scalar;
            value?: readonly Scalar[] | Scalar;
            /** The suggestions that appear once the value is typed. */
            pick?: Scalar;
            /** Steps that set the value, which they see as ${value}. */
            steps?:
              | readonly {
                  /** CSS, text=... or xpath=... */
                  click?: Scalar;
                  fill?: { [name: string]: Scalar | readonly Scalar[] };
                  press?: Scalar;
                  /** CSS, text=... or xpath=... */
                  wait?: Scalar;
                  goto?: Scalar;
                  hook?: Scalar;
                  /** Its target may be absent. */
                  optional?: Scalar;
                }[]
              | {
                  /** CSS, text=... or xpath=... */
                  click?: Scalar;
                  fill?: { [name: string]: Scalar | readonly Scalar[] };
                  press?: Scalar;
                  /** CSS, text=... or xpath=... */
                  wait?: Scalar;
                  goto?: Scalar;
                  hook?: Scalar;
                  /** Its target may be absent. */
                  optional?: Scalar;
                };
          };
    };
    /** What to click, `enter` or `none`. */
    submit?: Scalar;
    /** Steps after each submit. */
    after?:
      | readonly {
          /** CSS, text=... or xpath=... */
          click?: Scalar;
          fill?: { [name: string]: Scalar | readonly Scalar[] };
          press?: Scalar;
          /** CSS, text=... or xpath=... */
          wait?: Scalar;
          goto?: Scalar;
          hook?: Scalar;
          /** Its target may be absent. */
          optional?: Scalar;
        }[]
      | {
          /** CSS, text=... or xpath=... */
          click?: Scalar;
          fill?: { [name: string]: Scalar | readonly Scalar[] };
          press?: Scalar;
          /** CSS, text=... or xpath=... */
          wait?: Scalar;
          goto?: Scalar;
          hook?: Scalar;
          /** Its target may be absent. */
          optional?: Scalar;
        };
    /** Ways to narrow a capped query, in this order. */
    split?:
      | readonly {
          /** Two fields, as [From, To], or one box with a `pattern`. */
          range?:
            | readonly (
                | Scalar
                | {
                    name: Scalar;
                    /** Steps that set this end, which they see as ${value}. */
                    steps:
                      | readonly {
                          /** CSS, text=... or xpath=... */
                          click?: Scalar;
                          fill?: { [name: string]: Scalar | readonly Scalar[] };
                          press?: Scalar;
                          /** CSS, text=... or xpath=... */
                          wait?: Scalar;
                          goto?: Scalar;
                          hook?: Scalar;
                          /** Its target may be absent. */
                          optional?: Scalar;
                        }[]
                      | {
                          /** CSS, text=... or xpath=... */
                          click?: Scalar;
                          fill?: { [name: string]: Scalar | readonly Scalar[] };
                          press?: Scalar;
                          /** CSS, text=... or xpath=... */
                          wait?: Scalar;
                          goto?: Scalar;
                          hook?: Scalar;
                          /** Its target may be absent. */
                          optional?: Scalar;
                        };
                  }
              )[]
            | Scalar
            | {
                name: Scalar;
                /** Steps that set this end, which they see as ${value}. */
                steps:
                  | readonly {
                      /** CSS, text=... or xpath=... */
                      click?: Scalar;
                      fill?: { [name: string]: Scalar | readonly Scalar[] };
                      press?: Scalar;
                      /** CSS, text=... or xpath=... */
                      wait?: Scalar;
                      goto?: Scalar;
                      hook?: Scalar;
                      /** Its target may be absent. */
                      optional?: Scalar;
                    }[]
                  | {
                      /** CSS, text=... or xpath=... */
                      click?: Scalar;
                      fill?: { [name: string]: Scalar | readonly Scalar[] };
                      press?: Scalar;
                      /** CSS, text=... or xpath=... */
                      wait?: Scalar;
                      goto?: Scalar;
                      hook?: Scalar;
                      /** Its target may be absent. */
                      optional?: Scalar;
                    };
              };
          /** What one box for both ends takes, such as "{from} - {to}". */
          pattern?: Scalar;
          min?: Scalar;
          max?: Scalar;
          step?: Scalar;
          format?: Scalar;
          calendar?: 'gregory' | 'buddhist' | 'roc' | 'japanese' | 'persian' | 'islamic-umalqura' | (string & {});
          /** The widest range that the site accepts, both ends counted. */
          maxSpan?: Scalar;
          /** A select or radio group to go through. */
          options?: Scalar;
          except?: readonly Scalar[] | Scalar;
          /** A text field that matches the start of a value. */
          prefix?: Scalar;
          alphabet?: Scalar;
          minLength?: Scalar;
          /** A text field to probe with words learned from the records. */
          keywords?: Scalar;
          seeds?: readonly Scalar[] | Scalar;
          maxQueries?: Scalar;
          until?: Scalar;
          /** The record field that shows the value being split. */
          field?: Scalar;
        }[]
      | {
          /** Two fields, as [From, To], or one box with a `pattern`. */
          range?:
            | readonly (
                | Scalar
                | {
                    name: Scalar;
                    /** Steps that set this end, which they see as ${value}. */
                    steps:
                      | readonly {
                          /** CSS, text=... or xpath=... */
                          click?: Scalar;
                          fill?: { [name: string]: Scalar | readonly Scalar[] };
                          press?: Scalar;
                          /** CSS, text=... or xpath=... */
                          wait?: Scalar;
                          goto?: Scalar;
                          hook?: Scalar;
                          /** Its target may be absent. */
                          optional?: Scalar;
                        }[]
                      | {
                          /** CSS, text=... or xpath=... */
                          click?: Scalar;
                          fill?: { [name: string]: Scalar | readonly Scalar[] };
                          press?: Scalar;
                          /** CSS, text=... or xpath=... */
                          wait?: Scalar;
                          goto?: Scalar;
                          hook?: Scalar;
                          /** Its target may be absent. */
                          optional?: Scalar;
                        };
                  }
              )[]
            | Scalar
            | {
                name: Scalar;
                /** Steps that set this end, which they see as ${value}. */
                steps:
                  | readonly {
                      /** CSS, text=... or xpath=... */
                      click?: Scalar;
                      fill?: { [name: string]: Scalar | readonly Scalar[] };
                      press?: Scalar;
                      /** CSS, text=... or xpath=... */
                      wait?: Scalar;
                      goto?: Scalar;
                      hook?: Scalar;
                      /** Its target may be absent. */
                      optional?: Scalar;
                    }[]
                  | {
                      /** CSS, text=... or xpath=... */
                      click?: Scalar;
                      fill?: { [name: string]: Scalar | readonly Scalar[] };
                      press?: Scalar;
                      /** CSS, text=... or xpath=... */
                      wait?: Scalar;
                      goto?: Scalar;
                      hook?: Scalar;
                      /** Its target may be absent. */
                      optional?: Scalar;
                    };
              };
          /** What one box for both ends takes, such as "{from} - {to}". */
          pattern?: Scalar;
          min?: Scalar;
          max?: Scalar;
          step?: Scalar;
          format?: Scalar;
          calendar?: 'gregory' | 'buddhist' | 'roc' | 'japanese' | 'persian' | 'islamic-umalqura' | (string & {});
          /** The widest range that the site accepts, both ends counted. */
          maxSpan?: Scalar;
          /** A select or radio group to go through. */
          options?: Scalar;
          except?: readonly Scalar[] | Scalar;
          /** A text field that matches the start of a value. */
          prefix?: Scalar;
          alphabet?: Scalar;
          minLength?: Scalar;
          /** A text field to probe with words learned from the records. */
          keywords?: Scalar;
          seeds?: readonly Scalar[] | Scalar;
          maxQueries?: Scalar;
          until?: Scalar;
          /** The record field that shows the value being split. */
          field?: Scalar;
        };
  };
  results?: {
    /** Each record. Needed unless `export` is set. */
    rows?: Scalar;
    /** The fields that identify a record. */
    key?: readonly Scalar[] | Scalar;
    fields?: { [name: string]: Part0 };
    /** How many rows the site says match. */
    total?: Part0;
    /** The most rows that the site gives for one query. */
    cap?: Scalar;
    /** A sign that the site cut or refused the query as too wide. */
    capped?: Scalar;
    /** A sign of "nothing found". */
    empty?: Scalar;
    /** A sign of a form error. */
    rejected?: Scalar;
    /** A sign that results which trickle in have all arrived. */
    ready?: Scalar;
    /** Part of the URL of the JSON response that holds the records. */
    response?: Scalar;
    /** What to click for a CSV or Excel file of the rows, or `submit`. */
    export?: Scalar;
    /** Of the exported file, if the site does not name it and it is not UTF-8. */
    encoding?: Scalar;
    /** changed: a record's details and files are opened only if its row is new or has changed. Default: all. */
    revisit?: 'all' | 'changed' | (string & {});
    /** Under `revisit: changed`, how old a copy may get, such as 30d. */
    maxAge?: Scalar;
  };
  /** Left out, the pager is detected. */
  pages?:
    | 'none'
    | 'None'
    | (string & {})
    | {
        /** CSS, text=... or xpath=... */
        next?: Scalar;
        /** CSS, text=... or xpath=... */
        numbers?: Scalar;
        /** CSS, text=... or xpath=... */
        more?: Scalar;
        /** CSS, text=... or xpath=... */
        scroll?: Scalar;
      };
  detail?:
    | readonly {
        /** Inside the row. */
        link?: Scalar;
        /** An address built from fields, such as /notice?id={id}. */
        url?: Scalar;
        fields: { [name: string]: Part0 };
      }[]
    | {
        /** Inside the row. */
        link?: Scalar;
        /** An address built from fields, such as /notice?id={id}. */
        url?: Scalar;
        fields: { [name: string]: Part0 };
      };
  /** Follows links instead of filling a form. */
  crawl?: {
    order?:
      | 'breadth'
      | 'depth'
      | 'backlinks'
      | 'forwardlinks'
      | 'location'
      | 'pagerank'
      | 'hits'
      | 'best'
      | 'fish'
      | 'shark'
      | 'topic-rank'
      | 'bayes'
      | 'context'
      | 'reinforce'
      | (string & {});
    include?: readonly Scalar[] | Scalar;
    exclude?: readonly Scalar[] | Scalar;
    maxDepth?: Scalar;
    maxPages?: Scalar;
    sitemaps?: Scalar;
    topic?: {
      keywords?: readonly Scalar[] | Scalar;
      examples?: readonly Scalar[] | Scalar;
      minRelevance?: Scalar;
    };
    revisit?: 'all' | 'changed' | 'adaptive' | (string & {});
    /** Keeps headings, lists, tables and links in `text`. */
    markdown?: Scalar;
    /** Sends the forms that are surely searches, and follows the links of their results. */
    forms?:
      | Scalar
      | {
          maxForms?: Scalar;
          /** For each form, after its trial queries. */
          maxQueries?: Scalar;
          /** Pages of results for each form. */
          maxPages?: Scalar;
        };
  };
  pace?: {
    /** For each host: 1/s, 30/m or unlimited. */
    rate?: Scalar;
    concurrency?: Scalar;
    timeout?: Scalar;
    retries?: Scalar;
  };
  /** Globs of requests that a page may not make. */
  skip?: readonly Scalar[] | Scalar;
  robots?: 'obey' | 'ignore' | (string & {});
  /** Further hosts that followed links may lead to. */
  hosts?: readonly Scalar[] | Scalar;
  /** A sign that the site has refused. */
  blocked?: Scalar;
  proxies?:
    | readonly Scalar[]
    | Scalar
    | {
        file: Scalar;
      };
  userAgent?: Scalar;
  /** Sent only to the hosts of `start`. */
  headers?: { [name: string]: Scalar };
  /** A file of extra certificates. */
  ca?: Scalar;
  expect?: {
    records?: {
      min?: Scalar;
      max?: Scalar;
      maxDrop?: Scalar;
    };
    filled?: { [name: string]: Scalar };
    gaps?: {
      max: Scalar;
    };
  };
  /** .jsonl, .json, .csv, .xlsx, .sqlite or .warc.gz files, or a postgres:// URL. */
  output?: readonly Scalar[] | Scalar;
  /** Where each good run writes its changes: a table as in `output`, or an .atom feed. */
  changes?: readonly Scalar[] | Scalar;
  keep?: 'run' | 'all' | (string & {});
  /** Which copies of each record's pages are stored. Default: latest. */
  archive?: 'latest' | 'all' | 'none' | (string & {});
  /** A JavaScript module with steps, extractors or a filter. */
  hooks?: Scalar;
}
