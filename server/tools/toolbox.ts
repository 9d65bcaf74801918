import type { ToolSpec } from '../models/model.ts';
import { ALIAS_SIGNATURES } from './aliases.ts';
import { checklist } from './checklist.ts';
import { deleteFile } from './delete-file.ts';
import { editFile } from './edit-file.ts';
import { explore } from './explore.ts';
import { fetchDocs } from './fetch-docs.ts';
import { managedProcess } from './process.ts';
import { runCommand } from './run-command.ts';
import type { Tool } from './tool.ts';
import { writeFile } from './write-file.ts';

// `fitArguments` gives each tool the arguments that it declares.
const erased = (...tools: object[]): Tool[] => tools as Tool[];

const ALL = erased(explore, editFile, writeFile, deleteFile, runCommand, managedProcess, fetchDocs, checklist);

export function toolNamed(name: string): Tool | undefined {
  return ALL.find((tool) => tool.name === name);
}

/** Every name that counts as a call when a model writes it as text. */
export const SIGNATURES = [
  ...ALL.map(({ name, parameters }) => ({ name, parameters: [...Object.keys(parameters), 'why'] })),
  ...ALIAS_SIGNATURES,
];

/** The checklist's tool comes last, and only with a checklist, so that every other task shares one cached prefix. */
export function offeredTools(writable: boolean, withChecklist = false): Tool[] {
  return ALL.filter((tool) => (writable || tool.readOnly) && (withChecklist || tool.name !== checklist.name));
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
