import type { Policy } from '../base/policy.ts';
import type { WorkingSet } from '../base/working-set.ts';
import type { ToolSpec } from '../models/model.ts';
import { ALIAS_SIGNATURES } from './aliases.ts';
import type { Tool } from './tool.ts';

export interface Toolbox {
  readonly tools: readonly Tool[];
  /** Every name that counts as a call when a model writes it as text. */
  readonly signatures: readonly { name: string; parameters: string[] }[];
  offered(policy: Policy, workingSet: WorkingSet): Tool[];
  resolve(name: string): Tool | undefined;
}

export function toolboxOf(given: readonly Omit<Tool<never>, 'parameters' | 'example'>[]): Toolbox {
  // `fitArguments` gives each tool the arguments that it declares.
  const tools = given as readonly Tool[];
  return {
    tools,
    signatures: [
      ...tools.map(({ name, parameters }) => ({ name, parameters: [...Object.keys(parameters), 'why'] })),
      ...ALIAS_SIGNATURES,
    ],
    offered: ({ writable }, set) => tools.filter((tool) => (writable || tool.readOnly) && (tool.wanted?.(set) ?? true)),
    resolve: (name) => tools.find((tool) => tool.name === name),
  };
}

export function specOf({ name, description, parameters }: Tool): ToolSpec {
  const offered = Object.entries(parameters).filter(([, parameter]) => !parameter.hidden);
  const properties = offered.map(([key, { type, description }]) => [
    key,
    { ...(type === 'list' ? { type: 'array', items: { type: 'string' } } : { type }), description },
  ]);
  const required = offered.filter(([, parameter]) => !parameter.optional).map(([key]) => key);
  return {
    name,
    description,
    parameters: {
      type: 'object',
      properties: { ...Object.fromEntries(properties), why: { type: 'string' } },
      ...(required.length > 0 && { required }),
    },
  };
}
