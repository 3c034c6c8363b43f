// Brings the table of models up to date: node scripts/update-models.mjs model_prices_and_context_window.json
import { readFileSync, writeFileSync } from 'node:fs';

const TABLE = new URL('../src/providers/models/catalog.json', import.meta.url);
/** LiteLLM's name of each service, with ours. */
const SERVICES = {
  openai: 'openai',
  anthropic: 'anthropic',
  gemini: 'google',
  dashscope: 'qwen',
  mistral: 'mistral',
  deepseek: 'deepseek',
  xai: 'xai',
  moonshot: 'moonshot',
  cerebras: 'cerebras',
  azure: 'azure',
};

const table = JSON.parse(readFileSync(TABLE, 'utf8'));
const listed = Object.entries(JSON.parse(readFileSync(process.argv[2], 'utf8')))
  .filter(([, { mode }]) => ['chat', 'responses', 'embedding'].includes(mode))
  .map(([id, { litellm_provider: theirs, deprecation_date: end }]) => ({
    service: SERVICES[theirs],
    name: id.replace(`${theirs}/`, ''),
    end,
  }))
  .filter(({ service, name }) => service && !/[/:]/.test(name));

for (const service of Object.values(SERVICES)) {
  // LiteLLM drops a model some time after its end, but a config may still name it.
  const known = Object.entries(table.ends[service] ?? {}).flatMap(([end, names]) => names.map((name) => [name, end]));
  const current = listed.filter((model) => model.service === service).map(({ name, end }) => [name, end]);
  const ends = [...new Map([...known, ...current])].filter(([, end]) => end).sort();
  const days = [...new Set(ends.map(([, end]) => end))].sort();
  table.ends[service] = Object.fromEntries(
    days.map((day) => [day, ends.filter(([, end]) => end === day).map(([name]) => name)]),
  );
}
table.snapshots = listed
  .filter(({ service, name, end }) => !end && service !== 'azure' && /-20\d\d-?\d\d-?\d\d$/.test(name))
  .map(({ name }) => name)
  .sort();
table.asOf = new Date().toISOString().slice(0, 10);
writeFileSync(TABLE, `${JSON.stringify(table, null, 2)}\n`);
