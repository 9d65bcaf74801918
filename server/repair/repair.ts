import type { agent } from '../agent/agent.ts';
import { Attempts } from './attempts.ts';

export const repair: Parameters<typeof agent>[2] = (...parts) => new Attempts(...parts);
