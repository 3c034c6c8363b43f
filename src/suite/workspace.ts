import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { withoutForgeVariables } from '../support/forge-variables.ts';
import { relativePath } from '../support/paths.ts';
import { InputError, messageOf, type Origin, Problems, refuse, type Source } from '../support/problems.ts';
import { rememberVariable } from '../support/secrets.ts';
import { ignoringErrors } from '../support/values.ts';
import { type Environment, type Site, UserCode } from '../workers/user-code.ts';
import { type Decoder, decodeUtf8 } from './encoding.ts';
import { Filler } from './filler.ts';
import { LIMITS } from './limits.ts';
import { ENV_TAG, fillOrRefuse, render } from './template.ts';

export interface WorkspaceOptions {
  /** Where the command was run, on this side. */
  cwd: string;
  env: Environment;
  /** Put before file names in messages, where they are not the working tree's. */
  revision?: string;
  /**
   * Maps a path into this side's checkout if it points into the working tree,
   * and out of it if it leaves the repository.
   */
  translate?: (path: string) => string;
  /** Puts a file or folder on disk, where a checkout is partial. Without a path, all of them. */
  need?: (path?: string) => void;
  /** Makes this side's code ready to run. By default it runs where it lies. */
  site?: (workspace: Workspace) => Promise<Site>;
  /** Hears what the providers need, before any code but a config's own has run. */
  onNeeds?: (workspace: Workspace) => Promise<void>;
  /** This side's own values, which win over the environment and `.env` files. `undefined` unsets one. */
  variables?: Environment;
  /** Contents to read in place of these files', by absolute path. The user's code does not see them. */
  overlay?: ReadonlyMap<string, Buffer>;
}

/** What it takes to run the providers' code in a clean copy of the repository. */
export interface Needs {
  setup: string[];
  /** Globs, relative to the config. */
  share: string[];
  /** What each provider starts: a command line or a script's path, and the Python that it names. */
  starts: string[];
}

export const NO_NEEDS: Needs = { setup: [], share: [], starts: [] };

/** One side's files, environment and running code. It notes what is read, so the gate knows which changes matter. */
export class Workspace {
  readonly cwd: string;
  readonly env: Environment;
  /** What `.env` files and the config's `env` added to the environment. */
  readonly dotenv: Environment = {};
  readonly code: UserCode;
  readonly translate: (path: string) => string;
  readonly problems = new Problems();
  readonly filler = new Filler(this);
  /** Absolute paths. `probes` were looked for, found or not. */
  readonly inputs = { files: new Set<string>(), probes: new Set<string>(), globs: new Set<string>() };
  readonly envFiles = new Set<string>();
  /** Absent until the config has been read. */
  needs?: Needs;
  /** Whether the suite refers to code, whose own inputs can't be known. */
  runsCode = false;
  /** The config's folder. */
  dir: string;
  decode: Decoder = decodeUtf8;
  /** Absent for the working tree. */
  readonly revision?: string;
  readonly #need: (path?: string) => void;
  readonly #variables: Environment;
  readonly #overlay?: ReadonlyMap<string, Buffer>;
  readonly #sources = new Map<string, Source>();
  readonly #warned = new Set<string>();

  constructor(options: WorkspaceOptions) {
    const { cwd, env, revision, translate = (path) => path, need = () => {}, site, overlay, variables = {} } = options;
    this.#variables = variables;
    this.#need = need;
    this.#overlay = overlay;
    this.translate = translate;
    this.cwd = cwd;
    this.dir = cwd;
    this.env = withoutForgeVariables(env);
    this.revision = revision;
    this.code = new UserCode(cwd, async () => site?.(this) ?? { env: this.env });
    this.declareEnv(variables);
  }

  /** For what many cases of one file would each be warned of. */
  warnOnce(origin: Origin, message: string, fix?: string): void {
    const key = `${origin.source.path} ${message}`;
    if (!this.#warned.has(key)) this.problems.warnings.push({ origin, message, fix });
    this.#warned.add(key);
  }

  exists(path: string): boolean {
    this.inputs.probes.add(path);
    this.#need(path);
    return existsSync(path) || !!this.#overlay?.has(path);
  }

  /** Resolves `file://…` or a plain path beside the file that mentions it, else beside the config. */
  resolve(reference: string, origin?: Origin): string {
    const path = this.withEnv(reference.replace(/^file:\/\//, ''), origin);
    const beside = this.translate(resolve(origin ? dirname(origin.source.path) : this.dir, path));
    const besideConfig = this.translate(resolve(this.dir, path));
    return beside === besideConfig || this.exists(beside) || !this.exists(besideConfig) ? beside : besideConfig;
  }

  /** Fills the `{{env.X}}` in a path. Other braces are part of its name. */
  withEnv(path: string, origin?: Origin): string {
    return path.replace(ENV_TAG, (tag) => this.fillEnv(tag, origin));
  }

  fillEnv(text: string, origin?: Origin): string {
    return fillOrRefuse(origin, () => render(text, {}, this.env));
  }

  /** The files that a path or a glob names, sorted. A folder stands for its files with one of the `extensions`. */
  async expand(reference: string, origin: Origin, extensions?: string): Promise<string[]> {
    const path = this.resolve(reference, origin);
    this.#need(path);
    const found = ignoringErrors(() => statSync(path));
    if (found?.isDirectory() && extensions) return this.expand(`${reference}/**/*.{${extensions}}`, origin);
    if (found || !/[*?{[]/.test(reference.replace(ENV_TAG, ''))) return [path];
    const beside = await this.#glob(path, dirname(origin.source.path));
    const files = beside.length > 0 ? beside : await this.#glob(this.resolve(reference), this.dir);
    if (files.length > 0) return files;
    return refuse(origin, `No file matches ${reference}.`, 'Paths are relative to the file they are in.');
  }

  async #glob(pattern: string, cwd: string): Promise<string[]> {
    this.inputs.globs.add(pattern);
    this.#need(dirname(pattern.replace(/[*?{[(!].*/s, '_')));
    const { glob } = await import('tinyglobby');
    const found = await glob(relativePath(cwd, pattern), { cwd, absolute: true });
    return found.map((file) => resolve(file)).sort();
  }

  nameOf(path: string): string {
    const name = relativePath(this.cwd, path) || '.';
    return this.revision ? `${this.revision}:${name}` : name;
  }

  readBytes(path: string, origin?: Origin): Buffer {
    this.inputs.files.add(path);
    const overlaid = this.#overlay?.get(path);
    if (overlaid) return overlaid;
    this.#need(path);
    try {
      const stats = statSync(path);
      if (!stats.isFile()) refuse(origin, `${this.nameOf(path)} is not a file.`);
      if (stats.size > LIMITS.fileBytes) {
        refuse(origin, `${this.nameOf(path)} is larger than ${LIMITS.fileBytes / 2 ** 20} MB.`, 'Split it.');
      }
      return readFileSync(path);
    } catch (error) {
      if (error instanceof InputError) throw error;
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') {
        refuse(origin, `Can't read ${this.nameOf(path)}: ${messageOf(error)}`);
      }
      return refuse(origin, `${this.nameOf(path)} does not exist.`, this.#adviceOnMissing(origin));
    }
  }

  #adviceOnMissing(origin?: Origin): string | undefined {
    if (origin && !origin.source.name.startsWith('--')) return 'Paths are relative to the file they are in.';
    if (!this.revision) return undefined;
    return 'A file that a flag names is read on both sides. Name it in the config, or compare two prompts with --base-prompt.';
  }

  /** Line ends become `\n`, so that a checkout on Windows sends the same requests. */
  read(path: string, origin?: Origin): Source {
    const known = this.#sources.get(path);
    if (known) return known;
    const source = { name: this.nameOf(path), path, text: '' };
    source.text = this.decode(this.readBytes(path, origin), source).replace(/\r\n?/g, '\n');
    this.#sources.set(path, source);
    return source;
  }

  /** The real environment wins over `.env` files, and files named with `--env-file` win over both. */
  loadEnv(named: readonly string[]): void {
    const add = (path: string, overrides: boolean): void => {
      const entries = Object.entries(parseEnv(this.read(path).text));
      const counts = (name: string): boolean => !(name in this.#variables) && (overrides || !this.env[name]);
      this.declareEnv(Object.fromEntries(entries.filter(([name]) => counts(name))));
      this.envFiles.add(path);
    };
    for (const path of [join(this.dir, '.env'), join(this.cwd, '.env')]) if (this.exists(path)) add(path, false);
    for (const path of named) add(this.translate(resolve(this.cwd, path)), true);
  }

  /** Variables that a file of the suite gives, on which an app's answers therefore depend. */
  declareEnv(variables: Environment): void {
    Object.assign(this.dotenv, variables);
    this.setEnv(variables);
  }

  setEnv(variables: Environment = {}): void {
    Object.assign(this.env, variables);
    this.code.addEnv(variables);
    this.#rememberSecrets();
  }

  #rememberSecrets(): void {
    for (const [name, value] of Object.entries(this.env)) rememberVariable(name, value);
  }
}
