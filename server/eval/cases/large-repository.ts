import type { Case } from '../case.ts';

const AREAS = 'account billing catalog delivery export gateway inventory mail search support'.split(' ');
const PARTS = 'cache client config events format index model queue routes store'.split(' ');
const PACKAGES = 20;
const ANSWER = { file: 'packages/p13/gateway/backoff.js', attempts: 37 };

/** 2,000 modules that each have a limit of their own, and one that holds the answer. */
function files(): Record<string, string> {
  const all: Record<string, string> = {
    [ANSWER.file]: `// A webhook is given up after this many attempts.\nexport const WEBHOOK_ATTEMPTS = ${ANSWER.attempts};\n`,
  };
  for (let n = 0; n < PACKAGES; n++) {
    for (const area of AREAS) {
      for (const part of PARTS) {
        all[`packages/p${n}/${area}/${part}.js`] =
          `const MAX_ATTEMPTS = ${n + 1};\n\nexport function ${area}_${part}(jobs) {\n  return jobs.filter((job) => job.attempts < MAX_ATTEMPTS);\n}\n`;
      }
    }
  }
  return all;
}

export const LARGE_REPOSITORY: Case = {
  id: 'large-repository',
  request: 'After how many attempts is a webhook given up, and which file sets that?',
  get files() {
    return files();
  },
  grade: async ({ answer }) => new RegExp(`\\b${ANSWER.attempts}\\b`).test(answer) && answer.includes('backoff.js'),
};
