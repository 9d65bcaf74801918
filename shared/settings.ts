import * as z from 'zod';

export const Mode = z.enum(['agent', 'plan', 'ask']);
export type Mode = z.infer<typeof Mode>;

/** Each can be switched off, so that its worth can be measured. Safety rules have no switch. */
export const Mechanism = z.enum([
  'working-set',
  'repeats',
  'opening-files',
  'project-map',
  'lookup-hints',
  'command-repair',
  'text-calls',
  'argument-repair',
  'loose-edits',
  'watchdog',
  'checklist',
  'compaction',
  'auto-check',
  'baseline-check',
  'early-finish',
  'cut-chatter',
  'fresh-attempt',
  'warm-up',
  'tiny-profile',
  'prefill',
  'speculation',
  'saved-prefix',
  'coverage',
  'repair',
  'small-changes',
]);
export type Mechanism = z.infer<typeof Mechanism>;

const text = z.string().min(1);
const seconds = z.number().positive().max(600);

const ADVISED = "Without it, what the model's makers advise.";
const NO_PENALTY = 'Without it, none.';

const strings = z.record(z.string(), z.string());

export const McpServer = z.union([
  z.looseObject({ command: text, args: z.array(z.string()).optional(), env: strings.optional() }),
  z.looseObject({ url: text, headers: strings.optional() }),
]);
export type McpServer = z.infer<typeof McpServer>;

export const Settings = z.strictObject({
  host: text.optional().describe('Address of the model server. Without it: `OLLAMA_HOST`, then the local Ollama.'),
  backend: z
    .enum(['auto', 'ollama', 'openai', 'embedded'])
    .default('auto')
    .describe('`auto` takes `openai` for a host ending in `/v1`, `embedded` for a `.gguf` model, else `ollama`.'),
  apiKeyEnv: text.default('HANDRAIL_API_KEY').describe("Environment variable that holds the model server's key."),
  model: text.optional().describe('Model name, or the path of a GGUF file. Without it, an installed one is picked.'),
  mode: Mode.default('agent').describe('`plan` and `ask` cannot change anything.'),
  dialect: z
    .enum(['auto', 'native', 'text'])
    .default('auto')
    .describe(
      'How the model acts: by `native` tool calls, or in plain `text`. `auto` takes what did better for that model, or else native from the 4B class up.',
    ),
  maxSteps: z.int().min(1).max(200).default(80).describe('Most model requests in one run.'),
  contextTokens: z.int().min(1024).default(32768).describe("Context window; the model's maximum if that is smaller."),
  inferenceTimeout: z
    .number()
    .positive()
    .max(86400)
    .default(600)
    .describe('Seconds that the model may go without writing anything.'),
  commandTimeout: seconds.default(600).describe('Seconds for one command.'),
  temperature: z.number().min(0).max(2).optional().describe(`Sampling temperature of a first attempt. ${ADVISED}`),
  topP: z.number().gt(0).max(1).optional().describe(`Top-p sampling. ${ADVISED}`),
  topK: z.int().min(1).optional().describe(`Top-k sampling. ${ADVISED}`),
  presencePenalty: z.number().min(0).max(2).optional().describe(`Penalty on a token that has occurred. ${NO_PENALTY}`),
  frequencyPenalty: z.number().min(0).max(2).optional().describe(`Penalty for each time that it has. ${NO_PENALTY}`),
  repeatPenalty: z.number().min(1).max(2).optional().describe(`Factor against recent tokens. ${NO_PENALTY}`),
  think: z.boolean().default(false).describe('Let a model that can think do so.'),
  thinkingTokens: z.int().min(1).default(2048).describe('Thinking past this is cut, and the request made without it.'),
  keepAlive: text.default('30m').describe('How long Ollama or the embedded engine keeps the model loaded.'),
  check: z
    .union([text, z.array(text).min(1)])
    .optional()
    .describe("The project's check command, or several that must all pass. Without it, one is discovered."),
  review: z
    .enum(['auto', 'on', 'off'])
    .default('auto')
    .describe('`auto` skips the review only for a one-file change whose check passes.'),
  reviewModel: text.optional().describe('Model for the review. Without it, the same model.'),
  edits: z.enum(['ask', 'auto']).default('ask').describe('`auto` applies edits without asking.'),
  commands: z.enum(['ask', 'auto']).default('ask').describe('`auto` runs commands unasked, destructive ones aside.'),
  allow: z
    .array(text)
    .default([])
    .describe('Commands that run without asking, each matched whole, and MCP tools as `mcp:server/tool`.'),
  sandbox: z
    .enum(['auto', 'on', 'off'])
    .default('auto')
    .describe('`auto` runs commands in the sandbox where there is one. `on` demands one, and takes the network away.'),
  mcpServers: z.record(text, McpServer).default({}).describe('MCP servers, by name. See [MCP](mcp.md).'),
  trusted: z.boolean().default(true).describe('With `false`, no command runs and `.handrail.json` is not read.'),
  disable: z
    .array(text)
    .default([])
    .describe(`Mechanisms to switch off, for measuring: ${Mechanism.options.map((name) => `\`${name}\``).join(', ')}.`),
});
export type Settings = z.infer<typeof Settings>;

export const SETTINGS_VERSION = 1;

/** What a repository's own file may set. The rest could run code or send data away, so it belongs to the user. */
export const REPOSITORY_KEYS: readonly (keyof Settings)[] = [
  'model',
  'dialect',
  'maxSteps',
  'contextTokens',
  'inferenceTimeout',
  'commandTimeout',
  'temperature',
  'topP',
  'topK',
  'presencePenalty',
  'frequencyPenalty',
  'repeatPenalty',
  'think',
  'thinkingTokens',
  'check',
  'review',
  'disable',
];
