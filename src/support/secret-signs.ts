/** What gives a secret away where no plain name does: its place, or its shape. */

import { ignoringErrors } from './values.ts';

export type Suspect = [name: string, value: string];

/** Shorter values are stand-ins such as "test", and would match ordinary text. */
export const SHORTEST_SECRET = 8;

const PASSWORD_VARIABLE = /(^|_)(PASS|PASSWD|PASSPHRASE|PAT|SALT|PEPPER|CREDS?|COOKIE|WEBHOOK(_URL)?)$|_PWD?$|DBPASS$/i;
const KEY_VARIABLE = /(^|_)(KEYS?|TOKENS?|AUTH\w*|PASS|PAT|BEARER|JWT|LICEN[CS]E)(_|\d|$)/i;
/** Their values look random, and are meant to be seen. */
const PUBLIC_NAME = /(^|[^a-z])(id|sha|commit|hash|digest|ref|branch|tag|version|model|deployment|host(name)?)s?$/i;
const WORDY_PARAMETER = /model|version|deployment|index|collection|name|host|ur[il]|path|query|prompt|variant|^q$/i;

const URL_PARTS =
  /[a-z][a-z\d+.-]{0,20}:\/\/(?:([^\s:/@]*)(?::(?!\d+[/?])([^\s?]*))?@)?([^\s?#"']*)(?:\?([^\s#"']*))?/gi;
const CONNECTION_PASSWORD = /(?:^|[;,\s])(password|pwd|accountkey|sharedaccesskey)=([^;,\s"']+)/gi;
const EXAMPLE = /^(my|your|the)?[_-]?(db[_-]?)?(pass(word)?|secret)|^(your|example|changeme|x{4})|[<>{}$*[\]]/i;

/** A key has no letter right before it, unless that is the end of an escape. */
const START = String.raw`(?<=^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2})`;

/** The keys that services issue, by their prefixes. */
const KEY_SHAPES = [
  /sk-(?:proj|svcacct|admin|ant|or)-[\w-]{16,}/,
  /sk-(?=[\w-]{0,200}?[A-Za-z\d]{20})[\w-]+/,
  /[sr]k_(?:live|test)_[A-Za-z\d]{16,}/,
  /(?:gh[pousr]|github_pat)_\w{30,}/,
  /(?:hf_|gsk_|npm_|r8_|xai-|pplx-)[A-Za-z\d]{30,}/,
  /(?:glpat|xox[abeprs])-[\w-]{20,}/,
  /AIza[\w-]{30,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /LTAI[A-Za-z\d]{12,}/,
  /eyJ[\w-]{10,2000}\.eyJ[\w-]{10,}\.[\w-]{20,}/,
  /hooks\.slack\.com\/services\/[\w/]{20,}/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\]{40,}(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?(?<!\\)/,
];
const KEY = new RegExp(`(?:${KEY_SHAPES.map(({ source }) => source).join('|')})`, 'g');
const AT_START = new RegExp(START, 'y');

/** A password or a key in a URL, and a bearer token. Examples in documentation have these forms too. */
const IN_PLACE =
  /(:\/\/[\w.%+-]{0,200}:)([^\s"\\/@]{8,200})(?=@)|(:\/\/(?=[\w%-]{16,200}:?@)|[?&](?:[\w-]{0,20}(?:key|token|secret|password)|sig|signature)=|Bearer )([\w%+/=.~-]{16,})/gi;

/** Replaces each part of a text that has the shape of a secret. */
export function replaceShapes(text: string, hide: (secret: string) => string): string {
  let safe = text;
  // Reports are large and secrets rare, so a cheap test comes before each pattern.
  if (/[-_A-Z][\w-]{15}/.test(safe)) {
    safe = safe.replace(KEY, (key: string, offset: number) => {
      AT_START.lastIndex = offset;
      return AT_START.test(text) ? hide(key) : key;
    });
  }
  if (safe.includes('@') || safe.includes('Bearer ') || /=[\w%+/=.~-]{16}/.test(safe)) {
    safe = safe.replace(IN_PLACE, (whole, user?: string, password?: string, lead?: string, key = '') => {
      if (password) return EXAMPLE.test(password) ? whole : user + hide(password);
      return isWords(key) ? whole : lead + hide(key);
    });
  }
  return safe;
}

/** What may be secret in a variable of the environment, whatever it is called. */
export function suspectsInVariable(name: string, value: string): Suspect[] {
  const isPath = /^([~.]?\/|[A-Z]:\\)/.test(value);
  const isWhole =
    (PASSWORD_VARIABLE.test(name) && !(isPath && /PWD$/i.test(name))) ||
    (!isPath && !PUBLIC_NAME.test(name) && (KEY_VARIABLE.test(name) ? !isWords(value) : isRandom(value))) ||
    /^(?!http)[\w+]+:\/\/[^\s/@]*:\S+@/.test(value);
  return [...(isWhole ? [[name, value] as Suspect] : []), ...suspectsInAddress(value)];
}

/** The logins and query values of the URLs in a setting, and the password of a connection string. */
export function suspectsInAddress(text: string): Suspect[] {
  const suspects: Suspect[] = [];
  for (const [, name = '', value = ''] of text.matchAll(CONNECTION_PASSWORD)) suspects.push([name, value]);
  for (const [, user = '', password, host = '', query = ''] of text.includes('://') ? text.matchAll(URL_PARTS) : []) {
    // A short password alone would match ordinary text.
    if (password)
      suspects.push(['login', password.length < SHORTEST_SECRET ? `:${password}@${host.split('/')[0]}` : password]);
    if (user.length >= 16 || !isWords(user) || (!password && /[^a-z]/.test(user)))
      suspects.push(['user', user], ['login', `${user}:${password ?? ''}`]);
    for (const pair of query.split(/[&;]/)) {
      const [, name = 'query', value = pair] = /^([^=]*)=(.*)$/.exec(pair) ?? [];
      if (isSuspectParameter(name, decoded(value))) suspects.push([name, value]);
    }
  }
  return suspects.flatMap(([name, value]): Suspect[] => [
    [name, decoded(value)],
    [name, value],
  ]);
}

/** Any query value or header may be a key, but a date, a model's name or a word must stay readable. */
export function isSuspectParameter(name: string, value: string): boolean {
  if (/\s/.test(value) || /model|version|deployment/i.test(name)) return false;
  return (
    !isWords(value) ||
    /key|token|secret|auth|pass|pwd|sig/i.test(name) ||
    (value.length >= 16 && !WORDY_PARAMETER.test(name))
  );
}

/** Made of words, short numbers and parts of versions, as `gpt-4o-2024-08-06` is. */
function isWords(text: string): boolean {
  return text
    .split(/[^A-Za-z\d]+|(?<=[a-z]{2})(?=[A-Z][a-z]{2})/)
    .every((part) => /^([A-Z]?[a-z]{0,14}\d{0,2}|[A-Z]{1,14}\d{0,2}|\d{1,8}|[a-z\d]{1,3})$/.test(part));
}

/** A commit's hash is left out by its length. */
function isRandom(text: string): boolean {
  const isMixed = [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(text));
  return (
    /^[\da-f]{32}$/.test(text) ||
    (isMixed && /^[\w+/=.-]{20,}$/.test(text) && /[A-Za-z\d]{16}/.test(text) && !isWords(text))
  );
}

function decoded(text: string): string {
  return ignoringErrors(() => decodeURIComponent(text)) ?? text;
}
