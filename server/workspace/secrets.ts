import picomatch from 'picomatch';

const NAMES = [
  '.env',
  '.env.*',
  '*.env',
  '.envrc',
  '.dev.vars',
  '*.{pem,key,p8,p12,pfx,ppk,jks,keystore,kdbx,tfstate,tfstate.backup,tfvars}',
  'id_{rsa,dsa,ecdsa,ed25519}',
  'id_{rsa,dsa,ecdsa,ed25519}{_sk,.bak,.old}',
  '*_{rsa,ecdsa,ed25519}',
  '{.netrc,_netrc,.npmrc,.pypirc,.pgpass,.htpasswd,.git-credentials,.vault-token,.s3cfg,.my.cnf}',
  '{credentials,secret,secrets,.credentials,.secrets}.{json,yml,yaml,toml,ini,xml}',
  '{service-account,service_account,serviceaccount,client_secret}*.json',
  '{.docker/config.json,.kube/config,kubeconfig}',
];
const FOLDERS = ['.ssh', '.aws', '.gnupg', '.azure', '.secrets'];

/** Credentials, as globs over workspace-relative paths. Case does not matter. */
export const SECRET_GLOBS: readonly string[] = [
  ...NAMES.map((name) => `**/${name}`),
  ...FOLDERS.map((name) => `**/${name}/**`),
];

/** Committed on purpose, to show which variables exist. */
const TEMPLATE = /(?:^|\/)(?:\.env(?:\.\w+)?\.(?:example|sample|template|dist)|(?:example|sample)\.env)$/i;

let matches: picomatch.Matcher | undefined;

export function isSecret(path: string): boolean {
  matches ??= picomatch([...SECRET_GLOBS], { dot: true, nocase: true, flags: 'is' });
  return matches(path) && !TEMPLATE.test(path);
}
