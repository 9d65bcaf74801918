import { UsageError } from '../../base/errors.ts';
import type { Case } from '../case.ts';
import { LARGE_REPOSITORY } from './large-repository.ts';
import { LOGIN_APP } from './login-app.ts';
import { C_PROJECT, PYTHON_PROJECT, SEVERAL_FILES } from './repairs.ts';

const CASES: readonly Case[] = [PYTHON_PROJECT, C_PROJECT, SEVERAL_FILES, LARGE_REPOSITORY, LOGIN_APP];

export const CASE_NAMES = CASES.map((one) => one.id);

export function builtInCase(name: string): Case {
  const found = CASES.find((one) => one.id === name);
  if (!found) throw new UsageError(`There is no case "${name}". The cases are ${CASE_NAMES.join(', ')}.`);
  return found;
}
