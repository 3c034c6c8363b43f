import { toJson } from './json.ts';
import {
  isSuspectParameter,
  replaceShapes,
  SHORTEST_SECRET,
  type Suspect,
  suspectsInAddress,
  suspectsInVariable,
} from './secret-signs.ts';
import { digest, type Fields, getOrAdd, ignoringErrors, isFields, mapStrings, parseJson } from './values.ts';

const SECRET_VARIABLE = /API_?KEY|_KEY$|TOKEN$|SECRET|PASSWORD|CREDENTIALS?$/i;
const SECRET_FIELD = /api[-_]?key$|token$|secret$|password$|^authorization$|^cookie$/i;
/** Names that ordinary parameters have too, so only a long value is taken for a secret. */
const SIGNING_PARAMETER = { name: /^(key|code|sig|signature|auth)$/i, shortest: 20 };
const PLACEHOLDER = /\[secret:[\w:-]+\]/g;
const SUSPECTED = ':hidden';
/** The field of a stored answer that holds the digest of what it was before it was redacted. */
const WHOLE = 'unredactedDigest';

/** The ways in which a server or an app may write a secret back. */
const SPELLINGS: Record<string, (value: string) => string> = {
  '': (value) => value,
  ':slashes': (value) => jsonEscaped(value).replaceAll('/', '\\/'),
  ':url': encodeURIComponent,
  ':path': (value) => encodeURIComponent(value).replaceAll('%2F', '/'),
  ':form': (value) => new URLSearchParams({ '': value }).toString().slice(1),
  ':base64': (value) => Buffer.from(value).toString('base64'),
};

/** Each may be escaped again: a tool's arguments, in a list of calls, in a JSON report. */
const JSON_DEPTH = 3;

interface Spelling {
  text: string;
  placeholder: string;
}

/**
 * Longest first, since one secret may hold another. `named` are keys for certain, so they are left out of a sample's
 * address too. What is only suspected is hidden, but may be a setting that decides the answer.
 */
const named: Spelling[] = [];
const hidden: Spelling[] = [];
const placeholders = new Map<string, string>();
const textsByPlaceholder = new Map<string, string>();

export function isSecretVariable(name: string): boolean {
  return SECRET_VARIABLE.test(name);
}

export function rememberSecret(name: string, value: string | undefined): void {
  remember(name, value, [named, hidden]);
}

/** Whatever in a variable of the environment is secret by its name, its place or its shape. */
export function rememberVariable(name: string, value: string | undefined): void {
  if (isSecretVariable(name)) rememberSecret(name, value);
  rememberUrlSecrets(value);
  suspect(suspectsInVariable(name, value ?? ''));
}

function suspect(suspects: readonly Suspect[]): void {
  for (const [name, value] of suspects) if (!value.includes('{{')) remember(name, value, [hidden]);
}

function remember(name: string, value: string | undefined, lists: Spelling[][]): void {
  const secret = value?.trim();
  const isIn = (list: Spelling[], text: string): boolean => list.some((it) => it.text === text);
  if (!secret || secret.length < SHORTEST_SECRET || lists.every((list) => isIn(list, secret))) return;
  // Named secrets count among themselves, so that a suspect changes no sample's address.
  const label = freeLabel(name.replace(/[^\w-]/g, '_') + (lists.includes(named) ? '' : SUSPECTED));
  for (const [suffix, spell] of Object.entries(SPELLINGS)) {
    let text = ignoringErrors(() => spell(secret)) ?? secret;
    for (let depth = 0; depth <= JSON_DEPTH; depth++, text = jsonEscaped(text)) {
      const placeholder = `[secret:${label}${suffix}${':json'.repeat(depth)}]`;
      for (const list of lists.filter((it) => !isIn(it, text))) {
        list.push({ text, placeholder });
        textsByPlaceholder.set(placeholder, text);
      }
    }
  }
  for (const list of lists) list.sort((a, b) => b.text.length - a.text.length);
}

function freeLabel(stem: string): string {
  let label = stem;
  for (let count = 2; textsByPlaceholder.has(`[secret:${label}]`); count++) label = `${stem}-${count}`;
  return label;
}

/** For a secret that only its shape gives away. Its mark tells it from others, and is too short to confirm a guess. */
function placeholderOf(text: string): string {
  return getOrAdd(placeholders, text, () => {
    const placeholder = `[secret:${freeLabel(`key-${shortDigest(text)}`)}]`;
    textsByPlaceholder.set(placeholder, text);
    return placeholder;
  });
}

/** The password of a URL, and the keys in its query. Any other text is left alone. */
export function rememberUrlSecrets(text: string | undefined): void {
  if (!text || !/^[\w+]+:\/\/.*[@?]/.test(text) || !URL.canParse(text)) return;
  const url = new URL(text);
  const [user, password] = [url.username, url.password].map((part) => ignoringErrors(() => decodeURIComponent(part)));
  if (password && !password.includes('{{')) {
    rememberSecret('password', password);
    rememberSecret('login', `${user}:${password}`);
  }
  for (const [name, value] of url.searchParams) {
    const isSigning = SIGNING_PARAMETER.name.test(name) && value.length >= SIGNING_PARAMETER.shortest;
    if (!(isSigning || SECRET_FIELD.test(name)) || value.includes('{{')) continue;
    rememberSecret(name, value);
    // A plus that was not escaped is read as a space.
    rememberSecret(name, value.replaceAll(' ', '+'));
  }
}

/** Settings less their keys and tokens, so that rotating one keeps every stored sample. */
export function withoutSecrets(value: unknown): unknown {
  if (typeof value === 'string') {
    rememberUrlSecrets(value);
    if (!/\s/.test(value.trim())) suspect(suspectsInAddress(value));
    return replaceAll(value, named);
  }
  if (Array.isArray(value)) return value.map(withoutSecrets);
  if (!isFields(value)) return value;
  const kept: [string, unknown][] = [];
  for (const [name, item] of Object.entries(value)) {
    const isSecret = typeof item === 'string' && SECRET_FIELD.test(name);
    if (isSecret) rememberSecret(name, item.replace(/^(Bearer|Basic|Token) /i, ''));
    else kept.push([name, withoutSecrets(item)]);
    if (name === 'queryParams' && isFields(item)) {
      const texts = Object.entries(item).filter((entry): entry is Suspect => typeof entry[1] === 'string');
      suspect(texts.filter((entry) => isSuspectParameter(...entry)));
    }
    if (name === 'env' && isFields(item))
      for (const [variable, text] of Object.entries(item)) suspect(suspectsInVariable(variable, String(text)));
  }
  return Object.fromEntries(kept);
}

export function redact(text: string): string {
  return text.length < SHORTEST_SECRET ? text : replaceShapes(replaceAll(text, hidden), placeholderOf);
}

function replaceAll(text: string, secrets: readonly Spelling[]): string {
  let safe = text;
  for (const secret of secrets) safe = safe.replaceAll(secret.text, secret.placeholder);
  return safe;
}

/** JSON to store. Only its strings are redacted, so it stays JSON whatever a secret looks like. */
export function redactedJson(value: object): string {
  const json = toJson(value, (_, item) => (typeof item === 'string' ? redact(item) : item));
  return json.includes('[secret:') ? `${json.slice(0, -1)},"${WHOLE}":"${shortDigest(toJson(value))}"}` : json;
}

/** Undoes `redact` on a stored answer, so that a check for a leaked secret still sees the leak. */
export function unredact(text: string): string {
  return text.replace(PLACEHOLDER, (placeholder) => textsByPlaceholder.get(placeholder) ?? placeholder);
}

/** `undefined` where a secret can't be put back as it was, since the answer might then get another grade. */
export function parseRedacted(json: string): unknown {
  const value = parseJson(json);
  if (!json.includes('[secret:') || !isFields(value)) return value;
  const { [WHOLE]: expected, ...restored } = mapStrings(value, unredact) as Fields;
  return expected === undefined || expected === shortDigest(toJson(restored)) ? restored : undefined;
}

function shortDigest(text: string): string {
  return digest(text).slice(0, 4);
}

function jsonEscaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
