import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import chinese from 'ajv-i18n/localize/zh/index.js';
import { fromJson, toJson, withoutLongIntegers } from '../support/json.ts';
import { type Fields, once } from '../support/values.ts';
import type { SchemaCheck } from './json.ts';

// Unknown keywords stay errors: a misspelt "required" would check nothing.
const OPTIONS = { strictTypes: false, strictTuples: false, addUsedSchema: false, logger: false } as const;

// Its types promise a default export, but it is the module itself.
const inChinese = chinese as unknown as typeof chinese.default;

const draft7 = once(() => formats.default(new Ajv(OPTIONS)));
const draft2020 = once(() => formats.default(new Ajv2020(OPTIONS)));
const lenient = once(() => formats.default(new Ajv2020({ ...OPTIONS, strict: false })));

export function compileSchema(schema: Fields): SchemaCheck {
  return compileWith(String(schema.$schema).includes('2020-12') ? draft2020() : draft7(), schema, 'answer');
}

/** A tool's schema is written for a model: it may have a service's own keywords, and Gemini's has types in capitals. */
export function compileToolSchema({ $schema: _, ...schema }: Fields): SchemaCheck {
  const text = toJson(schema, (key, value) =>
    key === 'type' && typeof value === 'string' ? value.toLowerCase() : value,
  );
  return compileWith(lenient(), fromJson(text) as Fields, 'arguments');
}

/** Ajv knows only doubles. Each long integer gets one of its own, the nearest that is free, so no two are taken as equal. */
function withStandIns(value: unknown, taken: Map<number, string>): unknown {
  return withoutLongIntegers(value, ({ digits }) => {
    let near = Number(digits);
    const direction = BigInt(digits) < BigInt(taken.get(near) ?? digits) ? -1 : 1;
    while (Number.isFinite(near) && (taken.get(near) ?? digits) !== digits)
      near += direction * Math.abs(near) * Number.EPSILON;
    taken.set(near, digits);
    return near;
  });
}

function compileWith(ajv: Ajv, schema: Fields, dataVar: string): SchemaCheck {
  const inSchema = new Map<number, string>();
  const fits = ajv.compile(withStandIns(schema, inSchema) as Fields);
  return (value, { lang }) => {
    if (fits(withStandIns(value, new Map(inSchema)))) return undefined;
    if (lang === 'zh') inChinese(fits.errors);
    return ajv.errorsText(fits.errors, { dataVar });
  };
}
