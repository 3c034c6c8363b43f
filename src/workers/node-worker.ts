/** The process in which the user's JavaScript and TypeScript run. */

import { relative } from 'node:path';
import { createInterface } from 'node:readline';
import { fromJson, toJson, withoutLongIntegers } from '../support/json.ts';
import { getOrAdd, isFields } from '../support/values.ts';
import { type ConfigModule, readConfigModule } from './config-module.ts';
import { importModule } from './import-module.ts';
import { type Outcome, REPLY_MARK, STREAM_KEY, type WorkerCall, type WorkerReply } from './protocol.ts';
import { type ProviderOptions, providerFunction } from './provider-function.ts';
import { resolved } from './streams.ts';

type Callable = (...args: unknown[]) => unknown;

const functions = new Map<string, Promise<Callable>>();
const configs = new Map<string, Promise<ConfigModule>>();
const write = process.stdout.write.bind(process.stdout);
const firstEnv = { ...process.env };

async function exportOf({ file, name, role }: WorkerCall): Promise<unknown> {
  const module = await importModule(file);
  if (role === 'config' || name?.startsWith('$.')) {
    const config = await getOrAdd(configs, file, () => readConfigModule(file, module));
    return name ? config.functions.get(name) : () => config.data;
  }
  const main = module.default as Record<string, unknown> | undefined;
  const found = name ? (module[name] ?? main?.[name]) : (main?.default ?? main ?? module);
  return role === 'data' && found !== undefined && typeof found !== 'function' ? () => found : found;
}

async function load(call: WorkerCall): Promise<Callable> {
  const found = await exportOf(call);
  const callable = call.provider ? await providerFunction(found, call.provider as ProviderOptions) : found;
  if (typeof callable === 'function') return callable as Callable;
  throw new Error(`it exports no ${call.name ? `function "${call.name}"` : 'default function'}`);
}

function outcomeOf(result: unknown, { args }: WorkerCall): Outcome {
  const env = Object.entries(process.env).filter(([name, value]) => firstEnv[name] !== value);
  return { result: isFields(result) ? result : args.find(isFields), env: Object.fromEntries(env) };
}

async function answer(call: WorkerCall): Promise<string> {
  const { id, file, name, provider, role, args } = call;
  try {
    const run = await getOrAdd(functions, toJson([file, name, provider, role]), () => load(call));
    const result = await run(...args);
    const value =
      role === 'config' || role === 'hook'
        ? outcomeOf(result, call)
        : await resolved(result, (pieces) => ({ [STREAM_KEY]: pieces }));
    return toJson({ id, value } satisfies WorkerReply);
  } catch (error) {
    return toJson({ id, error: `${relative('.', file)}: ${error}` } satisfies WorkerReply);
  }
}

createInterface({ input: process.stdin })
  .on('line', async (line) =>
    write(`\n${REPLY_MARK}${await answer(withoutLongIntegers(fromJson(line)) as WorkerCall)}\n`),
  )
  .on('close', () => process.exit());
