import { toJson } from './json.ts';
import { ignoringErrors, isFields, mapStrings, parseJson } from './values.ts';

const SECRET_VARIABLE = /API_?KEY|_KEY$|TOKEN$|SECRET|PASSWORD|CREDENTIALS?$/i;
const SECRET_FIELD = /api[-_]?key$|token$|secret$|password$|^authorization$|^cookie$/i;
/** Names that ordinary parameters have too, so only a long value is taken for a secret. */
const SIGNING_PARAMETER = { name: /^(key|code|sig|signature|auth)$/i, shortest: 20 };
const PLACEHOLDER = /\[secret:[\w:-]+\]/g;
// Shorter values are stand-ins such as "test", and would match ordinary text.
const SHORTEST_SECRET = 8;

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

/** Longest first, since one secret may hold another. */
const known: { text: string; placeholder: string }[] = [];
const textsByPlaceholder = new Map<string, string>();

export function isSecretVariable(name: string): boolean {
  return SECRET_VARIABLE.test(name);
}

export function rememberSecret(name: string, value: string | undefined): void {
  const secret = value?.trim();
  if (!secret || secret.length < SHORTEST_SECRET || isKnown(secret)) return;
  const stem = name.replace(/[^\w-]/g, '_');
  let label = stem;
  for (let count = 2; textsByPlaceholder.has(`[secret:${label}]`); count++) label = `${stem}-${count}`;
  for (const [suffix, spell] of Object.entries(SPELLINGS)) {
    let text = ignoringErrors(() => spell(secret)) ?? secret;
    for (let depth = 0; depth <= JSON_DEPTH; depth++, text = jsonEscaped(text)) {
      if (isKnown(text)) continue;
      const placeholder = `[secret:${label}${suffix}${':json'.repeat(depth)}]`;
      known.push({ text, placeholder });
      textsByPlaceholder.set(placeholder, text);
    }
  }
  known.sort((a, b) => b.text.length - a.text.length);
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
    return redact(value);
  }
  if (Array.isArray(value)) return value.map(withoutSecrets);
  if (!isFields(value)) return value;
  const kept: [string, unknown][] = [];
  for (const [name, item] of Object.entries(value)) {
    const isSecret = typeof item === 'string' && SECRET_FIELD.test(name);
    if (isSecret) rememberSecret(name, item.replace(/^(Bearer|Basic|Token) /i, ''));
    else kept.push([name, withoutSecrets(item)]);
  }
  return Object.fromEntries(kept);
}

export function redact(text: string): string {
  let safe = text;
  for (const secret of known) safe = safe.replaceAll(secret.text, secret.placeholder);
  return safe;
}

/** JSON to store. Only its strings are redacted, so it stays JSON whatever a secret looks like. */
export function redactedJson(value: unknown): string {
  return toJson(value, (_, item) => (typeof item === 'string' ? redact(item) : item));
}

/** Undoes `redact` on a stored answer, so that a check for a leaked secret still sees the leak. */
export function unredact(text: string): string {
  return text.replace(PLACEHOLDER, (placeholder) => textsByPlaceholder.get(placeholder) ?? placeholder);
}

export function parseRedacted(json: string): unknown {
  const value = parseJson(json);
  return json.includes('[secret:') ? mapStrings(value, unredact) : value;
}

function isKnown(text: string): boolean {
  return known.some((secret) => secret.text === text);
}

function jsonEscaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
