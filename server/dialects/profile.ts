import type { Settings } from '../../shared/settings.ts';
import type { ModelInfo } from '../models/model.ts';

/** Between the 3B class (up to 3.2B) and the 4B class (from 3.8B). */
const TINY_BELOW = 3.5e9;

export interface Profile {
  dialect: 'native' | 'text';
  /** It rarely looks things up or stops in time, so the harness does more for it. */
  tiny: boolean;
}

export function profileOf({ parameters, tools }: ModelInfo, { dialect, disable }: Settings): Profile {
  const small = parameters !== undefined && parameters < TINY_BELOW;
  const chosen = dialect === 'auto' ? (tools && !small ? 'native' : 'text') : dialect;
  return { dialect: chosen, tiny: small && chosen === 'text' && !disable.includes('tiny-profile') };
}
