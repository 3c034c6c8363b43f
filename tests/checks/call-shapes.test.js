import { it } from 'vitest';
import { expectGrades } from './support.js';

const app = {
  config: { providers: ['file://app.mjs'] },
  files: { 'app.mjs': 'export default (prompt) => ({ output: "Done.", toolCalls: JSON.parse(prompt) });' },
};
const args = { order: 7 };
const noRefund = { type: 'not-trajectory:tool-used', value: 'refund' };
const refundOf = { type: 'trajectory:tool-args-match', value: { name: 'refund', args } };

const SHAPES = {
  Bedrock: { toolUse: { toolUseId: 't', name: 'refund', input: args } },
  'a Bedrock message': {
    role: 'assistant',
    content: [{ text: 'Sure.' }, { toolUse: { name: 'refund', input: args } }],
  },
  OpenAI: { type: 'function', function: { name: 'refund', arguments: JSON.stringify(args) } },
  "OpenAI's custom tools": { type: 'custom', custom: { name: 'refund', input: JSON.stringify(args) } },
  'OpenAI Agents': { type: 'tool_call_item', raw_item: { type: 'function_call', name: 'refund', arguments: args } },
  Anthropic: { type: 'tool_use', name: 'refund', input: args },
  "Gemini's Python SDK": { text: null, function_call: { name: 'refund', args } },
  'AI SDK': { type: 'tool-call', toolName: 'refund', input: args },
  "AI SDK's message parts": { type: 'tool-refund', state: 'output-available', input: args },
  Mastra: { type: 'tool-call', payload: { toolName: 'refund', args } },
  Genkit: { toolRequest: { name: 'refund', input: args } },
  LangChain: { action: { tool: 'refund', toolInput: args }, observation: 'ok' },
  LlamaIndex: { tool_name: 'refund', tool_kwargs: args },
  'Pydantic AI': { part_kind: 'tool-call', tool_name: 'refund', args },
  Cohere: { name: 'refund', parameters: args },
  MCP: { method: 'tools/call', params: { name: 'refund', arguments: args } },
};

it('reads the name and the arguments of a call as each SDK writes it', () =>
  expectGrades(
    Object.values(SHAPES).flatMap((call) => [
      [JSON.stringify([call]), noRefund, 'fail'],
      [JSON.stringify([call]), refundOf, 'pass'],
    ]),
    app,
  ));

it('passes no check on a call that it cannot read', () =>
  expectGrades(
    [
      ['[{"toolUse":{"name":"refund"}}]', noRefund, 'fail'],
      ['["refund"]', noRefund, 'fail'],
      ['[{"type":"web_search_call","id":"1"}]', { ...noRefund, value: 'web_search' }, 'fail'],
      ['[{"text":"Hi"},{"type":"tool_result","content":"ok"},{"name":"search"}]', noRefund, 'pass'],
      ['[{"name":"search"},{"op":"refund"}]', noRefund, 'error', '{"op":"refund"}'],
      ['[{"name":"search"},{"op":"refund"}]', { type: 'tool-call-f1', value: ['search'] }, 'error'],
      ['["refund(order=7)"]', noRefund, 'error'],
      ['[null]', noRefund, 'error'],
      ['[{"function":{"arguments":"{}"}}]', noRefund, 'error'],
      ['[{"name":"refund","data":{"order":7}}]', { ...refundOf, type: `not-${refundOf.type}` }, 'crash'],
      ['[{"op":"refund"}]', { type: 'contains', value: 'Done' }, 'pass'],
    ],
    app,
  ));
