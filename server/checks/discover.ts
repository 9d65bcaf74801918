import { projectOf } from './discovery/projects.ts';

/** The check of the workspace's own folder. */
export function discoverCheck(root: string): string | undefined {
  return projectOf(root, '-').check;
}
