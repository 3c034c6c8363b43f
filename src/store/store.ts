import { join, resolve } from 'node:path';
import type { Suite } from '../suite/suite.ts';
import { STATE_DIR } from '../support/paths.ts';
import { refuse } from '../support/problems.ts';
import { makeScratchDir, removeScratchDir } from '../support/scratch.ts';
import { rememberSecret } from '../support/secrets.ts';
import { ignoringErrors } from '../support/values.ts';
import { FolderStore } from './folder-store.ts';

/** Paid-for replies by content address. A store may lose an entry, which costs a call; it never changes one. */
export interface Store {
  /** Keys are 32 hex digits. A damaged entry is a miss. */
  get(key: string): Promise<string | undefined>;
  put(key: string, value: string): Promise<void>;
  close(): Promise<void>;
  /** Why samples could not be kept, if they could not. */
  readonly warning?: string;
}

export interface StoreOptions {
  /** False: read nothing from earlier runs, and keep nothing for later ones. */
  cache?: boolean;
  /** A folder, or a `redis://` or `rediss://` URL. */
  cacheDir?: string;
  /** Where samples go while the cache is off. By default, a temporary folder. */
  scratchDir?: string;
}

const URL_START = /^\s*[a-z][a-z\d+.-]+:\/\//i;
/** A mistyped address, which would put its password into the name of a folder. A drive letter is no scheme. */
const NO_FOLDER = /^\s*["'`“‘]|[:：]\/\/|(?<!^[a-z])[:：].*@|\brediss?[:：]|password=/is;

function namedLocation({ workspace }: Suite, { cacheDir }: StoreOptions): string | undefined {
  const { EVALATCH_CACHE_DIR, PROMPTFOO_CACHE_PATH } = workspace.env;
  const named = cacheDir || EVALATCH_CACHE_DIR || (PROMPTFOO_CACHE_PATH && join(PROMPTFOO_CACHE_PATH, 'evalatch'));
  if (named && !URL_START.test(named) && NO_FOLDER.test(named))
    refuseLocation('Give the address alone, with no quotes, spaces or other words around it.');
  return named;
}

/** The folder for samples. Where they go to Redis, the one that stands in while it is out of reach. */
function cacheLocation(suite: Suite, options: StoreOptions): string {
  const { cwd, dir } = suite.workspace;
  const named = namedLocation(suite, options);
  return named && !URL_START.test(named) ? resolve(cwd, named) : join(dir, STATE_DIR, 'cache');
}

export function isCacheOff({ workspace }: Suite, { cache }: StoreOptions): boolean {
  return cache === false || /^(false|0|no)$/i.test(workspace.env.PROMPTFOO_CACHE_ENABLED ?? '');
}

export async function openStore(suite: Suite, options: StoreOptions): Promise<Store> {
  if (isCacheOff(suite, options)) return options.scratchDir ? new FolderStore(options.scratchDir) : scratchStore();
  const folder = new FolderStore(cacheLocation(suite, options), { mostBytes: sizeLimit(suite) });
  const named = namedLocation(suite, options);
  if (!named || !URL_START.test(named)) return folder;
  const url = redisUrl(named);
  const { RedisStore } = await import('./redis-store.ts');
  return RedisStore.open(url, (isReachable) => (isReachable ? scratchStore() : folder));
}

/** The gate reads its own samples back, and on disk they take no memory. */
function scratchStore(): Store {
  const dir = makeScratchDir();
  return new FolderStore(dir, { onClose: () => removeScratchDir(dir) });
}

function sizeLimit({ workspace }: Suite): number | undefined {
  const megabytes = workspace.env.EVALATCH_CACHE_MB;
  if (!megabytes) return undefined;
  return /^[1-9]\d*$/.test(megabytes)
    ? Number(megabytes) * 2 ** 20
    : refuse(undefined, 'EVALATCH_CACHE_MB must be a whole number of megabytes, from 1 up.');
}

/** No message repeats the text, which may hold a password. */
function refuseLocation(fix: string): never {
  const form = 'redis[s]://[user:password@]host[:port][/database]';
  return refuse(undefined, `The cache must be a folder, or a URL of the form ${form}.`, fix);
}

function redisUrl(text: string): URL {
  const url = ignoringErrors(() => new URL(text));
  const password =
    url && ignoringErrors(() => decodeURIComponent(`${url.username}:${url.password}`).replace(/^.*?:/, ''));
  const isValid = url && /^rediss?:$/.test(url.protocol) && url.hostname && /^\/?\d*$/.test(url.pathname) && !url.hash;
  if (!isValid || password === undefined || url.search)
    refuseLocation('In a password, write characters such as @ / # ? % with percent signs: %40 for @.');
  rememberSecret('REDIS_PASSWORD', password);
  rememberSecret('REDIS_PASSWORD_IN_URL', url.password);
  return url;
}
