import type { Service } from '../../service/service.ts';
import type { Approvals } from '../approvals.ts';
import type { Client } from '../client.ts';
import type { Documents } from '../documents.ts';
import type { Turns } from '../turns.ts';

/** What the plain-LSP surface is built on. */
export interface Parts {
  client: Client;
  service: Service;
  documents: Documents;
  approvals: Approvals;
  turns: Turns;
}
