const FUNCTION_NAME = /^[a-z_$][\w$.[\]]*$/i;
const CALLBACK = /callback|jsonp/i;
/** These may also hold a version, to get past a cache. */
const SHORT_CALLBACK = /^_*(json_?)?(cb|cbk|cbf|cbfn|cbfunc|fn|func|function|handler|call|padding)$/i;
/** The names that libraries make up for their callbacks, whatever the parameter is called. */
const MADE_UP_NAME = /^jQuery\d+_\d+$|callback|jsonp|^_+jp\d+$/i;

/** Whether a script's address names a function to call, which makes it a data request. */
export function isJsonp({ pathname, searchParams }: URL): boolean {
  const isScriptFile = /\.m?js$/i.test(pathname);
  return [...searchParams].some(([name, value]) => {
    if (CALLBACK.test(name)) return true;
    if (!FUNCTION_NAME.test(value)) return false;
    const isVersion = /^(v[\d.]+|[\da-f]{5,})$/i.test(value) || (isScriptFile && /\d/.test(value));
    return MADE_UP_NAME.test(value) || (SHORT_CALLBACK.test(name) && !isVersion);
  });
}
